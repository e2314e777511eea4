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

static GVariant *pack_array(GArray *array)
{
    return pack_bytes(array->data, (gsize)array->len * g_array_get_element_size(array));
}

/* The data lives as long as the tuple. */
static const void *unpack_array(GVariant *tuple, gsize place, gsize element_size, gsize *count)
{
    g_autoptr(GVariant) child = g_variant_get_child_value(tuple, place);
    *count = g_variant_get_size(child) / element_size;
    return g_variant_get_data(child);
}

GVariant *rts_graph_pack(const RtsGraph *graph)
{
    return g_variant_new("(@ay@ay@ay@ay)", pack_array(graph->nodes), pack_array(graph->edges),
                         pack_array(graph->accesses), pack_array(graph->terms));
}

RtsGraph *rts_graph_unpack(GVariant *packed)
{
    g_autoptr(RtsGraph) graph = rts_graph_new();
    GArray *const parts[] = {graph->nodes, graph->edges, graph->accesses, graph->terms};
    for (gsize i = 0, count = 0; i < G_N_ELEMENTS(parts); i++) {
        const void *elements = unpack_array(packed, i, g_array_get_element_size(parts[i]), &count);
        g_array_append_vals(parts[i], elements, (guint)count);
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
    while (g_variant_iter_next(ambients, "(ut^&ay)", &ambient.kind, &ambient.hash, &ambient.path))
        rts_program_add_ambient(program, ambient.kind, ambient.path, ambient.hash);
    return g_steal_pointer(&program);
}

/* Sets are numbered in the order of their first use, which keeps like ones near each other. */
typedef struct {
    GHashTable *numbers;
    GByteArray *bytes;
} SetTable;

static void add_set(const SetTable *table, const RtsTestSet *set, GArray *list)
{
    const gpointer key = GSIZE_TO_POINTER(GPOINTER_TO_SIZE(set));
    if (!g_hash_table_contains(table->numbers, key)) {
        g_hash_table_insert(table->numbers, key, GUINT_TO_POINTER(g_hash_table_size(table->numbers)));
        g_byte_array_append(table->bytes, (const guint8 *)set->words, (guint)rts_test_set_byte_count(set->pool_size));
    }
    const guint32 number = GPOINTER_TO_UINT(g_hash_table_lookup(table->numbers, key));
    g_array_append_val(list, number);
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
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    const SetTable table = {numbers, bytes};
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(guint32));
    add_set(&table, profile->untraced, edges);
    add_set(&table, profile->unsure, edges);
    add_set(&table, profile->crashed, edges);
    for (guint i = 0; i < profile->edges->len; i++)
        add_set(&table, profile->edges->pdata[i], edges);
    GVariant *pairs = pack_facts(&table, profile->pairs), *values = pack_facts(&table, profile->values);
    return g_variant_new("(u@ay@au@au@au)", profile->parts, pack_bytes(bytes->data, bytes->len), pack_numbers(edges),
                         pairs, values);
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
    const gsize set_size = rts_test_set_byte_count(pool_size);
    gsize count = 0;
    const guint8 *bytes = unpack_array(packed, 1, set_size, &count);
    g_autoptr(GPtrArray) sets = g_ptr_array_new();
    for (gsize i = 0; i < count; i++)
        g_ptr_array_add(sets, rts_profile_keep(profile, rts_test_set_from_bytes(pool_size, bytes + i * set_size)));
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
