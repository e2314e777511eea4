/*
 * A subject without a build command. The program is what `cc -O0 *.c -lm` gives, made in as few steps as can be: a
 * version preprocesses only the sources that were seen to read or seek a changed file, and one more call compiles those
 * that then differ and links them with the parent's objects. Each source is logged as a step, as the wrapper would.
 */
#include <stdio.h>
#include <sys/stat.h>

#include "core/error.h"
#include "core/files.h"
#include "core/parallel.h"
#include "core/tool.h"
#include "harness/build/flags.h"
#include "harness/build/job.h"
#include "harness/build/link.h"
#include "harness/build/work.h"

/* A third of a small link's time goes into growing the linker's heap page by page. */
#define FEWER_PAGE_FAULTS "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=8000000"

typedef struct {
    const char *source;
    char *file; /* what the linking call is given: the object, or else the preprocessed text */
    RtsHash id;
    double seconds;
} Part;

typedef struct {
    RtsBuildJob *job;
    const RtsBuildJob *parent; /* NULL if none can be trusted */
    gboolean is_parent;
    GHashTable *steps; /* the parent's, by name */
    GStrv environment, cflags;
    GArray *arguments; /* the cflags */
    RtsHash flags;
    GArray *parts;
} Plain;

static void part_clear(gpointer part)
{
    g_free(((Part *)part)->file);
}

/* Returns its uses. The subject's flags follow the files, where a library among them has its effect. */
static GStrv run_compiler(const Plain *plain, const char *const *files, const char *const *flags, double *seconds,
                          GError **error)
{
    const RtsSubject *subject = plain->job->subject;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    rts_words_add(words, RTS_WORDS(subject->compiler, "-O0", "-pipe", "-w"));
    rts_words_add(words, files);
    rts_words_add(words, (const char *const *)subject->cflags);
    rts_words_add(words, flags);
    g_auto(GStrv) argv = g_strv_builder_end(words), uses = NULL;
    const RtsBuildCommand command = {(const char *const *)argv, plain->environment, seconds, &uses, NULL};
    return rts_build_run(plain->job, &command, error) ? g_steal_pointer(&uses) : NULL;
}

static gboolean log_step(const RtsBuildJob *job, const char *name, GVariant *inputs, const char *const *logged,
                         GError **error)
{
    GVariant *none = g_variant_new_array(G_VARIANT_TYPE("(ayt)"), NULL, 0);
    GVariant *step = g_variant_new(RTS_STEP_FORMAT, FALSE, "", RTS_WORDS(NULL), RTS_WORDS(NULL),
                                   inputs != NULL ? inputs : none, none, logged, (RtsHash)0);
    return rts_log_write(job->work, name, step) || rts_fail_errno(error, "%s", job->work);
}

static void add_inputs(const RtsBuildJob *job, GVariantBuilder *inputs, char *const *uses)
{
    for (; uses != NULL && *uses != NULL; uses++) {
        const char *source = rts_path_within(*uses + 1, job->build.folder);
        if (source != NULL && *source != '\0')
            g_variant_builder_add(inputs, "(^ayt)", source - strlen("src/"), rts_survey_state(job->sources, source));
    }
}

static gboolean use_object(const Plain *plain, Part *part, RtsHash key)
{
    g_autofree char *name = rts_log_name(key, "o");
    if (plain->parent == NULL || !rts_log_adopt(plain->job->work, plain->parent->work, name))
        return FALSE;
    g_free(part->file);
    part->file = rts_log_path(plain->job->work, name);
    return TRUE;
}

/* Makes the object of the part's text, which the key stands for. What else the compiler read is added to the key. */
static GStrv compile(const Plain *plain, Part *part, RtsHash *key, GError **error)
{
    g_autofree char *object = g_strconcat(part->file, ".o", NULL);
    g_auto(GStrv) uses =
        run_compiler(plain, RTS_WORDS(part->file), RTS_WORDS("-c", "-o", object), &part->seconds, error);
    if (uses == NULL)
        return NULL;
    *key += rts_hash_further_inputs(plain->job->work, uses, NULL);
    g_autofree char *name = rts_log_name(*key, "o");
    g_free(part->file);
    part->file = rts_log_path(plain->job->work, name);
    return rename(object, part->file) == 0 || rts_fail_errno(error, "%s", object) ? g_steal_pointer(&uses) : NULL;
}

