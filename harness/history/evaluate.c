/* A task is one technique and one question. Its seeds run in parallel with those of all other tasks. */
#include "harness/history/evaluate.h"

#include <math.h>

#include "core/error.h"
#include "core/parallel.h"
#include "core/progress.h"
#include "harness/history/metrics.h"
#include "harness/history/scenario.h"
#include "results/history/store.h"

enum { CURVE_STEPS = 10, REACH_STEPS = 20 };

static const char *const metric_keys[RTS_METRIC_COUNT + 1] = {"fdr", "fde", "tcsr", "foq", "fdr_bin", "napfd"};

typedef struct {
    const RtsHistoryTechnique *technique;
    const RtsScenario *scenario; /* or NULL */
    double share;                /* without a scenario */
    guint width;                 /* of sliding windows; 0 for a point of the curve */
    double *values;              /* by seed */
    GArray **windows;            /* by seed, where they slide */
} Task;

typedef struct {
    const RtsTimeline *timeline;
    const RtsHistorySettings *settings;
    GArray *scenarios, *techniques, *tasks;
    RtsHistoryWriter *writer;
    RtsProgress *progress;
} Evaluation;

static void add_task(const Evaluation *evaluation, Task task)
{
    task.values = g_new(double, evaluation->settings->seed_count);
    task.windows = g_new0(GArray *, evaluation->settings->seed_count + 1);
    g_array_append_val(evaluation->tasks, task);
}

static void clear_task(gpointer data)
{
    const Task *task = data;
    for (GArray **windows = task->windows; *windows != NULL; windows++)
        g_array_unref(*windows);
    g_free(task->windows);
    g_free(task->values);
}

static void plan_tasks(const Evaluation *evaluation, const RtsHistoryTechnique *technique, RtsEvaluationParts parts)
{
    const RtsHistorySettings *settings = evaluation->settings;
    const guint before = evaluation->tasks->len;
    for (guint i = 0; (parts & RTS_EVALUATE_SCENARIOS) && i < evaluation->scenarios->len; i++) {
        const RtsScenario *scenario = &g_array_index(evaluation->scenarios, RtsScenario, i);
        if (rts_scenario_suits(scenario, technique))
            add_task(evaluation, (Task){.technique = technique, .scenario = scenario});
    }
    if ((parts & RTS_EVALUATE_SCENARIOS) && evaluation->tasks->len == before)
        rts_warn("%s suits only the scenario sd%g, which is not among the scenarios", technique->name,
                 technique->parameters[0]);
    for (guint step = 1; (parts & RTS_EVALUATE_CURVE) && !technique->method->divides && step < CURVE_STEPS; step++)
        add_task(evaluation, (Task){.technique = technique, .share = step / (double)CURVE_STEPS});
    if (parts & RTS_EVALUATE_SLIDING) {
        add_task(evaluation, (Task){.technique = technique, .share = settings->budget.amount, .width = 1});
        if (settings->window > 1)
            add_task(evaluation,
                     (Task){.technique = technique, .share = settings->budget.amount, .width = settings->window});
    }
}

static gboolean run_turn(guint index, G_GNUC_UNUSED guint worker, gpointer data, G_GNUC_UNUSED GError **error)
{
    const Evaluation *evaluation = data;
    const RtsHistorySettings *settings = evaluation->settings;
    const guint seed = index % settings->seed_count;
    const Task *task = &g_array_index(evaluation->tasks, Task, index / settings->seed_count);
    const RtsReplayPlan plan = {evaluation->timeline,
                                task->technique,
                                {settings->budget.kind, task->share},
                                settings->forwarding,
                                settings->seed + seed};
    if (task->scenario != NULL) {
        task->values[seed] = rts_scenario_measure(task->scenario, &plan);
    } else if (task->width > 0) {
        task->windows[seed] = rts_windows_measure(&plan, task->width, TRUE);
    } else {
        g_autoptr(GArray) windows = rts_windows_measure(&plan, 1, FALSE);
        task->values[seed] = rts_windows_mean(windows, RTS_METRIC_FDR);
    }
    rts_progress_advance(evaluation->progress, 1);
    return TRUE;
}

static void store_values(const Evaluation *evaluation, const Task *task, const char *measure, double at)
{
    const RtsHistorySettings *settings = evaluation->settings;
    rts_history_write_seeded(evaluation->writer, &(RtsSeeded){task->technique->name, measure, at, settings->seed,
                                                              settings->seed_count, task->values});
}

static double mean_over_seeds(const Task *task, guint window, RtsMetric metric)
{
    double sum = 0, count = 0;
    for (GArray **windows = task->windows; *windows != NULL; windows++) {
        const double value = g_array_index(*windows, RtsWindow, window).values[metric];
        sum += isnan(value) ? 0 : value;
        count += !isnan(value);
    }
    return count > 0 ? sum / count : NAN;
}

static void store_sliding(const Evaluation *evaluation, const Task *task)
{
    const guint seeds = evaluation->settings->seed_count;
    for (RtsMetric metric = 0; metric < RTS_METRIC_COUNT; metric++) {
        for (guint seed = 0; seed < seeds; seed++)
            task->values[seed] = rts_windows_mean(task->windows[seed], metric);
        store_values(evaluation, task, metric_keys[metric], task->width);
    }
    for (guint step = 0; task->width == 1 && !task->technique->method->divides && step <= REACH_STEPS; step++) {
        const double fdr = step / (double)REACH_STEPS;
        for (guint seed = 0; seed < seeds; seed++)
            task->values[seed] = rts_windows_reaching(task->windows[seed], fdr);
        store_values(evaluation, task, "reach", fdr);
    }
    for (guint i = 0; i < task->windows[0]->len; i++) {
        double means[RTS_METRIC_COUNT];
        for (RtsMetric metric = 0; metric < RTS_METRIC_COUNT; metric++)
            means[metric] = mean_over_seeds(task, i, metric);
        rts_history_write_window(evaluation->writer, task->technique->name, task->width, i + task->width, metric_keys,
                                 means);
    }
}

