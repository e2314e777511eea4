#include "harness/experiment/report.h"

#include <stdio.h>

#include "core/error.h"
#include "core/progress.h"
#include "harness/experiment/experiment.h"
#include "results/table_format.h"

enum { HEADLINE_FINDINGS = 5 };

static const RtsNamedTable settings = {
    .title = "Settings and tools",
    .columns =
        (const RtsColumn[]){{"setting", "Setting", .style = RTS_TEXT}, {"value", "Value", .style = RTS_TEXT}, {0}},
    .sql = "SELECT * FROM setting WHERE name NOT IN ('configuration', 'state', 'stamp', 'shard', 'study', 'build')",
};

RtsResults *rts_results_open_whole(const char *folder, gboolean exclusive, const RtsStudy **study, GError **error)
{
    g_autoptr(RtsResults) results = rts_results_open_finished(folder, exclusive, error);
    if (results == NULL)
        return NULL;
    g_autofree char *shard = rts_setting_get(results->database, "shard");
    if (!g_str_equal(shard, RTS_WHOLE)) {
        rts_fail(error, RTS_ERROR_INPUT, "%s is only shard %s; join all shards with 'rtslab merge'", folder, shard);
        return NULL;
    }
    *study = rts_study_of(results, error);
    return *study != NULL ? g_steal_pointer(&results) : NULL;
}

gboolean rts_results_warn(const RtsResults *results, const RtsStudy *study)
{
    if (study->warn != NULL)
        study->warn(results->database);
    g_autoptr(sqlite3_stmt) failures = rts_database_prepare(results->database, NULL, "SELECT * FROM failure", "");
    gboolean sound = TRUE;
    for (; failures != NULL && rts_database_next(failures); sound = FALSE)
        rts_warn("%s is left out: %s", rts_database_text(failures, 0), rts_database_text(failures, 1));
    return sound;
}

static char *describe_failures(sqlite3 *database)
{
    g_autofree char *parts = rts_failure_list(database);
    return *parts != '\0' ? g_strdup_printf("These results are incomplete. They leave out what failed: %s.", parts)
                          : NULL;
}

static gboolean add_failures(sqlite3 *database, RtsPage *page, GError **error)
{
    g_autoptr(sqlite3_stmt) failures = rts_database_prepare(database, error, "SELECT * FROM failure", "");
    for (gboolean first = TRUE; failures != NULL && rts_database_next(failures); first = FALSE) {
        if (first)
            rts_page_add_section(page, "What failed");
        rts_page_add_subsection(page, rts_database_text(failures, 0));
        rts_page_add_code(page, rts_database_text(failures, 1));
    }
    return failures != NULL && rts_database_done(failures, error);
}

static gboolean add_reproduction(sqlite3 *database, const char *name, RtsPage *page, GError **error)
{
    g_autofree char *configuration = rts_setting_get(database, "configuration");
    const gboolean plain = g_regex_match_simple("^\\w[\\w.-]*$", name, 0, 0);
    g_autofree char *word = plain ? g_strdup(name) : g_shell_quote(name);
    g_autofree char *commands =
        g_strdup_printf("rtslab run %s%s\nrtslab report out/%s", name[0] == '-' ? "-- " : "", word, word);
    rts_page_add_section(page, "Reproducing this run");
    rts_page_add_paragraph(page, "With this section in experiments.conf, the first command gives the same results, but "
                                 "for measured times. The second makes this page again from results.db alone.");
    rts_page_add_code(page, configuration);
    rts_page_add_code(page, commands);
    rts_page_add_paragraph(page, "The name after a caption is that of its files beside this page: text, CSV, Markdown "
                                 "and LaTeX in tables/; SVG, PDF, CSV and the gnuplot script in figures/. "
                                 "'rtslab table' prints a table by that name.");
    return rts_page_add_named_table(page, &settings, database, error);
}

gboolean rts_report_write(const RtsResults *results, const RtsStudy *study, guint jobs, GError **error)
{
    sqlite3 *database = results->database;
    g_autofree char *name = rts_setting_get(database, "experiment"), *stamp = rts_setting_get(database, "stamp");
    G_GNUC_UNUSED g_autoptr(RtsProgress) progress = rts_progress_start(1, "%s: report", name);
    g_auto(GStrv) findings = study->findings(database, error);
    if (findings == NULL)
        return FALSE;
    g_autofree char *title = g_strconcat("Regression test selection: ", name, NULL);
    g_autofree char *failures = describe_failures(database);
    g_autoptr(RtsPage) page = rts_page_new(title);
    if (failures != NULL)
        rts_page_add_warning(page, failures);
    rts_page_add_section(page, "Findings");
    rts_page_add_list(page, (const char *const *)findings);
    return study->describe(database, page, error) && add_failures(database, page, error) &&
           add_reproduction(database, name, page, error) && rts_page_write(page, results->folder, stamp, jobs, error);
}

gboolean rts_headline_print(const RtsResults *results, const RtsStudy *study, GError **error)
{
    g_auto(GStrv) findings = study->findings(results->database, error);
    if (findings == NULL)
        return FALSE;
    g_autofree char *name = rts_setting_get(results->database, "experiment");
    g_autofree char *failures = describe_failures(results->database);
    g_autofree char *report = g_build_filename(results->folder, "report.html", NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    if (failures != NULL)
        rts_text_add_wrapped(text, "  ! ", failures);
    for (guint i = 0; i < HEADLINE_FINDINGS && findings[i] != NULL; i++)
        rts_text_add_wrapped(text, "  - ", findings[i]);
    printf("[%s]\n%s  Report: %s\n", name, text->str, report);
    fflush(stdout);
    return TRUE;
}
