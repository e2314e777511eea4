#include "results/selection/analyses.h"

#include "core/embed.h"
#include "results/statistics.h"

RTS_EMBED(rts_break_even_sql, "results/selection/break_even.sql");
RTS_EMBED(rts_effects_sql, "results/selection/effects.sql");
RTS_EMBED(rts_cost_sql, "results/selection/cost.sql");
RTS_EMBED(rts_paper_values_sql, "results/selection/paper_values.sql");
RTS_EMBED(rts_paper_sql, "results/selection/paper.sql");
RTS_EMBED(rts_conclusions_sql, "results/selection/conclusions.sql");
RTS_EMBED(rts_findings_sql, "results/selection/findings.sql");
RTS_EMBED(rts_warnings_sql, "results/selection/warnings.sql");

gboolean rts_analyses_clear(sqlite3 *database, GError **error)
{
    return rts_database_execute(database,
                                "DELETE FROM own_k; DELETE FROM own_shortfall; DELETE FROM break_even_detail;"
                                "DELETE FROM shortfall; DELETE FROM wins; DELETE FROM estimate; DELETE FROM variation;"
                                "DELETE FROM comparison; DELETE FROM cost; DELETE FROM paper; DELETE FROM conclusion",
                                error);
}

gboolean rts_analyses_run(sqlite3 *database, guint jobs, GError **error)
{
    const char *const scripts[] = {rts_break_even_sql,   rts_effects_sql, rts_cost_sql,
                                   rts_paper_values_sql, rts_paper_sql,   rts_conclusions_sql};
    gboolean done = rts_statistics_register(database, error) && rts_analyses_clear(database, error) &&
                    rts_own_break_even_fill(database, jobs, error);
    for (guint i = 0; done && i < G_N_ELEMENTS(scripts); i++)
        done = rts_database_execute(database, scripts[i], error);
    return done;
}

static int add_sentence(void *sentences, G_GNUC_UNUSED int count, char **values, G_GNUC_UNUSED char **names)
{
    if (values[0] != NULL)
        g_strv_builder_add(sentences, values[0]);
    return 0;
}

static GStrv query_sentences(sqlite3 *database, const char *sql, GError **error)
{
    g_autoptr(GStrvBuilder) sentences = g_strv_builder_new();
    if (!rts_statistics_register(database, error) ||
        (sqlite3_exec(database, sql, add_sentence, sentences, NULL) != SQLITE_OK &&
         !rts_database_fail(database, error)))
        return NULL;
    return g_strv_builder_end(sentences);
}

GStrv rts_selection_findings(sqlite3 *database, GError **error)
{
    return query_sentences(database, rts_findings_sql, error);
}

GStrv rts_selection_warnings(sqlite3 *database, GError **error)
{
    return query_sentences(database, rts_warnings_sql, error);
}
