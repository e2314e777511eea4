#include "harness/cli/command.h"
#include "harness/core/error.h"
#include "harness/mutate/mutate.h"
#include "harness/subject/subject.h"

enum { MOST_FAULTS = 1000 };

static gboolean check_numbers(int count, int faults, int least, int most, GError **error)
{
    if (count < 1 || count > RTS_MOST_VERSIONS)
        return rts_fail(error, RTS_ERROR_USAGE, "--count takes a number from 1 to %d", RTS_MOST_VERSIONS);
    if (faults < 1 || faults > MOST_FAULTS)
        return rts_fail(error, RTS_ERROR_USAGE, "--faults takes a number from 1 to %d", MOST_FAULTS);
    return (least >= 1 && least <= most) ||
           rts_fail(error, RTS_ERROR_USAGE, "--min-revealing takes a number from 1 to that of --max-revealing");
}

static gboolean run(const RtsCommand *command, char **words, GError **error)
{
    int count = 10, faults = 1, least = 1, most = G_MAXINT, reaching = 0, jobs = rts_command_default_jobs();
    gint64 seed = 1;
    gboolean only_combined = FALSE;
    g_auto(GStrv) files = NULL;
    const GOptionEntry options[] = {
        {"count", 0, 0, G_OPTION_ARG_INT, &count, "Write N versions (default: 10)", "N"},
        {"min-revealing", 0, 0, G_OPTION_ARG_INT, &least, "Keep faults that at least N tests reveal (default: 1)", "N"},
        {"max-revealing", 0, 0, G_OPTION_ARG_INT, &most, "Keep faults that at most N tests reveal", "N"},
        {"max-reaching", 0, 0, G_OPTION_ARG_INT, &reaching, "Change only functions that 1 to N tests enter", "N"},
        {"faults", 0, 0, G_OPTION_ARG_INT, &faults, "Combine K faults, in K functions, in each version", "K"},
        {"only-combined", 0, 0, G_OPTION_ARG_NONE, &only_combined, "Write no versions for their single faults", NULL},
        {"files", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &files, "Change only these sources; may be repeated", "PATTERN"},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &seed, "The random seed (default: 1)", "N"},
        RTS_JOBS_OPTION(&jobs),
        G_OPTION_ENTRY_NULL,
    };
    g_auto(GStrv) operands = rts_command_parse(command, words, options, 1, 1, error);
    if (operands == NULL || !rts_command_check_jobs(jobs, error) || !check_numbers(count, faults, least, most, error))
        return FALSE;
    if (reaching < 0)
        return rts_fail(error, RTS_ERROR_USAGE, "--max-reaching takes a number of tests");
    const RtsMutateOptions mutate = {(guint)count,    (guint)faults, only_combined, (guint)least, (guint)most,
                                     (guint)reaching, files,         (guint64)seed, (guint)jobs};
    return rts_subject_mutate(operands[0], &mutate, error);
}

const RtsCommand rts_command_subject_mutate = {
    .name = "subject mutate",
    .operands = "SUBJECT",
    .summary = "Add versions with seeded faults that the pool reveals.",
    .example = "rtslab subject mutate subjects/calc --count 20 --min-revealing 3 --max-revealing 350",
    .run = run,
};
