#include "harness/record/store.h"

#include <math.h>

#include "core/error.h"
#include "harness/record/format_1.h"
#include "harness/record/pack.h"

/* Columns are read by name, and one that is missing reads as NULL, so adding one needs no new format. */
static const RtsDatabaseFormat format = {
    .name = "record",
    .application_id = 0x52545372, /* "RTSr" */
    .version = 2,
    .schema =
        "CREATE TABLE base (version TEXT PRIMARY KEY, rtslab TEXT, compiler TEXT, libclang TEXT, flags TEXT,"
        " machine TEXT, note TEXT, sources_hash INTEGER, pool_hash INTEGER, pool_size INTEGER, by_verdict INTEGER,"
        " functions INTEGER,"
        " lines INTEGER, profile_seconds REAL, facts_seconds REAL, build_seconds REAL,"
        " tests BLOB, program BLOB, profile BLOB,"
        " touches BLOB, outcomes BLOB, dependencies BLOB);"
        "CREATE TABLE flaky (base TEXT, test INTEGER, PRIMARY KEY (base, test)) WITHOUT ROWID;"
        "CREATE TABLE graph (identity INTEGER PRIMARY KEY, prefix INTEGER, content BLOB);"
        "CREATE TABLE version (position INTEGER PRIMARY KEY, key TEXT UNIQUE, parent TEXT, origin TEXT,"
        " operator TEXT, file TEXT, line INTEGER, commit_hash TEXT, functions_modified INTEGER,"
        " lines_changed INTEGER, graph_seconds REAL, build_seconds REAL, program BLOB, verdicts BLOB,"
        " listing BLOB, failure TEXT, dependencies BLOB);",
};

enum { QUICK_LEVEL = 1, SMALL_LEVEL = 19, DEEPEST_PREFIX = 1000 };

/* The blobs of a row of `base`. Those of its versions are compressed against them. */
typedef enum { TESTS, PROGRAM, PROFILE, TOUCHES, PARTS } Part;
static const struct {
    const char *column, *type;
} parts[PARTS] = {
    {"tests", RTS_TESTS_TYPE},
    {"program", RTS_PROGRAM_TYPE},
    {"profile", RTS_PROFILE_TYPE},
    {"touches", RTS_TOUCHES_TYPE},
};

typedef struct {
    GVariant *parts[PARTS];
    GVariant *listing; /* of a commit, or NULL */
} Packed;

/* The graph that was last written for a function. */
typedef struct {
    RtsHash identity;
    GVariant *packed; /* or NULL */
    guint depth;      /* of its prefixes */
} Namesake;

static void namesake_free(Namesake *namesake)
{
    g_clear_pointer(&namesake->packed, g_variant_unref);
    g_free(namesake);
}

struct RtsStore {
    sqlite3 *database;
    RtsStoreUse use;
    GHashTable *graphs;    /* those known to be stored, by identity */
    GHashTable *namesakes; /* from a hash of each function's file and name to its Namesake */
    GHashTable *bases;     /* from each RtsRecord that versions may yet be set against to its Packed */
};

static void packed_free(Packed *packed)
{
    for (Part part = 0; part < PARTS; part++)
        g_clear_pointer(&packed->parts[part], g_variant_unref);
    g_clear_pointer(&packed->listing, g_variant_unref);
    g_free(packed);
}

RtsStore *rts_store_open(const char *path, RtsStoreUse use, GError **error)
{
    sqlite3 *database = use == RTS_STORE_READ ? rts_format_1_open(path, &format) : NULL;
    if (database == NULL)
        database = rts_database_open(path, &format, use != RTS_STORE_READ, error);
    if (database == NULL)
        return NULL;
    g_autoptr(RtsStore) store = g_new(RtsStore, 1);
    *store = (RtsStore){database, use, g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)rts_graph_unref),
                        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)namesake_free),
                        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)packed_free)};
    /* The journal still survives a killed process, and what a power cut damages fails its checksum. */
    return rts_database_execute(database, "PRAGMA synchronous = OFF", error) ? g_steal_pointer(&store) : NULL;
}

