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
static void add_row(const Matrix *matrix, guint test, RtsTable *table)
{
    gboolean exists = FALSE;
    for (guint i = 0; !exists && i < matrix->columns->len; i++)
        exists = ((const char *)matrix->columns->pdata[i])[test] != 'X';
    if (exists)
        rts_table_add_text(table, matrix->history->tests->pdata[test]);
    for (guint i = 0; exists && i < matrix->columns->len; i++)
        rts_table_add_text(table, (const char[]){((const char *)matrix->columns->pdata[i])[test], '\0'});
}

/* A few rows at a time, as a table's cell is forty times as large as a symbol. */
static void write_matrix(const Matrix *matrix, FILE *out)
{
    enum { ROWS_AT_ONCE = 64 };
    g_autoptr(RtsTable) table =
        rts_table_new(NULL, "", NULL, (const RtsColumn[]){{"test", "", .style = RTS_TEXT}, {0}});
    for (guint i = 0; i < matrix->names->len; i++)
        rts_table_add_column(table, &(RtsColumn){matrix->names->pdata[i], "", .style = RTS_TEXT});
    for (guint first = 0; first < matrix->history->tests->len; first += ROWS_AT_ONCE) {
        g_array_set_size(table->cells, 0);
        for (guint test = first; test < MIN(first + ROWS_AT_ONCE, matrix->history->tests->len); test++)
            add_row(matrix, test, table);
        g_autofree char *text = rts_table_format(table, RTS_FORMAT_CSV);
        fputs(first == 0 ? text : strchr(text, '\n') + 1, out);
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
