/*
 * A mutation changes the graph of its function alone. So each function is followed by all its mutants, as definitions
 * that the front end reads under the same name, and one parse of a unit serves hundreds.
 *
 * Only two facts cross from one function's body to another's graph: whether a function has an effect, and whether a
 * variable's address is taken. A mutation can remove either but adds neither, and with the original still there both
 * stay as in the base. So a graph does not depend on which mutants were parsed with it, and errs at most towards
 * selecting more.
 */
#include "harness/mutants/graphs.h"

#include <stdlib.h>

#include "core/clock.h"
#include "core/error.h"
#include "harness/frontend/frontend.h"
#include "harness/mutants/atlas.h"

/* The lexemes of the mutants that are parsed together, in one unit and in all; for the sake of memory. */
enum { UNIT_ROOM = 200000, GROUP_ROOM = 3000000 };

/* A mutant in one copy of its function. */
typedef struct {
    RtsMutant *mutant;
    const RtsCopy *copy;
    gboolean is_read;
} Definition;

typedef struct {
    const RtsWorkbench *bench;
    GPtrArray *definitions; /* for each unit, an array of Definition */
    RtsParsedUnit **parsed; /* for each unit that has some */
    double *seconds;        /* of a whole parse, for each unit that has had some */
} Group;

static void append_text(GString *out, const RtsLexemes *text, guint start, guint end)
{
    g_string_append_len(out, text->text + start, end - start);
}

static void append_line_marker(GString *out, const RtsLexemes *text, guint lexeme)
{
    g_autofree char *file = g_strescape(text->files->pdata[text->at[lexeme].file], NULL);
    g_string_append_printf(out, "\n# %u \"%s\"\n", text->at[lexeme].line, file);
}

static guint end_of(const RtsLexeme *lexeme)
{
    return lexeme->offset + lexeme->length;
}

/* Lines and line markers stay as they are. */
static void append_definition(GString *out, const Definition *definition, guint number)
{
    const RtsCopy *copy = definition->copy;
    const RtsLexemes *text = copy->text;
    const RtsLexeme *at = text->at;
    const RtsSplice splice = rts_copy_splice(copy, definition->mutant->mutation);
    append_line_marker(out, text, copy->header);
    append_text(out, text, at[copy->header].offset, at[copy->name].offset);
    g_string_append_printf(out, RTS_AGAIN "%0*u_", RTS_AGAIN_DIGITS, number);
    append_text(out, text, at[copy->name].offset, at[splice.first].offset);
    g_string_append_printf(out, " %.*s ", (int)splice.before_length, splice.before);
    for (guint i = splice.first; i < splice.end; i++) {
        append_text(out, text, i > splice.first ? end_of(&at[i - 1]) : at[i].offset, at[i].offset);
        append_text(out, text, at[i].offset, splice.keeps ? end_of(&at[i]) : at[i].offset);
    }
    g_string_append(out, splice.after);
    append_text(out, text, end_of(&at[splice.end - 1]), end_of(&at[at[copy->open].partner]));
    append_line_marker(out, text, at[copy->open].partner);
}

static int compare_definitions(gconstpointer a, gconstpointer b)
{
    const guint first = ((const Definition *)a)->copy->open, second = ((const Definition *)b)->copy->open;
    return (first > second) - (first < second);
}

static GBytes *write_unit(GArray *definitions)
{
    g_array_sort(definitions, compare_definitions);
    const RtsLexemes *text = g_array_index(definitions, Definition, 0).copy->text;
    GString *out = g_string_new(NULL);
    guint written = 0;
    for (guint i = 0; i < definitions->len; i++) {
        const Definition *definition = &g_array_index(definitions, Definition, i);
        const guint end = end_of(&text->at[text->at[definition->copy->open].partner]);
        append_text(out, text, written, end);
        written = end;
        append_definition(out, definition, i);
    }
    append_text(out, text, written, text->at[text->count].offset);
    return g_string_free_to_bytes(out);
}

/* Takes back what the repeated declarations have added to the names at file scope. */
static void restore_declarations(RtsParsedUnit *parsed, const RtsParsedUnit *base)
{
    g_autoptr(GHashTable) originals = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < base->entities->len; i++)
        if (!(RTS_ENTITY(base, i)->flags & RTS_ENTITY_LOCAL))
            g_hash_table_insert(originals, RTS_HASH_KEY(RTS_ENTITY(base, i)->symbol), RTS_ENTITY(base, i));
    for (guint i = 0; i < parsed->entities->len; i++) {
        RtsEntity *entity = RTS_ENTITY(parsed, i);
        const RtsEntity *original = g_hash_table_lookup(originals, RTS_HASH_KEY(entity->symbol));
        if (original != NULL) {
            entity->own = original->own;
            entity->type = original->type;
        }
    }
}

static gboolean parse_unit(guint number, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    const Group *group = data;
    GArray *definitions = group->definitions->pdata[number];
    if (definitions->len == 0)
        return TRUE;
    RtsUnit unit = *(const RtsUnit *)rts_builder_base(group->bench->builder)->units->pdata[number];
    if (group->seconds[number] == 0) {
        const double start = rts_thread_seconds();
        g_autoptr(RtsParsedUnit) whole = rts_unit_read(&unit, NULL, NULL);
        group->seconds[number] = rts_thread_seconds() - start;
    }
    g_autoptr(GBytes) text = unit.text = write_unit(definitions);
    group->parsed[number] = rts_unit_read(&unit, NULL, error);
    if (group->parsed[number] != NULL)
        restore_declarations(group->parsed[number], group->bench->parsed->units->pdata[number]);
    return group->parsed[number] != NULL;
}