void rts_store_close(RtsStore *store)
{
    sqlite3_close_v2(store->database);
    g_hash_table_unref(store->graphs);
    g_hash_table_unref(store->namesakes);
    g_hash_table_unref(store->bases);
    g_free(store);
}

static gboolean fail_damaged(const RtsStore *store, GError **error)
{
    return rts_fail(error, RTS_ERROR_STORE, "%s: this record is damaged", sqlite3_db_filename(store->database, "main"));
}

static void keep_packed(const RtsStore *store, const RtsRecord *record, Packed *packed)
{
    g_hash_table_insert(store->bases, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(record)), packed);
}

static GVariant *like_listing(const Packed *base)
{
    return base->listing != NULL ? base->listing : base->parts[TESTS];
}

static gboolean is_other(gpointer key, G_GNUC_UNUSED gpointer value, gpointer kept)
{
    return key != kept;
}

/* Before the next commit: all but its parent is forgotten, so that a long chain needs no more memory. */
static void forget_ancestors(const RtsStore *store, const RtsRecord *parent)
{
    g_hash_table_foreach_remove(store->bases, is_other, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(parent)));
    g_hash_table_remove_all(store->graphs);
    for (guint i = 0; i < parent->base->functions->len; i++) {
        RtsGraph *graph = RTS_FUNCTION(parent->base, i)->graph;
        g_hash_table_insert(store->graphs, RTS_HASH_KEY(graph->identity), rts_graph_ref(graph));
    }
}

static gboolean is_null(sqlite3_stmt *row, const char *column)
{
    return sqlite3_column_type(row, rts_database_column(row, column)) == SQLITE_NULL;
}

static gint64 read_integer(sqlite3_stmt *row, const char *column)
{
    return sqlite3_column_int64(row, rts_database_column(row, column));
}

static double read_real(sqlite3_stmt *row, const char *column)
{
    return is_null(row, column) ? (double)NAN : sqlite3_column_double(row, rts_database_column(row, column));
}

static char *read_text(sqlite3_stmt *row, const char *column, const char *fallback)
{
    return g_strdup(is_null(row, column) ? fallback : rts_database_text(row, rts_database_column(row, column)));
}

static GBytes *read_bytes(sqlite3_stmt *row, const char *column)
{
    const int place = rts_database_column(row, column);
    const void *bytes = sqlite3_column_blob(row, place);
    return is_null(row, column) ? NULL : g_bytes_new(bytes, (gsize)sqlite3_column_bytes(row, place));
}

static GVariant *read_packed(sqlite3_stmt *row, const char *column, const char *type, GVariant *like)
{
    const int place = rts_database_column(row, column);
    const void *bytes = sqlite3_column_blob(row, place);
    return rts_decompress(bytes, (gsize)sqlite3_column_bytes(row, place), type, like);
}

/* *row is NULL if there is none. */
static gboolean find_row(const RtsStore *store, const char *sql, const char *key, sqlite3_stmt **row, GError **error)
{
    g_autoptr(sqlite3_stmt) rows = rts_database_prepare(store->database, error, sql, "s", key);
    *row = rows != NULL && rts_database_next(rows) ? g_steal_pointer(&rows) : NULL;
    return *row != NULL || (rows != NULL && rts_database_done(rows, error));
}

static sqlite3_stmt *find_graph_row(const RtsStore *store, RtsHash identity)
{
    g_autoptr(sqlite3_stmt) row =
        rts_database_prepare(store->database, NULL, "SELECT * FROM graph WHERE identity = ?", "l", (gint64)identity);
    return row != NULL && rts_database_next(row) ? g_steal_pointer(&row) : NULL;
}

