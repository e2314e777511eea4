#include "harness/record/store.h"

#include "core/database.h"
#include "core/error.h"
#include "harness/record/pack.h"

static const RtsDatabaseFormat format = {
    .name = "record",
    .application_id = 0x52545372, /* "RTSr" */
    .version = 1,
    .schema = "CREATE TABLE base (rtslab TEXT, compiler TEXT, libclang TEXT, flags TEXT, machine TEXT, note TEXT,"
              " sources_hash INTEGER, pool_hash INTEGER, pool_size INTEGER, functions INTEGER, lines INTEGER,"
              " profile_seconds REAL, tests BLOB, program BLOB, profile BLOB);"
              "CREATE TABLE varying (test INTEGER PRIMARY KEY);"
              "CREATE TABLE graph (identity INTEGER PRIMARY KEY, content BLOB);"
              "CREATE TABLE version (key TEXT UNIQUE, functions_modified INTEGER, lines_changed INTEGER,"
              " graph_seconds REAL, program BLOB, verdicts BLOB);",
};

#define TESTS_TYPE "(adaayay)"       /* seconds, groups, timed out */
#define VERDICTS_TYPE "(ayaaya(sd))" /* revealing, faults, analysis costs */

enum { QUICK_LEVEL = 1, SMALL_LEVEL = 19 };

struct RtsStore {
    sqlite3 *database;
    RtsStoreUse use;
    GHashTable *graphs;     /* those known to be stored, by identity */
    GVariant *base_program; /* each version's program is compressed against it */
};

RtsStore *rts_store_open(const char *path, RtsStoreUse use, GError **error)
{
    sqlite3 *database = rts_database_open(path, &format, use != RTS_STORE_READ, error);
    if (database == NULL)
        return NULL;
    g_autoptr(RtsStore) store = g_new(RtsStore, 1);
    *store = (RtsStore){database, use, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)rts_graph_unref), NULL};
    /* The journal still survives a killed process, and what a power cut damages fails its checksum. */
    return rts_database_execute(database, "PRAGMA synchronous = OFF", error) ? g_steal_pointer(&store) : NULL;
}

void rts_store_close(RtsStore *store)
{
    sqlite3_close_v2(store->database);
    g_hash_table_unref(store->graphs);
    g_clear_pointer(&store->base_program, g_variant_unref);
    g_free(store);
}

static gboolean fail_damaged(const RtsStore *store, GError **error)
{
    return rts_fail(error, RTS_ERROR_STORE, "%s: this record is damaged", sqlite3_db_filename(store->database, "main"));
}

static GVariant *read_packed(sqlite3_stmt *row, int column, const char *type, GVariant *like)
{
    const void *bytes = sqlite3_column_blob(row, column);
    return rts_decompress(bytes, (gsize)sqlite3_column_bytes(row, column), type, like);
}

static GBytes *compress(const RtsStore *store, GVariant *value, GVariant *like)
{
    return rts_compress(value, like, store->use == RTS_STORE_ARCHIVE ? SMALL_LEVEL : QUICK_LEVEL);
}

#define BLOB(bytes) g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)

static RtsGraph *find_graph(RtsHash identity, gpointer data)
{
    const RtsStore *store = data;
    RtsGraph *graph = g_hash_table_lookup(store->graphs, RTS_HASH_KEY(identity));
    if (graph != NULL)
        return graph;
    g_autoptr(sqlite3_stmt) row = rts_database_prepare(
        store->database, NULL, "SELECT content FROM graph WHERE identity = ?", "l", (gint64)identity);
    g_autoptr(GVariant) packed =
        row != NULL && rts_database_next(row) ? read_packed(row, 0, RTS_GRAPH_TYPE, NULL) : NULL;
    graph = packed != NULL ? rts_graph_unpack(packed) : NULL;
    if (graph != NULL)
        g_hash_table_insert(store->graphs, RTS_HASH_KEY(identity), graph);
    return graph;
}

