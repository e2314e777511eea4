#include "harness/experiment/answer.h"

#include <math.h>

#include "core/error.h"
#include "harness/history/read/sheet.h"

enum { VERSION, TEST, KIND, SUITE, COLUMNS };

struct RtsAnswer {
    GHashTable *versions; /* from each name to a table of GArray by suite_key */
    gboolean by_suite;
    double seconds;
};

typedef struct {
    RtsAnswer *answer;
    const RtsRecord *record;
    const GPtrArray *sets;
    guint columns[COLUMNS];
    guint rows_searched;
    guint header_line, header_count; /* 0 until it is found */
} Reader;

static gpointer suite_key(guint set, guint suite)
{
    return GSIZE_TO_POINTER((gsize)set << 32 | suite);
}

void rts_answer_free(RtsAnswer *answer)
{
    g_hash_table_unref(answer->versions);
    g_free(answer);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsAnswer, rts_answer_free)

double rts_answer_seconds(const RtsAnswer *answer)
{
    return answer->seconds / MAX(g_hash_table_size(answer->versions), 1);
}

gboolean rts_answer_is_by_suite(const RtsAnswer *answer)
{
    return answer->by_suite;
}

const GArray *rts_answer_tests(const RtsAnswer *answer, const char *version, guint set, guint suite)
{
    return g_hash_table_lookup(g_hash_table_lookup(answer->versions, version), suite_key(set, suite));
}

/* Further columns, such as the index that pandas writes, are passed over. */
static gboolean seek_header(const RtsRow *row, gpointer data, G_GNUC_UNUSED GError **error)
{
    static const char *const names[COLUMNS] = {"version", "test", "suite_kind", "suite"};
    Reader *reader = data;
    guint *columns = reader->columns;
    for (guint column = 0; column < COLUMNS; column++) {
        columns[column] = RTS_NO_COLUMN;
        for (guint i = 0; i < row->count; i++)
            if (g_ascii_strcasecmp(row->fields[i], names[column]) == 0)
                columns[column] = i;
    }
    if (columns[VERSION] == RTS_NO_COLUMN || columns[TEST] == RTS_NO_COLUMN)
        return ++reader->rows_searched < RTS_ROWS_SEARCHED;
    reader->header_line = row->line;
    reader->header_count = row->count;
    return FALSE;
}

/* R and pandas write some whole numbers as 1e+05 or 7.0. */
static gboolean read_index(const char *text, const char *what, guint count, guint *index, GError **error)
{
    char *end = NULL;
    const double number = g_ascii_strtod(text, &end);
    if (*end != '\0' || !(number >= 1 && number <= count) || number != floor(number))
        return rts_fail(error, RTS_ERROR_INPUT, "'%.40s' is no %s: they are numbered from 1 to %u", text, what, count);
    *index = (guint)number - 1;
    return TRUE;
}

static gboolean read_suite(const Reader *reader, const RtsRow *row, guint test, gpointer *key, GError **error)
{
    const char *kind = rts_row_field(row, reader->columns[KIND]);
    for (guint i = 0, suite = 0; i < reader->sets->len; i++) {
        const RtsSuiteSet *set = reader->sets->pdata[i];
        if (!g_str_equal(set->row.kind, kind))
            continue;
        if (!read_index(rts_row_field(row, reader->columns[SUITE]), "suite", set->count, &suite, error))
            return FALSE;
        *key = suite_key(i, suite);
        return rts_test_set_contains(set->suites[suite].tests, test) ||
               rts_fail(error, RTS_ERROR_INPUT, "test %u is not in %s suite %u", test + 1, kind, suite + 1);
    }
    return rts_fail(error, RTS_ERROR_INPUT, "suites.csv has no suite kind '%.40s'", kind);
}

static GHashTable *suites_of(const Reader *reader, const RtsRow *row)
{
    return g_hash_table_lookup(reader->answer->versions, rts_row_field(row, reader->columns[VERSION]));
}

static gboolean read_row(const RtsRow *row, gpointer data, GError **error)
{
    const Reader *reader = data;
    if (row->line <= reader->header_line || rts_row_is_comment(row))
        return TRUE;
    /* R's write.table starts each row with a name that has no heading. */
    const RtsRow unnamed = {row->line, row->count - 1, row->fields + 1};
    if (unnamed.count == reader->header_count && suites_of(reader, &unnamed) != NULL)
        row = &unnamed;
    GHashTable *suites = suites_of(reader, row);
    if (suites == NULL)
        return rts_fail(error, RTS_ERROR_INPUT, "versions.csv has no version '%.80s'",
                        rts_row_field(row, reader->columns[VERSION]));
    guint test = 0;
    gpointer key = suite_key(0, 0);
    if (!read_index(rts_row_field(row, reader->columns[TEST]), "test", reader->record->pool_size, &test, error) ||
        (reader->answer->by_suite && !read_suite(reader, row, test, &key, error)))
        return FALSE;
    GArray *tests = g_hash_table_lookup(suites, key);
    if (tests == NULL)
        g_hash_table_insert(suites, key, tests = g_array_new(FALSE, FALSE, sizeof test));
    g_array_append_val(tests, test);
    return TRUE;
}

RtsAnswer *rts_answer_read(const char *text, double seconds, const RtsRecord *record, const GPtrArray *sets,
                           GError **error)
{
    g_autoptr(RtsAnswer) answer = g_new0(RtsAnswer, 1);
    answer->versions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_hash_table_unref);
    for (guint i = 0; i < record->versions->len; i++)
        g_hash_table_insert(answer->versions, ((RtsVersion *)record->versions->pdata[i])->name,
                            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref));
    answer->seconds = seconds;
    Reader reader = {answer, record, .sets = sets};
    char separator = ',';
    for (const char *next = RTS_SEPARATORS; *next != '\0' && reader.header_line == 0; next++) {
        separator = *next;
        reader.rows_searched = 0;
        rts_rows_visit("", text, separator, seek_header, &reader, NULL);
    }
    answer->by_suite = reader.columns[SUITE] != RTS_NO_COLUMN;
    if (reader.header_line == 0 || answer->by_suite != (reader.columns[KIND] != RTS_NO_COLUMN)) {
        rts_fail(error, RTS_ERROR_INPUT, "%s header 'version,test' or 'version,suite_kind,suite,test'",
                 *text == '\0' ? "it printed nothing, not even the" : "its output lacks the");
        return NULL;
    }
    return rts_rows_visit("its output", text, separator, read_row, &reader, error) ? g_steal_pointer(&answer) : NULL;
}
