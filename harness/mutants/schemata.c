/*
 * Mutants go through in batches, each with a build of its own, so that the compiler's memory stays small. First the
 * compiler says which clones it rejects. The rest are built, each test runs once to mark the mutants that it reaches
 * and infects and to count its steps, and then it runs once with each of those mutants.
 *
 * A mutant is left to a build of its own wherever more than the run of its function could tell it from the base: if
 * the build runs it, if a test reads its source or the bytes of a program, or if a test that enters its function does
 * not end in schemata as it does on the base.
 */
#include "harness/mutants/schemata.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/embed.h"
#include "core/error.h"
#include "core/files.h"
#include "core/progress.h"
#include "core/tool.h"
#include "harness/build/flags.h"
#include "harness/mutants/clones.h"
#include "harness/mutants/runtime/control.h"

RTS_EMBED(control_object, RTS_BUILD "/harness/mutants/runtime/control.o");

enum { UNIT_ROOM = 600000 }; /* the lexemes that one unit's clones may have, for the compiler's memory */
enum { MARKS_PER_MUTANT = 5 };
enum { MOST_BATCH_MUTANTS = (RTS_SCHEMATA_TRACE_BYTES - sizeof(RtsControl)) / MARKS_PER_MUTANT };

typedef struct {
    const RtsWorkbench *bench;
    RtsAtlas *atlas;
    const char *scratch;
    GPtrArray *mutants; /* those that are still meant for schemata, which are those with copies */
    GPtrArray *schemas; /* for each unit, an array of RtsSchema */
    guint mark_count;
    const RtsProfile *profile; /* which spares clones, or NULL */

    GMutex lock;
    RtsTestSet **marks; /* the tests that set each, or NULL */
    RtsTestSet *unfaithful;
    RtsControl *budgets;
} Batch;

static const RtsUnit *unit_of(const Batch *batch, guint unit)
{
    return rts_builder_base(batch->bench->builder)->units->pdata[unit];
}

static gboolean is_clang(const Batch *batch)
{
    return strstr(rts_builder_base(batch->bench->builder)->compiler, "clang") != NULL;
}

#define COPY(mutant, index) (&g_array_index((mutant)->copies, RtsCopy, (index)))

static gboolean is_used(const RtsProfile *profile, const char *path, gboolean only_read)
{
    const RtsTouches *touches = g_hash_table_lookup(profile->touches, path);
    return touches != NULL && rts_test_set_count(only_read ? touches->read : touches->touched) > 0;
}

static gboolean is_code_read(const RtsWorkbench *bench)
{
    const GPtrArray *files = rts_builder_base(bench->builder)->files;
    for (guint i = 0; i < files->len; i++) {
        const RtsBuiltFile *file = files->pdata[i];
        if ((file->units != NULL || rts_matches_any(file->path, "*.o|*.a")) &&
            is_used(bench->record->profile, file->path, TRUE))
            return TRUE;
    }
    return FALSE;
}

static guint count_mentions(const RtsLexemes *text, guint name, guint first, guint end)
{
    const RtsLexeme *wanted = &text->at[name];
    guint count = 0;
    for (const RtsLexeme *lexeme = text->at + first; lexeme < text->at + end; lexeme++)
        count += lexeme->length == wanted->length &&
                 memcmp(text->text + lexeme->offset, text->text + wanted->offset, wanted->length) == 0;
    return count;
}

static gboolean has_fatal_warnings(const RtsUnit *unit)
{
    for (char **flag = unit->checks; *flag != NULL; flag++)
        if (rts_matches_any(*flag, "-Werror|-Werror[=-]*|-pedantic-errors"))
            return TRUE;
    return FALSE;
}

