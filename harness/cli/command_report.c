#include "harness/cli/command.h"
#include "harness/experiment/experiment.h"

static gboolean run(const RtsCommand *command, char **words, GError **error)
{
    int jobs = rts_command_default_jobs();
    gboolean one_column = FALSE;
    const GOptionEntry entries[] = {
        {"one-column", 0, 0, G_OPTION_ARG_NONE, &one_column, "Draw the figures 3.3 inches wide, not 5.5", NULL},
        RTS_JOBS_OPTION(&jobs),
        G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands = rts_command_parse(command, words, entries, 1, 1, error);
    if (operands == NULL || !rts_command_check_jobs(jobs, error))
        return FALSE;
    const RtsStudy *study = NULL;
    g_autoptr(RtsResults) results = rts_results_open_whole(operands[0], TRUE, &study, error);
    if (results == NULL)
        return FALSE;
    rts_results_warn(results, study->outline);
    return rts_report_write(results, study->outline, (guint)jobs, one_column, error) &&
           rts_headline_print(results, study->outline, error);
}

const RtsCommand rts_command_report = {
    .name = "report",
    .operands = "RESULTS",
    .summary = "Make the tables, figures and report.html again, from the database alone.",
    .example = "rtslab report out/graves",
    .run = run,
};
