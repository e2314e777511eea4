#include "core/error.h"
#include "harness/authoring/mutate.h"
#include "harness/cli/command.h"
#include "harness/subject/subject.h"

enum { MOST_FAULTS = 1000 };

static gboolean check_numbers(int count, int least, int most, int reaching, GError **error)
{
    if (count < 1 || count > RTS_MOST_VERSIONS)
        return rts_fail(error, RTS_ERROR_USAGE, "--count takes a number from 1 to %d", RTS_MOST_VERSIONS);
    if (reaching < 0)
        return rts_fail(error, RTS_ERROR_USAGE, "--max-reaching takes a number of tests");
    return (least >= 0 && least <= most) ||
           rts_fail(error, RTS_ERROR_USAGE, "--min-revealing takes a number from 0 to that of --max-revealing");
}

static gboolean read_faults(const char *list, GArray *faults, GError **error)
{
    g_auto(GStrv) items = g_strsplit(list != NULL && *list != '\0' ? list : "1", ",", -1);
    for (guint i = 0; items[i] != NULL; i++) {
        guint64 number = 0;
        if (!g_ascii_string_to_unsigned(g_strstrip(items[i]), 10, 1, MOST_FAULTS, &number, NULL))
            return rts_fail(error, RTS_ERROR_USAGE, "--faults takes numbers from 1 to %d", MOST_FAULTS);
        g_array_append_vals(faults, &(guint){(guint)number}, 1);
    }
    return TRUE;
}

static gboolean run(const RtsCommand *command, char **words, GError **error)
{
    int count = G_MININT, least = 1, most = G_MAXINT, reaching = 0, jobs = rts_command_default_jobs();
    gint64 seed = 1;
    gboolean only_combined = FALSE, all = FALSE;
    g_auto(GStrv) files = NULL;
    g_autofree char *list = NULL;
    g_autoptr(GArray) faults = g_array_new(FALSE, FALSE, sizeof(guint));
    const GOptionEntry options[] = {
        {"count", 0, 0, G_OPTION_ARG_INT, &count, "Write N versions (default: 10)", "N"},
        {"all", 0, 0, G_OPTION_ARG_NONE, &all, "Try every mutant, and print the mutation score", NULL},
        {"min-revealing", 0, 0, G_OPTION_ARG_INT, &least,
         "Keep faults that at least N tests reveal (default: 1; 0 keeps survivors)", "N"},
        {"max-revealing", 0, 0, G_OPTION_ARG_INT, &most, "Keep faults that at most N tests reveal", "N"},
        {"max-reaching", 0, 0, G_OPTION_ARG_INT, &reaching, "Change only functions that 1 to N tests enter", "N"},
        {"faults", 0, 0, G_OPTION_ARG_FILENAME, &list, "Combine K faults in a version; several K take turns", "K,..."},
        {"only-combined", 0, 0, G_OPTION_ARG_NONE, &only_combined, "Write no versions for their single faults", NULL},
        {"files", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &files, "Change only these sources; may be repeated", "PATTERN"},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &seed, "The random seed (default: 1)", "N"},
        RTS_JOBS_OPTION(&jobs),
        G_OPTION_ENTRY_NULL,
    };
    g_auto(GStrv) operands = rts_command_parse(command, words, options, 1, 1, error);
    if (operands != NULL && all && (count != G_MININT || list != NULL))
        return rts_fail(error, RTS_ERROR_USAGE,
                        "--all takes every single fault, and goes with neither --count nor --faults");
    count = count != G_MININT ? count : 10;
    if (operands == NULL || !rts_command_check_jobs(jobs, error) ||
        !check_numbers(count, least, most, reaching, error) || !read_faults(list, faults, error))
        return FALSE;
    const RtsMutateOptions mutate = {all ? 0 : (guint)count, faults, only_combined, (guint)least, (guint)most,
                                     (guint)reaching,        files,  (guint64)seed, (guint)jobs};
    return rts_subject_mutate(operands[0], &mutate, error);
}

const RtsCommand rts_command_subject_mutate = {
    .name = "subject mutate",
    .operands = "SUBJECT",
    .summary = "Add versions with seeded faults that the pool reveals.",
    .example = "rtslab subject mutate subjects/calc --count 20 --min-revealing 3 --max-revealing 350",
    .run = run,
};