/* Then the compiler may find something unused, which the other clones would hide. */
static gboolean drops_last_use(const RtsCopy *copy, const RtsMutation *mutation)
{
    const RtsSplice splice = rts_copy_splice(copy, mutation);
    const RtsLexemes *text = copy->text;
    for (guint i = splice.first; i < splice.end && !splice.keeps; i++) {
        const guint others = rts_lexeme_is_name(text, i) ? count_mentions(text, i, 0, text->count) -
                                                               count_mentions(text, i, splice.first, splice.end)
                                                         : 0;
        guint declarations = 0;
        gboolean is_static = FALSE;
        for (guint j = 0; others > 0 && others <= 2 && j < text->count; j = text->at[j].partner + 1) {
            is_static = rts_lexeme_is(text, j, "static") || (is_static && !rts_lexeme_is(text, j, "; {"));
            declarations += is_static ? count_mentions(text, i, j, j + 1) : 0;
        }
        if (others > 0 && declarations == others)
            return TRUE;
    }
    return FALSE;
}

static const GArray *find_copies(const Batch *batch, const RtsMutation *mutation)
{
    const GArray *copies =
        is_used(batch->bench->record->profile, mutation->file, FALSE) ? NULL : rts_atlas_find(batch->atlas, mutation);
    for (guint i = 0; copies != NULL && i < copies->len; i++) {
        const RtsCopy *copy = &g_array_index(copies, RtsCopy, i);
        if (!rts_copy_can_be_cloned(copy) ||
            (has_fatal_warnings(unit_of(batch, copy->unit)) && copy == rts_copies_first_holder(copies, mutation) &&
             drops_last_use(copy, mutation)))
            return NULL;
    }
    return copies;
}

static guint mark_for(Batch *batch, GHashTable *marks, guint key, guint size)
{
    if (!g_hash_table_contains(marks, GUINT_TO_POINTER(key))) {
        g_hash_table_insert(marks, GUINT_TO_POINTER(key), GUINT_TO_POINTER(batch->mark_count));
        batch->mark_count += size;
    }
    return GPOINTER_TO_UINT(g_hash_table_lookup(marks, GUINT_TO_POINTER(key)));
}

static void give_marks(Batch *batch, RtsMutant *const *mutants, guint count)
{
    g_autoptr(GHashTable) gates = g_hash_table_new(NULL, NULL), comparisons = g_hash_table_new(NULL, NULL);
    for (RtsMutant *const *each = mutants; each < mutants + count; each++) {
        RtsMutant *mutant = *each;
        mutant->gate_mark = mark_for(batch, gates, mutant->mutation->gate.offset, 1);
        mutant->infecting = G_MAXUINT;
        for (guint i = 0; i < mutant->copies->len; i++)
            if (rts_copy_holds(COPY(mutant, i), mutant->mutation))
                mutant->infecting &= rts_copy_infecting(COPY(mutant, i), mutant->mutation);
        if (mutant->infecting != 0)
            mutant->comparison_mark = mark_for(batch, comparisons, mutant->mutation->start, 4);
    }
}

static int compare_schemas(gconstpointer a, gconstpointer b)
{
    const guint first = ((const RtsSchema *)a)->copy->open, second = ((const RtsSchema *)b)->copy->open;
    return (first > second) - (first < second);
}

/* A header's function that a unit never names may need what that unit is not linked with. */
static gboolean is_idle(const RtsCopy *copy)
{
    return rts_lexeme_is(copy->text, copy->header, "static inline __inline __inline__") &&
           count_mentions(copy->text, copy->name, 0, copy->text->count) == 1;
}

static gboolean has_clones(const RtsSchema *schema)
{
    for (guint i = 0; i < schema->count; i++)
        if (rts_schema_clones(schema, i))
            return TRUE;
    return FALSE;
}

