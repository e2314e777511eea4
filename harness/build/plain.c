/*
 * A subject without a build command. The program is what `cc -O0 *.c -lm` gives, made in as few steps as can be: a
 * version preprocesses only the units that read a changed file, and one more call compiles those that then differ and
 * links them with the base's objects.
 */
#include "core/error.h"
#include "core/files.h"
#include "core/parallel.h"
#include "core/tool.h"
#include "harness/build/data.h"
#include "harness/build/flags.h"
#include "harness/build/method.h"

/* A third of a small link's time goes into growing the linker's heap page by page. */
#define FEWER_PAGE_FAULTS "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=8000000"

typedef struct {
    GBytes *text;
    GHashTable *included;
    char *file; /* what the linking call is given: the object, or else the preprocessed text */
    double preprocess_seconds, compile_seconds;
} Part;

typedef struct {
    const RtsSubject *subject;
    GStrv environment;
    GArray *cflags;
    GPtrArray *names;     /* of the base's units */
    GPtrArray *parts;     /* for each of them */
    GHashTable *by_name;  /* the same parts */
    GHashTable *included; /* by any of them */
} Plain;

typedef struct {
    const Plain *plain;
    const RtsBuildJob *job;
    const GPtrArray *names;
    GPtrArray *parts;
    const GPtrArray *texts; /* or NULL */
} Making;

static void part_free(gpointer data)
{
    Part *part = data;
    g_clear_pointer(&part->text, g_bytes_unref);
    g_clear_pointer(&part->included, g_hash_table_unref);
    g_free(part->file);
    g_free(part);
}

static gpointer open_plain(const RtsSubject *subject, G_GNUC_UNUSED const char *shared, G_GNUC_UNUSED GError **error)
{
    Plain *plain = g_new(Plain, 1);
    *plain =
        (Plain){.subject = subject,
                .environment = g_environ_setenv(rts_build_environment(), "GLIBC_TUNABLES", FEWER_PAGE_FAULTS, FALSE),
                .cflags = rts_arguments_parse(subject->cflags),
                .by_name = g_hash_table_new(g_str_hash, g_str_equal)};
    return plain;
}

static void close_plain(gpointer state)
{
    Plain *plain = state;
    g_strfreev(plain->environment);
    g_array_unref(plain->cflags);
    g_clear_pointer(&plain->names, g_ptr_array_unref);
    g_clear_pointer(&plain->parts, g_ptr_array_unref);
    g_clear_pointer(&plain->included, g_hash_table_unref);
    g_hash_table_unref(plain->by_name);
    g_free(plain);
}

/* The subject's flags follow the files, where a library among them has its effect. */
static gboolean run_compiler(const Making *making, const char *const *files, const char *const *flags, double *seconds,
                             GError **error)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    rts_words_add(command, RTS_WORDS(making->plain->subject->compiler, "-O0", "-pipe", "-w"));
    rts_words_add(command, files);
    rts_words_add(command, (const char *const *)making->plain->subject->cflags);
    rts_words_add(command, flags);
    g_auto(GStrv) argv = g_strv_builder_end(command);
    const RtsToolCall call = {.argv = (const char *const *)argv,
                              .folder = making->job->build->folder,
                              .environment = making->plain->environment,
                              .seconds = seconds};
    return rts_tool_run(&call, NULL, error);
}

static gboolean preprocess(const Making *making, const char *name, Part *part, GError **error)
{
    const char *folder = making->job->build->folder;
    g_autofree char *source = g_strconcat(name[0] == '-' || name[0] == '@' ? "./" : "", name, NULL);
    if (!run_compiler(making, RTS_WORDS(source),
                      RTS_WORDS("-E", "-fno-working-directory", RTS_TIMELESS_FLAGS, "-o", part->file),
                      &part->preprocess_seconds, error))
        return FALSE;
    part->text = rts_file_read(part->file, error);
    if (part->text == NULL)
        return FALSE;
    part->included = rts_files_included(part->text, folder);
    return TRUE;
}

static gboolean compile(const Making *making, Part *part, GError **error)
{
    g_autofree char *text_file = part->file;
    part->file = g_strconcat(text_file, ".o", NULL);
    return run_compiler(making, RTS_WORDS(text_file), RTS_WORDS("-c", "-o", part->file), &part->compile_seconds, error);
}

/* A file that no unit is known to read may yet be found by an #include or a __has_include. */
static gboolean may_differ(const Making *making, const Part *base)
{
    const GPtrArray *changes = making->job->changes;
    for (guint i = 0; i < changes->len; i++)
        if (g_hash_table_contains(base->included, changes->pdata[i]) ||
            !g_hash_table_contains(making->plain->included, changes->pdata[i]))
            return TRUE;
    return FALSE;
}

