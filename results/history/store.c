#include "results/history/store.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

typedef struct {
    guint alive, runs, fails, flips;
    char last; /* verdict */
} Test;

struct RtsHistoryWriter {
    sqlite3 *database;
    sqlite3_stmt *window;
    GError *error;
    const GPtrArray *names;
    Test tests[];
};

static void add(RtsHistoryWriter *writer, sqlite3_stmt **kept, const char *table, const RtsValue *row)
{
    if (writer->error == NULL)
        rts_database_add(writer->database, kept, table, row, &writer->error);
}

RtsHistoryWriter *rts_history_writer_new(sqlite3 *database, const RtsHistoryBasis *basis)
{
    RtsHistoryWriter *writer = g_malloc0(sizeof *writer + basis->tests->len * sizeof(Test));
    writer->database = database;
    writer->names = basis->tests;
    rts_database_execute(database,
                         "BEGIN; DELETE FROM history; DELETE FROM history_session; DELETE FROM history_test;"
                         "DELETE FROM history_technique; DELETE FROM history_scenario; DELETE FROM history_value;"
                         "DELETE FROM history_mean; DELETE FROM history_window",
                         &writer->error);
    add(writer, NULL, "history",
        RTS_ROW(RTS_INTEGER("synthetic", basis->synthetic), RTS_INTEGER("tests_read", basis->tests->len),
                RTS_INTEGER("sessions_read", basis->sessions_read), RTS_TEXT("patching", basis->patching),
                RTS_INTEGER("forwarding", basis->forwarding), RTS_TEXT("budget", basis->budget),
                RTS_REAL("share", basis->share), RTS_INTEGER("seeds", basis->seeds)));
    return writer;
}

gboolean rts_history_writer_finish(RtsHistoryWriter *writer, GError **error)
{
    g_autofree RtsHistoryWriter *owned = writer;
    g_autoptr(sqlite3_stmt) insert = NULL;
    for (guint i = 0; i < owned->names->len; i++) {
        const Test *test = &owned->tests[i];
        if (test->alive > 0)
            add(owned, &insert, "history_test",
                RTS_ROW(RTS_INTEGER("position", i + 1), RTS_TEXT("test", owned->names->pdata[i]),
                        RTS_INTEGER("alive", test->alive), RTS_INTEGER("runs", test->runs),
                        RTS_INTEGER("fails", test->fails), RTS_INTEGER("flips", test->flips)));
    }
    sqlite3_finalize(owned->window);
    if (owned->error == NULL)
        return rts_database_execute(owned->database, "COMMIT", error);
    g_propagate_error(error, owned->error);
    return FALSE;
}

void rts_history_write_session(RtsHistoryWriter *writer, const char *name, const char *symbols, guint patched_fails)
{
    guint runs = 0, nulls = 0, fails = 0;
    for (guint i = 0; i < writer->names->len; i++) {
        Test *test = &writer->tests[i];
        const char symbol = symbols[i];
        const gboolean ran = symbol == 'P' || symbol == 'F';
        nulls += symbol == '0';
        test->alive += ran || symbol == '0';
        if (!ran)
            continue;
        runs++;
        fails += symbol == 'F';
        test->fails += symbol == 'F';
        test->flips += test->runs > 0 && symbol != test->last;
        test->runs++;
        test->last = symbol;
    }
    add(writer, NULL, "history_session",
        RTS_ROW(RTS_TEXT("session", name), RTS_INTEGER("alive", runs + nulls), RTS_INTEGER("nulls", nulls),
                RTS_INTEGER("fails", fails), RTS_INTEGER("patched_fails", patched_fails),
                RTS_TEXT("statuses", symbols)));
}

void rts_history_write_technique(RtsHistoryWriter *writer, const char *name, gboolean clairvoyant)
{
    add(writer, NULL, "history_technique", RTS_ROW(RTS_TEXT("technique", name), RTS_INTEGER("oracle", clairvoyant)));
}

void rts_history_write_scenario(RtsHistoryWriter *writer, const char *key, const char *heading, const char *meaning,
                                gboolean lower_is_better)
{
    add(writer, NULL, "history_scenario",
        RTS_ROW(RTS_TEXT("scenario", key), RTS_TEXT("heading", heading), RTS_TEXT("meaning", meaning),
                RTS_INTEGER("lower_is_better", lower_is_better)));
}

void rts_history_write_seeded(RtsHistoryWriter *writer, const RtsSeeded *seeded)
{
    const RtsValue technique = RTS_TEXT("technique", seeded->technique), measure = RTS_TEXT("measure", seeded->measure),
                   at = RTS_REAL("at", seeded->at);
    g_autoptr(sqlite3_stmt) insert = NULL;
    g_autofree double *defined = g_new(double, seeded->count);
    guint count = 0;
    for (guint i = 0; i < seeded->count; i++) {
        add(writer, &insert, "history_value",
            RTS_ROW(technique, measure, at, RTS_INTEGER("seed", seeded->first_seed + i),
                    RTS_REAL("value", seeded->values[i])));
        if (!isnan(seeded->values[i]))
            defined[count++] = seeded->values[i];
    }
    const double mean = count > 0 ? gsl_stats_mean(defined, 1, count) : NAN;
    const double margin =
        count > 1 ? gsl_cdf_tdist_Qinv(0.025, count - 1) * gsl_stats_sd_m(defined, 1, count, mean) / sqrt(count) : NAN;
    add(writer, NULL, "history_mean",
        RTS_ROW(technique, measure, at, RTS_REAL("mean", mean), RTS_REAL("low", mean - margin < 0 ? 0 : mean - margin),
                RTS_REAL("high", mean + margin > 1 ? 1 : mean + margin)));
}

void rts_history_write_window(RtsHistoryWriter *writer, const char *technique, guint width, guint last,
                              const char *const *metrics, const double *means)
{
    enum { KEYS = 3, MOST_METRICS = 8 };
    RtsValue row[KEYS + MOST_METRICS + 1] = {RTS_TEXT("technique", technique), RTS_INTEGER("width", width),
                                             RTS_INTEGER("last", last)};
    for (guint i = 0; i < MOST_METRICS && metrics[i] != NULL; i++)
        row[KEYS + i] = RTS_REAL(metrics[i], means[i]);
    add(writer, &writer->window, "history_window", row);
}
