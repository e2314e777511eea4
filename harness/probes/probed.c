#include "harness/probes/probed.h"

#include "core/clock.h"
#include "core/embed.h"
#include "core/parallel.h"
#include "harness/execution/trace.h"
#include "harness/frontend/frontend.h"

RTS_EMBED(hooks_object, RTS_BUILD "/harness/probes/runtime/hooks.o");
RTS_EMBED(hooks_header, "harness/probes/runtime/hooks.h");

typedef struct {
    const RtsBuild *base;
    RtsParsedBase *parsed_base;
    double *seconds; /* for each unit */
} Job;

static gboolean read_unit(guint index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    const Job *job = data;
    const double start = rts_thread_seconds();
    job->parsed_base->units->pdata[index] =
        rts_unit_read(job->base->units->pdata[index], job->parsed_base->edits->pdata[index], error);
    job->seconds[index] = rts_thread_seconds() - start;
    return job->parsed_base->units->pdata[index] != NULL;
}

RtsParsedBase *rts_parsed_base_new(const RtsBuild *base, gboolean with_probes, RtsJobs jobs, GError **error)
{
    g_autoptr(RtsParsedBase) parsed_base = g_new(RtsParsedBase, 1);
    *parsed_base = (RtsParsedBase){g_ptr_array_new(), g_ptr_array_new(), 0};
    for (guint i = 0; i < base->units->len; i++) {
        g_ptr_array_add(parsed_base->units, NULL);
        g_ptr_array_add(parsed_base->edits, with_probes ? rts_edits_new() : NULL);
    }
    g_autofree double *seconds = g_new(double, base->units->len);
    if (!rts_parallel_for(jobs, base->units->len, read_unit, &(Job){base, parsed_base, seconds}, error))
        return NULL;
    for (guint i = 0; i < base->units->len; i++)
        parsed_base->seconds += seconds[i];
    return g_steal_pointer(&parsed_base);
}

void rts_parsed_base_free(RtsParsedBase *parsed_base)
{
    for (guint i = 0; i < parsed_base->units->len; i++) {
        g_clear_pointer(&parsed_base->units->pdata[i], rts_parsed_unit_free);
        g_clear_pointer(&parsed_base->edits->pdata[i], rts_edits_free);
    }
    g_ptr_array_unref(parsed_base->units);
    g_ptr_array_unref(parsed_base->edits);
    g_free(parsed_base);
}

RtsBuild *rts_probed_build(const RtsBuilder *builder, const RtsParsedBase *parsed_base, RtsProfileParts parts,
                           guint scale, GError **error)
{
    const GPtrArray *units = rts_builder_base(builder)->units;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    guint edges = 0, accesses = 0, terms = 0;
    for (guint i = 0; i < units->len; i++) {
        const RtsParsedUnit *parsed = parsed_base->units->pdata[i];
        GString *text = g_string_new(hooks_header);
        g_string_append_printf(text, "const unsigned __rts_shape[2] = {%u, %d};\n", scale, parts != RTS_PROFILE_EDGES);
        g_string_append_printf(text, "enum { __rts_e = %lu, __rts_a = %u, __rts_t = %u };\n", RTS_TRACE_ADDRESS + edges,
                               accesses + 1, terms + 1);
        rts_edits_apply(parsed_base->edits->pdata[i], parts, ((const RtsUnit *)units->pdata[i])->text, text);
        g_ptr_array_add(texts, g_string_free_to_bytes(text));
        edges += parsed->edge_count;
        accesses += parsed->access_count;
        terms += parsed->term_count;
    }
    g_autoptr(GBytes) runtime = g_bytes_new_static(hooks_object, (gsize)(hooks_object_end - hooks_object));
    return rts_builder_build_rewritten(builder, texts, runtime, error);
}