static gboolean make_probed(const Plain *plain, Part *part, GError **error)
{
    RtsHash key = rts_hash_state(plain->job->work, part->file, NULL);
    if (plain->parts->len == 1 || use_object(plain, part, key))
        return TRUE;
    g_auto(GStrv) uses = compile(plain, part, &key, error);
    return uses != NULL;
}

/* The unit that a step of the parent logged, which comes first. */
static RtsHash id_in(const RtsBuildStep *step)
{
    g_autofree const char **logged = NULL;
    g_variant_get_child(step->entry, RTS_STEP_LOGGED, "^a&ay", &logged);
    return logged[0] != NULL ? g_ascii_strtoull(logged[0], NULL, 16) : 0;
}

static gboolean still_holds(const Plain *plain, const RtsBuildStep *step)
{
    g_auto(RtsStepFiles) inputs = rts_step_files(step->entry, RTS_STEP_INPUTS);
    while (rts_step_files_next(&inputs))
        if (rts_survey_state(plain->job->sources, inputs.path + strlen("src/")) != inputs.state)
            return FALSE;
    return TRUE;
}

/* Such files would pass for the linker's if one call compiled and linked. */
static gboolean read_further_files(const Plain *plain, const RtsBuildStep *step)
{
    GVariant *unit = step != NULL ? g_hash_table_lookup(plain->parent->units, RTS_HASH_KEY(id_in(step))) : NULL;
    RtsHash further = 0;
    if (unit != NULL)
        g_variant_get_child(unit, RTS_UNIT_FURTHER, "t", &further);
    return further != 0;
}

static gboolean make_anew(const Plain *plain, Part *part, const char *name, gboolean needs_object, GError **error)
{
    const RtsBuildJob *job = plain->job;
    g_autofree char *source = g_strconcat(strchr("-@", part->source[0]) != NULL ? "./" : "", part->source, NULL);
    g_auto(GStrv) uses = run_compiler(plain, RTS_WORDS(source),
                                      RTS_WORDS("-E", "-fno-working-directory", RTS_TIMELESS_FLAGS, "-o", part->file),
                                      &part->seconds, error),
                  more_uses = NULL;
    g_autoptr(GBytes) raw = uses != NULL ? rts_file_read(part->file, error) : NULL;
    if (raw == NULL)
        return FALSE;
    g_autoptr(GHashTable) included = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GBytes) text = rts_portable_text(job->work, job->build.folder, raw, included);
    RtsCompilation compilation = {part->source,     job->subject->compiler, job->build.folder,
                                  plain->arguments, plain->flags,           0,
                                  included,         part->seconds,          TRUE};
    const RtsHash key = part->id = rts_unit_key(part->source, text, plain->flags);
    if (!use_object(plain, part, key) && needs_object && (more_uses = compile(plain, part, &part->id, error)) == NULL)
        return FALSE;
    compilation.further = part->id - key;
    g_autofree char *unit_name = rts_log_name(part->id, "unit"), *text_name = rts_log_name(part->id, "i");
    if (!rts_log_write(job->work, unit_name, rts_compilation_entry(&compilation)) ||
        !rts_log_write(job->work, text_name, g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, text, TRUE)))
        return rts_fail_errno(error, "%s", job->work);
    GVariantBuilder inputs;
    g_variant_builder_init(&inputs, G_VARIANT_TYPE("a(ayt)"));
    add_inputs(job, &inputs, uses);
    add_inputs(job, &inputs, more_uses);
    return log_step(job, name, g_variant_builder_end(&inputs), RTS_WORDS(unit_name, text_name), error);
}

