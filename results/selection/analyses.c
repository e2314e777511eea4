#include "results/selection/analyses.h"

#include "core/embed.h"
#include "results/statistics.h"

RTS_EMBED(rts_break_even_sql, "results/selection/break_even.sql");
RTS_EMBED(rts_effects_sql, "results/selection/effects.sql");
RTS_EMBED(rts_cost_sql, "results/selection/cost.sql");
RTS_EMBED(rts_chains_sql, "results/selection/chains.sql");
RTS_EMBED(rts_paper_values_sql, "results/selection/paper_values.sql");
RTS_EMBED(rts_paper_sql, "results/selection/paper.sql");
RTS_EMBED(rts_conclusions_sql, "results/selection/conclusions.sql");

gboolean rts_analyses_clear(sqlite3 *database, GError **error)
{
    return rts_database_execute(database,
                                "DELETE FROM own_k; DELETE FROM own_shortfall; DELETE FROM break_even_detail;"
                                "DELETE FROM shortfall; DELETE FROM wins; DELETE FROM estimate; DELETE FROM variation;"
                                "DELETE FROM comparison; DELETE FROM cost; DELETE FROM paper; DELETE FROM conclusion;"
                                "DELETE FROM chain_cost; DELETE FROM first_revealing; DELETE FROM apfd; DELETE FROM "
                                "order_curve; DELETE FROM matching; DELETE FROM order_estimate",
                                error);
}

gboolean rts_analyses_run(sqlite3 *database, guint jobs, GError **error)
{
    const char *const scripts[] = {rts_break_even_sql,   rts_effects_sql, rts_cost_sql,       rts_chains_sql,
                                   rts_paper_values_sql, rts_paper_sql,   rts_conclusions_sql};
    gboolean done = rts_statistics_register(database, error) && rts_analyses_clear(database, error) &&
                    rts_own_break_even_fill(database, jobs, error) && rts_orderings_fill(database, error);
    for (guint i = 0; done && i < G_N_ELEMENTS(scripts); i++)
        done = rts_database_execute(database, scripts[i], error);
    return done && rts_conclusions_fill(database, error);
}