/* The depth ends a circle of prefixes in a damaged record. */
static RtsGraph *read_graph(const RtsStore *store, RtsHash identity, guint depth)
{
    RtsGraph *graph = g_hash_table_lookup(store->graphs, RTS_HASH_KEY(identity));
    g_autoptr(sqlite3_stmt) row = graph == NULL && depth <= DEEPEST_PREFIX ? find_graph_row(store, identity) : NULL;
    if (row == NULL)
        return graph;
    const RtsGraph *namesake =
        is_null(row, "prefix") ? NULL : read_graph(store, (RtsHash)read_integer(row, "prefix"), depth + 1);
    g_autoptr(GVariant) prefix = namesake != NULL ? g_variant_ref_sink(rts_graph_pack(namesake)) : NULL;
    g_autoptr(GVariant) packed = read_packed(row, "content", RTS_GRAPH_TYPE, prefix);
    graph = packed != NULL ? rts_graph_unpack(packed) : NULL;
    if (graph != NULL)
        g_hash_table_insert(store->graphs, RTS_HASH_KEY(identity), graph);
    return graph;
}

static RtsGraph *find_graph(RtsHash identity, gpointer store)
{
    return read_graph(store, identity, 0);
}

static RtsRecord *unpack_base(RtsStore *store, sqlite3_stmt *row, const char *name, const Packed *like)
{
    Packed *packed = g_new0(Packed, 1);
    gboolean is_whole = TRUE;
    for (Part part = 0; part < PARTS; part++) {
        packed->parts[part] = read_packed(row, parts[part].column, parts[part].type, like->parts[part]);
        is_whole &= packed->parts[part] != NULL || (part == TOUCHES && is_null(row, "touches"));
    }
    g_autoptr(RtsRecord) record =
        is_whole ? rts_tests_unpack(packed->parts[TESTS], name, (guint)read_integer(row, "pool_size")) : NULL;
    keep_packed(store, record, packed);
    if (record == NULL)
        return NULL;
    record->origin = (RtsOrigin){read_text(row, "rtslab", ""),
                                 read_text(row, "compiler", ""),
                                 read_text(row, "libclang", ""),
                                 read_text(row, "flags", ""),
                                 read_text(row, "machine", ""),
                                 read_text(row, "note", ""),
                                 (RtsHash)read_integer(row, "sources_hash"),
                                 (RtsHash)read_integer(row, "pool_hash")};
    record->functions = (guint)read_integer(row, "functions");
    record->by_verdict = read_integer(row, "by_verdict") != 0;
    record->lines = (guint)read_integer(row, "lines");
    record->profile_seconds = read_real(row, "profile_seconds");
    record->facts_seconds = read_real(row, "facts_seconds");
    record->outcomes = read_bytes(row, "outcomes");
    record->build_seconds = read_real(row, "build_seconds");
    record->dependencies = store->use == RTS_STORE_CACHE ? read_bytes(row, "dependencies") : NULL;
    record->base = rts_program_unpack(packed->parts[PROGRAM], find_graph, store);
    if (record->base != NULL)
        record->profile = rts_profile_unpack(packed->parts[PROFILE], record->base, record->pool_size);
    is_whole = record->profile != NULL &&
               (packed->parts[TOUCHES] == NULL || rts_touches_unpack(packed->parts[TOUCHES], record->profile));
    return is_whole ? g_steal_pointer(&record) : NULL;
}

static gboolean read_flaky(const RtsStore *store, const char *key, const RtsRecord *record, GError **error)
{
    g_autoptr(sqlite3_stmt) rows = rts_database_prepare(
        store->database, error, "SELECT test - 1 FROM flaky WHERE base = ? AND test BETWEEN 1 AND ?", "su", key,
        record->pool_size);
    while (rows != NULL && rts_database_next(rows))
        rts_test_set_add(record->flaky, (guint)sqlite3_column_int(rows, 0) % record->pool_size);
    return rows != NULL && rts_database_done(rows, error);
}

