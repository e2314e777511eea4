#include "harness/record/pack.h"

#include <zstd.h>

#include "harness/record/validate.h"

#define MOST_UNPACKED_BYTES ((guint64)1 << 32)

GBytes *rts_compress(GVariant *value, GVariant *like, int level)
{
    g_autoptr(GVariant) held = g_variant_ref_sink(value);
    const gsize room = ZSTD_compressBound(g_variant_get_size(held));
    void *bytes = g_malloc(room);
    ZSTD_CCtx *context = ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    if (like != NULL)
        ZSTD_CCtx_refPrefix(context, g_variant_get_data(like), g_variant_get_size(like));
    const gsize size = ZSTD_compress2(context, bytes, room, g_variant_get_data(held), g_variant_get_size(held));
    ZSTD_freeCCtx(context);
    g_assert(!ZSTD_isError(size)); /* there is room for the worst case */
    return g_bytes_new_take(bytes, size);
}

GVariant *rts_decompress(const void *bytes, gsize size, const char *type, GVariant *like)
{
    const guint64 length = ZSTD_getFrameContentSize(bytes, size);
    g_autofree void *plain = length <= MOST_UNPACKED_BYTES ? g_try_malloc(length + 1) : NULL;
    if (plain == NULL)
        return NULL;
    ZSTD_DCtx *context = ZSTD_createDCtx();
    if (like != NULL)
        ZSTD_DCtx_refPrefix(context, g_variant_get_data(like), g_variant_get_size(like));
    const gsize made = ZSTD_decompressDCtx(context, plain, length, bytes, size);
    ZSTD_freeDCtx(context);
    if (made != length)
        return NULL;
    g_autoptr(GBytes) held = g_bytes_new_take(g_steal_pointer(&plain), length);
    return g_variant_ref_sink(g_variant_new_from_bytes(G_VARIANT_TYPE(type), held, FALSE));
}

static GVariant *pack_bytes(const void *bytes, gsize size)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_BYTE, size > 0 ? bytes : "", size, 1);
}

/* The data lives as long as the tuple. */
static const void *unpack_array(GVariant *tuple, gsize place, gsize element_size, gsize *count)
{
    g_autoptr(GVariant) child = g_variant_get_child_value(tuple, place);
    *count = g_variant_get_size(child) / element_size;
    return g_variant_get_data(child);
}

#define FIELD(type, member)                                    \
    {                                                          \
        offsetof(type, member), sizeof(((type *)NULL)->member) \
    }

/* The columns of a graph's four tables, in their stored order. A new one goes at the end, and is 0 in older records. */
static const RtsField graph_fields[][RTS_MOST_FIELDS + 1] = {
    {FIELD(RtsNode, hash), FIELD(RtsNode, kind), FIELD(RtsNode, line), FIELD(RtsNode, context),
     FIELD(RtsNode, first_edge), FIELD(RtsNode, term), FIELD(RtsNode, blind)},
    {FIELD(RtsEdge, low), FIELD(RtsEdge, high), FIELD(RtsEdge, kind), FIELD(RtsEdge, from), FIELD(RtsEdge, to),
     FIELD(RtsEdge, next)},
    {FIELD(RtsAccess, variable), FIELD(RtsAccess, node), FIELD(RtsAccess, flags)},
    {FIELD(RtsTerm, hash), FIELD(RtsTerm, operation), FIELD(RtsTerm, variable), FIELD(RtsTerm, constant),
     FIELD(RtsTerm, size), FIELD(RtsTerm, kind), FIELD(RtsTerm, flags), FIELD(RtsTerm, relations)},
};

GVariant *rts_columns_pack(const void *rows, gsize count, gsize row_size, const RtsField *fields)
{
    GVariantBuilder columns;
    g_variant_builder_init(&columns, G_VARIANT_TYPE("aat"));
    for (; fields->size > 0; fields++) {
        g_autofree guint64 *column = g_new0(guint64, count + 1);
        for (gsize row = 0; row < count; row++)
            memcpy(&column[row], (const char *)rows + row * row_size + fields->offset, fields->size);
        g_variant_builder_add_value(&columns,
                                    g_variant_new_fixed_array(G_VARIANT_TYPE_UINT64, column, count, sizeof *column));
    }
    return g_variant_builder_end(&columns);
}

