/*
 * A subject without a build command. The program is what `cc -O0 *.c -lm` gives, made in as few steps as can be: a
 * version preprocesses only the units that were seen to read or seek a changed file, and one more call compiles those
 * that then differ and links them with the base's objects.
 */
#include <sys/stat.h>

#include "core/error.h"
#include "core/files.h"
#include "core/parallel.h"
#include "core/tool.h"
#include "harness/build/flags.h"
#include "harness/build/link.h"
#include "harness/build/method.h"
#include "harness/build/work.h"

/* A third of a small link's time goes into growing the linker's heap page by page. */
#define FEWER_PAGE_FAULTS "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=8000000"

typedef struct {
    char *name;
    char *file; /* what the linking call is given: the object, or else the preprocessed text */
    GBytes *text;
    GHashTable *included;
    GHashTable *used; /* the paths within the folder that its commands read or looked for */
    RtsHash further;
    double preprocess_seconds, compile_seconds;
} Part;

typedef struct {
    GStrv environment;
    GPtrArray *parts;    /* the base's */
    GHashTable *by_name; /* the same */
    gboolean is_watched; /* so that their `used` is complete */
} Plain;

typedef struct {
    const Plain *plain;
    const RtsBuildJob *job;
    GPtrArray *parts;
    const GArray *rewrites; /* or NULL */
} Making;

static Part *part_new(const RtsBuildJob *job, const char *name, guint number)
{
    Part *part = g_new(Part, 1);
    *part = (Part){g_strdup(name), g_strdup_printf("%s/%u.i", job->work, number),
                   .included = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                   .used = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return part;
}

static void part_free(gpointer data)
{
    Part *part = data;
    g_free(part->name);
    g_free(part->file);
    g_clear_pointer(&part->text, g_bytes_unref);
    g_hash_table_unref(part->included);
    g_hash_table_unref(part->used);
    g_free(part);
}

static gpointer open_plain(G_GNUC_UNUSED const RtsSubject *subject, G_GNUC_UNUSED const char *shared,
                           G_GNUC_UNUSED GError **error)
{
    Plain *plain = g_new(Plain, 1);
    *plain = (Plain){g_environ_setenv(rts_build_environment(), "GLIBC_TUNABLES", FEWER_PAGE_FAULTS, FALSE),
                     .by_name = g_hash_table_new(g_str_hash, g_str_equal)};
    return plain;
}

static void close_plain(gpointer state)
{
    Plain *plain = state;
    g_strfreev(plain->environment);
    g_clear_pointer(&plain->parts, g_ptr_array_unref);
    g_hash_table_unref(plain->by_name);
    g_free(plain);
}

/* Returns its uses. The subject's flags follow the files, where a library among them has its effect. */
static GStrv run_compiler(const Making *making, const char *const *files, const char *const *flags, double *seconds,
                          GError **error)
{
    const RtsSubject *subject = making->job->subject;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    rts_words_add(words, RTS_WORDS(subject->compiler, "-O0", "-pipe", "-w"));
    rts_words_add(words, files);
    rts_words_add(words, (const char *const *)subject->cflags);
    rts_words_add(words, flags);
    g_auto(GStrv) argv = g_strv_builder_end(words), uses = NULL;
    const RtsBuildCommand command = {(const char *const *)argv, making->plain->environment, seconds, &uses};
    return rts_build_run(making->job, &command, error) ? g_steal_pointer(&uses) : NULL;
}

static void note_uses(const Making *making, Part *part, char *const *uses)
{
    for (; *uses != NULL; uses++)
        if (rts_path_within(*uses + 1, making->job->build->folder) != NULL)
            g_hash_table_add(part->used, g_strdup(rts_path_within(*uses + 1, making->job->build->folder)));
}

static gboolean write_text(const Part *part, GBytes *text, GError **error)
{
    return rts_file_write(part->file, g_bytes_get_data(text, NULL), (gssize)g_bytes_get_size(text), error);
}

static gboolean preprocess(const Making *making, Part *part, GError **error)
{
    g_autofree char *source = g_strconcat(strchr("-@", part->name[0]) != NULL ? "./" : "", part->name, NULL);
    g_auto(GStrv) uses = run_compiler(making, RTS_WORDS(source),
                                      RTS_WORDS("-E", "-fno-working-directory", RTS_TIMELESS_FLAGS, "-o", part->file),
                                      &part->preprocess_seconds, error);
    g_autoptr(GBytes) raw = uses != NULL ? rts_file_read(part->file, error) : NULL;
    if (raw == NULL)
        return FALSE;
    note_uses(making, part, uses);
    part->text = rts_portable_text(making->job->work, making->job->build->folder, raw, part->included);
    return TRUE;
}

static gboolean compile(const Making *making, Part *part, GError **error)
{
    g_autofree char *text_file = part->file;
    part->file = g_strconcat(text_file, ".o", NULL);
    g_auto(GStrv) uses =
        run_compiler(making, RTS_WORDS(text_file), RTS_WORDS("-c", "-o", part->file), &part->compile_seconds, error);
    if (uses == NULL)
        return FALSE;
    note_uses(making, part, uses);
    part->further = rts_hash_further_inputs(making->job->work, uses, NULL);
    return TRUE;
}

static gboolean may_differ(const Making *making, const Part *base)
{
    const GPtrArray *changes = making->job->changes;
    for (guint i = 0; i < changes->len; i++)
        if (g_hash_table_contains(base->used, changes->pdata[i]))
            return TRUE;
    return !making->plain->is_watched;
}

static gboolean make_part(guint index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    const Making *making = data;
    Part *part = making->parts->pdata[index];
    if (making->rewrites != NULL)
        return write_text(part, g_array_index(making->rewrites, RtsRewrite, index).text, error) &&
               (making->parts->len == 1 || compile(making, part, error));
    const Part *base = g_hash_table_lookup(making->plain->by_name, part->name);
    if (base != NULL && !may_differ(making, base)) {
        g_hash_table_unref(part->included);
        part->included = g_hash_table_ref(base->included);
        part->text = g_bytes_ref(base->text);
        part->further = base->further;
    } else if (!preprocess(making, part, error)) {
        return FALSE;
    } else if (making->job->changes == NULL || (base != NULL && base->further != 0)) {
        return compile(making, part, error);
    } else if (base == NULL || !making->plain->is_watched || !g_bytes_equal(part->text, base->text)) {
        return TRUE;
    }
    g_free(part->file);
    part->file = g_strdup(base->file);
    return TRUE;
}

/* Returns the uses of the link. */
static GStrv make_program(Making *making, const char *runtime, GError **error)
{
    const GPtrArray *parts = making->parts;
    if (!rts_parallel_for(making->job->jobs, parts->len, make_part, making, error))
        return NULL;
    g_autofree const char **files = g_new0(const char *, parts->len + 2);
    RtsBuild *build = making->job->build;
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        files[i] = part->file;
        build->seconds += part->preprocess_seconds + part->compile_seconds;
    }
    files[parts->len] = runtime;
    return run_compiler(making, files, RTS_WORDS("-lm", "-o", build->program), &build->seconds, error);
}

