/* How each command's cost grows with its input, on generated subjects. */
#include "tests/bench/bench.h"

enum { FUNCTIONS = 40, VERSIONS = 5, TESTS = 1000, SUITES = 1000, GROWTH = 10, LARGE_FUNCTIONS = 20700 };

#define GROWTH_GOAL "at most 12"

/* SUBJECT stands for the subject's folder. Each command starts with nothing cached. */
static const char *const commands[] = {
    "subject check SUBJECT",
    "select SUBJECT v1",
    "subject record SUBJECT record",
    "run",
    "report out/bench",
    "table out/bench 3",
    "run --shard 1/2 --out first",
    "run --shard 2/2 --out second",
    "merge merged first/bench second/bench",
    "subject mutate SUBJECT --count 5",
};

static void time_commands(const Bench *bench, guint growth, Cost *costs)
{
    g_autofree char *subject = generate_subject(bench, 10 * growth, VERSIONS, 50 * growth);
    g_autofree char *folder = make_experiment(bench, "subjects = %s", subject);
    for (guint i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autofree char *line = g_strconcat("rtslab ", commands[i], NULL);
        g_auto(GStrv) words = g_strsplit(line, " ", -1);
        for (GStrv word = words; *word != NULL; word++) {
            if (g_str_equal(*word, "SUBJECT")) {
                g_free(*word);
                *word = g_strdup(subject);
            }
        }
        costs[i] = measure(folder, (const char *const *)words);
        measure(folder, RTS_WORDS("rm", "-rf", "cache"));
    }
}

void bench_commands(const Bench *bench)
{
    Cost costs[3][G_N_ELEMENTS(commands)];
    for (guint size = 0, growth = 1; size < 3; size++, growth *= GROWTH)
        time_commands(bench, growth, costs[size]);
    for (guint i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autofree char *what =
            g_strdup_printf("`%s`%s", commands[i], i == 0 ? ", on 12,000 lines and 5000 tests" : "");
        g_autofree char *baseline = g_strdup_printf("a hundredth of both: %.2f s; a tenth", costs[0][i].seconds);
        print_cost(what, costs[2][i], baseline, costs[1][i].seconds, "");
    }
}

static char *make_scaled(const Bench *bench, guint versions, guint tests, guint suites)
{
    g_autofree char *subject = generate_subject(bench, FUNCTIONS, versions, tests);
    return make_experiment(bench, "subjects = %s\nsuites = %u", subject, suites);
}

static Cost time_scaled(const Bench *bench, guint versions, guint tests, guint suites)
{
    g_autofree char *folder = make_scaled(bench, versions, tests, suites);
    return measure(folder, RTS_WORDS("rtslab", "run"));
}

static void compare_trials(const char *what, const char *folder, const char *single)
{
    const char *const sql = "SELECT (SELECT count(*) FROM (SELECT * FROM trial EXCEPT SELECT * FROM other.trial)) + "
                            "(SELECT count(*) FROM (SELECT * FROM other.trial EXCEPT SELECT * FROM main.trial))";
    print_count(what, ask_results(folder, single, sql), ask_results(single, NULL, "SELECT count(*) FROM trial"),
                "a single run", "0");
}

void bench_scale(const Bench *bench)
{
    g_autofree char *single = make_scaled(bench, VERSIONS, TESTS, SUITES);
    const double usual = measure(single, RTS_WORDS("rtslab", "run")).seconds;
    const char *const baseline = "1000 tests, 5 versions, 1000 suites";
    print_cost("**Ten times** the tests", time_scaled(bench, VERSIONS, GROWTH * TESTS, SUITES), baseline, usual,
               GROWTH_GOAL);
    print_cost("Ten times the versions", time_scaled(bench, GROWTH * VERSIONS, TESTS, SUITES), "the same", usual,
               GROWTH_GOAL);
    print_cost("Ten times the suites", time_scaled(bench, VERSIONS, TESTS, GROWTH * SUITES), "the same", usual,
               GROWTH_GOAL);

    g_autofree char *sharded = make_scaled(bench, VERSIONS, TESTS, SUITES);
    measure(sharded, RTS_WORDS("rtslab", "run", "--shard", "1/2", "--out", "first"));
    measure(sharded, RTS_WORDS("rtslab", "run", "--shard", "2/2", "--out", "second"));
    measure(sharded, RTS_WORDS("rtslab", "merge", RESULTS, "first/bench", "second/bench"));
    compare_trials("Trials that differ in a sharded run", sharded, single);

    g_autofree char *resumed = make_scaled(bench, VERSIONS, TESTS, SUITES);
    g_autofree char *rtslab = g_canonicalize_filename(RTS_BUILD "/rtslab", NULL);
    g_autofree char *half = g_strdup_printf("%.2f", usual / 2);
    measure(resumed, RTS_WORDS("sh", "-c", "timeout -s KILL $1 \"$0\" run; \"$0\" run", rtslab, half));
    compare_trials("Trials that differ in a run that was killed halfway and resumed", resumed, single);
}

void bench_large(const Bench *bench)
{
    g_autofree char *subject = bench->large != NULL ? g_canonicalize_filename(bench->large, NULL)
                                                    : generate_subject(bench, LARGE_FUNCTIONS, 1, 100);
    g_autofree char *name = g_path_get_basename(subject);
    g_autofree char *what =
        g_strdup_printf("**Recording %s**", bench->large != NULL ? name : "250,000 generated lines");
    print_cost(what, measure(bench->folder, RTS_WORDS("rtslab", "subject", "record", subject, "record")), NULL, 0,
               "under 1 GB");
}
