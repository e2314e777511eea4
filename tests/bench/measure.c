#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "core/database.h"
#include "core/files.h"
#include "tests/bench/bench.h"

void check(const GError *error)
{
    if (error == NULL)
        return;
    fprintf(stderr, "bench: %s\n", error->message);
    exit(1);
}

double seconds_since(gint64 start)
{
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

Cost measure(const char *folder, const char *const *argv)
{
    g_autofree char *rtslab = g_canonicalize_filename(RTS_BUILD "/rtslab", NULL);
    g_autofree char *cache = g_build_filename(folder, "cache", NULL);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "XDG_CACHE_HOME", cache, TRUE);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, "sh", "-c", "exec \"$@\" > printed 2> complaints", "sh",
                            g_str_equal(argv[0], "rtslab") ? rtslab : argv[0], NULL);
    g_strv_builder_addv(builder, (const char **)argv + 1);
    g_auto(GStrv) words = g_strv_builder_end(builder);
    g_autoptr(GError) error = NULL;
    const gint64 start = g_get_monotonic_time();
    GPid process = 0;
    g_spawn_async(folder, words, environment, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &process,
                  &error);
    check(error);
    int status = 0;
    struct rusage usage = {0};
    wait4(process, &status, 0, &usage);
    const Cost cost = {seconds_since(start), (double)usage.ru_maxrss / 1024};
    if (!g_spawn_check_wait_status(status, &error)) {
        g_autofree char *path = g_build_filename(folder, "complaints", NULL), *complaints = NULL;
        g_file_get_contents(path, &complaints, NULL, NULL);
        g_prefix_error(&error, "%s%s %s: ", complaints, argv[0], argv[1] != NULL ? argv[1] : "");
    }
    check(error);
    return cost;
}

char *make_experiment(const Bench *bench, const char *lines, ...)
{
    va_list values;
    va_start(values, lines);
    g_autofree char *body = g_strdup_vprintf(lines, values);
    va_end(values);
    g_autofree char *text = g_strconcat("[bench]\n", body, "\n", NULL);
    char *folder = g_mkdtemp(g_build_filename(bench->folder, "experiment-XXXXXX", NULL));
    g_autoptr(GError) error = NULL;
    rts_file_put(folder, "experiments.conf", text, &error);
    check(error);
    return folder;
}

gint64 ask_results(const char *folder, const char *other, const char *sql)
{
    g_autofree char *path = g_build_filename(folder, RESULTS, "results.db", NULL);
    g_autoptr(sqlite3) database = NULL;
    g_autoptr(GError) error = NULL;
    sqlite3_open_v2(path, &database, SQLITE_OPEN_READONLY, NULL);
    g_autofree char *other_path = g_build_filename(other != NULL ? other : folder, RESULTS, "results.db", NULL);
    rts_database_run(database, &error, "ATTACH ? AS other", "s", other_path);
    check(error);
    g_autoptr(sqlite3_stmt) query = rts_database_prepare(database, &error, sql, "");
    if (query != NULL && !rts_database_next(query))
        rts_database_fail(database, &error);
    check(error);
    return sqlite3_column_int64(query, 0);
}

void print_heading(void)
{
    puts("| Measure | rtslab | Peak memory | Baseline | Ratio | Goal |\n|---|--:|--:|---|--:|---|");
}

static void print_row(const char *what, Cost cost, const char *baseline, double baseline_seconds, const char *ratio,
                      const char *goal)
{
    printf("| %s | %.2f s | ", what, cost.seconds);
    if (cost.megabytes > 0)
        printf("%.0f MB", cost.megabytes);
    if (baseline_seconds > 0)
        printf(" | %s: %.2f s | %s | %s |\n", baseline, baseline_seconds, ratio, goal);
    else
        printf(" | | | %s |\n", goal);
    fflush(stdout);
}

void print_cost(const char *what, Cost cost, const char *baseline, double baseline_seconds, const char *goal)
{
    g_autofree char *ratio = g_strdup_printf("%.2f", cost.seconds / baseline_seconds);
    print_row(what, cost, baseline, baseline_seconds, ratio, goal);
}

void print_speed_up(const char *what, Cost cost, const char *baseline, double baseline_seconds, const char *goal)
{
    g_autofree char *ratio = g_strdup_printf("%.1f times faster", baseline_seconds / cost.seconds);
    print_row(what, cost, baseline, baseline_seconds, ratio, goal);
}

void print_count(const char *what, gint64 count, gint64 total, const char *baseline, const char *goal)
{
    printf("| %s | %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT " | | %s | | %s |\n", what, count, total, baseline, goal);
    fflush(stdout);
}
