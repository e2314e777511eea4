/*
 * A subject with a build command. The command runs whole for every version, since a project's own dependencies may be
 * wrong, and finds our wrapper first in PATH under every compiler's name, so a Makefile may even fix CC.
 */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/embed.h"
#include "core/error.h"
#include "core/files.h"
#include "core/tool.h"
#include "harness/build/data.h"
#include "harness/build/flags.h"
#include "harness/build/links.h"
#include "harness/build/wrapper_log.h"
#include "harness/subject/working_tree.h"

RTS_EMBED(rts_wrapper, RTS_BUILD "/harness/build/runtime/wrapper");

typedef struct {
    const RtsSubject *subject;
    GStrv environment;
    /* Of the base: */
    char *work;
    const RtsBuild *base;
    GPtrArray *links;
    GHashTable *texts;   /* unit id -> GBytes */
    GHashTable *sources; /* unit name -> source */
} Wrapped;

static gboolean install_wrapper(const char *folder, GError **error)
{
    g_autofree char *wrapper = g_build_filename(folder, "cc", NULL);
    if (!g_file_set_contents_full(wrapper, rts_wrapper, rts_wrapper_end - rts_wrapper, G_FILE_SET_CONTENTS_NONE, 0700,
                                  error))
        return FALSE;
    for (const char *const *name = RTS_WORDS("gcc", "clang", "c++", "g++", "clang++"); *name != NULL; name++) {
        g_autofree char *real = g_find_program_in_path(*name), *alias = g_build_filename(folder, *name, NULL);
        if (real != NULL && symlink("cc", alias) != 0)
            return rts_fail_errno(error, "%s", alias);
    }
    return TRUE;
}

static gpointer open_wrapped(const RtsSubject *subject, const char *shared, GError **error)
{
    g_autofree char *compiler = g_find_program_in_path(subject->compiler);
    if (compiler == NULL) {
        rts_fail(error, RTS_ERROR_BUILD, "there is no compiler '%s'", subject->compiler);
        return NULL;
    }
    if (!install_wrapper(shared, error))
        return NULL;
    g_autofree char *path = g_strjoin(":", shared, g_getenv("PATH"), NULL), *cflags = g_strjoinv("\n", subject->cflags);
    const char *const settings[][2] = {{"PATH", path},
                                       {"CC", "cc"},
                                       {"CCACHE_DISABLE", "1"},
                                       {RTS_COMPILER_VARIABLE, compiler},
                                       {RTS_CFLAGS_VARIABLE, cflags}};
    Wrapped *wrapped = g_new0(Wrapped, 1);
    wrapped->subject = subject;
    wrapped->environment = rts_build_environment();
    for (guint i = 0; i < G_N_ELEMENTS(settings); i++)
        wrapped->environment = g_environ_setenv(wrapped->environment, settings[i][0], settings[i][1], TRUE);
    wrapped->texts = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_bytes_unref);
    wrapped->sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return wrapped;
}

static void close_wrapped(gpointer state)
{
    Wrapped *wrapped = state;
    g_strfreev(wrapped->environment);
    g_free(wrapped->work);
    g_clear_pointer(&wrapped->links, g_ptr_array_unref);
    g_hash_table_unref(wrapped->texts);
    g_hash_table_unref(wrapped->sources);
    g_free(wrapped);
}

/* libtool's script would link the program again when it is first run. */
static gboolean find_program(const RtsSubject *subject, RtsBuild *build, GError **error)
{
    if (*subject->program == '\0')
        return TRUE;
    g_autoptr(GBytes) content = rts_file_read(build->program, NULL);
    if (content == NULL || !g_file_test(build->program, G_FILE_TEST_IS_EXECUTABLE))
        return rts_fail(error, RTS_ERROR_BUILD, "'%s' made no program '%s'", subject->build, subject->program);
    if (rts_is_libtool_script(content) && !rts_file_is_compiled(build->program)) {
        g_autofree char *folder = g_path_get_dirname(build->program), *name = g_path_get_basename(build->program);
        g_free(build->program);
        build->program = g_build_filename(folder, ".libs", name, NULL);
    }
    return TRUE;
}

