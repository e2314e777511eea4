/* The paper's experiment from its records, against SQLite doing nothing but store as many rows. */
#include "core/database.h"
#include "tests/bench/bench.h"

/* The columns of `trial`, as integers, in one transaction and with no index. */
static double time_inserts(const Bench *bench, gint64 count)
{
    g_autofree char *path = g_build_filename(bench->folder, "plain.db", NULL);
    g_autoptr(GError) error = NULL;
    const gint64 start = g_get_monotonic_time();
    g_autoptr(sqlite3) database = NULL;
    sqlite3_open(path, &database);
    rts_database_execute(database, "BEGIN; CREATE TABLE trial (a, b, c, d, e, f, g, h, i)", &error);
    check(error);
    g_autoptr(sqlite3_stmt) insert =
        rts_database_prepare(database, &error, "INSERT INTO trial VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", "");
    for (gint64 i = 0; i < count && error == NULL; i++) {
        const gint64 values[] = {i % 8, i % 41, i % 2, i % 1000, i % 10, i % 400, i % 200, i % 9, i % 5};
        for (guint column = 0; column < G_N_ELEMENTS(values); column++)
            sqlite3_bind_int64(insert, (int)column + 1, values[column]);
        if (sqlite3_step(insert) != SQLITE_DONE)
            rts_database_fail(database, &error);
        sqlite3_reset(insert);
    }
    check(error);
    rts_database_execute(database, "COMMIT", &error);
    check(error);
    return seconds_since(start);
}

#define GRAVES                                                                                               \
    "subjects = %s/*\ntechniques = safe, dataflow, minimization, random25, random50, random75, retest-all, " \
    "safe-fine, function, file"

void bench_trials(const Bench *bench)
{
    g_autofree char *subjects = g_canonicalize_filename("subjects/graves", NULL);
    g_autofree char *folder = make_experiment(bench, GRAVES, subjects);
    g_autofree char *ordered =
        make_experiment(bench, GRAVES "\norderings = random, total, additional, focused, optimal", subjects);
    const char *const *run = RTS_WORDS("rtslab", "run");
    const Cost first = measure(folder, run), second = measure(folder, run), with_orderings = measure(ordered, run);
    const Cost report = measure(folder, RTS_WORDS("rtslab", "report", RESULTS));
    const gint64 count = ask_results(folder, NULL, "SELECT count(*) FROM trial");
    const double inserts = time_inserts(bench, count);
    const Cost trials = {first.seconds - report.seconds, first.megabytes};
    g_autofree char *what = g_strdup_printf(
        "**`[graves]`** without orderings (%" G_GINT64_FORMAT " trials): `rtslab run` less its report", count);
    print_cost(what, trials, "plain inserts", inserts, "at most 2, under 300 MB");
    print_cost("Its analyses and report", report, "plain inserts", inserts, "at most 2");
    print_cost("A second run", second, "the first", first.seconds, "under 0.1");
    print_cost("Its five orderings", (Cost){with_orderings.seconds - first.seconds, with_orderings.megabytes},
               "its trials", trials.seconds, "at most 3");
}