static GVariant *pack_set(const RtsTestSet *set)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, set != NULL ? (const void *)set->words : "",
                                     set != NULL ? rts_test_set_byte_count(set->pool_size) : 0, 1);
}

static RtsTestSet *unpack_set(GVariant *tuple, gsize place, guint pool_size)
{
    g_autoptr(GVariant) bytes = g_variant_get_child_value(tuple, place);
    const gboolean fits = g_variant_get_size(bytes) == rts_test_set_byte_count(pool_size);
    return fits ? rts_test_set_from_bytes(pool_size, g_variant_get_data(bytes)) : NULL;
}

static RtsRecord *unpack_tests(GVariant *tests, const char *name, gint64 pool_size)
{
    g_autoptr(GVariant) seconds = g_variant_get_child_value(tests, 0), groups = g_variant_get_child_value(tests, 1);
    g_autoptr(RtsTestSet) timed_out = unpack_set(tests, 2, (guint)pool_size);
    if (pool_size < 1 || g_variant_n_children(seconds) != (gsize)pool_size || timed_out == NULL)
        return NULL;
    g_autoptr(RtsRecord) record = rts_record_new(name, (guint)pool_size);
    rts_test_set_add_all(record->timed_out, timed_out);
    memcpy(record->test_seconds, g_variant_get_data(seconds), record->pool_size * sizeof(double));
    for (gsize i = 0; i < g_variant_n_children(groups); i++) {
        RtsTestSet *group = unpack_set(groups, i, record->pool_size);
        if (group == NULL)
            return NULL;
        g_ptr_array_add(record->groups, group);
    }
    return g_steal_pointer(&record);
}

static RtsRecord *unpack_base(RtsStore *store, sqlite3_stmt *row, const char *name)
{
    g_autoptr(GVariant) tests = read_packed(row, 12, TESTS_TYPE, NULL);
    g_autoptr(GVariant) profile = read_packed(row, 14, RTS_PROFILE_TYPE, NULL);
    g_clear_pointer(&store->base_program, g_variant_unref);
    store->base_program = read_packed(row, 13, RTS_PROGRAM_TYPE, NULL);
    g_autoptr(RtsRecord) record = tests != NULL ? unpack_tests(tests, name, sqlite3_column_int64(row, 8)) : NULL;
    if (record == NULL || profile == NULL || store->base_program == NULL)
        return NULL;
    RtsOrigin *origin = &record->origin;
    char **const texts[] = {&origin->rtslab, &origin->compiler, &origin->libclang,
                            &origin->flags,  &origin->machine,  &origin->note};
    for (int i = 0; i < (int)G_N_ELEMENTS(texts); i++)
        *texts[i] = g_strdup(rts_database_text(row, i));
    origin->sources = (RtsHash)sqlite3_column_int64(row, 6);
    origin->pool = (RtsHash)sqlite3_column_int64(row, 7);
    record->functions = (guint)sqlite3_column_int(row, 9);
    record->lines = (guint)sqlite3_column_int(row, 10);
    record->profile_seconds = sqlite3_column_double(row, 11);
    record->base = rts_program_unpack(store->base_program, find_graph, store);
    record->profile = record->base != NULL ? rts_profile_unpack(profile, record->base, record->pool_size) : NULL;
    return record->profile != NULL ? g_steal_pointer(&record) : NULL;
}

static gboolean read_varying(const RtsStore *store, const RtsRecord *record, GError **error)
{
    g_autoptr(sqlite3_stmt) rows = rts_database_prepare(
        store->database, error, "SELECT test - 1 FROM varying WHERE test BETWEEN 1 AND ?", "u", record->pool_size);
    while (rows != NULL && rts_database_next(rows))
        rts_test_set_add(record->flaky, (guint)sqlite3_column_int(rows, 0) % record->pool_size);
    return rows != NULL && rts_database_done(rows, error);
}