static gboolean run_command(const Wrapped *wrapped, const RtsBuildJob *job, const char *runtime, GError **error)
{
    g_auto(GStrv) environment = g_environ_setenv(g_strdupv(wrapped->environment), RTS_WORK_VARIABLE, job->work, TRUE);
    environment = g_environ_setenv(environment, RTS_BASE_VARIABLE, wrapped->work, TRUE);
    environment = g_environ_setenv(environment, "PWD", job->build->folder, TRUE);
    if (runtime != NULL)
        environment = g_environ_setenv(environment, RTS_RUNTIME_VARIABLE, runtime, TRUE);
    const RtsToolCall call = {.argv = RTS_WORDS("sh", "-c", wrapped->subject->build_script),
                              .folder = job->build->folder,
                              .environment = environment,
                              .seconds = &job->build->seconds};
    return rts_tool_run(&call, NULL, error) && find_program(wrapped->subject, job->build, error);
}

static gboolean make_log(const RtsBuildJob *job, GError **error)
{
    g_autofree char *log = g_build_filename(job->work, "log", NULL);
    return rts_folder_make(log, error);
}

/* A build that was configured in the original folder may still compile what is there, and never see a version. */
static gboolean check_contained(const RtsSubject *subject, GBytes *text, GError **error)
{
    g_autofree char *original = realpath(subject->source, NULL);
    g_autofree char *marker = g_strconcat("# 1 \"", original, "/", NULL);
    return original == NULL || !rts_bytes_contain(text, marker) ||
           rts_fail(error, RTS_ERROR_BUILD,
                    "the build reads sources in %s rather than in its copy; configure it in 'build'", original);
}

static GBytes *read_text(Wrapped *wrapped, const RtsBuildJob *job, const RtsLoggedUnit *logged, GError **error)
{
    GBytes *known = g_hash_table_lookup(wrapped->texts, RTS_HASH_KEY(logged->id));
    if (known != NULL)
        return g_bytes_ref(known);
    g_autofree char *path = rts_log_path(job->work, logged->id, "i");
    g_autoptr(GBytes) text = rts_file_read(path, error);
    if (text == NULL || !check_contained(wrapped->subject, text, error))
        return NULL;
    job->build->preprocess_seconds += logged->seconds;
    if (job->changes == NULL)
        g_hash_table_insert(wrapped->texts, RTS_HASH_KEY(logged->id), g_bytes_ref(text));
    return g_steal_pointer(&text);
}

/* A source that is compiled twice is one unit if its texts and flags are equal, and else "a.c" and "a.c (2)". */
static const RtsUnit *add_unit(Wrapped *wrapped, const RtsBuildJob *job, GHashTable *units, const RtsLoggedUnit *logged,
                               GError **error)
{
    g_autoptr(GBytes) text = read_text(wrapped, job, logged, error);
    if (text == NULL)
        return NULL;
    g_autofree char *name = g_strdup(logged->source);
    RtsUnit *unit = NULL;
    for (guint count = 2; (unit = g_hash_table_lookup(units, name)) != NULL; count++) {
        if (g_bytes_equal(unit->text, text) && unit->flags == logged->flags)
            return unit;
        g_free(name);
        name = g_strdup_printf("%s (%u)", logged->source, count);
    }
    unit = rts_build_add_unit(job->build, name);
    unit->text = g_steal_pointer(&text);
    unit->flags = logged->flags;
    unit->dialect = g_strdupv(logged->dialect);
    unit->code_flags = g_strdupv(logged->code_flags);
    unit->search = g_strdupv(logged->search);
    g_hash_table_insert(units, unit->name, unit);
    g_autoptr(GHashTable) included = rts_files_included(unit->text, job->build->folder);
    rts_paths_add_all(job->included, included);
    if (job->changes == NULL)
        g_hash_table_insert(wrapped->sources, g_strdup(name), g_strdup(logged->source));
    return unit;
}

/* Adds the units, and gives each logged one its unit's name in place of its source. */
static gboolean add_units(Wrapped *wrapped, const RtsBuildJob *job, const GPtrArray *links, GHashTable *units,
                          GError **error)
{
    for (guint i = 0; i < links->len; i++) {
        const RtsLoggedLink *link = links->pdata[i];
        job->build->foreign = job->build->foreign || link->foreign;
        for (guint k = 0; k < link->units->len; k++) {
            RtsLoggedUnit *logged = link->units->pdata[k];
            const RtsUnit *unit = add_unit(wrapped, job, units, logged, error);
            if (unit == NULL)
                return FALSE;
            g_free(logged->source);
            logged->source = g_strdup(unit->name);
        }
    }
    return job->build->units->len > 0 ||
           rts_fail(error, RTS_ERROR_BUILD, "'%s' compiled and linked no C through $CC, cc, gcc or clang",
                    wrapped->subject->build);
}

