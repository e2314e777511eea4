#include "plots/report.h"

#include <stdio.h>

#include "core/error.h"
#include "core/progress.h"
#include "results/table_format.h"

enum { HEADLINE_FINDINGS = 5 };

/* Returns whether nothing was to be said. */
static gboolean warn(sqlite3 *database, RtsSentences sentences)
{
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) said = rts_sentences_say(database, sentences, &error);
    if (said == NULL)
        rts_warn("%s", error->message);
    for (guint i = 0; said != NULL && said[i] != NULL; i++)
        rts_warn("%s", said[i]);
    return said != NULL && *said == NULL;
}

gboolean rts_results_warn(const RtsResults *results, const RtsOutline *outline)
{
    warn(results->database, outline->warnings);
    return warn(results->database, RTS_SENTENCES(&rts_failure_details));
}

/* Adds each sentence in its own way, under a heading if one is given and there is anything to say. */
static gboolean add_sentences(sqlite3 *database, RtsPage *page, const char *heading, RtsSentences sentences,
                              void (*add)(RtsPage *page, const char *text), GError **error)
{
    g_auto(GStrv) said = rts_sentences_say(database, sentences, error);
    if (said != NULL && *said != NULL && heading != NULL)
        rts_page_add_section(page, heading);
    for (guint i = 0; said != NULL && said[i] != NULL; i++)
        add(page, said[i]);
    return said != NULL;
}

static gboolean add_table(sqlite3 *database, RtsPage *page, const RtsNamedTable *named, RtsDraw *draw, GError **error)
{
    g_autoptr(RtsTable) table = rts_named_table_make(named, database, error);
    if (table == NULL || rts_table_row_count(table) == 0)
        return table != NULL;
    if (draw != NULL) {
        RtsFigure *figure = draw(table, rts_page_is_one_column(page));
        figure->data = g_steal_pointer(&table);
        rts_page_add_figure(page, figure);
    } else {
        rts_page_add_table(page, g_steal_pointer(&table));
    }
    return TRUE;
}

static gboolean applies(sqlite3 *database, const RtsReportPiece *piece)
{
    return piece->only_if == NULL || rts_results_have(database, piece->only_if);
}

static gboolean add_piece(sqlite3 *database, RtsPage *page, const RtsReportPiece *piece, GError **error)
{
    if (!applies(database, piece))
        return TRUE;
    if (piece->section != NULL)
        rts_page_add_section(page, piece->section);
    if (piece->paragraph != NULL)
        rts_page_add_paragraph(page, piece->paragraph);
    return add_sentences(database, page, NULL, piece->sentences, rts_page_add_paragraph, error) &&
           (piece->table == NULL || add_table(database, page, piece->table, piece->draw, error)) &&
           (piece->add == NULL || piece->add(database, page, error));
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
    return add_table(database, page, &rts_table_settings, NULL, error);
}

gboolean rts_report_write(const RtsResults *results, const RtsOutline *outline, guint jobs, gboolean one_column,
                          GError **error)
{
    sqlite3 *database = results->database;
    g_autofree char *name = rts_setting_get(database, "experiment"), *stamp = rts_setting_get(database, "stamp");
    G_GNUC_UNUSED g_autoptr(RtsProgress) progress = rts_progress_start(1, "%s: report", name);
    g_autofree char *title = g_strconcat("Regression test selection: ", name, NULL);
    g_autoptr(RtsPage) page = rts_page_new(title, one_column);
    g_auto(GStrv) findings = rts_sentences_say(database, outline->findings, error);
    if (findings == NULL ||
        !add_sentences(database, page, NULL, RTS_SENTENCES(&rts_failure_summary), rts_page_add_warning, error))
        return FALSE;
    rts_page_add_section(page, "Findings");
    const char *first[HEADLINE_FINDINGS + 1] = {0};
    const guint count = MIN(g_strv_length(findings), HEADLINE_FINDINGS);
    memcpy(first, findings, count * sizeof *first);
    rts_page_add_list(page, first);
    gboolean done = add_sentences(database, page, NULL, outline->warnings, rts_page_add_warning, error);
    guint i = 0;
    while (done && i < outline->piece_count && outline->pieces[i].section == NULL)
        done = add_piece(database, page, &outline->pieces[i++], error);
    if (findings[count] != NULL)
        rts_page_add_list(page, (const char *const *)findings + count);
    for (gboolean is_shown = TRUE; done && i < outline->piece_count; i++) {
        if (outline->pieces[i].section != NULL)
            is_shown = applies(database, &outline->pieces[i]);
        done = !is_shown || add_piece(database, page, &outline->pieces[i], error);
    }
    return done &&
           add_sentences(database, page, "What failed", RTS_SENTENCES(&rts_failure_details), rts_page_add_code,
                         error) &&
           add_reproduction(database, name, page, error) && rts_page_write(page, results->folder, stamp, jobs, error);
}

gboolean rts_headline_print(const RtsResults *results, const RtsOutline *outline, GError **error)
{
    g_auto(GStrv) findings = rts_sentences_say(results->database, outline->findings, error);
    g_autofree char *failures =
        findings != NULL ? rts_paragraph_say(results->database, RTS_SENTENCES(&rts_failure_summary), error) : NULL;
    if (failures == NULL)
        return FALSE;
    g_autofree char *name = rts_setting_get(results->database, "experiment");
    g_autofree char *report = g_build_filename(results->folder, "report.html", NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    if (*failures != '\0')
        rts_text_add_wrapped(text, "  ! ", failures);
    for (guint i = 0; i < HEADLINE_FINDINGS && findings[i] != NULL; i++)
        rts_text_add_wrapped(text, "  - ", findings[i]);
    printf("[%s]\n%s  Report: %s\n", name, text->str, report);
    fflush(stdout);
    return TRUE;
}
