/*
 * A subject with a build command. The command runs whole for every version, since a project's own dependencies may be
 * wrong. Our wrapper (runtime/) is first in its PATH under the compilers' usual names, and all others are diverted to
 * it.
 */
#include <stdlib.h>
#include <unistd.h>

#include "core/embed.h"
#include "core/error.h"
#include "core/files.h"
#include "core/tool.h"
#include "harness/build/link.h"
#include "harness/build/method.h"
#include "harness/build/runtime/divert.h"
#include "harness/build/work.h"
#include "harness/subject/working_tree.h"

RTS_EMBED(rts_wrapper, RTS_BUILD "/harness/build/runtime/wrapper");
RTS_EMBED(rts_divert, RTS_BUILD "/harness/build/runtime/divert.so");

/* The state is the wrapper's path. */
static gpointer open_wrapped(const RtsSubject *subject, const char *shared, GError **error)
{
    g_autofree char *compiler = g_find_program_in_path(subject->compiler);
    if (compiler == NULL) {
        rts_fail(error, RTS_ERROR_BUILD, "there is no compiler '%s'", subject->compiler);
        return NULL;
    }
    g_autofree char *wrapper = g_build_filename(shared, "wrapper", NULL);
    const gboolean written = g_file_set_contents_full(wrapper, rts_wrapper, rts_wrapper_end - rts_wrapper,
                                                      G_FILE_SET_CONTENTS_NONE, 0700, error);
    return written ? g_steal_pointer(&wrapper) : NULL;
}

/* The wrapper finds the work folder by its own path, so that is no symbolic link. */
static gboolean install_wrapper(const char *wrapper, const char *bin, GError **error)
{
    g_autofree char *cc = g_build_filename(bin, "cc", NULL);
    if (!rts_folder_make(bin, error) || (link(wrapper, cc) != 0 && !rts_entry_copy(wrapper, cc, error)))
        return FALSE;
    for (const char *const *name = RTS_WORDS("gcc", "clang", "c++", "g++", "clang++"); *name != NULL; name++) {
        g_autofree char *real = g_find_program_in_path(*name), *alias = g_build_filename(bin, *name, NULL);
        if (real != NULL && symlink("cc", alias) != 0)
            return rts_fail_errno(error, "%s", alias);
    }
    return TRUE;
}

static gboolean prepare_work(const char *wrapper, const RtsBuildJob *job, GError **error)
{
    const char *named = job->subject->compiler;
    g_autofree char *compiler = strchr(named, '/') != NULL ? g_canonicalize_filename(named, NULL) : g_strdup(named);
    g_autofree char *settings = g_build_filename(job->work, "settings", NULL);
    g_autofree char *library = g_build_filename(job->work, "divert.so", NULL);
    g_autofree char *bin = g_build_filename(job->work, "bin", NULL), *log = g_build_filename(job->work, "log", NULL);
    if (!rts_log_write(settings, g_variant_new(RTS_SETTINGS_FORMAT, job->base_work, compiler, job->subject->cflags)))
        return rts_fail_errno(error, "%s", settings);
    return install_wrapper(wrapper, bin, error) && rts_folder_make(log, error) &&
           rts_file_write(library, rts_divert, rts_divert_end - rts_divert, error) &&
           rts_file_put(job->work, "preload", RTS_DIVERT_LIBRARY "\n", error);
}

/* libtool's script would link the program again when it is first run. */
static gboolean find_program(const RtsSubject *subject, RtsBuild *build, GError **error)
{
    if (*subject->program == '\0')
        return TRUE;
    g_autoptr(GBytes) content = rts_file_map(build->program);
    if (content == NULL || !g_file_test(build->program, G_FILE_TEST_IS_EXECUTABLE))
        return rts_fail(error, RTS_ERROR_BUILD, "'%s' made no program '%s'", subject->build, subject->program);
    if (!rts_file_is_compiled(build->program) && rts_bytes_contain(content, " - temporary wrapper script for ")) {
        g_autofree char *folder = g_path_get_dirname(build->program), *name = g_path_get_basename(build->program);
        g_free(build->program);
        build->program = g_build_filename(folder, ".libs", name, NULL);
    }
    return TRUE;
}