/* Drops the mutants that have left, numbers the others, and sorts them into schemas: for a check, in one copy each. */
static void arrange(Batch *batch, gboolean for_check)
{
    RtsMutant **mutants = (RtsMutant **)batch->mutants->pdata;
    guint count = 0;
    for (guint i = 0; i < batch->mutants->len; i++) {
        if (mutants[i]->copies != NULL) {
            mutants[i]->number = count + 1;
            mutants[count++] = mutants[i];
        }
    }
    g_ptr_array_set_size(batch->mutants, (int)count);
    batch->mark_count = sizeof(RtsControl);
    g_ptr_array_set_size(batch->schemas, 0);
    for (guint i = 0; i < rts_builder_base(batch->bench->builder)->units->len; i++)
        g_ptr_array_add(batch->schemas, g_array_new(FALSE, FALSE, sizeof(RtsSchema)));
    for (guint first = 0, end = 0; first < count; first = end) {
        while (end < count && mutants[end]->copies == mutants[first]->copies)
            end++;
        give_marks(batch, mutants + first, end - first);
        for (guint i = 0; i < mutants[first]->copies->len; i++) {
            const RtsSchema schema = {COPY(mutants[first], i), mutants + first, end - first,
                                      for_check ? NULL : batch->profile, for_check};
            if (for_check ? has_clones(&schema) : !is_idle(schema.copy))
                g_array_append_val(batch->schemas->pdata[schema.copy->unit], schema);
        }
    }
    for (guint i = 0; i < batch->schemas->len; i++)
        g_array_sort(batch->schemas->pdata[i], compare_schemas);
}

/* What the compiler says of the unit's clones. Warnings, and some that matter, need code to be generated. */
static char *complaints_of(const Batch *batch, guint number, gboolean with_warnings, GError **error)
{
    const RtsUnit *unit = unit_of(batch, number);
    g_autoptr(GBytes) text =
        rts_clones_write_for_check(unit, rts_atlas_unit(batch->atlas, number), batch->schemas->pdata[number]);
    g_autofree char *path = g_strdup_printf("%s/%u.i", batch->scratch, number);
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    rts_words_add(command,
                  RTS_WORDS("sh", "-c", "LC_ALL=C \"$@\" 2>&1 | grep '^rts-[mop][0-9]*:[0-9:]* error: '; :", "sh"));
    rts_words_add(command, with_warnings ? (const char *const *)unit->checks : RTS_WORDS(unit->checks[0], "-w"));
    rts_words_add(command, (const char *const *)unit->code_flags);
    rts_words_add(command, RTS_WORDS(is_clang(batch) ? "-ferror-limit=0" : "-fmax-errors=0", "-Wno-fatal-errors",
                                     "-fdiagnostics-color=never", "-g0", with_warnings ? "-S" : "-fsyntax-only", "-o",
                                     "/dev/null", path));
    g_auto(GStrv) words = g_strv_builder_end(command);
    char *said = NULL;
    if (rts_file_write(path, g_bytes_get_data(text, NULL), (gssize)g_bytes_get_size(text), error))
        rts_tool_run(&(RtsToolCall){.argv = (const char *const *)words, .folder = batch->scratch}, &said, error);
    unlink(path);
    return said;
}

typedef struct {
    Batch *batch;
    gboolean with_warnings;
    gboolean *must_leave; /* by the mutant's number */
} Check;

/* Out of their macros, some lines draw warnings in every clone, so a mutant is blamed only for those beyond. */
static gboolean check_unit(guint unit, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    const Check *check = data;
    const GArray *schemas = check->batch->schemas->pdata[unit];
    if (schemas->len == 0 || (check->with_warnings && !has_fatal_warnings(unit_of(check->batch, unit))))
        return TRUE;
    g_autofree char *said = complaints_of(check->batch, unit, check->with_warnings, error);
    if (said == NULL)
        return FALSE;
    const gsize size = check->batch->mutants->len + 1;
    g_autofree guint *own = g_new0(guint, size), *unchanged = g_new0(guint, size), *marking = g_new0(guint, size);
    g_auto(GStrv) lines = g_strsplit(said, "\n", -1);
    for (char **line = lines; *line != NULL && g_str_has_prefix(*line, "rts-"); line++) {
        const char *name = *line + strlen("rts-");
        (*name == 'm' ? own : *name == 'o' ? unchanged : marking)[strtoul(name + 1, NULL, 10) % size]++;
    }
    for (const RtsSchema *schema = &g_array_index(schemas, RtsSchema, 0);
         schema < &g_array_index(schemas, RtsSchema, schemas->len); schema++) {
        const guint first = schema->mutants[0]->number;
        const gboolean is_unfit = !check->with_warnings && unchanged[first] + marking[first] > 0;
        for (guint i = 0; i < schema->count; i++) {
            if (!rts_schema_clones(schema, i))
                continue;
            const gboolean is_rejected = !is_unfit && own[first + i] > unchanged[first];
            schema->mutants[i]->fate = is_rejected ? RTS_FATE_UNBUILT : RTS_FATE_OPEN;
            check->must_leave[first + i] = is_unfit || is_rejected;
        }
    }
    return TRUE;
}

