/*
 * Checksums stop random damage to a record, so this goes behind them: the input is a list of changes to the unpacked
 * parts of a small record. Whatever is then accepted goes through every technique.
 */
#include "harness/record/load.h"
#include "harness/record/pack.h"
#include "techniques/technique.h"

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size);

typedef enum { BASE_GRAPH, VERSION_GRAPH, PROGRAM, PROFILE, PARTS } Part;

/* A change is a part, a place of two bytes, and a byte to put there. */
enum { CHANGE_SIZE = 4 };

typedef struct {
    const guint8 *changes;
    size_t size;
    const RtsProgram *program;
    Part graph_part;
    GPtrArray *graphs;
} Damage;

static GVariant *damage(const Damage *input, Part part, GVariant *floating)
{
    g_autoptr(GVariant) whole = g_variant_ref_sink(floating);
    const gsize size = g_variant_get_size(whole);
    guint8 *bytes = g_memdup2(g_variant_get_data(whole), size);
    for (const guint8 *change = input->changes; change + CHANGE_SIZE <= input->changes + input->size;
         change += CHANGE_SIZE)
        if (change[0] % PARTS == part && change[1] * 256U + change[2] < size)
            bytes[change[1] * 256 + change[2]] = change[3];
    return g_variant_ref_sink(g_variant_new_from_data(g_variant_get_type(whole), bytes, size, FALSE, g_free, bytes));
}

static RtsGraph *find_graph(RtsHash identity, gpointer data)
{
    const Damage *input = data;
    for (guint i = 0; i < input->program->functions->len; i++) {
        const RtsGraph *intact = RTS_FUNCTION(input->program, i)->graph;
        g_autoptr(GVariant) packed =
            intact->identity == identity ? damage(input, input->graph_part, rts_graph_pack(intact)) : NULL;
        RtsGraph *graph = packed != NULL ? rts_graph_unpack(packed) : NULL;
        if (graph != NULL) {
            g_ptr_array_add(input->graphs, graph);
            return graph;
        }
    }
    return NULL;
}

static RtsProgram *damaged_program(Damage input, const RtsProgram *program, Part graph_part)
{
    g_autoptr(GPtrArray) graphs = g_ptr_array_new_with_free_func((GDestroyNotify)rts_graph_unref);
    input = (Damage){input.changes, input.size, program, graph_part, graphs};
    g_autoptr(GVariant) packed = damage(&input, PROGRAM, rts_program_pack(program));
    return rts_program_unpack(packed, find_graph, &input);
}

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size)
{
    static const RtsRecord *record;
    if (record == NULL)
        record = rts_record_load("tests/data/record-format-1", &(RtsLoadOptions){.jobs = RTS_JOBS(1)}, NULL);
    const Damage input = {.changes = data, .size = size};
    const RtsVersion *chosen = record->versions->pdata[size % record->versions->len];
    g_autoptr(RtsProgram) base = damaged_program(input, record->base, BASE_GRAPH);
    g_autoptr(RtsProgram) version = damaged_program(input, chosen->program, VERSION_GRAPH);
    g_autoptr(GVariant) packed = damage(&input, PROFILE, rts_profile_pack(record->profile));
    g_autoptr(RtsProfile) profile = base != NULL ? rts_profile_unpack(packed, base, record->pool_size) : NULL;
    g_autoptr(gsl_rng) random = rts_random_new(1, NULL);
    for (const RtsTechnique *const *row = rts_techniques(); profile != NULL && version != NULL && *row != NULL; row++) {
        if ((*row)->analyse == NULL)
            continue;
        g_autoptr(RtsFindings) findings =
            rts_technique_analyse((*row)->name, &(RtsChange){base, version, profile, record->pool_size});
        rts_test_set_free(rts_technique_select_from_pool(findings, random));
    }
    return 0;
}
