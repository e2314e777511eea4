/*
 * A mutation changes the graph of its function alone, so one parse of a unit serves a mutant in each of its functions.
 * Only two facts cross from one function's body to another's graph: whether a function has an effect, and whether a
 * variable's address is taken. A mutation can remove either but adds neither, so they are put back as in the base. A
 * graph then does not depend on which other mutants were parsed with it, and errs at most towards selecting more.
 * For the same reason the bodies of all other functions can be left out.
 */
#include "harness/mutants/graphs.h"

#include "core/clock.h"
#include "core/error.h"
#include "harness/frontend/frontend.h"

typedef struct {
    const RtsWorkbench *bench;
    RtsAtlas *atlas;
    GPtrArray *groups; /* of RtsMutant, no two in one function */
    double *seconds;   /* for each unit that has mutants */
} Parsing;

static int compare_splices(gconstpointer a, gconstpointer b)
{
    const guint first = ((const RtsSplice *)a)->first, second = ((const RtsSplice *)b)->first;
    return (first > second) - (first < second);
}

static void blank(GString *out, const RtsLexeme *first, const RtsLexeme *last)
{
    for (; first <= last; first++)
        memset(out->str + first->offset, ' ', first->length);
}

/* The splices are in order. Only the bodies that follow a plain `name(...)` are known for such. */
static void blank_other_bodies(GString *out, const RtsLexemes *text, const GArray *splices, const RtsParsedUnit *base)
{
    g_autoptr(GHashTable) functions = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < base->drafts->len; i++) {
        const char *name = ((const RtsDraft *)base->drafts->pdata[i])->name;
        g_hash_table_add(functions, RTS_HASH_KEY(rts_hash_bytes(0, name, strlen(name))));
    }
    for (guint i = 0, next = 0; i + 1 < text->count; i = text->at[i].partner + 1) {
        const guint open = text->at[i + 1].partner + 1;
        if (!rts_lexeme_is(text, i + 1, "(") || !rts_lexeme_is(text, open, "{"))
            continue;
        while (next < splices->len && g_array_index(splices, RtsSplice, next).first < open)
            next++;
        const guint close = text->at[open].partner;
        const gboolean is_mutated = next < splices->len && g_array_index(splices, RtsSplice, next).first < close;
        if (!is_mutated && g_hash_table_contains(functions, RTS_HASH_KEY(rts_lexeme_hash(text, i))))
            blank(out, &text->at[open + 1], &text->at[close - 1]);
    }
}

/* Lines and line markers stay as they are. */
static GBytes *apply_splices(const RtsLexemes *text, GArray *splices, const RtsParsedUnit *base)
{
    GString *out = g_string_new_len(text->text, text->at[text->count].offset);
    g_array_sort(splices, compare_splices);
    blank_other_bodies(out, text, splices, base);
    for (guint i = splices->len; i-- > 0;) {
        const RtsSplice *splice = &g_array_index(splices, RtsSplice, i);
        const RtsLexeme *first = &text->at[splice->first], *last = &text->at[splice->end - 1];
        if (!splice->keeps)
            blank(out, first, last);
        g_autofree char *before = g_strdup_printf(" %.*s ", (int)splice->before_length, splice->before);
        g_string_insert(out, last->offset + last->length, splice->after);
        g_string_insert(out, first->offset, before);
    }
    return g_string_free_to_bytes(out);
}

static void restore_facts(RtsParsedUnit *parsed, const RtsParsedUnit *base)
{
    parsed->ordinary = base->ordinary;
    parsed->looks_up_names = base->looks_up_names;
    parsed->sets_float_mode = base->sets_float_mode;
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < parsed->entities->len; i++)
        if (!(RTS_ENTITY(parsed, i)->flags & RTS_ENTITY_AUTOMATIC))
            g_hash_table_insert(numbers, RTS_HASH_KEY(RTS_ENTITY(parsed, i)->symbol), GUINT_TO_POINTER(i + 1));
    for (guint i = 0; i < base->entities->len; i++) {
        const RtsEntity *before = RTS_ENTITY(base, i);
        const guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, RTS_HASH_KEY(before->symbol)));
        if (number == 0 || (before->flags & RTS_ENTITY_AUTOMATIC))
            continue;
        RtsEntity *entity = RTS_ENTITY(parsed, number - 1);
        entity->flags |= before->flags & (RTS_ENTITY_EFFECT | RTS_ENTITY_ESCAPES);
        for (guint item = before->first_call; item != RTS_NONE; item = RTS_LIST_ITEM(base, item)->next) {
            const RtsHash symbol = RTS_ENTITY(base, RTS_LIST_ITEM(base, item)->entity)->symbol;
            const guint callee = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, RTS_HASH_KEY(symbol)));
            if (callee > 0)
                rts_unit_prepend(parsed, &entity->first_call, callee - 1);
            else
                entity->flags |= RTS_ENTITY_EFFECT;
        }
    }
}

static GArray *splices_in(const GPtrArray *group, guint unit)
{
    GArray *splices = g_array_new(FALSE, FALSE, sizeof(RtsSplice));
    for (guint i = 0; i < group->len; i++) {
        const RtsMutant *mutant = group->pdata[i];
        for (guint j = 0; j < mutant->copies->len; j++) {
            const RtsCopy *copy = &g_array_index(mutant->copies, RtsCopy, j);
            if (copy->unit == unit)
                g_array_append_vals(splices, (RtsSplice[]){rts_copy_splice(copy, mutant->mutation)}, 1);
        }
    }
    return splices;
}

static void clear_function(gpointer function)
{
    rts_graph_unref(((RtsFunction *)function)->graph);
}

