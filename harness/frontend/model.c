#include "harness/frontend/model.h"

RtsUnitModel *rts_model_new(const char *name)
{
    RtsUnitModel *model = g_new0(RtsUnitModel, 1);
    model->name = g_strdup(name);
    model->entities = g_array_new(FALSE, FALSE, sizeof(RtsEntity));
    model->links = g_array_new(FALSE, FALSE, sizeof(RtsLink));
    model->defined = g_array_new(FALSE, FALSE, sizeof(guint));
    model->drafts = g_ptr_array_new_with_free_func((GDestroyNotify)rts_draft_free);
    model->unparsed = rts_model_add_entity(model, 0, RTS_ENTITY_UNLINKED);
    return model;
}

void rts_model_free(RtsUnitModel *model)
{
    g_free(model->name);
    g_array_unref(model->entities);
    g_array_unref(model->links);
    g_array_unref(model->defined);
    g_ptr_array_unref(model->drafts);
    g_free(model);
}

guint rts_model_add_entity(RtsUnitModel *model, RtsHash symbol, guint flags)
{
    const RtsEntity entity = {.symbol = symbol, .flags = flags, .first_need = RTS_NONE, .first_call = RTS_NONE};
    return g_array_append_val(model->entities, entity)->len - 1;
}

void rts_model_link(RtsUnitModel *model, guint *list, guint entity)
{
    const RtsLink link = {entity, *list};
    *list = g_array_append_val(model->links, link)->len - 1;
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

void rts_model_add_draft(RtsUnitModel *model, RtsDraft *draft)
{
    model->edge_count += draft->graph->edges->len;
    model->access_count += draft->graph->accesses->len;
    model->term_count += draft->graph->terms->len;
    g_ptr_array_add(model->drafts, draft);
}
