/* A table with a row for each execution of a test. */
#include "core/error.h"
#include "harness/history/read/sheet.h"
#include "harness/history/read/words.h"

typedef enum { POINT, COMMA } Mark;

typedef struct {
    const RtsSheet *sheet;
    GStrv header;
    guint width;
    double unit;         /* of the durations, in seconds */
    gboolean one_fails;  /* whether it is known that a verdict of 1 is a fail and 0 a pass */
    gboolean saw_number; /* among the verdicts */
    gboolean saw_word;
    guint decimal_lines[2];  /* by Mark: the last line on which it marks decimals, as in 1.5 */
    guint doubtful_lines[2]; /* the last on which it could also part thousands, as in 1.500 */
    char thousands;          /* the mark that is known to, or 0 */
} Table;

static const char *field(const Table *table, const RtsRow *row, RtsRole role)
{
    return rts_row_field(row, table->sheet->columns[role]);
}

static void read_header(Table *table, const RtsRow *row)
{
    table->width = row->count;
    table->header = g_new0(char *, row->count + 1);
    for (guint i = 0; i < row->count; i++)
        table->header[i] = g_strdup(row->fields[i]);

    g_autofree char *duration = rts_word_fold(field(table, row, RTS_ROLE_DURATION));
    table->unit = g_str_has_prefix(duration, "duration") ? rts_word_unit(duration + strlen("duration")) : 0;
    if (table->unit == 0)
        table->unit = 1;

    /* Under "Result" or "Passed", a 1 is as likely a pass. */
    const RtsReadOptions *reading = table->sheet->reading;
    g_autofree char *verdict = rts_word_fold(field(table, row, RTS_ROLE_VERDICT));
    const gboolean names_a_pass = strstr(verdict, "pass") != NULL || strstr(verdict, "succe") != NULL ||
                                  rts_word_status(verdict) == RTS_STATUS_PASSED;
    table->one_fails = reading->passed == NULL && reading->failed == NULL && !names_a_pass &&
                       (reading->columns[RTS_ROLE_VERDICT] != NULL || g_str_equal(verdict, "verdict"));
}

/* Files that were joined repeat their header. */
static gboolean is_header(const Table *table, const RtsRow *row)
{
    for (guint i = 0; i < table->width; i++)
        if (g_ascii_strcasecmp(rts_row_field(row, i), table->header[i]) != 0)
            return FALSE;
    return TRUE;
}

static gboolean read_verdict(Table *table, const char *word, RtsStatus *status, GError **error)
{
    *status = rts_sheet_status(table->sheet, word);
    if (*status != RTS_STATUS_UNKNOWN) {
        table->saw_word |= rts_status_is_verdict(*status);
    } else if (table->one_fails && (*word == '0' || *word == '1') &&
               (word[1] == '\0' || g_str_equal(word + 1, ".0") || g_str_equal(word + 1, ",0"))) {
        *status = *word == '1' ? RTS_STATUS_FAILED : RTS_STATUS_PASSED;
        table->saw_number = TRUE;
    } else {
        return rts_sheet_refuse_word(word, error);
    }
    return !(table->saw_word && table->saw_number) ||
           rts_fail(error, RTS_ERROR_INPUT,
                    "the verdicts mix words with numbers, so 0 could be a pass or a test that did not run; if it is a "
                    "pass, give --passed 0 --failed 1, and else leave such cells empty");
}

static gboolean could_part_thousands(const char *word, const char *mark)
{
    return mark > word && mark - word <= 3 && *word != '0' && strspn(mark + 1, "0123456789") == 3;
}

/* Rewrites 1,234.5 and 1234,5 as 1234.5, and notes what they show about the marks. */
static void unify_marks(Table *table, char *word, guint line)
{
    const char *first = strpbrk(word, ".,");
    if (first == NULL)
        return;
    const gboolean groups = could_part_thousands(word, first), alone = strpbrk(first + 1, ".,") == NULL;
    const char thousands = groups && (!alone || *first == table->thousands) ? *first : '\0';
    if (thousands != '\0')
        table->decimal_lines[thousands == '.' ? COMMA : POINT] = line;
    else
        (groups ? table->doubtful_lines : table->decimal_lines)[*first == '.' ? POINT : COMMA] = line;
    char *end = word;
    for (const char *c = word; *c != '\0'; c++)
        if (*c != thousands)
            *end++ = *c == ',' ? '.' : *c;
    *end = '\0';
}