static gboolean make_part(guint index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    const Making *making = data;
    const char *name = making->names->pdata[index];
    const Part *base = g_hash_table_lookup(making->plain->by_name, name);
    Part *part = making->parts->pdata[index];
    part->file = g_strdup_printf("%s/%u.i", making->job->work, index);
    if (making->texts != NULL) {
        GBytes *text = making->texts->pdata[index];
        return rts_file_write(part->file, g_bytes_get_data(text, NULL), (gssize)g_bytes_get_size(text), error) &&
               (making->names->len == 1 || compile(making, part, error));
    }
    if (base != NULL && !may_differ(making, base)) {
        part->included = g_hash_table_ref(base->included);
    } else if (!preprocess(making, name, part, error)) {
        return FALSE;
    } else if (base == NULL || !g_bytes_equal(part->text, base->text) || rts_text_reads_files(part->text)) {
        return making->job->changes != NULL || compile(making, part, error);
    }
    g_clear_pointer(&part->text, g_bytes_unref);
    g_free(part->file);
    part->text = g_bytes_ref(base->text);
    part->file = g_strdup(base->file);
    return TRUE;
}

static GPtrArray *make_program(Making making, const char *runtime, GError **error)
{
    g_autoptr(GPtrArray) parts = making.parts = g_ptr_array_new_with_free_func(part_free);
    for (guint i = 0; i < making.names->len; i++)
        g_ptr_array_add(parts, g_new0(Part, 1));
    if (!rts_parallel_for(making.job->jobs, parts->len, make_part, &making, error))
        return NULL;
    g_autofree const char **files = g_new0(const char *, parts->len + 2);
    RtsBuild *build = making.job->build;
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        files[i] = part->file;
        build->seconds += part->preprocess_seconds + part->compile_seconds;
    }
    files[parts->len] = runtime;
    if (!run_compiler(&making, files, RTS_WORDS("-lm", "-o", build->program), &build->seconds, error))
        return NULL;
    return g_steal_pointer(&parts);
}

static void keep_base(Plain *plain, const RtsBuildJob *job, GPtrArray *names, GPtrArray *parts)
{
    plain->names = g_ptr_array_ref(names);
    plain->parts = g_ptr_array_ref(parts);
    plain->included = g_hash_table_ref(job->included);
    for (guint i = 0; i < names->len; i++)
        g_hash_table_insert(plain->by_name, names->pdata[i], parts->pdata[i]);
}

static gboolean build_plain(gpointer state, const RtsBuildJob *job, GError **error)
{
    Plain *plain = state;
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < job->sources->paths->len; i++) {
        const char *path = job->sources->paths->pdata[i];
        if (g_str_has_suffix(path, ".c") && path[0] != '.' && strstr(path, "/.") == NULL)
            g_ptr_array_add(names, g_strdup(path));
    }
    if (names->len == 0)
        return rts_fail(error, RTS_ERROR_BUILD, "there is no .c file");
    g_autoptr(GPtrArray) parts = make_program((Making){.plain = plain, .job = job, .names = names}, NULL, error);
    if (parts == NULL)
        return FALSE;
    for (guint i = 0; i < parts->len; i++) {
        const Part *part = parts->pdata[i];
        RtsUnit *unit = rts_build_add_unit(job->build, names->pdata[i]);
        unit->text = g_bytes_ref(part->text);
        unit->dialect = rts_arguments_dialect(plain->cflags);
        unit->search = rts_arguments_search(plain->cflags, job->build->folder);
        unit->code_flags = rts_arguments_code(plain->cflags);
        unit->flags = rts_arguments_hash(plain->cflags);
        rts_paths_add_all(job->included, part->included);
        job->build->preprocess_seconds += part->preprocess_seconds;
    }
    job->build->data = rts_data_hash(plain->subject, job, NULL);
    if (job->changes == NULL)
        keep_base(plain, job, names, parts);
    return TRUE;
}

static gboolean rewrite_plain(gpointer state, const RtsBuildJob *job, const GPtrArray *texts, const char *runtime,
                              GError **error)
{
    const Plain *plain = state;
    const Making making = {.plain = plain, .job = job, .names = plain->names, .texts = texts};
    g_autoptr(GPtrArray) parts = make_program(making, runtime, error);
    return parts != NULL;
}

const RtsBuildMethod rts_plain_method = {open_plain, close_plain, build_plain, rewrite_plain};