gboolean rts_store_read_base(RtsStore *store, const char *name, RtsRecord **record, GError **error)
{
    *record = NULL;
    g_autoptr(sqlite3_stmt) row = rts_database_prepare(store->database, error, "SELECT * FROM base", "");
    if (row == NULL)
        return FALSE;
    if (!rts_database_next(row))
        return rts_database_done(row, error) && (store->use == RTS_STORE_CACHE || fail_damaged(store, error));
    *record = unpack_base(store, row, name);
    return *record != NULL ? read_varying(store, *record, error) : fail_damaged(store, error);
}

static gboolean write_graphs(const RtsStore *store, const RtsProgram *program, GError **error)
{
    for (guint i = 0; i < program->functions->len; i++) {
        RtsGraph *graph = RTS_FUNCTION(program, i)->graph;
        if (g_hash_table_contains(store->graphs, RTS_HASH_KEY(graph->identity)))
            continue;
        g_autoptr(GBytes) content = compress(store, rts_graph_pack(graph), NULL);
        if (!rts_database_run(store->database, error, "INSERT OR IGNORE INTO graph VALUES (?, ?)", "lb",
                              (gint64)graph->identity, BLOB(content)))
            return FALSE;
        g_hash_table_insert(store->graphs, RTS_HASH_KEY(graph->identity), rts_graph_ref(graph));
    }
    return TRUE;
}

static gboolean begin(const RtsStore *store, const RtsRecord *record, const RtsProgram *program, GError **error)
{
    gboolean written =
        rts_database_execute(store->database, "BEGIN IMMEDIATE", error) && write_graphs(store, program, error);
    for (guint test = rts_test_set_next(record->flaky, 0); written && test < record->pool_size;
         test = rts_test_set_next(record->flaky, test + 1))
        written = rts_database_run(store->database, error, "INSERT OR IGNORE INTO varying VALUES (?)", "u", test + 1);
    return written;
}

static gboolean end(const RtsStore *store, gboolean written, GError **error)
{
    if (written && rts_database_execute(store->database, "COMMIT", error))
        return TRUE;
    rts_database_execute(store->database, "ROLLBACK", NULL);
    g_hash_table_remove_all(store->graphs);
    return FALSE;
}

static GVariant *pack_tests(const RtsRecord *record)
{
    GVariantBuilder groups;
    g_variant_builder_init(&groups, G_VARIANT_TYPE("aay"));
    for (guint i = 0; i < record->groups->len; i++)
        g_variant_builder_add_value(&groups, pack_set(record->groups->pdata[i]));
    return g_variant_new(
        "(@adaay@ay)",
        g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, record->test_seconds, record->pool_size, sizeof(double)),
        &groups, pack_set(record->timed_out));
}

gboolean rts_store_write_base(RtsStore *store, const RtsRecord *record, GError **error)
{
    g_clear_pointer(&store->base_program, g_variant_unref);
    store->base_program = g_variant_ref_sink(rts_program_pack(record->base));
    g_autoptr(GBytes) tests = compress(store, pack_tests(record), NULL);
    g_autoptr(GBytes) program = compress(store, store->base_program, NULL);
    g_autoptr(GBytes) profile = compress(store, rts_profile_pack(record->profile), NULL);
    const RtsOrigin *origin = &record->origin;
    const gboolean written = begin(store, record, record->base, error) &&
                             rts_database_execute(store->database, "DELETE FROM base", error) &&
                             rts_database_run(store->database, error,
                                              "INSERT INTO base VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                                              "sssssslluuudbbb", origin->rtslab, origin->compiler, origin->libclang,
                                              origin->flags, origin->machine, origin->note, (gint64)origin->sources,
                                              (gint64)origin->pool, record->pool_size, record->functions, record->lines,
                                              record->profile_seconds, BLOB(tests), BLOB(program), BLOB(profile));
    return end(store, written, error);
}