static gboolean check_clones(Batch *batch, gboolean with_warnings, GError **error)
{
    arrange(batch, TRUE);
    g_autofree gboolean *must_leave = g_new0(gboolean, batch->mutants->len + 1);
    Check check = {batch, with_warnings, must_leave};
    if (!rts_parallel_for(batch->bench->jobs, batch->schemas->len, check_unit, &check, error))
        return FALSE;
    for (guint i = 0; i < batch->mutants->len; i++)
        if (must_leave[i + 1])
            ((RtsMutant *)batch->mutants->pdata[i])->copies = NULL;
    return TRUE;
}

static RtsBuild *build_schemata(Batch *batch, GError **error)
{
    g_autofree char *spare = g_build_filename(batch->scratch, "spare", NULL);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    for (guint i = 0; i < batch->schemas->len; i++)
        g_ptr_array_add(texts, rts_clones_write(unit_of(batch, i), rts_atlas_unit(batch->atlas, i),
                                                batch->schemas->pdata[i], spare, is_clang(batch)));
    g_autoptr(GBytes) runtime = g_bytes_new_static(control_object, (gsize)(control_object_end - control_object));
    unlink(spare);
    RtsBuild *build = rts_builder_build_rewritten(batch->bench->builder, texts, runtime, error);
    g_autoptr(GBytes) trace = rts_file_read(spare, NULL);
    const guint8 *reached =
        trace != NULL && g_bytes_get_size(trace) == RTS_SCHEMATA_TRACE_BYTES ? g_bytes_get_data(trace, NULL) : NULL;
    for (guint i = 0; reached != NULL && i < batch->mutants->len; i++) {
        RtsMutant *mutant = batch->mutants->pdata[i];
        if (reached[mutant->gate_mark])
            mutant->copies = NULL;
    }
    return build;
}

static void read_marks(guint test, guint8 *trace, gboolean faithful, gpointer data)
{
    Batch *batch = data;
    RtsControl control;
    memcpy(&control, trace, sizeof control);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&batch->lock);
    const long spare = batch->bench->subject->oracle.verdict ? RTS_SPARE_VERDICT_STEPS : RTS_SPARE_STEPS;
    batch->budgets[test] = (RtsControl){.steps = 0, .depth = G_MAXULONG};
    if (faithful)
        batch->budgets[test].steps = spare + RTS_STEP_FACTOR * -CLAMP(control.steps, -(G_MAXINT64 >> 8), 0);
    if (faithful && control.depth > 0)
        batch->budgets[test].depth = RTS_SPARE_DEPTH + RTS_STEP_FACTOR * MIN(control.depth, G_MAXUINT32);
    if (!faithful)
        rts_test_set_add(batch->unfaithful, test);
    for (guint mark = sizeof control; mark < batch->mark_count; mark++) {
        if (trace[mark] && batch->marks[mark] == NULL)
            batch->marks[mark] = rts_test_set_new(batch->unfaithful->pool_size);
        if (trace[mark])
            rts_test_set_add(batch->marks[mark], test);
    }
    memset(trace, 0, batch->mark_count);
}