static gboolean read_duration(Table *table, const RtsRow *row, float *duration, GError **error)
{
    const char *word = field(table, row, RTS_ROLE_DURATION);
    char plain[64];
    double seconds = 0;
    const gboolean fits = g_strlcpy(plain, word, sizeof plain) < sizeof plain;
    unify_marks(table, plain, row->line);
    if (fits && rts_word_duration(plain, table->unit, &seconds)) {
        *duration = (float)seconds;
        return TRUE;
    }
    *duration = RTS_NO_DURATION;
    const RtsStatus status = rts_sheet_status(table->sheet, word);
    return status == RTS_STATUS_NULL || status == RTS_STATUS_NOT_APPLICABLE ||
           rts_fail(error, RTS_ERROR_INPUT,
                    "'%.40s' is no duration; write one as 1234.5, 20ms or 1:30:00, or give --duration-column none",
                    word);
}

static gboolean check_width(const Table *table, const RtsRow *row, GError **error)
{
    if (row->count > table->width)
        return rts_fail(error, RTS_ERROR_INPUT, "%u fields under a header of %u; put quotes around a field with a '%c'",
                        row->count, table->width, table->sheet->separator);
    for (RtsRole role = RTS_ROLE_NAME; role <= RTS_ROLE_SESSION; role++)
        if (*field(table, row, role) == '\0')
            return rts_fail(error, RTS_ERROR_INPUT,
                            "this row has nothing under '%s'; remove it if it is no test's result",
                            table->header[table->sheet->columns[role]]);
    return TRUE;
}

/* A row of sums has no verdict, or no session that the rows above it have. */
static gboolean is_total(const Table *table, const RtsRow *row)
{
    const RtsIntake *intake = table->sheet->intake;
    const char *name = field(table, row, RTS_ROLE_NAME), *verdict = field(table, row, RTS_ROLE_VERDICT),
               *session = field(table, row, RTS_ROLE_SESSION);
    const char *label = *name != '\0' ? name : row->fields[0];
    if (g_hash_table_contains(intake->test_numbers, name) ||
        rts_sheet_status(table->sheet, verdict) > RTS_STATUS_NULL || !rts_sheet_names_a_total(label))
        return FALSE;
    const gboolean is_bit = g_str_equal(verdict, "0") || g_str_equal(verdict, "1");
    if (label != name || *session == '\0' || (!is_bit && rts_sheet_status(table->sheet, verdict) == RTS_STATUS_UNKNOWN))
        return TRUE;
    return intake->sessions->len > 0 && !g_hash_table_contains(intake->session_names, session) &&
           (!is_bit || strcasestr(name, "total") != NULL);
}

static gboolean read_row(const RtsRow *row, gpointer data, GError **error)
{
    Table *table = data;
    if (row->line == table->sheet->first_line)
        read_header(table, row);
    if (table->header == NULL || is_header(table, row) || rts_row_is_comment(row))
        return TRUE;
    if (is_total(table, row)) {
        if (table->thousands == '\0') /* this is the first reading */
            rts_warn("%s:%u: this row is taken for a total, and left out", table->sheet->path, row->line);
        return TRUE;
    }
    RtsIntake *intake = table->sheet->intake;
    RtsStatus status = RTS_STATUS_UNKNOWN;
    float duration = 0;
    guint test = 0;
    if (!check_width(table, row, error) || !read_verdict(table, field(table, row, RTS_ROLE_VERDICT), &status, error) ||
        !read_duration(table, row, &duration, error) ||
        !rts_intake_test(intake, field(table, row, RTS_ROLE_NAME), &test, error))
        return FALSE;
    RtsSession *session = rts_intake_session(intake, field(table, row, RTS_ROLE_SESSION), error);
    if (session != NULL)
        rts_session_note(session, test, status, duration);
    return session != NULL;
}

static gboolean read_rows(Table *table, GError **error)
{
    const RtsSheet *sheet = table->sheet;
    const gboolean read = rts_rows_visit(sheet->path, sheet->text, sheet->separator, read_row, table, error);
    g_clear_pointer(&table->header, g_strfreev);
    return read;
}

/*
 * A doubtful mark is first taken for a decimal one. If other durations show that it is not, a second reading mends
 * that, as a cell keeps the longest duration that it is given.
 */
gboolean rts_read_table(const RtsSheet *sheet, GError **error)
{
    Table table = {.sheet = sheet};
    if (!read_rows(&table, error))
        return FALSE;
    const guint point = table.decimal_lines[POINT], comma = table.decimal_lines[COMMA];
    if ((point > 0 && comma > 0) || (point + comma == 0 && table.doubtful_lines[COMMA] > 0))
        return rts_fail(error, RTS_ERROR_INPUT,
                        "%s:%u: the durations leave open whether a comma marks decimals or thousands; write them as "
                        "1234.5, or give --duration-column none",
                        sheet->path, MAX(comma, table.doubtful_lines[COMMA]));
    table.thousands = comma > 0 ? '.' : ',';
    return table.doubtful_lines[comma > 0 ? POINT : COMMA] == 0 || read_rows(&table, error);
}