static gboolean run_command(const RtsBuildJob *job, GError **error)
{
    g_autofree char *path = g_strconcat(job->work, "/bin:", g_getenv("PATH"), NULL);
    g_auto(GStrv) environment = g_environ_setenv(rts_build_environment(), "PATH", path, TRUE);
    environment = g_environ_setenv(environment, "CC", "cc", TRUE);
    environment = g_environ_setenv(environment, "PWD", job->build->folder, TRUE);
    const RtsBuildCommand command = {RTS_WORDS("sh", "-c", job->subject->build_script), environment,
                                     &job->build->seconds, NULL};
    return rts_build_run(job, &command, error) && find_program(job->subject, job->build, error);
}

/* A build that was configured in the original folder may still compile what is there, and never see a version. */
static gboolean check_contained(const char *original, GVariant *unit, GError **error)
{
    const char *source = NULL;
    g_variant_get_child(unit, RTS_UNIT_SOURCE, "^&ay", &source);
    return original == NULL || rts_path_within(source, original) == NULL ||
           rts_fail(error, RTS_ERROR_BUILD,
                    "the build reads sources in %s rather than in its copy; configure it in 'build'", original);
}

static gboolean read_log(const RtsBuildJob *job, GError **error)
{
    g_autofree char *log = g_build_filename(job->work, "log", NULL), *original = realpath(job->subject->source, NULL);
    g_autoptr(GPtrArray) names = rts_folder_list(log, error);
    for (guint i = 0; names != NULL && i < names->len; i++) {
        const char *name = names->pdata[i];
        const gboolean is_unit = g_str_has_suffix(name, ".unit");
        g_autofree char *path = is_unit || g_str_has_suffix(name, ".link") ? g_build_filename(log, name, NULL) : NULL;
        GVariant *entry = path != NULL ? rts_log_read(path, is_unit ? RTS_UNIT_TYPE : RTS_LINK_TYPE) : NULL;
        if (entry == NULL)
            continue;
        if (!is_unit) {
            g_ptr_array_add(job->log.links, entry);
            continue;
        }
        g_hash_table_insert(job->log.units, RTS_HASH_KEY(g_ascii_strtoull(name, NULL, 16)), entry);
        if (!check_contained(original, entry, error))
            return FALSE;
    }
    return names != NULL;
}

static gboolean build_wrapped(gpointer wrapper, const RtsBuildJob *job, GError **error)
{
    return prepare_work(wrapper, job, error) && run_command(job, error) && read_log(job, error);
}

static gboolean rewrite_wrapped(gpointer wrapper, const RtsBuildJob *job, const GArray *rewrites, GError **error)
{
    if (!prepare_work(wrapper, job, error))
        return FALSE;
    for (guint i = 0; i < rewrites->len; i++) {
        const RtsRewrite *rewrite = &g_array_index(rewrites, RtsRewrite, i);
        g_autofree char *path = rts_log_path(job->work, rewrite->key, "probed");
        g_autoptr(GBytes) text = rts_bytes_replace(rewrite->text, RTS_WORK_MASK, job->work);
        if (!rts_file_write(path, g_bytes_get_data(text, NULL), (gssize)g_bytes_get_size(text), error))
            return FALSE;
    }
    if (!run_command(job, error))
        return FALSE;
    for (guint i = 0; i < rewrites->len; i++) {
        const RtsRewrite *rewrite = &g_array_index(rewrites, RtsRewrite, i);
        g_autofree char *used = rts_log_path(job->work, rewrite->key, "used");
        if (!g_file_test(used, G_FILE_TEST_EXISTS))
            return rts_fail(error, RTS_ERROR_BUILD,
                            "a second build of the same sources did not compile %s as the first did", rewrite->name);
    }
    return TRUE;
}

const RtsBuildMethod rts_wrapped_method = {open_wrapped, g_free, build_wrapped, rewrite_wrapped};