static gboolean unpack_columns(GVariant *columns, const RtsField *fields, GArray *rows)
{
    const gsize row_size = g_array_get_element_size(rows);
    for (gsize i = 0, count = 0; i < g_variant_n_children(columns) && fields[i].size > 0; i++) {
        const guint64 *column = unpack_array(columns, i, sizeof *column, &count);
        if (i == 0 && count > 0)
            memset(g_array_set_size(rows, (guint)count)->data, 0, count * row_size);
        if (count != rows->len)
            return FALSE;
        for (gsize row = 0; row < count; row++)
            memcpy(rows->data + row * row_size + fields[i].offset, &column[row], fields[i].size);
    }
    return TRUE;
}

GVariant *rts_graph_pack(const RtsGraph *graph)
{
    GArray *const rows[] = {graph->nodes, graph->edges, graph->accesses, graph->terms};
    GVariant *tables[G_N_ELEMENTS(rows)];
    for (guint i = 0; i < G_N_ELEMENTS(rows); i++)
        tables[i] = rts_columns_pack(rows[i]->data, rows[i]->len, g_array_get_element_size(rows[i]), graph_fields[i]);
    return g_variant_new_tuple(tables, G_N_ELEMENTS(tables));
}

RtsGraph *rts_graph_unpack(GVariant *packed)
{
    g_autoptr(RtsGraph) graph = rts_graph_new();
    GArray *const rows[] = {graph->nodes, graph->edges, graph->accesses, graph->terms};
    for (guint i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GVariant) columns = g_variant_get_child_value(packed, i);
        if (!unpack_columns(columns, graph_fields[i], rows[i]))
            return NULL;
    }
    graph->identity = rts_graph_hash(graph);
    return rts_graph_is_valid(graph) ? g_steal_pointer(&graph) : NULL;
}

GVariant *rts_program_pack(const RtsProgram *program)
{
    GVariantBuilder functions, ambients;
    g_variant_builder_init(&functions, G_VARIANT_TYPE("a(tttttuayay)"));
    g_variant_builder_init(&ambients, G_VARIANT_TYPE("a(utay)"));
    for (guint i = 0; i < program->functions->len; i++) {
        const RtsFunction *function = RTS_FUNCTION(program, i);
        g_variant_builder_add(&functions, "(tttttu^ay^ay)", function->key, function->symbol, function->unit,
                              function->text, function->graph->identity, function->line, function->name,
                              function->file);
    }
    for (guint i = 0; i < program->ambients->len; i++) {
        const RtsAmbient *ambient = &g_array_index(program->ambients, RtsAmbient, i);
        g_variant_builder_add(&ambients, "(ut^ay)", ambient->kind, ambient->hash, ambient->path);
    }
    return g_variant_new(RTS_PROGRAM_TYPE, &functions, &ambients);
}

RtsProgram *rts_program_unpack(GVariant *packed, RtsGraphFinder find, gpointer data)
{
    g_autoptr(RtsProgram) program = rts_program_new();
    g_autoptr(GVariantIter) functions = NULL, ambients = NULL;
    g_variant_get(packed, RTS_PROGRAM_TYPE, &functions, &ambients);
    RtsFunction function = {0};
    RtsHash identity = 0;
    while (g_variant_iter_next(functions, "(tttttu^&ay^&ay)", &function.key, &function.symbol, &function.unit,
                               &function.text, &identity, &function.line, &function.name, &function.file)) {
        function.graph = find(identity, data);
        if (function.graph == NULL || rts_program_find(program, function.key) != NULL)
            return NULL;
        rts_program_add_function(program, &function);
    }
    RtsAmbient ambient = {0};
    while (g_variant_iter_next(ambients, "(ut^&ay)", &ambient.kind, &ambient.hash, &ambient.path)) {
        if (ambient.kind >= RTS_AMBIENT_KINDS)
            return NULL;
        rts_program_add_ambient(program, ambient.kind, ambient.path, ambient.hash);
    }
    return g_steal_pointer(&program);
}

/* Sets are numbered in the order of their first use, which keeps like ones near each other. */
typedef struct {
    GHashTable *numbers;
    GByteArray *bytes;
} SetTable;

static void set_table_clear(SetTable *table)
{
    g_hash_table_unref(table->numbers);
    g_byte_array_unref(table->bytes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SetTable, set_table_clear)

static SetTable set_table_new(void)
{
    return (SetTable){g_hash_table_new(rts_test_set_hash, rts_test_set_equal), g_byte_array_new()};
}

static guint32 number_set(const SetTable *table, const RtsTestSet *set)
{
    gpointer number = NULL;
    if (!g_hash_table_lookup_extended(table->numbers, set, NULL, &number)) {
        number = GUINT_TO_POINTER(g_hash_table_size(table->numbers));
        g_hash_table_insert(table->numbers, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(set)), number);
        g_byte_array_append(table->bytes, (const guint8 *)set->words, (guint)rts_test_set_byte_count(set->pool_size));
    }
    return GPOINTER_TO_UINT(number);
}