/* *record is NULL if there is no such row. */
static gboolean read_base(RtsStore *store, const char *key, const char *name, const Packed *like, RtsRecord **record,
                          GError **error)
{
    g_autoptr(sqlite3_stmt) row = NULL;
    if (!find_row(store, "SELECT * FROM base WHERE version = ?", key, &row, error))
        return FALSE;
    if (row == NULL)
        return TRUE;
    *record = unpack_base(store, row, name, like);
    return *record != NULL ? read_flaky(store, key, *record, error) : fail_damaged(store, error);
}

gboolean rts_store_read_base(RtsStore *store, const char *name, RtsRecord **record, GError **error)
{
    *record = NULL;
    return read_base(store, "", name, &(Packed){0}, record, error) &&
           (*record != NULL || store->use == RTS_STORE_CACHE || fail_damaged(store, error));
}

/* A cache of thousands of mutants would mostly repeat the base, so it holds just the changes if it can, and says so. */
#define CACHED_PROGRAM_TYPE "(b" RTS_PROGRAM_TYPE ")"

static RtsProgram *read_program(RtsStore *store, sqlite3_stmt *row, const RtsProgram *base, GVariant *like)
{
    const gboolean is_cached = store->use == RTS_STORE_CACHE;
    g_autoptr(GVariant) packed = read_packed(row, "program", is_cached ? CACHED_PROGRAM_TYPE : RTS_PROGRAM_TYPE, like);
    if (packed == NULL || !is_cached)
        return packed != NULL ? rts_program_unpack(packed, find_graph, store) : NULL;
    gboolean is_changes = FALSE;
    g_autoptr(GVariant) inner = NULL;
    g_variant_get(packed, "(b@" RTS_PROGRAM_TYPE ")", &is_changes, &inner);
    g_autoptr(RtsProgram) program = rts_program_unpack(inner, find_graph, store);
    return program != NULL && is_changes ? rts_program_apply(base, program) : g_steal_pointer(&program);
}

static gboolean unpack_version(RtsStore *store, sqlite3_stmt *row, const RtsRecord *record, RtsVersion *version,
                               GError **error)
{
    version->parent = read_text(row, "parent", NULL);
    version->origin = (RtsVersionOrigin){read_text(row, "origin", NULL), read_text(row, "operator", NULL),
                                         read_text(row, "file", NULL), (guint)read_integer(row, "line"),
                                         read_text(row, "commit_hash", NULL)};
    version->functions_modified = (guint)read_integer(row, "functions_modified");
    version->lines_changed = (guint)read_integer(row, "lines_changed");
    version->graph_seconds = read_real(row, "graph_seconds");
    version->build_seconds = read_real(row, "build_seconds");
    version->dependencies = store->use == RTS_STORE_CACHE ? read_bytes(row, "dependencies") : NULL;
    version->failure = read_text(row, "failure", NULL);
    if (version->failure != NULL)
        return version->parent != NULL || fail_damaged(store, error);
    const Packed *base = g_hash_table_lookup(store->bases, record);
    if (*version->name == '\0')
        return fail_damaged(store, error);
    if (version->parent != NULL) {
        forget_ancestors(store, record);
        if (!read_base(store, version->name, record->name, base, &version->as_base, error))
            return FALSE;
    }
    g_autoptr(GVariant) verdicts = read_packed(row, "verdicts", RTS_VERDICTS_TYPE, NULL);
    g_autoptr(GVariant) listing = read_packed(row, "listing", RTS_LISTING_TYPE, like_listing(base));
    version->tests = listing != NULL ? rts_listing_unpack(listing) : NULL;
    gboolean is_whole = (listing != NULL || is_null(row, "listing")) && verdicts != NULL &&
                        rts_verdicts_unpack(verdicts, record->pool_size, version) &&
                        (version->revealing != NULL || store->use == RTS_STORE_CACHE);
    if (version->as_base != NULL) {
        version->program = version->as_base->base;
        ((Packed *)g_hash_table_lookup(store->bases, version->as_base))->listing = g_steal_pointer(&listing);
        is_whole &= version->as_base->pool_size == (version->tests != NULL ? version->tests->len : record->pool_size);
    } else if (version->parent == NULL) {
        version->program = read_program(store, row, record->base, base->parts[PROGRAM]);
    }
    return (is_whole && version->program != NULL) || fail_damaged(store, error);
}

