#include "harness/frontend/parsed_unit.h"

RtsParsedUnit *rts_parsed_unit_new(const char *name)
{
    RtsParsedUnit *parsed = g_new0(RtsParsedUnit, 1);
    parsed->name = g_strdup(name);
    parsed->entities = g_array_new(FALSE, FALSE, sizeof(RtsEntity));
    parsed->items = g_array_new(FALSE, FALSE, sizeof(RtsListItem));
    parsed->defined = g_array_new(FALSE, FALSE, sizeof(guint));
    parsed->registrations = g_array_new(FALSE, FALSE, sizeof(RtsRegistration));
    parsed->drafts = g_ptr_array_new_with_free_func((GDestroyNotify)rts_draft_free);
    parsed->unparsed = rts_unit_add_entity(parsed, 0, RTS_ENTITY_UNLINKED);
    return parsed;
}

void rts_parsed_unit_free(RtsParsedUnit *parsed)
{
    g_free(parsed->name);
    g_array_unref(parsed->entities);
    g_array_unref(parsed->items);
    g_array_unref(parsed->defined);
    for (guint i = 0; i < parsed->registrations->len; i++)
        g_free(g_array_index(parsed->registrations, RtsRegistration, i).name);
    g_array_unref(parsed->registrations);
    g_ptr_array_unref(parsed->drafts);
    g_free(parsed);
}

guint rts_unit_add_entity(RtsParsedUnit *parsed, RtsHash symbol, guint flags)
{
    const RtsEntity entity = {
        .symbol = symbol, .name = symbol, .flags = flags, .first_need = RTS_NONE, .first_call = RTS_NONE};
    return g_array_append_val(parsed->entities, entity)->len - 1;
}

void rts_unit_prepend(RtsParsedUnit *parsed, guint *list, guint entity)
{
    const RtsListItem item = {entity, *list};
    *list = g_array_append_val(parsed->items, item)->len - 1;
}

RtsDraft *rts_draft_new(const char *name, const char *file, guint line, guint entity)
{
    RtsDraft *draft = g_new(RtsDraft, 1);
    *draft = (RtsDraft){g_strdup(name), g_strdup(file), line, entity, 0, rts_graph_new(), NULL};
    draft->mentions = g_array_new(FALSE, FALSE, sizeof(RtsMention));
    return draft;
}

void rts_draft_free(RtsDraft *draft)
{
    g_free(draft->name);
    g_free(draft->file);
    rts_graph_unref(draft->graph);
    g_array_unref(draft->mentions);
    g_free(draft);
}

void rts_unit_add_draft(RtsParsedUnit *parsed, RtsDraft *draft)
{
    parsed->edge_count += draft->graph->edges->len;
    parsed->access_count += draft->graph->accesses->len;
    parsed->term_count += draft->graph->terms->len;
    RTS_ENTITY(parsed, draft->entity)->flags |= RTS_ENTITY_GRAPH;
    parsed->defines_main |= g_str_equal(draft->name, "main");
    g_ptr_array_add(parsed->drafts, draft);
}
