/* Live experiments, whole and stage by stage, against the script. */
#include <gsl/gsl_randist.h>

#include "core/error.h"
#include "core/files.h"
#include "core/parallel.h"
#include "core/random.h"
#include "harness/execution/runner.h"
#include "tests/bench/bench.h"

/* Seconds for all versions of all subjects. Those of the scripts and of the slower modes are scaled from the sample. */
typedef struct {
    double building, base, judging;
    double forking, fresh;
    double script, script_building, script_running, parallel_script;
    double bash_script, bash_running;
    gint64 versions, sampled_versions, runs, compared, disagreeing;
} Totals;

typedef struct {
    const Bench *bench;
    RtsJobs jobs;
    RtsSubject *subject;
    RtsBuilder *builder;
    RtsRunner *runner;
    GArray *chosen; /* the versions to work on, by place */
    RtsBuild **builds;
    RtsTestSet **verdicts;
} Stages;

static gboolean build_one(guint index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    Stages *stages = data;
    stages->builds[index] = rts_builder_build(stages->builder, stages->subject->variants->pdata[index], error);
    return stages->builds[index] != NULL;
}

static gboolean judge_one(guint index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    Stages *stages = data;
    stages->verdicts[index] = rts_runner_judge(stages->runner, stages->builds[index], NULL, NULL, error);
    return stages->verdicts[index] != NULL;
}

static double time_versions(Stages *stages, RtsTurn turn)
{
    g_autoptr(GError) error = NULL;
    const gint64 start = g_get_monotonic_time();
    rts_parallel_for(stages->jobs, stages->subject->variants->len, turn, stages, &error);
    check(error);
    return seconds_since(start);
}

static RtsRunner *start_runner(const Stages *stages, const char *mode)
{
    g_autoptr(GError) error = NULL;
    g_setenv(RTS_LAUNCH_VARIABLE, mode, TRUE);
    RtsRunner *runner =
        rts_runner_new(stages->subject, stages->subject->pool, rts_builder_base(stages->builder), stages->jobs, &error);
    g_unsetenv(RTS_LAUNCH_VARIABLE);
    if (runner != NULL)
        rts_runner_run_base(runner, &error);
    check(error);
    return runner;
}

static RtsTestSet *judge_alone(const Stages *stages, RtsRunner *runner, guint version)
{
    g_autoptr(GError) error = NULL;
    RtsTestSet *revealing = rts_runner_judge(runner, stages->builds[version], NULL, NULL, &error);
    check(error);
    return revealing;
}

/* The script has no time limit, so the sample leaves out versions that need one. */
static void draw_sample(Stages *stages)
{
    const guint count = stages->subject->variants->len;
    g_autofree guint *order = g_new(guint, count);
    for (guint i = 0; i < count; i++)
        order[i] = i;
    g_autoptr(gsl_rng) random = rts_random_new(1, stages->subject->name, NULL);
    gsl_ran_shuffle(random, order, count, sizeof *order);
    for (guint i = 0; i < count && stages->chosen->len < stages->bench->sample; i++) {
        const guint64 before = rts_runner_counts(stages->runner).stopped_runs;
        g_free(judge_alone(stages, stages->runner, order[i]));
        if (rts_runner_counts(stages->runner).stopped_runs == before)
            g_array_append_val(stages->chosen, order[i]);
    }
    g_autoptr(GError) error = NULL;
    if (stages->chosen->len == 0)
        rts_fail(&error, RTS_ERROR_INPUT, "%s has no version that ends on every test", stages->subject->name);
    check(error);
}

/* Returns the seconds for all versions, and adds up the verdicts that differ from those of the fastest mode. */
static double time_slower_mode(const Stages *stages, const char *mode, gint64 *disagreeing)
{
    g_autoptr(RtsRunner) runner = start_runner(stages, mode);
    const gint64 start = g_get_monotonic_time();
    for (guint i = 0; i < stages->chosen->len; i++) {
        const guint version = g_array_index(stages->chosen, guint, i);
        g_autoptr(RtsTestSet) slow = judge_alone(stages, runner, version);
        const RtsTestSet *fast = stages->verdicts[version];
        *disagreeing += rts_test_set_count(slow) + rts_test_set_count(fast) - 2 * rts_test_set_count_common(slow, fast);
    }
    return seconds_since(start) / stages->chosen->len * stages->subject->variants->len;
}

static void add_baselines(const Stages *stages, Totals *totals)
{
    const guint count = stages->subject->variants->len, pool_size = stages->subject->pool->tests->len;
    g_autoptr(GPtrArray) variants = g_ptr_array_new();
    for (guint i = 0; i < stages->chosen->len; i++)
        g_ptr_array_add(variants, stages->subject->variants->pdata[g_array_index(stages->chosen, guint, i)]);
    const ScriptCost script = time_script(stages->bench, stages->subject, variants);
    totals->script += (script.building + script.running) * (count + 1) + script.comparing * count;
    totals->bash_script += (script.building + script.running_in_bash) * (count + 1) + script.comparing * count;
    totals->bash_running += script.running_in_bash * count;
    totals->script_building += script.building * (count + 1);
    totals->script_running += script.running * count;
    totals->parallel_script += script.in_parallel * (count + 1);
    totals->versions += count;
    totals->sampled_versions += variants->len;
    totals->runs += (gint64)count * pool_size;
    totals->compared += (gint64)variants->len * pool_size;
}

