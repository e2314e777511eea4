#include "results/history/schema.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

const char rts_history_schema[] =
    "CREATE TABLE history(synthetic INTEGER, tests_read INTEGER, sessions_read INTEGER, patching TEXT,"
    " forwarding INTEGER, budget TEXT, share REAL, seeds INTEGER);"
    "CREATE TABLE history_session(position INTEGER PRIMARY KEY, session TEXT, alive INTEGER, nulls INTEGER,"
    " fails INTEGER, patched_fails INTEGER, statuses TEXT);"
    "CREATE TABLE history_test(position INTEGER PRIMARY KEY, test TEXT, alive INTEGER, runs INTEGER, fails INTEGER,"
    " flips INTEGER);"
    "CREATE TABLE history_technique(position INTEGER PRIMARY KEY, technique TEXT, oracle INTEGER);"
    "CREATE TABLE history_scenario(position INTEGER PRIMARY KEY, scenario TEXT, heading TEXT, meaning TEXT,"
    " lower_is_better INTEGER);"
    "CREATE TABLE history_value(technique TEXT, measure TEXT, at REAL, seed INTEGER, value REAL);"
    "CREATE TABLE history_mean(technique TEXT, measure TEXT, at REAL, mean REAL, low REAL, high REAL,"
    " PRIMARY KEY(technique, measure, at));"
    "CREATE TABLE history_window(technique TEXT, width INTEGER, last INTEGER, fdr REAL, fde REAL, tcsr REAL, foq REAL,"
    " fdr_bin REAL, napfd REAL);"
    "CREATE VIEW history_total AS SELECT (SELECT count(*) FROM history_test) AS tests, count(*) AS sessions,"
    " sum(alive) AS cells, sum(nulls) AS nulls, sum(fails) AS fails, sum(patched_fails) AS patched_fails,"
    " 1.0 * sum(patched_fails) / sum(fails + patched_fails) AS patched FROM history_session;";

gboolean rts_history_clear(sqlite3 *database, GError **error)
{
    return rts_database_execute(
        database,
        "DELETE FROM history; DELETE FROM history_session; DELETE FROM history_test;"
        "DELETE FROM history_technique; DELETE FROM history_scenario; DELETE FROM history_value;"
        "DELETE FROM history_mean; DELETE FROM history_window",
        error);
}

gboolean rts_seeded_store(sqlite3 *database, const RtsSeeded *seeded, GError **error)
{
    g_autoptr(sqlite3_stmt) insert =
        rts_database_prepare(database, error, "INSERT INTO history_value VALUES (?, ?, ?, ?, ?)", "");
    g_autofree double *defined = g_new(double, seeded->count);
    guint count = 0;
    for (guint i = 0; i < seeded->count; i++) {
        if (insert == NULL || !rts_database_rerun(insert, error, "ssdld", seeded->technique, seeded->measure,
                                                  seeded->at, (gint64)(seeded->first_seed + i), seeded->values[i]))
            return FALSE;
        if (!isnan(seeded->values[i]))
            defined[count++] = seeded->values[i];
    }
    const double mean = count > 0 ? gsl_stats_mean(defined, 1, count) : NAN;
    const double margin =
        count > 1 ? gsl_cdf_tdist_Qinv(0.025, count - 1) * gsl_stats_sd_m(defined, 1, count, mean) / sqrt(count) : NAN;
    return rts_database_run(database, error, "INSERT INTO history_mean VALUES (?, ?, ?, ?, max(?, 0), min(?, 1))",
                            "ssdddd", seeded->technique, seeded->measure, seeded->at, mean, mean - margin,
                            mean + margin);
}