gboolean rts_store_read_version(RtsStore *store, const RtsRecord *record, const char *key, RtsVersion **version,
                                GError **error)
{
    *version = NULL;
    g_autoptr(sqlite3_stmt) row = NULL;
    if (!find_row(store, "SELECT * FROM version WHERE key = ?", key, &row, error))
        return FALSE;
    if (row == NULL)
        return store->use == RTS_STORE_CACHE || fail_damaged(store, error);
    g_autoptr(RtsVersion) found = rts_version_new(key);
    if (unpack_version(store, row, record, found, error))
        *version = g_steal_pointer(&found);
    return *version != NULL;
}

static GBytes *compress(const RtsStore *store, GVariant *value, GVariant *like)
{
    return value != NULL ? rts_compress(value, like, store->use == RTS_STORE_ARCHIVE ? SMALL_LEVEL : QUICK_LEVEL)
                         : NULL;
}

static GBytes *compress_program(const RtsStore *store, const RtsProgram *program, const RtsProgram *base,
                                GVariant *like)
{
    if (store->use != RTS_STORE_CACHE)
        return compress(store, rts_program_pack(program), like);
    g_autoptr(RtsProgram) changes = rts_program_changes(base, program);
    GVariant *packed = rts_program_pack(changes != NULL ? changes : program);
    return compress(store, g_variant_new("(b@" RTS_PROGRAM_TYPE ")", changes != NULL, packed),
                    changes != NULL ? NULL : like);
}

static RtsValue blob(const char *column, GBytes *bytes)
{
    return bytes != NULL ? RTS_BLOB(column, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) : RTS_NULL(column);
}

/* An archive has nothing to measure again, and must not hold this machine's paths. */
static RtsValue cached_blob(const RtsStore *store, const char *column, GBytes *bytes)
{
    return blob(column, store->use == RTS_STORE_CACHE ? bytes : NULL);
}

/* In an archive a graph is compressed against its namesake, in another unit or version. That halves their size. */
static gboolean write_graph(const RtsStore *store, const RtsFunction *function, GError **error)
{
    RtsGraph *graph = function->graph;
    const RtsHash name = rts_hash_text(rts_hash_text(0, function->file), function->name);
    Namesake *namesake = g_hash_table_lookup(store->namesakes, RTS_HASH_KEY(name));
    if (namesake == NULL)
        g_hash_table_insert(store->namesakes, RTS_HASH_KEY(name), namesake = g_new0(Namesake, 1));
    if (namesake->depth++ == DEEPEST_PREFIX || store->use != RTS_STORE_ARCHIVE) {
        g_clear_pointer(&namesake->packed, g_variant_unref);
        namesake->depth = 0;
    }
    g_autoptr(GVariant) prefix = g_steal_pointer(&namesake->packed), packed = g_variant_ref_sink(rts_graph_pack(graph));
    g_autoptr(GBytes) content = compress(store, packed, prefix);
    const RtsValue *row = RTS_ROW(RTS_INTEGER("identity", graph->identity),
                                  prefix != NULL ? RTS_INTEGER("prefix", namesake->identity) : RTS_NULL("prefix"),
                                  blob("content", content));
    namesake->identity = graph->identity;
    namesake->packed = store->use == RTS_STORE_ARCHIVE ? g_steal_pointer(&packed) : NULL;
    return rts_database_insert(store->database, "graph", row, error);
}

