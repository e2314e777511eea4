/* What probes cost a program that only computes, against gcov's counters. */
#include "core/files.h"
#include "harness/execution/runner.h"
#include "harness/frontend/frontend.h"
#include "harness/probes/profiler.h"
#include "tests/bench/bench.h"

enum { REPEATS = 3 };

static RtsSubject *open_subject(const Bench *bench)
{
    g_autofree char *sources = g_build_filename(bench->folder, "src", NULL);
    g_autoptr(GError) error = NULL;
    if (rts_tree_copy("tests/data/bench", sources, &error))
        rts_file_put(bench->folder, "pool.txt", "1\n", &error);
    check(error);
    RtsSubject *subject = rts_subject_open(bench->folder, &error);
    check(error);
    return subject;
}

static double best_time(const Bench *bench, const char *program, const char *rounds)
{
    double best = G_MAXDOUBLE;
    for (guint i = 0; i < REPEATS; i++) {
        const double seconds = measure(bench->folder, RTS_WORDS(program, rounds)).seconds;
        best = MIN(best, seconds);
    }
    return best;
}

/* Started without a trace, a probed program writes to one of its own. */
static double time_probed(const Bench *bench, const RtsBuilder *builder, RtsProfileParts parts, const char *rounds)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(RtsParsedBase) parsed = rts_parsed_base_new(rts_builder_base(builder), TRUE, RTS_JOBS(1), &error);
    check(error);
    g_autoptr(RtsProgram) base =
        rts_link(rts_builder_base(builder), (const RtsParsedUnit *const *)parsed->units->pdata, NULL);
    g_autoptr(RtsBuild) probed = rts_profile_build(builder, parsed, base, parts, &error);
    check(error);
    return best_time(bench, probed->program, rounds);
}

void bench_probes(const Bench *bench)
{
    g_autoptr(RtsSubject) subject = open_subject(bench);
    g_autoptr(GError) error = NULL;
    g_autoptr(RtsBuilder) builder = rts_builder_new(subject, RTS_JOBS(1), &error);
    check(error);
    measure(bench->folder, RTS_WORDS("cc", "-O0", "--coverage", "src/compute.c", "-o", "counted"));
    const char *const plain = rts_builder_base(builder)->program, *const many = "40", *const few = "4";
    const Cost edges = {time_probed(bench, builder, RTS_PROFILE_EDGES, many), 0};
    print_cost("**Edge probes** on a program that only computes", edges, "gcov", best_time(bench, "./counted", many),
               "at most 1.5");
    print_cost("The same", edges, "no probes", best_time(bench, plain, many), "");
    const Cost facts = {time_probed(bench, builder, RTS_PROFILE_ALL, few), 0};
    print_cost("All probes, on a tenth of the work", facts, "no probes", best_time(bench, plain, few), "");
}
