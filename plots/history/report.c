#include "plots/history/report.h"

#include "plots/history/figures.h"
#include "results/history/tables.h"

static gboolean add_figure(RtsPage *page, RtsFigure *figure)
{
    if (figure != NULL)
        rts_page_add_figure(page, figure);
    return figure != NULL;
}

static gboolean has_rows(sqlite3 *database, const char *sql)
{
    g_autoptr(sqlite3_stmt) rows = rts_database_prepare(database, NULL, sql, "");
    return rows == NULL || rts_database_next(rows); /* a fault shows when the rows are read */
}

static gboolean describe_techniques(sqlite3 *database, RtsPage *page, GError **error)
{
    rts_page_add_section(page, "The techniques");
    rts_page_add_paragraph(
        page, "Each technique lived through the history session by session. But for the oracles, it saw only the "
              "verdicts of the tests that it had selected.");
    return rts_page_add_named_table(page, &rts_history_table3, database, error) &&
           (!has_rows(database, "SELECT 1 FROM history_mean WHERE measure = 'curve' AND mean NOTNULL") ||
            (add_figure(page, rts_curve_figure(database, error)) &&
             add_figure(page, rts_reach_figure(database, error)))) &&
           rts_page_add_named_table(page, &rts_history_metrics, database, error);
}

gboolean rts_history_describe(sqlite3 *database, RtsPage *page, GError **error)
{
    if (has_rows(database, "SELECT 1 FROM history_technique") && !describe_techniques(database, page, error))
        return FALSE;
    rts_page_add_section(page, "The history");
    return add_figure(page, rts_heat_map_figure(database, error)) &&
           rts_page_add_named_table(page, &rts_history_summary, database, error) &&
           add_figure(page, rts_sessions_figure(database, error)) &&
           rts_page_add_named_table(page, &rts_history_spread, database, error) &&
           rts_page_add_named_table(page, &rts_history_failing, database, error) &&
           rts_page_add_named_table(page, &rts_history_flipping, database, error);
}