static gboolean write_graphs(const RtsStore *store, const RtsProgram *program, GError **error)
{
    for (guint i = 0; i < program->functions->len; i++) {
        RtsGraph *graph = RTS_FUNCTION(program, i)->graph;
        if (g_hash_table_contains(store->graphs, RTS_HASH_KEY(graph->identity)))
            continue;
        g_autoptr(sqlite3_stmt) stored =
            store->use == RTS_STORE_ARCHIVE ? find_graph_row(store, graph->identity) : NULL;
        if (stored == NULL && !write_graph(store, RTS_FUNCTION(program, i), error))
            return FALSE;
        g_hash_table_insert(store->graphs, RTS_HASH_KEY(graph->identity), rts_graph_ref(graph));
    }
    return TRUE;
}

static gboolean write_flaky(const RtsStore *store, const char *key, const RtsRecord *record, GError **error)
{
    for (guint test = rts_test_set_next(record->flaky, 0); test < record->pool_size;
         test = rts_test_set_next(record->flaky, test + 1))
        if (!rts_database_insert(store->database, "flaky",
                                 RTS_ROW(RTS_TEXT("base", key), RTS_INTEGER("test", test + 1)), error))
            return FALSE;
    return TRUE;
}

static gboolean write_base(RtsStore *store, const char *key, const RtsRecord *record, const Packed *like,
                           GError **error)
{
    Packed *packed = g_new(Packed, 1);
    *packed =
        (Packed){{g_variant_ref_sink(rts_tests_pack(record)), g_variant_ref_sink(rts_program_pack(record->base)),
                  g_variant_ref_sink(rts_profile_pack(record->profile)),
                  record->profile->touches != NULL ? g_variant_ref_sink(rts_touches_pack(record->profile)) : NULL},
                 NULL};
    keep_packed(store, record, packed);
    g_autoptr(GBytes) tests = compress(store, packed->parts[TESTS], like->parts[TESTS]);
    g_autoptr(GBytes) program = compress(store, packed->parts[PROGRAM], like->parts[PROGRAM]);
    g_autoptr(GBytes) profile = compress(store, packed->parts[PROFILE], like->parts[PROFILE]);
    g_autoptr(GBytes) touches = compress(store, packed->parts[TOUCHES], like->parts[TOUCHES]);
    const RtsOrigin *origin = &record->origin;
    const RtsValue *row = RTS_ROW(
        RTS_TEXT("version", key), RTS_TEXT("rtslab", origin->rtslab), RTS_TEXT("compiler", origin->compiler),
        RTS_TEXT("libclang", origin->libclang), RTS_TEXT("flags", origin->flags), RTS_TEXT("machine", origin->machine),
        RTS_TEXT("note", origin->note), RTS_INTEGER("sources_hash", origin->sources),
        RTS_INTEGER("pool_hash", origin->pool), RTS_INTEGER("pool_size", record->pool_size),
        RTS_INTEGER("functions", record->functions), RTS_INTEGER("lines", record->lines),
        RTS_INTEGER("by_verdict", record->by_verdict), RTS_REAL("profile_seconds", record->profile_seconds),
        RTS_REAL("facts_seconds", record->facts_seconds), RTS_REAL("build_seconds", record->build_seconds),
        blob("tests", tests), blob("program", program), blob("profile", profile), blob("touches", touches),
        cached_blob(store, "outcomes", record->outcomes), cached_blob(store, "dependencies", record->dependencies));
    return write_graphs(store, record->base, error) && write_flaky(store, key, record, error) &&
           rts_database_insert(store->database, "base", row, error);
}

