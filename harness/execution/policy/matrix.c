/*
 * Running the cells of a kill matrix on a build with schemata. A cell is a test with a mutant chosen, and the cells of
 * one test follow one another, so that they share a server whatever the test's program. To the workers, a stretch of
 * cells is a pool of its own.
 *
 * First each test runs with no mutant chosen, in just the way that its cells will. That must end as the base does, and
 * gives the bytes that its cells are held to.
 */
#include "harness/execution/policy/baseline.h"
#include "harness/execution/policy/flaky.h"

enum { STRETCH = 1 << 14 };

/* With more output than this, a run is ended, since its output is not the base's. */
enum { OUTPUT_FACTOR = 4 };

enum { TRANSCRIPT_ROOM = 256 << 20 }; /* bytes */

typedef struct {
    RtsRunner *runner;
    RtsTestBed *bed;
    RtsTraceShape shape;
    const RtsControl *budgets;
    gboolean is_rehearsal;
    guint count;
    guint tests[STRETCH];
    RtsMatrixRow *rows[STRETCH];
    RtsInvocation *invocations[STRETCH];
    RtsUsage limits[STRETCH];
    RtsControl controls[STRETCH];
    RtsTranscript *transcripts[STRETCH];
    RtsOutcome outcomes[STRETCH], later[STRETCH];
    RtsBudget spent[STRETCH];
    gboolean is_alarmed[STRETCH];
} Cells;

static gboolean read_control(guint cell, guint8 *trace, gpointer data)
{
    Cells *cells = data;
    const guint8 spent = trace[offsetof(RtsControl, spent)];
    cells->spent[cell] = spent == RTS_BUDGET_STEPS || spent == RTS_BUDGET_DEPTH ? spent : RTS_BUDGET_NONE;
    cells->is_alarmed[cell] |= cells->rows[cell]->alarm != 0 && trace[cells->rows[cell]->alarm] != 0;
    memset(trace, 0, cells->shape.head_size);
    return TRUE;
}

static gboolean differs(const Cells *cells, const RtsOutcome *outcomes, guint cell)
{
    return cells->spent[cell] != RTS_BUDGET_NONE ||
           outcomes[cell].digest != cells->runner->expected[cells->tests[cell]].digest;
}

/* A difference in a watched process must show in a plain one too. Leaves in `due` the cells in which it does not. */
static gboolean confirm(Cells *cells, const RtsDispatch *dispatch, RtsTestSet *due, GError **error)
{
    for (RTS_EACH_TEST(cell, due))
        if (!cells->outcomes[cell].is_watched || cells->spent[cell] != RTS_BUDGET_NONE ||
            !differs(cells, cells->outcomes, cell))
            rts_test_set_remove(due, cell);
    const RtsDispatch again = rts_dispatch_again(dispatch, cells->later);
    if (!rts_dispatch_run(&again, due, error))
        return FALSE;
    for (RTS_EACH_TEST(cell, due)) {
        cells->outcomes[cell] = cells->later[cell];
        if (differs(cells, cells->later, cell))
            rts_test_set_remove(due, cell);
    }
    return TRUE;
}

/* The base runs again on the tests that wavered, and on those that reveal before they are known to be steady. */
static gboolean look_for_flaky(const Cells *cells, const RtsTestSet *wavering, GError **error)
{
    RtsRunner *runner = cells->runner;
    g_autoptr(RtsTestSet) suspects = rts_test_set_new(runner->pool_size);
    g_mutex_lock(&runner->lock);
    for (guint cell = 0; cell < cells->count; cell++)
        runner->agreeing_runs[cells->tests[cell]] += !differs(cells, cells->outcomes, cell);
    for (guint cell = 0; cell < cells->count; cell++) {
        const guint test = cells->tests[cell];
        const gboolean is_steady =
            rts_is_deterministic(runner, test) || runner->agreeing_runs[test] >= RTS_AGREEING_RUNS;
        if (rts_test_set_contains(wavering, cell) || (!is_steady && differs(cells, cells->outcomes, cell)))
            rts_test_set_add(suspects, test);
    }
    g_mutex_unlock(&runner->lock);
    return rts_flaky_repeat_base(runner, RTS_ANY_WORKER, runner->fastest_mode, suspects, RTS_AGREEING_RUNS, error);
}

static RtsSymptom symptom_of(const Cells *cells, guint cell)
{
    if (cells->spent[cell] != RTS_BUDGET_NONE)
        return cells->spent[cell] == RTS_BUDGET_STEPS ? RTS_SYMPTOM_STEP_BUDGET : RTS_SYMPTOM_DEPTH_BUDGET;
    const guint test = cells->tests[cell];
    return rts_symptom_of(cells->runner, test, &cells->runner->expected[test], &cells->outcomes[cell]);
}

static void fill_rows(const Cells *cells, const RtsTestSet *wavering)
{
    g_autoptr(RtsTestSet) flaky = rts_runner_flaky(cells->runner);
    for (guint cell = 0; cell < cells->count; cell++) {
        const guint test = cells->tests[cell];
        RtsMatrixRow *row = cells->rows[cell];
        if (rts_test_set_contains(flaky, test))
            continue;
        row->is_doubtful |= rts_test_set_contains(wavering, cell) || cells->is_alarmed[cell];
        if (!differs(cells, cells->outcomes, cell))
            continue;
        const RtsSymptom symptom = symptom_of(cells, cell);
        rts_test_set_add(row->revealing, test);
        g_byte_array_append(row->symptoms, &(guint8){(guint8)symptom}, 1);
    }
}