static gboolean read_scenarios(const Evaluation *evaluation, GError **error)
{
    const gboolean timed = evaluation->timeline->timed;
    for (char **name = evaluation->settings->scenarios; *name != NULL; name++) {
        RtsScenario scenario;
        if (!rts_scenario_parse(*name, &scenario, error) ||
            (rts_scenario_needs_time(&scenario) && !rts_budget_check(RTS_BUDGET_SECONDS, timed, error)))
            return FALSE;
        g_array_append_val(evaluation->scenarios, scenario);
    }
    return rts_budget_check(evaluation->settings->budget.kind, timed, error);
}

/* Those that the settings name, or else all, with a divranN for each sdN. */
static void list_techniques(const Evaluation *evaluation)
{
    char *const *named = evaluation->settings->techniques;
    g_auto(GStrv) all = rts_history_technique_names();
    for (char *const *name = named != NULL ? named : all; *name != NULL; name++) {
        RtsHistoryTechnique technique;
        const gboolean for_each_scenario =
            rts_history_technique_find(*name, &technique, NULL) && named == NULL && technique.method->divides;
        if (!for_each_scenario)
            g_array_append_val(evaluation->techniques, technique);
        for (guint i = 0; for_each_scenario && i < evaluation->scenarios->len; i++) {
            g_autofree char *full = g_strdup_printf(
                "%s%u", *name, rts_scenario_parts(&g_array_index(evaluation->scenarios, RtsScenario, i)));
            if (rts_history_technique_find(full, &technique, NULL))
                g_array_append_val(evaluation->techniques, technique);
        }
    }
}

static void replay_all(Evaluation *evaluation, RtsEvaluationParts parts, guint jobs)
{
    list_techniques(evaluation);
    for (guint i = 0; i < evaluation->scenarios->len; i++) {
        const RtsScenario *scenario = &g_array_index(evaluation->scenarios, RtsScenario, i);
        g_autofree char *meaning = rts_scenario_describe(scenario);
        rts_history_write_scenario(evaluation->writer, scenario->key, scenario->heading, meaning,
                                   rts_scenario_lower_is_better(scenario));
    }
    for (guint i = 0; i < evaluation->techniques->len; i++) {
        const RtsHistoryTechnique *technique = &g_array_index(evaluation->techniques, RtsHistoryTechnique, i);
        plan_tasks(evaluation, technique, parts);
        rts_history_write_technique(evaluation->writer, technique->name, technique->method->rank_by_verdicts != NULL);
    }
    const guint turns = evaluation->tasks->len * evaluation->settings->seed_count;
    evaluation->progress = rts_progress_start(turns, "replaying the history");
    rts_parallel_for(RTS_JOBS(jobs), turns, run_turn, evaluation, NULL);
    rts_progress_finish(evaluation->progress);
    for (guint i = 0; i < evaluation->tasks->len; i++) {
        const Task *task = &g_array_index(evaluation->tasks, Task, i);
        if (task->width > 0)
            store_sliding(evaluation, task);
        else
            store_values(evaluation, task, task->scenario != NULL ? task->scenario->key : "curve", task->share);
    }
}

static RtsHistoryWriter *write_history(const RtsTimeline *timeline, const RtsHistorySettings *settings,
                                       sqlite3 *database)
{
    const RtsHistory *history = timeline->history;
    const RtsHistoryBasis basis = {
        .synthetic = g_str_equal(history->tests->pdata[0], "synthetic1.test1"), /* as `history generate` names it */
        .forwarding = settings->forwarding,
        .tests = history->tests,
        .sessions_read = history->sessions->len,
        .seeds = settings->seed_count,
        .patching = settings->preparation.patching == RTS_PATCH_MOST_RECENT ? "most-recent" : "non-faulty",
        .budget = settings->budget.kind == RTS_BUDGET_TESTS ? "tests" : "time",
        .share = settings->budget.amount,
    };
    RtsHistoryWriter *writer = rts_history_writer_new(database, &basis);
    g_autofree char *symbols = g_malloc0(timeline->test_count + 1);
    for (const RtsStage *stage = timeline->stages; stage < timeline->stages + timeline->stage_count; stage++) {
        for (guint test = 0; test < timeline->test_count; test++)
            symbols[test] = rts_status_symbol(stage->statuses[test]);
        rts_history_write_session(writer, stage->session->name, symbols, stage->patched_fails);
    }
    return writer;
}

gboolean rts_history_evaluate(const RtsHistory *history, const RtsHistorySettings *settings, RtsEvaluationParts parts,
                              guint jobs, sqlite3 *database, GError **error)
{
    g_autoptr(RtsTimeline) timeline = rts_timeline_new(history, &settings->preparation, error);
    g_autoptr(GArray) scenarios = g_array_new(FALSE, FALSE, sizeof(RtsScenario));
    g_autoptr(GArray) techniques = g_array_new(FALSE, FALSE, sizeof(RtsHistoryTechnique));
    g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(Task));
    g_array_set_clear_func(tasks, clear_task);
    Evaluation evaluation = {timeline, settings, scenarios, techniques, .tasks = tasks};
    if (timeline == NULL || (parts != 0 && !read_scenarios(&evaluation, error)))
        return FALSE;
    evaluation.writer = write_history(timeline, settings, database);
    if (parts != 0)
        replay_all(&evaluation, parts, jobs);
    return rts_history_writer_finish(evaluation.writer, error);
}