/* A mutant's analysis is charged what a version with a build of its own would have paid: its units' whole parse. */
static void take_function(const Group *group, Definition *definition, const RtsFunction *function)
{
    const RtsBuild *base = rts_builder_base(group->bench->builder);
    RtsMutant *mutant = definition->mutant;
    definition->is_read = TRUE;
    RtsFunction own = *definition->copy->function;
    own.text = function->text;
    own.graph = function->graph;
    gboolean counts = !rts_subject_is_test_code(group->bench->subject, own.file); /* once for each file */
    for (guint i = 0; i < mutant->changes->functions->len; i++)
        counts &= !g_str_equal(RTS_FUNCTION(mutant->changes, i)->file, own.file);
    mutant->version->functions_modified += counts ? 1 : 0;
    rts_program_add_function(mutant->changes, &own);
    const RtsParsedUnit *unit = group->bench->parsed->units->pdata[definition->copy->unit];
    rts_program_add_ambient(mutant->changes, RTS_AMBIENT_UNIT, unit->name, unit->tokens + own.text);
    mutant->version->graph_seconds +=
        group->seconds[definition->copy->unit] + base->preprocess_seconds / base->units->len;
}

/* A program has the functions of its units in their order. */
static void link_group(const Group *group)
{
    const RtsBuild *base = rts_builder_base(group->bench->builder);
    g_autofree const RtsParsedUnit **units = g_new(const RtsParsedUnit *, base->units->len);
    for (guint i = 0; i < base->units->len; i++)
        units[i] = group->parsed[i] != NULL ? group->parsed[i] : group->bench->parsed->units->pdata[i];
    g_autoptr(RtsProgram) program = rts_link(base, units, group->bench->record->base);
    for (guint unit = 0, next = 0; unit < base->units->len; unit++) {
        const GArray *definitions = group->definitions->pdata[unit];
        for (guint i = 0; i < units[unit]->drafts->len; i++) {
            const RtsFunction *function = RTS_FUNCTION(program, next++);
            const gulong number = g_str_has_prefix(function->name, RTS_AGAIN)
                                      ? strtoul(function->name + strlen(RTS_AGAIN), NULL, 10)
                                      : G_MAXULONG;
            if (number < definitions->len)
                take_function(group, &g_array_index(definitions, Definition, number), function);
        }
    }
}

static void reopen_unread(const GArray *definitions)
{
    for (guint i = 0; i < definitions->len; i++)
        if (!g_array_index(definitions, Definition, i).is_read)
            rts_mutant_reopen(g_array_index(definitions, Definition, i).mutant);
}

/* Leaves the group empty. */
static gboolean read_group(Group *group, GError **error)
{
    const gboolean parsed = rts_parallel_for(group->bench->jobs, group->definitions->len, parse_unit, group, error);
    if (parsed)
        link_group(group);
    for (guint i = 0; i < group->definitions->len; i++) {
        g_clear_pointer(&group->parsed[i], rts_parsed_unit_free);
        reopen_unread(group->definitions->pdata[i]);
        g_array_set_size(group->definitions->pdata[i], 0);
    }
    return parsed;
}

/* `sizes` has the lexemes of each unit, and then of all. Returns whether there is room for more. */
static gboolean add_mutant(const Group *group, RtsMutant *mutant, gsize *sizes)
{
    mutant->changes = rts_program_new();
    gboolean has_room = TRUE;
    for (guint i = 0; i < mutant->copies->len; i++) {
        const RtsCopy *copy = &g_array_index(mutant->copies, RtsCopy, i);
        if (!rts_copy_holds(copy, mutant->mutation))
            continue;
        g_array_append_val(group->definitions->pdata[copy->unit], ((Definition){mutant, copy, FALSE}));
        sizes[copy->unit] += rts_copy_size(copy);
        sizes[group->definitions->len] += rts_copy_size(copy);
        has_room &= sizes[copy->unit] < UNIT_ROOM;
    }
    return has_room && sizes[group->definitions->len] < GROUP_ROOM;
}

gboolean rts_mutants_read_graphs(const RtsWorkbench *bench, const GPtrArray *mutants, GError **error)
{
    const guint unit_count = rts_builder_base(bench->builder)->units->len;
    g_autoptr(GPtrArray) definitions = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    for (guint i = 0; i < unit_count; i++)
        g_ptr_array_add(definitions, g_array_new(FALSE, FALSE, sizeof(Definition)));
    g_autofree RtsParsedUnit **parsed = g_new0(RtsParsedUnit *, unit_count);
    g_autofree double *seconds = g_new0(double, unit_count);
    g_autofree gsize *sizes = g_new0(gsize, unit_count + 1);
    Group group = {bench, definitions, parsed, seconds};
    for (guint i = 0; i < mutants->len; i++) {
        if (add_mutant(&group, mutants->pdata[i], sizes) && i + 1 < mutants->len)
            continue;
        if (!read_group(&group, error))
            return FALSE;
        memset(sizes, 0, (unit_count + 1) * sizeof *sizes);
    }
    return TRUE;
}