/* Leaves out the sources that `names` lacks, if it is given. */
static RtsHash hash_links(const GPtrArray *links, GHashTable *names)
{
    RtsHash hash = 0;
    for (guint i = 0; i < links->len; i++) {
        const RtsLoggedLink *link = links->pdata[i];
        hash = rts_hash_number(rts_hash_text(hash, link->output), link->hash);
        for (guint k = 0; k < link->units->len; k++) {
            const char *name = ((const RtsLoggedUnit *)link->units->pdata[k])->source;
            if (names == NULL || g_hash_table_contains(names, name) || !g_str_has_suffix(name, ".c"))
                hash = rts_hash_text(hash, name);
        }
    }
    return hash;
}

static GStrv list_programs(const char *folder, const GPtrArray *links)
{
    g_autoptr(GStrvBuilder) programs = g_strv_builder_new();
    for (guint i = 0; i < links->len; i++) {
        const char *output = ((const RtsLoggedLink *)links->pdata[i])->output;
        g_autofree char *path = g_build_filename(folder, output, NULL);
        if (!rts_matches_any(output, "*.so|*.so.*|*.o") && g_file_test(path, G_FILE_TEST_IS_EXECUTABLE))
            g_strv_builder_add(programs, output);
    }
    return g_strv_builder_end(programs);
}

static int compare_units(gconstpointer a, gconstpointer b)
{
    return strcmp((*(const RtsUnit *const *)a)->name, (*(const RtsUnit *const *)b)->name);
}

static gboolean build_wrapped(gpointer state, const RtsBuildJob *job, GError **error)
{
    Wrapped *wrapped = state;
    if (job->changes == NULL)
        wrapped->work = g_strdup(job->work);
    if (!make_log(job, error) || !run_command(wrapped, job, NULL, error))
        return FALSE;
    g_autoptr(GPtrArray) links = rts_links_read(job, error);
    g_autoptr(GHashTable) units = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(RtsSources) after = NULL;
    if (links == NULL || !add_units(wrapped, job, links, units, error) ||
        (after = rts_sources_read(job->build->folder, error)) == NULL)
        return FALSE;
    g_ptr_array_sort(job->build->units, compare_units);
    job->build->data = rts_data_hash(wrapped->subject, job, after);
    job->build->programs = list_programs(job->build->folder, links);
    job->build->linking = hash_links(links, NULL);
    if (job->changes == NULL) {
        wrapped->base = job->build;
        wrapped->links = g_ptr_array_ref(links);
    } else if (hash_links(links, wrapped->sources) == hash_links(wrapped->links, units)) {
        job->build->linking = wrapped->base->linking; /* a source that came or went shows among the units */
    }
    return TRUE;
}

/* A source's only unit is replaced whatever its text has become, since a generated header may hold the date. */
static RtsHash probed_key(const Wrapped *wrapped, const RtsUnit *unit)
{
    const char *source = g_hash_table_lookup(wrapped->sources, unit->name);
    g_autofree char *second = g_strconcat(source, " (2)", NULL);
    return rts_probed_key(source, g_hash_table_contains(wrapped->sources, second) ? unit->text : NULL, unit->flags);
}

static gboolean rewrite_wrapped(gpointer state, const RtsBuildJob *job, const GPtrArray *texts, const char *runtime,
                                GError **error)
{
    const Wrapped *wrapped = state;
    const GPtrArray *units = wrapped->base->units;
    if (!make_log(job, error))
        return FALSE;
    for (guint i = 0; i < units->len; i++) {
        g_autofree char *path = rts_log_path(job->work, probed_key(wrapped, units->pdata[i]), "probed");
        g_autoptr(GBytes) text = rts_bytes_replace(texts->pdata[i], RTS_WORK_MASK, job->work);
        if (!rts_file_write(path, g_bytes_get_data(text, NULL), (gssize)g_bytes_get_size(text), error))
            return FALSE;
    }
    if (!run_command(wrapped, job, runtime, error))
        return FALSE;
    for (guint i = 0; i < units->len; i++) {
        const RtsUnit *unit = units->pdata[i];
        g_autofree char *used = rts_log_path(job->work, probed_key(wrapped, unit), "used");
        if (!g_file_test(used, G_FILE_TEST_EXISTS))
            return rts_fail(error, RTS_ERROR_BUILD,
                            "a second build of the same sources did not compile %s as the first did", unit->name);
    }
    return TRUE;
}

const RtsBuildMethod rts_wrapped_method = {open_wrapped, close_wrapped, build_wrapped, rewrite_wrapped};