static gboolean is_entered(const RtsProfile *profile, const RtsMutant *mutant, const RtsTestSet *tests)
{
    gboolean is_entered = rts_test_set_count_common(profile->untraced, tests) > 0;
    for (guint i = 0; i < mutant->copies->len; i++)
        is_entered |=
            rts_test_set_count_common(rts_profile_took(profile, COPY(mutant, i)->function, RTS_ENTRY_EDGE), tests) > 0;
    return is_entered;
}

static RtsTraceShape shape_of(const Batch *batch)
{
    return (RtsTraceShape){.size = RTS_SCHEMATA_TRACE_BYTES, .head_size = batch->mark_count};
}

/* A test that only the marks disturb then runs with every mutant. One that differs with no mutant is of no use. */
static gboolean sort_out_unfaithful(Batch *batch, const RtsBuild *build, GError **error)
{
    if (rts_test_set_count(batch->unfaithful) == 0)
        return TRUE;
    g_autoptr(RtsTestSet) useless = rts_test_set_new(batch->unfaithful->pool_size);
    g_autoptr(GByteArray) symptoms = g_byte_array_new();
    RtsMatrixRow row = {RTS_NO_MUTANT, batch->unfaithful, 0, useless, symptoms, FALSE};
    const RtsTraceShape shape = shape_of(batch);
    if (!rts_runner_judge_mutants(batch->bench->runner, build, &shape, batch->budgets, &row, 1, error))
        return FALSE;
    if (row.is_doubtful)
        rts_test_set_add_all(useless, batch->unfaithful);
    rts_test_set_remove_all(batch->unfaithful, useless);
    for (guint i = 0; rts_test_set_count(useless) > 0 && i < batch->mutants->len; i++) {
        RtsMutant *mutant = batch->mutants->pdata[i];
        if (mutant->copies != NULL && is_entered(batch->bench->record->profile, mutant, useless))
            mutant->copies = NULL;
    }
    return TRUE;
}

static RtsTestSet *infecting_tests(const Batch *batch, const RtsMutant *mutant)
{
    RtsTestSet *tests = rts_test_set_copy(batch->unfaithful);
    for (guint i = 0; i < 4; i++) {
        const guint mark = mutant->infecting != 0 ? mutant->comparison_mark + i : mutant->gate_mark;
        if ((mutant->infecting == 0 || (mutant->infecting >> i & 1)) && batch->marks[mark] != NULL)
            rts_test_set_add_all(tests, batch->marks[mark]);
    }
    return tests;
}

static gboolean run_mutants(Batch *batch, const RtsBuild *build, const RtsTestSet *able, GError **error)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(RtsMatrixRow));
    for (guint i = 0; i < batch->mutants->len; i++) {
        RtsMutant *mutant = batch->mutants->pdata[i];
        if (mutant->copies == NULL)
            continue;
        RtsVersion *version = mutant->version = rts_version_new("");
        version->revealing = rts_test_set_new(able->pool_size);
        version->skipped = infecting_tests(batch, mutant); /* for now, those that run */
        g_array_append_val(rows, ((RtsMatrixRow){mutant->number, version->skipped, mutant->gate_mark,
                                                 version->revealing, version->symptoms, FALSE}));
    }
    const RtsTraceShape shape = shape_of(batch);
    RtsMatrixRow *first = &g_array_index(rows, RtsMatrixRow, 0);
    if (!rts_runner_judge_mutants(batch->bench->runner, build, &shape, batch->budgets, first, rows->len, error))
        return FALSE;
    g_autoptr(GBytes) dependencies = rts_dependencies_save(build->dependencies, batch->bench->known);
    for (const RtsMatrixRow *row = first; row < first + rows->len; row++) {
        RtsMutant *mutant = batch->mutants->pdata[row->mutant - 1];
        RtsVersion *version = mutant->version;
        if (row->is_doubtful) {
            g_clear_pointer(&mutant->version, rts_version_free);
            continue;
        }
        g_autoptr(RtsTestSet) run = version->skipped;
        version->skipped = rts_test_set_copy(able);
        rts_test_set_remove_all(version->skipped, run);
        version->dependencies = g_bytes_ref(dependencies);
        version->build_seconds = NAN;
        mutant->fate = batch->marks[mutant->gate_mark] != NULL || rts_test_set_count(run) > 0 ? RTS_FATE_SURVIVED
                                                                                              : RTS_FATE_UNREACHED;
    }
    return TRUE;
}