static void fill_log(const RtsBuildJob *job, const GPtrArray *parts, char *const *uses)
{
    const char *folder = job->build->folder;
    g_auto(GStrv) cflags = rts_words_expand(job->subject->cflags, folder);
    g_autoptr(GArray) arguments = rts_arguments_parse(cflags), ids = g_array_new(FALSE, FALSE, sizeof(RtsHash));
    g_auto(GStrv) code_flags = rts_arguments_words(arguments, RTS_KIND(RTS_ARGUMENT_CODE));
    const RtsHash flags = rts_hash_words_masked(0, code_flags, job->work);
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        const RtsCompilation compilation = {
            part->name, job->subject->compiler, folder,         arguments,
            flags,      part->further,          part->included, part->preprocess_seconds};
        const RtsHash id = rts_unit_key(part->name, part->text, flags) + part->further;
        g_array_append_val(ids, id);
        g_hash_table_insert(job->log.units, RTS_HASH_KEY(id), g_variant_ref_sink(rts_compilation_entry(&compilation)));
        g_hash_table_insert(job->log.texts, RTS_HASH_KEY(id), g_bytes_ref(part->text));
    }
    GVariant *link = rts_link_examine(&(RtsLinkCall){job->work, folder, job->build->program, cflags, uses, ids});
    if (link != NULL)
        g_ptr_array_add(job->log.links, g_variant_ref_sink(link));
}

static gboolean build_plain(gpointer state, const RtsBuildJob *job, GError **error)
{
    Plain *plain = state;
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(part_free);
    for (guint i = 0; i < job->sources->entries->len; i++) {
        const RtsSurveyed *entry = job->sources->entries->pdata[i];
        if (g_str_has_suffix(entry->path, ".c") && !rts_matches_any(entry->path, ".*|*/.*") && !S_ISDIR(entry->mode))
            g_ptr_array_add(parts, part_new(job, entry->path, parts->len));
    }
    if (parts->len == 0)
        return rts_fail(error, RTS_ERROR_BUILD, "there is no .c file");
    g_auto(GStrv) uses = make_program(&(Making){plain, job, parts, NULL}, NULL, error);
    if (uses == NULL)
        return FALSE;
    fill_log(job, parts, uses);
    if (job->changes != NULL)
        return TRUE;
    plain->parts = g_ptr_array_ref(parts);
    plain->is_watched = rts_dependencies_blind_spot(job->build->dependencies) == NULL;
    for (guint i = 0; i < parts->len; i++)
        g_hash_table_insert(plain->by_name, ((Part *)parts->pdata[i])->name, parts->pdata[i]);
    return TRUE;
}

static gboolean rewrite_plain(gpointer state, const RtsBuildJob *job, const GArray *rewrites, GError **error)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func(part_free);
    for (guint i = 0; i < rewrites->len; i++)
        g_ptr_array_add(parts, part_new(job, g_array_index(rewrites, RtsRewrite, i).name, i));
    g_autofree char *runtime = g_build_filename(job->work, "runtime.o", NULL);
    g_auto(GStrv) uses = make_program(&(Making){state, job, parts, rewrites}, runtime, error);
    return uses != NULL;
}

const RtsBuildMethod rts_plain_method = {open_plain, close_plain, build_plain, rewrite_plain};