static void add_set(const SetTable *table, const RtsTestSet *set, GArray *list)
{
    const guint32 number = number_set(table, set);
    g_array_append_val(list, number);
}

/* The sets that stand at this place of the tuple, which the profile keeps. */
static GPtrArray *unpack_sets(GVariant *packed, gsize place, RtsProfile *profile)
{
    const guint pool_size = profile->untraced->pool_size;
    const gsize set_size = rts_test_set_byte_count(pool_size);
    gsize count = 0;
    const guint8 *bytes = unpack_array(packed, place, set_size, &count);
    GPtrArray *sets = g_ptr_array_new();
    for (gsize i = 0; i < count; i++)
        g_ptr_array_add(sets, rts_profile_keep(profile, rts_test_set_from_bytes(pool_size, bytes + i * set_size)));
    return sets;
}

static GVariant *pack_numbers(const GArray *list)
{
    return g_variant_new_fixed_array(G_VARIANT_TYPE_UINT32, list->data, list->len, sizeof(guint32));
}

static GVariant *pack_facts(const SetTable *table, const GArray *facts)
{
    g_autoptr(GArray) list = g_array_sized_new(FALSE, FALSE, sizeof(guint32), 3 * facts->len + 1);
    for (guint i = 0; i < facts->len; i++) {
        const RtsFact *fact = &g_array_index(facts, RtsFact, i);
        g_array_append_vals(list, (const guint32[]){fact->site, fact->detail}, 2);
        add_set(table, fact->tests, list);
    }
    return pack_numbers(list);
}

enum { FLAGGED_SETS = 3 }; /* untraced, unsure and crashed, which stand before the edges */

GVariant *rts_profile_pack(const RtsProfile *profile)
{
    g_auto(SetTable) table = set_table_new();
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(guint32));
    add_set(&table, profile->untraced, edges);
    add_set(&table, profile->unsure, edges);
    add_set(&table, profile->crashed, edges);
    for (guint i = 0; i < profile->edges->len; i++)
        add_set(&table, profile->edges->pdata[i], edges);
    GVariant *pairs = pack_facts(&table, profile->pairs), *values = pack_facts(&table, profile->values);
    return g_variant_new("(u@ay@au@au@au)", profile->parts, pack_bytes(table.bytes->data, table.bytes->len),
                         pack_numbers(edges), pairs, values);
}

static gboolean unpack_facts(GVariant *packed, gsize place, const GPtrArray *sets, guint sites, GArray *facts)
{
    gsize count = 0;
    const guint32 *numbers = unpack_array(packed, place, 3 * sizeof(guint32), &count);
    for (; count > 0; count--, numbers += 3) {
        if (numbers[0] >= sites || numbers[2] >= sets->len)
            return FALSE;
        g_array_append_val(facts, ((RtsFact){numbers[0], numbers[1], sets->pdata[numbers[2]]}));
    }
    return TRUE;
}

RtsProfile *rts_profile_unpack(GVariant *packed, const RtsProgram *base, guint pool_size)
{
    g_autoptr(RtsProfile) profile = rts_profile_new(pool_size);
    g_variant_get_child(packed, 0, "u", &profile->parts);
    g_autoptr(GPtrArray) sets = unpack_sets(packed, 1, profile);
    gsize count = 0;
    const guint32 *numbers = unpack_array(packed, 2, sizeof(guint32), &count);
    if (count != FLAGGED_SETS + (gsize)base->edge_count)
        return NULL;
    const RtsTestSet **flagged[FLAGGED_SETS] = {&profile->untraced, &profile->unsure, &profile->crashed};
    for (gsize i = 0; i < count; i++) {
        if (numbers[i] >= sets->len)
            return NULL;
        if (i < FLAGGED_SETS)
            *flagged[i] = sets->pdata[numbers[i]];
        else
            g_ptr_array_add(profile->edges, sets->pdata[numbers[i]]);
    }
    gboolean valid = unpack_facts(packed, 3, sets, base->access_count, profile->pairs) &&
                     unpack_facts(packed, 4, sets, base->term_count, profile->values);
    for (guint i = 0; i < profile->pairs->len; i++) {
        const guint definition = g_array_index(profile->pairs, RtsFact, i).detail;
        valid &= definition == RTS_NONE || definition < base->access_count;
    }
    return valid ? g_steal_pointer(&profile) : NULL;
}