static gboolean build_and_run(Batch *batch, GError **error)
{
    arrange(batch, FALSE);
    g_autoptr(GError) cause = NULL;
    g_autoptr(RtsBuild) build = batch->mutants->len > 0 ? build_schemata(batch, &cause) : NULL;
    if (cause != NULL)
        rts_warn("%s: %u mutants are built one by one, since their schemata do not build: %s",
                 batch->bench->subject->name, batch->mutants->len, cause->message);
    if (build == NULL)
        return TRUE;
    g_autoptr(RtsTestSet) able = rts_runner_able_tests(batch->bench->runner);
    g_autoptr(RtsTestSet) unfaithful = batch->unfaithful = rts_test_set_new(able->pool_size);
    g_autofree RtsControl *budgets = batch->budgets = g_new0(RtsControl, able->pool_size);
    g_autoptr(GPtrArray) marks = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(marks, (int)batch->mark_count);
    batch->marks = (RtsTestSet **)marks->pdata;
    const RtsTraceShape shape = shape_of(batch);
    if (!rts_runner_trace(batch->bench->runner, build, able, &shape, read_marks, batch, error) ||
        !sort_out_unfaithful(batch, build, error))
        return FALSE;
    if (batch->profile == NULL || rts_test_set_count(unfaithful) == 0)
        return run_mutants(batch, build, able, error);
    batch->profile = NULL; /* the marks disturb some test, so they cannot stand in for a mutant */
    return build_and_run(batch, error);
}

/* Adds the mutant's clones to the lexemes of each unit. Returns whether there is room for more. */
static gboolean add_size(const Batch *batch, const RtsMutant *mutant, gsize *sizes)
{
    gboolean has_room = batch->mutants->len < MOST_BATCH_MUTANTS;
    for (guint i = 0; mutant->copies != NULL && i < mutant->copies->len; i++) {
        const RtsCopy *copy = COPY(mutant, i);
        sizes[copy->unit] += rts_copy_size(copy);
        has_room &= sizes[copy->unit] < UNIT_ROOM;
    }
    return has_room;
}

gboolean rts_schemata_measure(const RtsWorkbench *bench, RtsAtlas *atlas, const char *scratch, const GPtrArray *mutants,
                              GError **error)
{
    g_autoptr(GPtrArray) members = g_ptr_array_new(),
                         schemas = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    Batch batch = {bench, atlas, scratch, members, schemas, .profile = bench->record->profile};
    const guint size_count = rts_builder_base(bench->builder)->units->len;
    g_autofree gsize *sizes = g_new0(gsize, size_count);
    g_autoptr(RtsProgress) progress =
        rts_progress_start(mutants->len, "%s: running %u mutants in schemata", bench->subject->name, mutants->len);
    for (guint i = is_code_read(bench) ? mutants->len : 0; i < mutants->len; i++) {
        RtsMutant *mutant = mutants->pdata[i];
        mutant->copies = find_copies(&batch, mutant->mutation);
        g_ptr_array_add(members, mutant);
        if (add_size(&batch, mutant, sizes) && i + 1 < mutants->len)
            continue;
        const guint size = members->len;
        if (!check_clones(&batch, FALSE, error) || !check_clones(&batch, TRUE, error) || !build_and_run(&batch, error))
            return FALSE;
        rts_progress_advance(progress, size);
        g_ptr_array_set_size(members, 0);
        memset(sizes, 0, size_count * sizeof *sizes);
    }
    return TRUE;
}
