/* The matrix of Augustsson (2012), section III.C: a row for each test and a column for each session. */
#include "core/error.h"
#include "harness/history/read/sheet.h"

typedef struct {
    const RtsSheet *sheet;
    gboolean has_header;
    GPtrArray *sessions; /* by column; NULL for one that is no session */
    GHashTable *tests;   /* those that had their row */
} Matrix;

/* Without a header, sessions are numbered from 1. */
static gboolean read_sessions(Matrix *matrix, const RtsRow *row, GError **error)
{
    g_autoptr(GHashTable) met = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < row->count; i++) {
        RtsSession *session = NULL;
        if (i != matrix->sheet->columns[RTS_ROLE_NAME] &&
            !(matrix->has_header && (*row->fields[i] == '\0' || g_ascii_strcasecmp(row->fields[i], "id") == 0 ||
                                     rts_sheet_names_a_total(row->fields[i])))) {
            g_autofree char *number = g_strdup_printf("%u", g_hash_table_size(met) + 1);
            session = rts_intake_session(matrix->sheet->intake, matrix->has_header ? row->fields[i] : number, error);
            if (session == NULL)
                return FALSE;
            if (!g_hash_table_add(met, session))
                return rts_fail(error, RTS_ERROR_INPUT, "taken as the header, this row has the session '%.40s' twice",
                                session->name);
        }
        g_ptr_array_add(matrix->sessions, session);
    }
    return TRUE;
}

/* Without a column of names, tests are numbered from 1. */
static gboolean read_name(Matrix *matrix, const RtsRow *row, guint *test, GError **error)
{
    const guint column = matrix->sheet->columns[RTS_ROLE_NAME];
    g_autofree char *number = g_strdup_printf("%u", g_hash_table_size(matrix->tests) + 1);
    const char *name = column != RTS_NO_COLUMN ? rts_row_field(row, column) : number;
    return rts_intake_test(matrix->sheet->intake, name, test, error) &&
           (g_hash_table_add(matrix->tests, GUINT_TO_POINTER(*test)) ||
            rts_fail(error, RTS_ERROR_INPUT, "a second row for the test '%.80s'", name));
}

/* A row of sums has numbers where a test has verdicts. */
static gboolean is_total(const RtsSheet *sheet, const RtsRow *row)
{
    gboolean has_verdict = FALSE;
    for (guint i = 0; i < row->count; i++)
        has_verdict |= rts_status_is_verdict(rts_sheet_status(sheet, row->fields[i]));
    return !has_verdict && rts_sheet_names_a_total(rts_row_field(row, sheet->columns[RTS_ROLE_NAME]));
}

static gboolean read_row(const RtsRow *row, gpointer data, GError **error)
{
    Matrix *matrix = data;
    const RtsSheet *sheet = matrix->sheet;
    if (row->line == sheet->first_line && !read_sessions(matrix, row, error))
        return FALSE;
    if (row->line < sheet->first_line + (matrix->has_header ? 1 : 0) || rts_row_is_comment(row))
        return TRUE;
    if (is_total(sheet, row)) {
        rts_warn("%s:%u: this row is taken for a total, and left out", sheet->path, row->line);
        return TRUE;
    }
    if (row->count > matrix->sessions->len || (sheet->separator == ' ' && row->count < matrix->sessions->len))
        return rts_fail(error, RTS_ERROR_INPUT, "%u fields, where line %u has %u", row->count, sheet->first_line,
                        matrix->sessions->len);
    guint test = 0;
    if (!read_name(matrix, row, &test, error))
        return FALSE;
    for (guint i = 0; i < row->count; i++) {
        const char *word = row->fields[i];
        if (matrix->sessions->pdata[i] == NULL || *word == '\0')
            continue;
        const RtsStatus status = rts_sheet_status(sheet, word);
        if (status == RTS_STATUS_UNKNOWN && !g_str_equal(word, "0") && !g_str_equal(word, "0.0"))
            return rts_sheet_refuse_word(word, error);
        rts_session_note(matrix->sessions->pdata[i], test, status != RTS_STATUS_UNKNOWN ? status : RTS_STATUS_NULL,
                         RTS_NO_DURATION);
    }
    return TRUE;
}

gboolean rts_read_matrix(const RtsSheet *sheet, gboolean has_header, GError **error)
{
    g_autoptr(GPtrArray) sessions = g_ptr_array_new();
    g_autoptr(GHashTable) tests = g_hash_table_new(NULL, NULL);
    Matrix matrix = {sheet, has_header, sessions, tests};
    return rts_rows_visit(sheet->path, sheet->text, sheet->separator, read_row, &matrix, error);
}
