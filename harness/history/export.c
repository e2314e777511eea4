#include "harness/history/export.h"

#include "results/table_format.h"

typedef struct {
    const RtsHistory *history;
    GPtrArray *names;   /* of the sessions */
    GPtrArray *columns; /* for each session, a symbol by test */
} Matrix;

static char *add_column(const Matrix *matrix, const RtsSession *session, const guint8 *statuses)
{
    char *symbols = g_malloc(session->length);
    for (guint test = 0; test < session->length; test++)
        symbols[test] = rts_status_symbol(statuses[test]);
    g_ptr_array_add(matrix->names, session->name);
    g_ptr_array_add(matrix->columns, symbols);
    return symbols;
}

static void mark(char *symbols, const guint *tests, guint count, char symbol)
{
    for (guint i = 0; i < count; i++)
        symbols[tests[i]] = symbol;
}

static char *add_stage(const Matrix *matrix, const RtsStage *stage, char alive)
{
    char *symbols = add_column(matrix, stage->session, stage->statuses);
    memset(symbols, 'X', stage->session->length);
    mark(symbols, stage->alive, stage->alive_count, alive);
    return symbols;
}

static void add_replay(const Matrix *matrix, RtsDataModel model, const RtsReplayPlan *plan)
{
    g_autoptr(RtsReplay) replay = rts_replay_new(plan);
    const gboolean selection = model == RTS_MODEL_SELECTION;
    for (const RtsReplayedSession *step = NULL; (step = rts_replay_next(replay)) != NULL;) {
        char *symbols = add_stage(matrix, step->stage, selection ? 'U' : model == RTS_MODEL_STATUS ? '0' : 'P');
        mark(symbols, step->seen.passed, step->seen.pass_count, selection ? 'S' : 'P');
        mark(symbols, step->seen.failed, step->seen.fail_count, selection ? 'S' : 'F');
        if (model == RTS_MODEL_EVALUATION)
            mark(symbols, step->fails, step->fail_count, 'F');
    }
}

static gboolean add_prepared(const Matrix *matrix, RtsDataModel model, const RtsHistorySettings *settings,
                             const RtsHistoryTechnique *technique, GError **error)
{
    g_autoptr(RtsTimeline) timeline = rts_timeline_new(matrix->history, &settings->preparation, error);
    if (timeline == NULL || !rts_budget_check(settings->budget.kind, timeline->timed, error))
        return FALSE;
    if (technique != NULL)
        add_replay(matrix, model,
                   &(RtsReplayPlan){timeline, technique, settings->budget, settings->forwarding, settings->seed});
    for (const RtsStage *stage = timeline->stages;
         technique == NULL && stage < timeline->stages + timeline->stage_count; stage++)
        mark(add_stage(matrix, stage, 'P'), stage->fails, stage->fail_count, 'F');
    return TRUE;
}

/* A test that is X throughout, as a dropped one is, has no row. */
static void write_matrix(const Matrix *matrix, FILE *out)
{
    g_autoptr(GString) row = g_string_new("test");
    for (guint i = 0; i < matrix->names->len; i++)
        rts_csv_add_text(g_string_append_c(row, ','), matrix->names->pdata[i]);
    fprintf(out, "%s\n", row->str);
    for (guint test = 0; test < matrix->history->tests->len; test++) {
        gboolean exists = FALSE;
        rts_csv_add_text(g_string_truncate(row, 0), matrix->history->tests->pdata[test]);
        for (guint i = 0; i < matrix->columns->len; i++) {
            const char symbol = ((const char *)matrix->columns->pdata[i])[test];
            g_string_append_len(row, (const char[]){',', symbol}, 2);
            exists |= symbol != 'X';
        }
        if (exists)
            fprintf(out, "%s\n", row->str);
    }
}

gboolean rts_model_write(const RtsHistory *history, RtsDataModel model, const RtsHistorySettings *settings,
                         const RtsHistoryTechnique *technique, FILE *out, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new(), columns = g_ptr_array_new_with_free_func(g_free);
    const Matrix matrix = {history, names, columns};
    if (model == RTS_MODEL_RAW) {
        g_autoptr(GPtrArray) statuses = rts_history_statuses(history);
        for (guint i = 0; i < statuses->len; i++)
            add_column(&matrix, rts_history_session(history, i), statuses->pdata[i]);
    } else if (!add_prepared(&matrix, model, settings, technique, error)) {
        return FALSE;
    }
    write_matrix(&matrix, out);
    return TRUE;
}
