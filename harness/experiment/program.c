#include "harness/experiment/program.h"

#include <math.h>

#include "core/error.h"
#include "core/text.h"
#include "core/tool.h"
#include "harness/authoring/export.h"
#include "harness/history/read/sheet.h"

enum { VERSION, TEST, KIND, SUITE, COLUMNS };
enum { TIMED_OUT = 124, KILLED = 128, MOST_QUOTED_BYTES = 2000 };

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
    gboolean has_header;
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

RtsScratch *rts_program_input_new(const RtsRecord *record, const GPtrArray *sets, GError **error)
{
    g_autofree const char **kinds = g_new0(const char *, sets->len + 1);
    g_autofree GPtrArray **suites = g_new(GPtrArray *, sets->len);
    for (guint i = 0; i < sets->len; i++) {
        kinds[i] = ((const RtsSuiteSet *)sets->pdata[i])->row.kind;
        suites[i] = ((const RtsSuiteSet *)sets->pdata[i])->row.tests;
    }
    g_autoptr(RtsScratch) folder = rts_scratch_new(error);
    return folder != NULL && rts_record_export_blind(record, kinds, suites, folder, error) ? g_steal_pointer(&folder)
                                                                                           : NULL;
}

/* Further columns, such as the index that pandas writes, are passed over. */
static gboolean read_header(Reader *reader, const RtsRow *row, GError **error)
{
    static const char *const names[COLUMNS] = {"version", "test", "suite_kind", "suite"};
    guint *columns = reader->columns;
    for (guint column = 0; column < COLUMNS; column++) {
        columns[column] = RTS_NO_COLUMN;
        for (guint i = 0; i < row->count; i++)
            if (g_ascii_strcasecmp(row->fields[i], names[column]) == 0)
                columns[column] = i;
    }
    reader->has_header = TRUE;
    reader->answer->by_suite = columns[SUITE] != RTS_NO_COLUMN;
    return (columns[VERSION] != RTS_NO_COLUMN && columns[TEST] != RTS_NO_COLUMN &&
            reader->answer->by_suite == (columns[KIND] != RTS_NO_COLUMN)) ||
           rts_fail(error, RTS_ERROR_INPUT, "the header must be 'version,test' or 'version,suite_kind,suite,test'");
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

static gboolean read_row(const RtsRow *row, gpointer data, GError **error)
{
    Reader *reader = data;
    if (!reader->has_header)
        return read_header(reader, row, error);
    const char *version = rts_row_field(row, reader->columns[VERSION]);
    GHashTable *suites = g_hash_table_lookup(reader->answer->versions, version);
    if (suites == NULL)
        return rts_fail(error, RTS_ERROR_INPUT, "versions.csv has no version '%.80s'", version);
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

/* It runs in its own folder, and all that it starts ends with it. What it prints is left in the scratch folder. */
static gboolean run(const char *program, guint time_limit, const char *input, const char *scratch, double *seconds,
                    GError **error)
{
    g_autofree char *limit = g_strdup_printf("%u", time_limit), *home = g_path_get_dirname(program), *printed = NULL;
    const char *script = "timeout --foreground -k 5 \"$0\" \"$1\" \"$2\" > \"$3/out\" 2> \"$3/err\"; echo $?";
    const RtsToolCall call = {RTS_WORDS("sh", "-c", script, limit, program, input, scratch), home, .seconds = seconds};
    if (!rts_tool_run(&call, &printed, error))
        return FALSE;
    const int status = (int)g_ascii_strtoll(printed, NULL, 10);
    if (status == TIMED_OUT)
        return rts_fail(error, RTS_ERROR_TOOL, "it did not end within %u seconds (program-time-limit)", time_limit);
    if (status > KILLED)
        return rts_fail(error, RTS_ERROR_TOOL, "it was ended by a signal (%s)", g_strsignal(status - KILLED));
    return status == 0 || rts_fail(error, RTS_ERROR_TOOL, "it ended with status %d", status);
}

static gboolean read_answer(Reader *reader, const char *scratch, GError **error)
{
    g_autofree char *path = g_build_filename(scratch, "out", NULL), *text = rts_text_read(path, NULL, error);
    return text != NULL && rts_rows_visit("its output", text, ',', read_row, reader, error) &&
           (reader->has_header ||
            rts_fail(error, RTS_ERROR_TOOL, "it printed nothing, not even the header 'version,test'"));
}

RtsAnswer *rts_program_ask(const char *program, guint time_limit, const char *input, const RtsRecord *record,
                           const GPtrArray *sets, GError **error)
{
    g_autoptr(RtsScratch) scratch = rts_scratch_new(error);
    if (scratch == NULL)
        return NULL;
    g_autoptr(RtsAnswer) answer = g_new0(RtsAnswer, 1);
    answer->versions = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_hash_table_unref);
    for (guint i = 0; i < record->versions->len; i++)
        g_hash_table_insert(answer->versions, ((RtsVersion *)record->versions->pdata[i])->name,
                            g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref));
    g_autoptr(GError) cause = NULL;
    if (run(program, time_limit, input, scratch, &answer->seconds, &cause) &&
        read_answer(&(Reader){answer, record, .sets = sets}, scratch, &cause))
        return g_steal_pointer(&answer);
    g_autofree char *path = g_build_filename(scratch, "err", NULL), *said = NULL, *name = g_path_get_basename(program);
    gsize size = 0;
    g_file_get_contents(path, &said, &size, NULL);
    g_autofree char *quoted = g_utf8_make_valid(said != NULL ? said + size - MIN(size, MOST_QUOTED_BYTES) : "", -1);
    rts_fail(error, RTS_ERROR_TOOL, "%s on %s: %s%s%s", name, record->name, cause->message,
             size > 0 ? "; its standard error:\n" : "", g_strchomp(quoted));
    return NULL;
}
