/* A task is one technique and one question. Its seeds run in parallel with those of all other tasks. */
#include "harness/history/evaluate.h"

#include <math.h>

#include "core/error.h"
#include "core/parallel.h"
#include "core/progress.h"
#include "harness/history/metrics.h"
#include "results/history/schema.h"

enum { CURVE_STEPS = 10, REACH_STEPS = 20 };

static const char *const metric_keys[RTS_METRIC_COUNT] = {"fdr", "fde", "tcsr", "foq", "fdr_bin", "napfd"};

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
    GArray *tasks;
    RtsProgress *progress;
} Evaluation;

gboolean rts_budget_check(RtsBudgetKind kind, gboolean timed, GError **error)
{
    return kind == RTS_BUDGET_TESTS || timed ||
           rts_fail(error, RTS_ERROR_INPUT, "a budget in time needs durations, and this history has none");
}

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
    for (guint i = 0; (parts & RTS_EVALUATE_SCENARIOS) && i < settings->scenarios->len; i++) {
        const RtsScenario *scenario = &g_array_index(settings->scenarios, RtsScenario, i);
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

static gboolean store_values(const Evaluation *evaluation, const Task *task, const char *measure, double at,
                             sqlite3 *database, GError **error)
{
    const RtsSeeded seeded = {
        task->technique->name, measure, at, evaluation->settings->seed, evaluation->settings->seed_count, task->values};
    return rts_seeded_store(database, &seeded, error);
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

static gboolean store_windows(const Task *task, sqlite3 *database, GError **error)
{
    g_autoptr(sqlite3_stmt) insert =
        rts_database_prepare(database, error, "INSERT INTO history_window VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", "");
    for (guint i = 0; insert != NULL && i < task->windows[0]->len; i++) {
        double means[RTS_METRIC_COUNT];
        for (RtsMetric metric = 0; metric < RTS_METRIC_COUNT; metric++)
            means[metric] = mean_over_seeds(task, i, metric);
        if (!rts_database_rerun(insert, error, "suudddddd", task->technique->name, task->width, i + task->width,
                                means[0], means[1], means[2], means[3], means[4], means[5]))
            return FALSE;
    }
    return insert != NULL;
}

static gboolean store_sliding(const Evaluation *evaluation, const Task *task, sqlite3 *database, GError **error)
{
    const guint seeds = evaluation->settings->seed_count;
    for (RtsMetric metric = 0; metric < RTS_METRIC_COUNT; metric++) {
        for (guint seed = 0; seed < seeds; seed++)
            task->values[seed] = rts_windows_mean(task->windows[seed], metric);
        if (!store_values(evaluation, task, metric_keys[metric], task->width, database, error))
            return FALSE;
    }
    for (guint step = 0; task->width == 1 && !task->technique->method->divides && step <= REACH_STEPS; step++) {
        const double fdr = step / (double)REACH_STEPS;
        for (guint seed = 0; seed < seeds; seed++)
            task->values[seed] = rts_windows_reaching(task->windows[seed], fdr);
        if (!store_values(evaluation, task, "reach", fdr, database, error))
            return FALSE;
    }
    return store_windows(task, database, error);
}

static gboolean store_task(const Evaluation *evaluation, const Task *task, sqlite3 *database, GError **error)
{
    if (task->width > 0)
        return store_sliding(evaluation, task, database, error);
    return store_values(evaluation, task, task->scenario != NULL ? task->scenario->key : "curve", task->share, database,
                        error);
}

static gboolean store_scenarios(const Evaluation *evaluation, sqlite3 *database, GError **error)
{
    for (guint i = 0; i < evaluation->settings->scenarios->len; i++) {
        const RtsScenario *scenario = &g_array_index(evaluation->settings->scenarios, RtsScenario, i);
        g_autofree char *meaning = rts_scenario_describe(scenario);
        if ((rts_scenario_needs_time(scenario) &&
             !rts_budget_check(RTS_BUDGET_SECONDS, evaluation->timeline->timed, error)) ||
            !rts_database_run(database, error, "INSERT INTO history_scenario VALUES (?, ?, ?, ?, ?)", "usssu", i + 1,
                              scenario->key, scenario->heading, meaning, (guint)rts_scenario_lower_is_better(scenario)))
            return FALSE;
    }
    return TRUE;
}

gboolean rts_history_evaluate(const RtsTimeline *timeline, const RtsHistorySettings *settings, RtsEvaluationParts parts,
                              guint jobs, sqlite3 *database, GError **error)
{
    g_autoptr(GArray) techniques = rts_history_techniques(settings);
    g_autoptr(GArray) tasks = g_array_new(FALSE, FALSE, sizeof(Task));
    g_array_set_clear_func(tasks, clear_task);
    Evaluation evaluation = {.timeline = timeline, .settings = settings, .tasks = tasks};
    if (!rts_budget_check(settings->budget.kind, timeline->timed, error) ||
        !store_scenarios(&evaluation, database, error))
        return FALSE;
    for (guint i = 0; i < techniques->len; i++) {
        const RtsHistoryTechnique *technique = &g_array_index(techniques, RtsHistoryTechnique, i);
        plan_tasks(&evaluation, technique, parts);
        if (!rts_database_run(database, error, "INSERT INTO history_technique VALUES (?, ?, ?)", "usu", i + 1,
                              technique->name, (guint)(technique->method->foresee != NULL)))
            return FALSE;
    }
    const guint turns = tasks->len * settings->seed_count;
    evaluation.progress = rts_progress_start(turns, "replaying the history");
    gboolean done = rts_parallel_for(RTS_JOBS(jobs), turns, run_turn, &evaluation, error);
    rts_progress_finish(evaluation.progress);
    for (guint i = 0; done && i < tasks->len; i++)
        done = store_task(&evaluation, &g_array_index(tasks, Task, i), database, error);
    return done;
}
