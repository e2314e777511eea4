#include <stdio.h>

#include "core/error.h"
#include "core/parameters.h"
#include "harness/cli/command.h"
#include "harness/cli/selection.h"
#include "harness/record/chain.h"
#include "harness/record/troubles.h"
#include "techniques/findings.h"

static gboolean is_same_place(const RtsFinding *a, const RtsFinding *b)
{
    return a->line == b->line && a->reason == b->reason && g_str_equal(a->file, b->file) &&
           g_strcmp0(a->function, b->function) == 0;
}

/* Several edges may lead to one place, which is named once. */
static void explain(const RtsFindings *findings, const RtsTestSet *selected, const char *technique)
{
    const guint count = findings->places->len;
    g_autofree gboolean *named = g_new0(gboolean, count);
    for (guint i = 0; i < count; i++) {
        const RtsFinding *finding = RTS_FINDING(findings, i);
        if (named[i])
            continue;
        g_autoptr(RtsTestSet) tests = rts_test_set_copy(finding->tests);
        for (guint j = i + 1; j < count; j++) {
            if (is_same_place(finding, RTS_FINDING(findings, j))) {
                rts_test_set_add_all(tests, RTS_FINDING(findings, j)->tests);
                named[j] = TRUE;
            }
        }
        if (finding->function != NULL)
            fprintf(stderr, "%s:%u: in %s: ", finding->file, finding->line, finding->function);
        else if (*finding->file != '\0')
            fprintf(stderr, "%s: ", finding->file);
        const guint through = rts_test_set_count_common(tests, selected);
        fprintf(stderr, "%s (%u %s)\n", finding->reason, through, through == 1 ? "test" : "tests");
    }
    fprintf(stderr, "%s selects %u of the base's %u tests: %s\n", technique, rts_test_set_count(selected),
            selected->pool_size, findings->technique->summary);
}

static gboolean run(const RtsCommand *command, char **words, GError **error)
{
    g_autofree char *chosen = NULL, *format_name = NULL;
    gboolean explains = FALSE;
    gint64 seed = 1;
    int jobs = rts_command_default_jobs();
    const GOptionEntry options[] = {
        {"technique", 't', 0, G_OPTION_ARG_FILENAME, &chosen, "The technique (default: safe)", "NAME"},
        {"format", 'f', 0, G_OPTION_ARG_FILENAME, &format_name, "numbers (the default), names or command", "NAME"},
        {"explain", 0, 0, G_OPTION_ARG_NONE, &explains, "Also name the changed places, on standard error", NULL},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &seed, "For techniques that draw at random (default: 1)", "N"},
        RTS_JOBS_OPTION(&jobs),
        G_OPTION_ENTRY_NULL,
    };
    g_auto(GStrv) operands = rts_command_parse(command, words, options, 2, 2, error);
    RtsSelectionFormat format = RTS_PRINT_NUMBERS;
    if (operands == NULL || !rts_command_check_jobs(jobs, error) ||
        !rts_selection_format_find(format_name, &format, error))
        return FALSE;
    g_autofree char *name = rts_parameters_spell(chosen != NULL ? chosen : "safe");
    g_autoptr(GError) unknown = NULL;
    const RtsTechnique *technique = rts_technique_find(name, &unknown);
    if (technique == NULL)
        return rts_fail(error, RTS_ERROR_USAGE, "%s", unknown->message);
    const RtsLoadOptions load = {.jobs = RTS_JOBS((guint)jobs), .parts = technique->needs};
    g_autoptr(RtsRecord) record = rts_record_load_change(operands[0], operands[1], &load, error);
    if (record == NULL)
        return FALSE;
    /* Where outputs are compared, a status other than 0 is an answer like any other. */
    rts_troubles_warn(record, explains || record->by_verdict);

    const RtsVersion *version = record->versions->pdata[0];
    const RtsChange change = {record->base, version->program, record->profile, record->pool_size};
    g_autoptr(RtsFindings) findings = rts_technique_analyse(name, &change);
    g_autoptr(gsl_rng) random = rts_random_new((guint64)seed, "select", record->name, version->name, name, NULL);
    g_autoptr(RtsTestSet) selected = rts_technique_select_from_pool(findings, random);
    if (explains)
        explain(findings, selected, name);
    return rts_selection_print(operands[0], record, selected, format, explains, error);
}

const RtsCommand rts_command_select = {
    .name = "select",
    .operands = "SUBJECT VERSION",
    .summary = "Print the tests to rerun for a version or a working tree.",
    .example = "rtslab select subjects/examples/tabulate v3 --technique safe-fine --explain",
    .run = run,
};
