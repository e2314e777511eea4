/*
 * Temporary views hide the old tables, and convert each blob as it is read. So a record on a read-only disk opens too,
 * and reading one version costs only that version. What format 1 never knew is NULL or empty. It also held the time
 * that each technique took, which is now measured with the technique's trials.
 */
#include "harness/record/format_1.h"

#include "harness/record/pack.h"

static const char views[] =
    "PRAGMA query_only = 0; PRAGMA temp_store = MEMORY;"
    "SELECT pool_size FROM main.base LIMIT 0;" /* results had the same application id */
    "CREATE TEMP VIEW base AS SELECT '' AS version, rtslab, compiler, libclang, flags, machine, note, sources_hash,"
    " pool_hash, pool_size, functions, lines, profile_seconds, convert_tests(tests) AS tests, program, profile"
    " FROM main.base;"
    "CREATE TEMP VIEW flaky AS SELECT '' AS base, test FROM main.varying;"
    "CREATE TEMP VIEW graph AS SELECT identity, convert_graph(content) AS content FROM main.graph;"
    "CREATE TEMP VIEW version AS SELECT rowid AS position, key, functions_modified, lines_changed, graph_seconds,"
    " program, convert_verdicts(verdicts) AS verdicts FROM main.version;"
    "PRAGMA query_only = 1";

/* Nodes, edges, accesses and terms were rows of a fixed size. */
static GVariant *convert_graph(GVariant *old)
{
    static const struct {
        gsize row_size;
        RtsField fields[RTS_MOST_FIELDS + 1];
    } layouts[] = {
        {32, {{0, 8}, {8, 4}, {12, 4}, {16, 4}, {20, 4}, {24, 4}, {28, 4}}},
        {32, {{0, 8}, {8, 8}, {16, 4}, {20, 4}, {24, 4}, {28, 4}}},
        {16, {{0, 8}, {8, 4}, {12, 4}}},
        {40, {{0, 8}, {8, 8}, {16, 8}, {24, 8}, {32, 4}, {36, 1}, {37, 1}, {38, 2}}},
    };
    GVariant *tables[G_N_ELEMENTS(layouts)];
    for (gsize i = 0; i < G_N_ELEMENTS(layouts); i++) {
        g_autoptr(GVariant) rows = g_variant_get_child_value(old, i);
        tables[i] = rts_columns_pack(g_variant_get_data(rows), g_variant_get_size(rows) / layouts[i].row_size,
                                     layouts[i].row_size, layouts[i].fields);
    }
    return g_variant_new_tuple(tables, G_N_ELEMENTS(tables));
}

static GVariant *convert_tests(GVariant *old)
{
    g_autoptr(GVariant) seconds = NULL, groups = NULL, timed_out = NULL;
    g_variant_get(old, "(@ad@aay@ay)", &seconds, &groups, &timed_out);
    return g_variant_new("(@ad@aay@ayayata(uay))", seconds, groups, timed_out, NULL, NULL, NULL);
}

static GVariant *convert_verdicts(GVariant *old)
{
    g_autoptr(GVariant) revealing = g_variant_get_child_value(old, 0), faults = g_variant_get_child_value(old, 1);
    return g_variant_new("(@ay@aayayaay)", revealing, faults, NULL, NULL);
}

typedef struct {
    const char *name, *old_type;
    GVariant *(*convert)(GVariant *old);
} Conversion;

static const Conversion conversions[] = {
    {"convert_graph", "(ayayayay)", convert_graph},
    {"convert_tests", "(adaayay)", convert_tests},
    {"convert_verdicts", "(ayaaya(sd))", convert_verdicts},
};

/* A damaged blob becomes NULL, which the store takes for damage in turn. */
static void convert(sqlite3_context *call, G_GNUC_UNUSED int count, sqlite3_value **arguments)
{
    enum { QUICKEST_LEVEL = -5 };
    const Conversion *conversion = &conversions[GPOINTER_TO_UINT(sqlite3_user_data(call))];
    const void *bytes = sqlite3_value_blob(*arguments);
    g_autoptr(GVariant) old = rts_decompress(bytes, (gsize)sqlite3_value_bytes(*arguments), conversion->old_type, NULL);
    g_autoptr(GBytes) converted = old != NULL ? rts_compress(conversion->convert(old), NULL, QUICKEST_LEVEL) : NULL;
    if (converted != NULL)
        sqlite3_result_blob64(call, g_bytes_get_data(converted, NULL), g_bytes_get_size(converted), SQLITE_TRANSIENT);
}

sqlite3 *rts_format_1_open(const char *path, const RtsDatabaseFormat *format_2)
{
    const RtsDatabaseFormat format = {.name = format_2->name, .application_id = format_2->application_id, .version = 1};
    g_autoptr(sqlite3) database = rts_database_open(path, &format, FALSE, NULL);
    for (guint i = 0; database != NULL && i < G_N_ELEMENTS(conversions); i++)
        sqlite3_create_function(database, conversions[i].name, 1, SQLITE_UTF8, GUINT_TO_POINTER(i), convert, NULL,
                                NULL);
    return database != NULL && rts_database_execute(database, views, NULL) ? g_steal_pointer(&database) : NULL;
}
