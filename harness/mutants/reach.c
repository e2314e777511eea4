#include "harness/mutants/reach.h"

#include "core/profile.h"

/* Whether a test comes to the nodes that start on the line, or else on the nearest before it, which is *nearest. */
static gboolean is_run(const RtsProfile *profile, const RtsFunction *function, guint wanted, guint *nearest)
{
    gboolean ran = FALSE;
    *nearest = 0;
    for (guint edge = 0; edge < function->graph->edges->len; edge++) {
        const guint node = RTS_EDGE(function->graph, edge)->to,
                    line = function->line + RTS_NODE(function->graph, node)->line;
        if (node == RTS_EXIT || line > wanted || line < *nearest)
            continue;
        ran = (ran && line == *nearest) || rts_test_set_count(rts_profile_took(profile, function, edge)) > 0;
        *nearest = line;
    }
    return ran;
}

gboolean rts_copy_may_be_entered(const RtsCopy *copy, const RtsProfile *profile)
{
    return rts_test_set_count(profile->untraced) > 0 ||
           rts_test_set_count(rts_profile_took(profile, copy->function, RTS_ENTRY_EDGE)) > 0;
}

gboolean rts_gate_may_be_reached(const RtsCopy *copy, const RtsMutation *mutation, const RtsProfile *profile)
{
    const gboolean may_be_entered = rts_copy_may_be_entered(copy, profile);
    if (!may_be_entered || mutation->gate.kind == RTS_GATE_ENTRY || rts_test_set_count(profile->untraced) > 0)
        return may_be_entered;
    const guint line = copy->text->at[rts_copy_place(copy, mutation->gate.offset)].line;
    guint nearest = 0;
    return is_run(profile, copy->function, line, &nearest) || nearest != line;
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
    guint kept = 0, nearest = 0;
    for (guint i = 0, line = 0; i < mutations->len; i++) {
        RtsMutation *mutation = mutations->pdata[i];
        if (function == NULL || mutation->line != line || !g_str_equal(function->file, mutation->file))
            function = find_function(record->base, mutation);
        line = mutation->line;
        if (function != NULL && is_run(record->profile, function, line, &nearest) &&
            rts_test_set_count(rts_profile_took(record->profile, function, RTS_ENTRY_EDGE)) <= most) {
            mutations->pdata[i] = mutations->pdata[kept];
            mutations->pdata[kept++] = mutation;
        }
    }
    g_ptr_array_set_size(mutations, (gint)kept);
}