static gboolean make_part(guint index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    const Plain *plain = data;
    const RtsBuildJob *job = plain->job;
    Part *part = &g_array_index(plain->parts, Part, index);
    g_autofree char *probed = rts_log_name(rts_unit_key(part->source, NULL, plain->flags), "i");
    if (job->probed != NULL && rts_survey_find(job->probed, probed) != NULL) {
        part->file = g_build_filename(job->probed->folder, probed, NULL);
        return make_probed(plain, part, error);
    }
    g_autofree char *name = rts_log_name(rts_hash_text(0, part->source), "step");
    const RtsBuildStep *before = g_hash_table_lookup(plain->steps, name);
    if (before != NULL && still_holds(plain, before) && use_object(plain, part, id_in(before)) &&
        rts_job_adopt(job, plain->parent, before)) {
        part->id = id_in(before);
        return TRUE;
    }
    g_free(part->file);
    part->file = g_strdup_printf("%s/%u.i", job->work, index);
    return make_anew(plain, part, name, plain->is_parent || read_further_files(plain, before), error);
}

static gboolean link_parts(const Plain *plain, GError **error)
{
    RtsBuildJob *job = plain->job;
    const guint count = plain->parts->len;
    g_autofree const char **files = g_new0(const char *, count + 2);
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(RtsHash));
    for (guint i = 0; i < count; i++) {
        const Part *part = &g_array_index(plain->parts, Part, i);
        files[i] = part->file;
        g_array_append_val(ids, part->id);
        job->build.seconds += part->seconds;
    }
    g_autofree char *runtime = g_build_filename(job->work, RTS_RUNTIME_PATH, NULL);
    files[count] = job->probed != NULL ? runtime : NULL;
    g_auto(GStrv) uses =
        run_compiler(plain, files, RTS_WORDS("-lm", "-o", job->build.program), &job->build.seconds, error);
    if (uses == NULL)
        return FALSE;
    const RtsLinkCall call = {job->work, job->build.folder, job->build.program, plain->cflags, uses, ids};
    GVariant *link = job->probed == NULL ? rts_link_examine(&call) : NULL;
    return link == NULL || !rts_log_write(job->work, "program.link", link) ||
           log_step(job, "program.step", NULL, RTS_WORDS("program.link"), error);
}

gboolean rts_build_plain(RtsBuildJob *job, const RtsBuildJob *parent, gboolean is_parent, GError **error)
{
    g_autoptr(GArray) parts = g_array_new(FALSE, FALSE, sizeof(Part));
    g_array_set_clear_func(parts, part_clear);
    for (guint i = 0; i < job->sources->entries->len; i++) {
        const RtsSurveyed *entry = job->sources->entries->pdata[i];
        if (g_str_has_suffix(entry->path, ".c") && !rts_matches_any(entry->path, ".*|*/.*") && !S_ISDIR(entry->mode))
            g_array_append_vals(parts, &(Part){.source = entry->path}, 1);
    }
    if (parts->len == 0)
        return rts_fail(error, RTS_ERROR_BUILD, "there is no .c file");
    parent = parent != NULL && rts_job_is_watched(parent) ? parent : NULL;
    g_autoptr(GHashTable) steps = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; parent != NULL && i < parent->steps->len; i++)
        g_hash_table_insert(steps, ((RtsBuildStep *)parent->steps->pdata[i])->name, parent->steps->pdata[i]);
    g_auto(GStrv) environment = g_environ_setenv(rts_build_environment(), "GLIBC_TUNABLES", FEWER_PAGE_FAULTS, FALSE);
    g_auto(GStrv) cflags = rts_words_expand(job->subject->cflags, job->build.folder);
    g_autoptr(GArray) arguments = rts_arguments_parse(cflags);
    g_auto(GStrv) code_flags = rts_arguments_words(arguments, RTS_KIND(RTS_ARGUMENT_CODE));
    Plain plain = {job,         parent, is_parent, steps,
                   environment, cflags, arguments, rts_hash_words_masked(0, code_flags, job->work),
                   parts};
    if (!rts_parallel_for(job->jobs, parts->len, make_part, &plain, error) || !link_parts(&plain, error))
        return FALSE;
    if (parent != NULL && is_parent) /* what it took over rests on those */
        rts_dependencies_add_all(job->build.dependencies, parent->build.dependencies);
    return rts_job_finish(job, error);
}