GVariant *rts_touches_pack(const RtsProfile *profile)
{
    g_auto(SetTable) table = set_table_new();
    const guint32 unwatched = number_set(&table, profile->unwatched);
    GVariantBuilder files;
    g_variant_builder_init(&files, G_VARIANT_TYPE("a(uuay)"));
    g_autoptr(GPtrArray) paths = rts_touches_paths(profile->touches);
    for (guint i = 0; i < paths->len; i++) {
        const RtsTouches *touches = g_hash_table_lookup(profile->touches, paths->pdata[i]);
        const guint32 touched = number_set(&table, touches->touched), read = number_set(&table, touches->read);
        g_variant_builder_add(&files, "(uu^ay)", touched, read, paths->pdata[i]);
    }
    return g_variant_new("(@ayua(uuay))", pack_bytes(table.bytes->data, table.bytes->len), unwatched, &files);
}

gboolean rts_touches_unpack(GVariant *packed, RtsProfile *profile)
{
    g_autoptr(GPtrArray) sets = unpack_sets(packed, 0, profile);
    g_autoptr(GVariantIter) files = NULL;
    guint32 unwatched = 0, touched = 0, read = 0;
    g_variant_get(packed, RTS_TOUCHES_TYPE, NULL, &unwatched, &files);
    if (unwatched >= sets->len)
        return FALSE;
    profile->unwatched = sets->pdata[unwatched];
    profile->touches = rts_touches_new();
    for (const char *path = NULL; g_variant_iter_next(files, "(uu^&ay)", &touched, &read, &path);) {
        if (MAX(touched, read) >= sets->len)
            return FALSE;
        const RtsTouches *touches = rts_touches_at(profile->touches, path, profile->unwatched->pool_size);
        rts_test_set_add_all(touches->touched, sets->pdata[touched]);
        rts_test_set_add_all(touches->read, sets->pdata[read]);
    }
    return TRUE;
}

static GVariant *pack_set(const RtsTestSet *set)
{
    return set != NULL ? pack_bytes(set->words, rts_test_set_byte_count(set->pool_size)) : pack_bytes(NULL, 0);
}

static RtsTestSet *unpack_set(GVariant *tuple, gsize place, guint pool_size)
{
    gsize size = 0;
    const void *bytes = unpack_array(tuple, place, 1, &size);
    return size == rts_test_set_byte_count(pool_size) ? rts_test_set_from_bytes(pool_size, bytes) : NULL;
}

GVariant *rts_tests_pack(const RtsRecord *record)
{
    GVariantBuilder groups, names;
    g_variant_builder_init(&groups, G_VARIANT_TYPE("aay"));
    for (guint i = 0; i < record->groups->len; i++)
        g_variant_builder_add_value(&groups, pack_set(record->groups->pdata[i]));
    g_variant_builder_init(&names, G_VARIANT_TYPE("a(uay)"));
    for (guint test = 0; test < record->pool_size; test++)
        if (record->test_names->pdata[test] != NULL)
            g_variant_builder_add(&names, "(u^ay)", test + 1, record->test_names->pdata[test]);
    return g_variant_new(
        "(@adaay@ay@ay@ata(uay))",
        g_variant_new_fixed_array(G_VARIANT_TYPE_DOUBLE, record->test_seconds, record->pool_size, sizeof(double)),
        &groups, pack_set(record->timed_out), pack_set(record->failing),
        g_variant_new_fixed_array(G_VARIANT_TYPE_UINT64, record->test_hashes, record->pool_size, sizeof(RtsHash)),
        &names);
}

RtsRecord *rts_tests_unpack(GVariant *packed, const char *name, guint pool_size)
{
    gsize count = 0, hash_count = 0;
    const double *seconds = unpack_array(packed, 0, sizeof(double), &count);
    const RtsHash *hashes = unpack_array(packed, 4, sizeof(RtsHash), &hash_count);
    if (pool_size == 0 || count != pool_size)
        return NULL;
    g_autoptr(RtsTestSet) timed_out = unpack_set(packed, 2, pool_size), failing = unpack_set(packed, 3, pool_size);
    if (timed_out == NULL)
        return NULL;
    g_autoptr(RtsRecord) record = rts_record_new(name, pool_size);
    memcpy(record->test_seconds, seconds, pool_size * sizeof(double));
    if (hash_count == pool_size)
        memcpy(record->test_hashes, hashes, pool_size * sizeof(RtsHash));
    rts_test_set_add_all(record->timed_out, timed_out);
    if (failing != NULL)
        rts_test_set_add_all(record->failing, failing);
    g_autoptr(GVariant) groups = g_variant_get_child_value(packed, 1);
    for (gsize i = 0; i < g_variant_n_children(groups); i++) {
        RtsTestSet *group = unpack_set(groups, i, pool_size);
        if (group == NULL)
            return NULL;
        g_ptr_array_add(record->groups, group);
    }
    g_autoptr(GVariantIter) names = NULL;
    g_variant_get_child(packed, 5, "a(uay)", &names);
    const char *test_name = NULL;
    for (guint32 number = 0; g_variant_iter_next(names, "(u^&ay)", &number, &test_name);) {
        if (number - 1 >= pool_size || record->test_names->pdata[number - 1] != NULL)
            return NULL;
        record->test_names->pdata[number - 1] = g_strdup(test_name);
    }
    return g_steal_pointer(&record);
}

