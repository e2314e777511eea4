/* Whole kill matrices, in processor time, against a fresh process for each cell. */

#include "core/clock.h"
#include "core/files.h"
#include "tests/bench/bench.h"

static Cost processor_cost(const char *folder, const char *const *argv)
{
    const double start = rts_process_seconds();
    Cost cost = measure(folder, argv);
    cost.seconds = rts_process_seconds() - start;
    return cost;
}

/* A copy without versions, as `subject` in a new experiment's folder. */
static char *copy_subject(const Bench *bench, const char *subject)
{
    char *folder = make_experiment(bench, "subjects = subject\nsuite-kinds = pool\ntechniques = safe");
    g_autofree char *copy = g_build_filename(folder, "subject", NULL),
                    *versions = g_build_filename(copy, "versions", NULL);
    g_autoptr(GError) error = NULL;
    rts_tree_copy(subject, copy, &error);
    check(error);
    rts_tree_remove(versions);
    return folder;
}

static void time_matrix(const Bench *bench, const char *subject)
{
    g_autofree char *folder = copy_subject(bench, subject), *name = g_path_get_basename(subject);
    const Cost matrix =
        processor_cost(folder, RTS_WORDS("rtslab", "subject", "mutate", "subject", "--all", "--min-revealing", "0"));
    const Cost run = processor_cost(folder, RTS_WORDS("rtslab", "run"));
    const gint64 mutants = ask_results(folder, NULL, "SELECT count(*) FROM version");
    const double fresh =
        (double)mutants * (double)ask_results(folder, NULL, "SELECT sum(seconds) * 1e9 FROM test") / 1e9;
    g_autofree char *what =
        g_strdup_printf("**The kill matrix of %s** (%" G_GINT64_FORMAT " mutants), in processor time", name, mutants);
    print_speed_up(what, matrix, "a fresh process for each cell", fresh, "25");
    print_speed_up("With `rtslab run`", (Cost){matrix.seconds + run.seconds, MAX(matrix.megabytes, run.megabytes)},
                   "the same", fresh, "15");
    g_autofree char *other = copy_subject(bench, subject),
                    *count = g_strdup_printf("%" G_GINT64_FORMAT, mutants / 10 + 1);
    const Cost tenth = processor_cost(
        other, RTS_WORDS("rtslab", "subject", "mutate", "subject", "--count", count, "--min-revealing", "0"));
    print_cost("The matrix", matrix, "a tenth of the mutants", tenth.seconds, "at most 11");
}

void bench_mutants(const Bench *bench)
{
    const char *const *examples = RTS_WORDS("subjects/examples/tabulate", "subjects/examples/keystore");
    for (const char *const *subject = bench->subjects != NULL ? (const char *const *)bench->subjects : examples;
         *subject != NULL; subject++)
        time_matrix(bench, *subject);
}