static gboolean write_version(RtsStore *store, const RtsRecord *record, const char *key, const RtsVersion *version,
                              GError **error)
{
    const Packed *base = g_hash_table_lookup(store->bases, record);
    const gboolean is_commit = version->parent != NULL;
    if (is_commit)
        forget_ancestors(store, record);
    g_autoptr(GVariant) tests =
        version->tests != NULL ? g_variant_ref_sink(rts_listing_pack(version->tests, store->use == RTS_STORE_CACHE))
                               : NULL;
    g_autoptr(GBytes) program =
        is_commit ? NULL : compress_program(store, version->program, record->base, base->parts[PROGRAM]);
    g_autoptr(GBytes) verdicts = compress(store, rts_verdicts_pack(version), NULL);
    g_autoptr(GBytes) listing = compress(store, tests, like_listing(base));
    const RtsVersionOrigin *origin = &version->origin;
    const RtsValue *row =
        RTS_ROW(RTS_TEXT("key", key), RTS_TEXT("parent", version->parent), RTS_TEXT("origin", origin->kind),
                RTS_TEXT("operator", origin->mutation_operator), RTS_TEXT("file", origin->file),
                origin->line > 0 ? RTS_INTEGER("line", origin->line) : RTS_NULL("line"),
                RTS_TEXT("commit_hash", origin->commit), RTS_INTEGER("functions_modified", version->functions_modified),
                RTS_INTEGER("lines_changed", version->lines_changed), RTS_REAL("graph_seconds", version->graph_seconds),
                RTS_REAL("build_seconds", version->build_seconds), blob("program", program), blob("verdicts", verdicts),
                blob("listing", listing),
                RTS_TEXT("failure", version->failure != NULL ? "it does not build" : NULL), /* messages quote sources */
                cached_blob(store, "dependencies", version->dependencies));
    if (is_commit ? version->as_base != NULL && !write_base(store, key, version->as_base, base, error)
                  : !write_flaky(store, "", record, error) || !write_graphs(store, version->program, error))
        return FALSE;
    if (version->as_base != NULL)
        ((Packed *)g_hash_table_lookup(store->bases, version->as_base))->listing = g_steal_pointer(&tests);
    return rts_database_insert(store->database, "version", row, error);
}

static gboolean begin(const RtsStore *store, GError **error)
{
    return rts_database_execute(store->database, "BEGIN IMMEDIATE", error);
}

static gboolean end(const RtsStore *store, gboolean written, GError **error)
{
    if (written && rts_database_execute(store->database, "COMMIT", error))
        return TRUE;
    rts_database_execute(store->database, "ROLLBACK", NULL);
    g_hash_table_remove_all(store->graphs);
    return FALSE;
}

gboolean rts_store_write_base(RtsStore *store, const RtsRecord *record, GError **error)
{
    return end(store, begin(store, error) && write_base(store, "", record, &(Packed){0}, error), error);
}

gboolean rts_store_write_version(RtsStore *store, const RtsRecord *record, const char *key, const RtsVersion *version,
                                 GError **error)
{
    return end(store, begin(store, error) && write_version(store, record, key, version, error), error);
}

/* A version is the same wherever it stands among the others. */
static RtsHash hash_row(sqlite3_stmt *row)
{
    RtsHash hash = 0;
    for (int i = rts_database_column(row, "position") + 1; i < sqlite3_column_count(row); i++) {
        const void *bytes = sqlite3_column_blob(row, i);
        hash = rts_hash_bytes(hash, bytes, (gsize)sqlite3_column_bytes(row, i));
    }
    return hash;
}

gboolean rts_store_list(RtsStore *store, RtsSubjectIdentity *identity, GError **error)
{
    g_autoptr(sqlite3_stmt) row = NULL;
    if (!find_row(store, "SELECT * FROM base WHERE version = ?", "", &row, error))
        return FALSE;
    if (row == NULL)
        return fail_damaged(store, error);
    identity->base = hash_row(row);
    identity->pool_size = (guint)read_integer(row, "pool_size");
    g_autoptr(sqlite3_stmt) rows =
        rts_database_prepare(store->database, error, "SELECT * FROM version ORDER BY position", "");
    while (rows != NULL && rts_database_next(rows)) {
        g_ptr_array_add(identity->names, read_text(rows, "key", ""));
        identity->is_chain = !is_null(rows, "parent");
        const RtsHash hash = hash_row(rows);
        g_array_append_val(identity->identities, hash);
    }
    return rows != NULL && rts_database_done(rows, error);
}