static gboolean run_cells(Cells *cells, GError **error)
{
    RtsDispatch dispatch = rts_dispatch_new(cells->runner, cells->bed, cells->outcomes);
    RtsInvocations invocations = *dispatch.pass.invocations;
    for (guint cell = 0; cell < cells->count; cell++)
        cells->invocations[cell] = invocations.tests[cells->tests[cell]];
    invocations.tests = cells->invocations;
    dispatch.origins = cells->tests;
    dispatch.pass.invocations = &invocations;
    dispatch.pass.limits = cells->limits;
    dispatch.pass.scrutiny = RTS_RUN_WATCHED;
    dispatch.pass.trace_shape = cells->shape;
    dispatch.pass.traced = read_control;
    dispatch.pass.data = cells;
    dispatch.pass.controls = cells->controls;
    dispatch.pass.transcripts = cells->transcripts;
    dispatch.pass.keeps_transcripts = cells->is_rehearsal;
    g_autoptr(RtsTestSet) due = rts_test_set_new(cells->count);
    rts_test_set_fill(due);
    if (!rts_dispatch_run(&dispatch, due, error))
        return FALSE;
    for (guint cell = 0; cell < cells->count; cell++)
        cells->rows[cell]->is_doubtful |= cells->outcomes[cell].lost_trace || cells->outcomes[cell].blind_spot != NULL;
    if (!confirm(cells, &dispatch, due, error) || !look_for_flaky(cells, due, error))
        return FALSE;
    fill_rows(cells, due);
    cells->count = 0;
    return TRUE;
}

static gboolean run_rows(Cells *cells, RtsMatrixRow *rows, guint count, const GPtrArray *transcripts, GError **error)
{
    RtsRunner *runner = cells->runner;
    for (guint test = 0; test < runner->pool_size; test++) {
        RtsUsage limits = runner->limits[test];
        if (!runner->subject->oracle.verdict && !rts_outcome_is_cut_short(&runner->expected[test]))
            limits.output = RTS_LONG_OUTPUT_BYTES + OUTPUT_FACTOR * runner->expected[test].used.output;
        for (RtsMatrixRow *row = rows; row < rows + count; row++) {
            if (row->is_doubtful || !rts_test_set_contains(row->tests, test))
                continue;
            const guint cell = cells->count++;
            cells->tests[cell] = test;
            cells->rows[cell] = row;
            cells->limits[cell] = limits;
            cells->controls[cell] = cells->budgets[test];
            cells->controls[cell].mutant = row->mutant;
            cells->transcripts[cell] = transcripts->pdata[test];
            cells->is_alarmed[cell] = FALSE;
            if (cells->count == STRETCH && !run_cells(cells, error))
                return FALSE;
        }
    }
    return cells->count == 0 || run_cells(cells, error);
}

static void transcript_free(gpointer data)
{
    RtsTranscript *transcript = data;
    for (guint i = 0; transcript != NULL && i < G_N_ELEMENTS(transcript->streams); i++)
        g_clear_pointer(&transcript->streams[i], g_bytes_unref);
    g_free(transcript);
}

/* An empty one for each test whose output is long enough to matter, and else NULL. */
static GPtrArray *transcripts_new(const RtsRunner *runner)
{
    GPtrArray *transcripts = g_ptr_array_new_full(runner->pool_size, transcript_free);
    gsize total = 0;
    for (guint test = 0; test < runner->pool_size; test++) {
        const RtsOutcome *expected = &runner->expected[test];
        const gboolean matters = !runner->subject->oracle.verdict && runner->modes[test] == RTS_LAUNCH_IN_PROCESS &&
                                 expected->used.output > RTS_LONG_OUTPUT_BYTES &&
                                 expected->used.output <= RTS_JOB_OUTPUT_BYTES && total < TRANSCRIPT_ROOM;
        total += matters ? expected->used.output : 0;
        g_ptr_array_add(transcripts, matters ? g_new0(RtsTranscript, 1) : NULL);
    }
    return transcripts;
}

gboolean rts_runner_judge_mutants(RtsRunner *runner, const RtsBuild *schemata, const RtsTraceShape *shape,
                                  const RtsControl *budgets, RtsMatrixRow *rows, guint count, GError **error)
{
    g_autoptr(RtsTestBed) bed = rts_test_bed_new(runner, schemata, runner->pool, error);
    if (bed == NULL)
        return FALSE;
    g_autofree Cells *cells = g_new0(Cells, 1);
    cells->runner = runner;
    cells->bed = bed;
    cells->shape = *shape;
    cells->budgets = budgets;
    g_autoptr(RtsTestSet) tests = rts_test_set_new(runner->pool_size), useless = rts_test_set_new(runner->pool_size);
    for (guint i = 0; i < count; i++)
        rts_test_set_add_all(tests, rows[i].tests);
    g_autoptr(GByteArray) symptoms = g_byte_array_new();
    g_autoptr(GPtrArray) transcripts = transcripts_new(runner);
    RtsMatrixRow rehearsal = {RTS_NO_MUTANT, tests, 0, useless, symptoms, FALSE};
    cells->is_rehearsal = TRUE;
    if (count == 1 && rows->mutant == RTS_NO_MUTANT)
        return run_rows(cells, rows, 1, transcripts, error);
    if (!run_rows(cells, &rehearsal, 1, transcripts, error))
        return FALSE;
    for (guint i = 0; i < count; i++)
        rows[i].is_doubtful = rts_test_set_count_common(rows[i].tests, useless) > 0;
    cells->is_rehearsal = FALSE;
    return run_rows(cells, rows, count, transcripts, error);
}
