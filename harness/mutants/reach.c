#include "harness/mutants/reach.h"

#include "core/profile.h"
#include "harness/mutants/mutation.h"

/* The mutation belongs to the nodes that start on its line, or else on the nearest line before it. */
static gboolean is_run(const RtsProfile *profile, const RtsFunction *function, const RtsMutation *mutation)
{
    guint nearest = 0;
    gboolean ran = FALSE;
    for (guint edge = 0; edge < function->graph->edges->len; edge++) {
        const guint node = RTS_EDGE(function->graph, edge)->to,
                    line = function->line + RTS_NODE(function->graph, node)->line;
        if (node == RTS_EXIT || line > mutation->line || line < nearest)
            continue;
        ran = (ran && line == nearest) || rts_test_set_count(rts_profile_took(profile, function, edge)) > 0;
        nearest = line;
    }
    return ran;
}

/* A macro may give one source function several names, so a function is known by where it starts. */
static const RtsFunction *find_function(const RtsProgram *program, const RtsMutation *mutation)
{
    const RtsFunction *found = NULL;
    for (guint i = 0; i < program->functions->len; i++) {
        const RtsFunction *function = RTS_FUNCTION(program, i);
        if (function->line <= mutation->line && (found == NULL || function->line > found->line) &&
            g_str_equal(function->file, mutation->file))
            found = function;
    }
    return found;
}

void rts_mutations_keep_reached(GPtrArray *mutations, const RtsRecord *record, guint most)
{
    const RtsFunction *function = NULL;
    guint kept = 0;
    for (guint i = 0, line = 0; i < mutations->len; i++) {
        RtsMutation *mutation = mutations->pdata[i];
        if (function == NULL || mutation->line != line || !g_str_equal(function->file, mutation->file))
            function = find_function(record->base, mutation);
        line = mutation->line;
        if (function != NULL && is_run(record->profile, function, mutation) &&
            rts_test_set_count(rts_profile_took(record->profile, function, RTS_ENTRY_EDGE)) <= most) {
            mutations->pdata[i] = mutations->pdata[kept];
            mutations->pdata[kept++] = mutation;
        }
    }
    g_ptr_array_set_size(mutations, (gint)kept);
}