static gboolean is_copy(const RtsBuild *base, const RtsCopy *copy, const RtsFunction *function)
{
    return function->line == copy->text->at[copy->name].line && rts_lexeme_is(copy->text, copy->name, function->name) &&
           function->unit == rts_hash_text(0, ((const RtsUnit *)base->units->pdata[copy->unit])->name);
}

/* A mutant's analysis is charged what a version with a build of its own would have paid: its units' whole parse. */
static void take_functions(const RtsWorkbench *bench, RtsMutant *mutant, const RtsProgram *program,
                           const double *seconds)
{
    const RtsBuild *base = rts_builder_base(bench->builder);
    mutant->functions = g_array_new(FALSE, FALSE, sizeof(RtsFunction));
    g_array_set_clear_func(mutant->functions, clear_function);
    for (guint i = 0; i < mutant->copies->len; i++) {
        const RtsCopy *copy = &g_array_index(mutant->copies, RtsCopy, i);
        mutant->version->graph_seconds += seconds[copy->unit] + base->preprocess_seconds / base->units->len;
        for (guint j = 0; j < program->functions->len; j++) {
            const RtsFunction *function = RTS_FUNCTION(program, j);
            if (is_copy(base, copy, function))
                g_array_append_val(mutant->functions, ((RtsFunction){function->key, .text = function->text,
                                                                     .graph = rts_graph_ref(function->graph)}));
        }
    }
    mutant->version->functions_modified = !rts_subject_is_test_code(bench->subject, mutant->mutation->file);
}

static gboolean parse_group(guint index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    const Parsing *parsing = data;
    const GPtrArray *group = parsing->groups->pdata[index];
    const RtsBuild *base = rts_builder_base(parsing->bench->builder);
    g_autoptr(GPtrArray) own = g_ptr_array_new_with_free_func((GDestroyNotify)rts_parsed_unit_free);
    g_autofree const RtsParsedUnit **units =
        g_memdup2(parsing->bench->parsed->units->pdata, base->units->len * sizeof(gpointer));
    for (guint i = 0; i < base->units->len; i++) {
        g_autoptr(GArray) splices = splices_in(group, i);
        if (splices->len == 0)
            continue;
        RtsUnit unit = *(const RtsUnit *)base->units->pdata[i];
        g_autoptr(GBytes) text = unit.text = apply_splices(rts_atlas_unit(parsing->atlas, i), splices, units[i]);
        RtsParsedUnit *parsed = rts_unit_read(&unit, NULL, error);
        if (parsed == NULL)
            return FALSE;
        restore_facts(parsed, units[i]);
        g_ptr_array_add(own, parsed);
        units[i] = parsed;
    }
    g_autoptr(RtsProgram) program = rts_link(base, units, parsing->bench->record->base);
    for (guint i = 0; i < group->len; i++)
        take_functions(parsing->bench, group->pdata[i], program, parsing->seconds);
    return TRUE;
}

static gboolean time_unit(guint unit, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    const Parsing *parsing = data;
    g_autoptr(GArray) splices = splices_in(parsing->groups->pdata[0], unit);
    if (splices->len == 0)
        return TRUE;
    const double start = rts_thread_seconds();
    g_autoptr(RtsParsedUnit) parsed =
        rts_unit_read(rts_builder_base(parsing->bench->builder)->units->pdata[unit], NULL, error);
    parsing->seconds[unit] = rts_thread_seconds() - start;
    return parsed != NULL;
}

gboolean rts_mutants_read_graphs(const RtsWorkbench *bench, RtsAtlas *atlas, const GPtrArray *mutants, GError **error)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < mutants->len; i++) {
        const gpointer function = GSIZE_TO_POINTER(GPOINTER_TO_SIZE(((const RtsMutant *)mutants->pdata[i])->copies));
        const guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, function));
        g_hash_table_insert(counts, function, GUINT_TO_POINTER(count + 1));
        if (count == groups->len)
            g_ptr_array_add(groups, g_ptr_array_new());
        g_ptr_array_add(groups->pdata[count], mutants->pdata[i]);
    }
    const guint unit_count = groups->len > 0 ? rts_builder_base(bench->builder)->units->len : 0;
    g_autofree double *seconds = g_new0(double, unit_count);
    Parsing parsing = {bench, atlas, groups, seconds};
    return rts_parallel_for(bench->jobs, unit_count, time_unit, &parsing, error) &&
           rts_parallel_for(bench->jobs, groups->len, parse_group, &parsing, error);
}

RtsProgram *rts_mutant_program(const RtsWorkbench *bench, const RtsMutant *mutant)
{
    const RtsProgram *base = bench->record->base;
    RtsProgram *program = rts_program_new();
    g_autoptr(GHashTable) changed_units = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < base->functions->len; i++) {
        RtsFunction function = *RTS_FUNCTION(base, i);
        for (guint j = 0; j < mutant->functions->len; j++) {
            const RtsFunction *own = &g_array_index(mutant->functions, RtsFunction, j);
            if (own->key == function.key) {
                function.text = own->text;
                function.graph = own->graph;
                g_hash_table_insert(changed_units, RTS_HASH_KEY(function.unit), RTS_HASH_KEY(own->text));
            }
        }
        rts_program_add_function(program, &function);
    }
    for (guint i = 0; i < base->ambients->len; i++) {
        const RtsAmbient *ambient = &g_array_index(base->ambients, RtsAmbient, i);
        const gpointer change = ambient->kind == RTS_AMBIENT_UNIT
                                    ? g_hash_table_lookup(changed_units, RTS_HASH_KEY(rts_hash_text(0, ambient->path)))
                                    : NULL;
        rts_program_add_ambient(program, ambient->kind, ambient->path, ambient->hash + GPOINTER_TO_SIZE(change));
    }
    return program;
}