static RtsVersion *unpack_version(RtsStore *store, sqlite3_stmt *row, guint pool_size)
{
    g_autoptr(RtsVersion) version = rts_version_new(rts_database_text(row, 0));
    version->functions_modified = (guint)sqlite3_column_int(row, 1);
    version->lines_changed = (guint)sqlite3_column_int(row, 2);
    version->graph_seconds = sqlite3_column_double(row, 3);
    g_autoptr(GVariant) program = read_packed(row, 4, RTS_PROGRAM_TYPE, store->base_program);
    g_autoptr(GVariant) verdicts = read_packed(row, 5, VERDICTS_TYPE, NULL);
    if (program == NULL || verdicts == NULL)
        return NULL;
    version->program = rts_program_unpack(program, find_graph, store);
    version->revealing = unpack_set(verdicts, 0, pool_size);
    g_strfreev(version->faults);
    g_autoptr(GVariantIter) costs = NULL;
    g_variant_get(verdicts, "(ay^aaya(sd))", NULL, &version->faults, &costs);
    const gboolean whole = version->program != NULL && (version->revealing != NULL || store->use == RTS_STORE_CACHE);
    return whole ? g_steal_pointer(&version) : NULL;
}

gboolean rts_store_read_version(RtsStore *store, const RtsRecord *record, const char *key, RtsVersion **version,
                                GError **error)
{
    *version = NULL;
    g_autoptr(sqlite3_stmt) row =
        rts_database_prepare(store->database, error, "SELECT * FROM version WHERE key = ?", "s", key);
    if (row == NULL)
        return FALSE;
    if (!rts_database_next(row))
        return rts_database_done(row, error) && (store->use == RTS_STORE_CACHE || fail_damaged(store, error));
    *version = unpack_version(store, row, record->pool_size);
    return *version != NULL || fail_damaged(store, error);
}

static GVariant *pack_verdicts(const RtsVersion *version)
{
    GVariantBuilder costs;
    g_variant_builder_init(&costs, G_VARIANT_TYPE("a(sd)"));
    return g_variant_new("(@ay^aaya(sd))", pack_set(version->revealing), version->faults, &costs);
}

gboolean rts_store_write_version(RtsStore *store, const RtsRecord *record, const char *key, const RtsVersion *version,
                                 GError **error)
{
    g_autoptr(GBytes) program = compress(store, rts_program_pack(version->program), store->base_program);
    g_autoptr(GBytes) verdicts = compress(store, pack_verdicts(version), NULL);
    const gboolean written =
        begin(store, record, version->program, error) &&
        rts_database_run(store->database, error, "INSERT OR REPLACE INTO version VALUES (?, ?, ?, ?, ?, ?)", "suudbb",
                         key, version->functions_modified, version->lines_changed, version->graph_seconds,
                         BLOB(program), BLOB(verdicts));
    return end(store, written, error);
}

static RtsHash hash_row(sqlite3_stmt *row)
{
    RtsHash hash = 0;
    for (int i = 0; i < sqlite3_column_count(row); i++) {
        const void *bytes = sqlite3_column_blob(row, i);
        hash = rts_hash_bytes(hash, bytes, (gsize)sqlite3_column_bytes(row, i));
    }
    return hash;
}

gboolean rts_store_list(RtsStore *store, RtsHash *base, GPtrArray *keys, GArray *hashes, GError **error)
{
    g_autoptr(sqlite3_stmt) row = rts_database_prepare(store->database, error, "SELECT * FROM base", "");
    if (row == NULL)
        return FALSE;
    if (!rts_database_next(row))
        return rts_database_done(row, error) && fail_damaged(store, error);
    *base = hash_row(row);
    g_autoptr(sqlite3_stmt) rows =
        rts_database_prepare(store->database, error, "SELECT * FROM version ORDER BY rowid", "");
    while (rows != NULL && rts_database_next(rows)) {
        g_ptr_array_add(keys, g_strdup(rts_database_text(rows, 0)));
        const RtsHash hash = hash_row(rows);
        g_array_append_val(hashes, hash);
    }
    return rows != NULL && rts_database_done(rows, error);
}