GVariant *rts_verdicts_pack(const RtsVersion *version)
{
    g_autoptr(GByteArray) sets = g_byte_array_new();
    const RtsTestSet *const both[] = {version->revealing, version->skipped};
    for (guint i = 0; i < G_N_ELEMENTS(both) && both[i] != NULL; i++)
        g_byte_array_append(sets, (const guint8 *)both[i]->words, (guint)rts_test_set_byte_count(both[i]->pool_size));
    return g_variant_new("(@ay^aay@ay^aay)", pack_bytes(sets->data, sets->len), version->faults,
                         pack_bytes(version->symptoms->data, version->symptoms->len),
                         version->uncompiled != NULL ? version->uncompiled : (char *[]){NULL});
}

gboolean rts_verdicts_unpack(GVariant *packed, guint pool_size, RtsVersion *version)
{
    const gsize set_size = rts_test_set_byte_count(pool_size);
    gsize size = 0;
    const guint8 *sets = unpack_array(packed, 0, 1, &size);
    version->revealing = size == set_size || size == 2 * set_size ? rts_test_set_from_bytes(pool_size, sets) : NULL;
    version->skipped = size == 2 * set_size && size > 0 ? rts_test_set_from_bytes(pool_size, sets + set_size) : NULL;
    g_strfreev(version->faults);
    g_variant_get_child(packed, 1, "^aay", &version->faults);
    g_variant_get_child(packed, 3, "^aay", &version->uncompiled);
    gsize count = 0;
    const guint8 *symptoms = unpack_array(packed, 2, 1, &count);
    for (gsize i = 0; i < count && symptoms[i] < RTS_SYMPTOMS; i++)
        g_byte_array_append(version->symptoms, &symptoms[i], 1);
    return count == 0 || (version->symptoms->len == count && version->revealing != NULL &&
                          rts_test_set_count(version->revealing) == count);
}

GVariant *rts_listing_pack(const GArray *tests, gboolean with_reruns)
{
    GVariantBuilder all;
    g_variant_builder_init(&all, G_VARIANT_TYPE(RTS_LISTING_TYPE));
    for (guint i = 0; i < tests->len; i++) {
        const RtsListedTest *test = &g_array_index(tests, RtsListedTest, i);
        const RtsRerun *rerun = with_reruns && test->rerun != NULL ? test->rerun : &(RtsRerun){0};
        g_autoptr(GStrvBuilder) texts = g_strv_builder_new();
        if (rerun->test != NULL)
            g_strv_builder_add_many(texts, rerun->folder != NULL ? rerun->folder : "", rerun->test,
                                    rerun->filter != NULL ? rerun->filter : "", NULL);
        for (char **setup = rerun->setups; setup != NULL && *setup != NULL; setup++)
            g_strv_builder_add(texts, *setup);
        g_auto(GStrv) list = g_strv_builder_end(texts);
        g_variant_builder_add(&all, "(t^ay^aay)", test->hash, test->name, list);
    }
    return g_variant_builder_end(&all);
}

GArray *rts_listing_unpack(GVariant *packed)
{
    GArray *tests = rts_listed_tests_new();
    for (gsize i = 0; i < g_variant_n_children(packed); i++) {
        RtsListedTest test = {0};
        g_auto(GStrv) texts = NULL;
        g_variant_get_child(packed, i, "(t^ay^aay)", &test.hash, &test.name, &texts);
        if (g_strv_length(texts) >= 3) {
            test.rerun = g_new(RtsRerun, 1);
            *test.rerun = (RtsRerun){*texts[0] != '\0' ? g_strdup(texts[0]) : NULL, g_strdup(texts[1]),
                                     *texts[2] != '\0' ? g_strdup(texts[2]) : NULL, g_strdupv(texts + 3)};
        }
        g_array_append_val(tests, test);
    }
    return tests;
}