static void time_stages(const Bench *bench, const char *folder, gboolean times_slower_modes, Totals *totals)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(RtsSubject) subject = rts_subject_open(folder, &error);
    check(error);
    gint64 start = g_get_monotonic_time();
    g_autoptr(RtsBuilder) builder = rts_builder_new(subject, RTS_JOBS(bench->jobs), &error);
    check(error);
    totals->building += seconds_since(start);
    const guint count = subject->variants->len;
    g_autoptr(GArray) chosen = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autofree RtsBuild **builds = g_new0(RtsBuild *, count);
    g_autofree RtsTestSet **verdicts = g_new0(RtsTestSet *, count);
    g_autoptr(RtsCores) cores = rts_cores_new(bench->jobs);
    Stages stages = {bench, {bench->jobs, cores}, subject, builder, NULL, chosen, builds, verdicts};
    totals->building += time_versions(&stages, build_one);
    start = g_get_monotonic_time();
    stages.runner = start_runner(&stages, "in-process");
    totals->base += seconds_since(start);
    totals->judging += time_versions(&stages, judge_one);
    draw_sample(&stages);
    rts_runner_free(stages.runner);
    if (times_slower_modes) {
        totals->forking += time_slower_mode(&stages, "fork", &(gint64){0});
        totals->fresh += time_slower_mode(&stages, "fresh", &totals->disagreeing);
    }
    add_baselines(&stages, totals);
    for (guint i = 0; i < count; i++) {
        rts_build_free(builds[i]);
        rts_test_set_free(verdicts[i]);
    }
}

static char *copy_with_mutants(const Bench *bench, const char *name)
{
    g_autofree char *example = g_build_filename("subjects/examples", name, NULL);
    char *copy = g_build_filename(bench->folder, name, NULL);
    g_autoptr(GError) error = NULL;
    rts_tree_copy(example, copy, &error);
    check(error);
    measure(bench->folder, RTS_WORDS("rtslab", "subject", "mutate", copy, "--count", "10"));
    return copy;
}

static GStrv list_subjects(const Bench *bench)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) examples = rts_folder_list("subjects/examples", &error);
    check(error);
    const guint count = bench->subjects != NULL ? g_strv_length(bench->subjects) : examples->len;
    GStrv folders = g_new0(char *, count + 1);
    for (guint i = 0; i < count; i++)
        folders[i] = bench->subjects != NULL ? g_canonicalize_filename(bench->subjects[i], NULL)
                                             : copy_with_mutants(bench, examples->pdata[i]);
    return folders;
}

static void print_whole(const char *name, const Totals *totals, Cost whole, const char *goal)
{
    g_autofree char *what = g_strdup_printf("**%s** (%" G_GINT64_FORMAT " versions, %" G_GINT64_FORMAT
                                            " verdicts): `rtslab run`, nothing cached",
                                            name, totals->versions, totals->runs);
    g_autofree char *script = g_strdup_printf("serial script, scaled from %" G_GINT64_FORMAT, totals->sampled_versions);
    print_speed_up(what, whole, script, totals->script, goal);
    print_speed_up("The same", whole, "serial script under bash", totals->bash_script, "");
    print_speed_up("The same", whole, "script under `xargs -P`", totals->parallel_script, "");
}

static char *name_subjects(const Bench *bench)
{
    GString *names = g_string_new(bench->subjects == NULL ? "The examples and mutants" : "");
    for (GStrv folder = bench->subjects; folder != NULL && *folder != NULL; folder++) {
        g_autofree char *name = g_path_get_basename(*folder);
        g_string_append_printf(names, "%s%s", names->len > 0 ? ", " : "", name);
    }
    return g_string_free(names, FALSE);
}

void bench_live(const Bench *bench)
{
    g_auto(GStrv) subjects = list_subjects(bench);
    g_autofree char *list = g_strjoinv(", ", subjects), *name = name_subjects(bench);
    g_autofree char *folder = make_experiment(bench, "subjects = %s", list);
    const Cost whole = measure(folder, RTS_WORDS("rtslab", "run")), again = measure(folder, RTS_WORDS("rtslab", "run"));
    Totals totals = {0};
    for (GStrv subject = subjects; *subject != NULL; subject++)
        time_stages(bench, *subject, TRUE, &totals);
    const char *const running = "the serial script's runs";
    print_whole(name, &totals, whole, "Siemens: 25");
    print_cost("A second run", again, "the first", whole.seconds, "under 0.1");
    print_speed_up("Building", (Cost){totals.building, 0}, "the serial script's builds", totals.script_building, "");
    print_cost("The base's test runs", (Cost){totals.base, 0}, NULL, 0, "");
    print_speed_up("The versions' test runs", (Cost){totals.judging, 0}, running, totals.script_running,
                   "Siemens: 50; space: 15");
    print_speed_up("The same", (Cost){totals.judging, 0}, "those under bash", totals.bash_running, "");
    print_speed_up("With the fork server alone", (Cost){totals.forking, 0}, running, totals.script_running, "space: 6");
    print_speed_up("With fresh processes alone", (Cost){totals.fresh, 0}, running, totals.script_running, "");
    print_count("Verdicts that differ", totals.disagreeing, totals.compared, "fresh processes", "under 1 in 10,000");
}

void bench_crashes(const Bench *bench)
{
    g_autofree char *subject = generate_subject(bench, 20, 20, 4000);
    g_autofree char *folder = make_experiment(bench, "subjects = %s", subject);
    const Cost whole = measure(folder, RTS_WORDS("rtslab", "run"));
    Totals totals = {0};
    time_stages(bench, subject, FALSE, &totals);
    print_whole("A small subject with 3 versions that often crash", &totals, whole, "15");
}
