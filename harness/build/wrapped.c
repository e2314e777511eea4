/*
 * A subject with a build command, run whole. Our wrapper (runtime/) is first in its PATH under the compilers' usual
 * names, and all others are diverted to it.
 */
#include <stdlib.h>
#include <unistd.h>

#include "core/embed.h"
#include "core/error.h"
#include "core/files.h"
#include "core/tool.h"
#include "harness/build/job.h"
#include "harness/build/runtime/divert.h"
#include "harness/build/work.h"

RTS_EMBED(rts_wrapper, RTS_BUILD "/harness/build/runtime/wrapper");
RTS_EMBED(rts_divert, RTS_BUILD "/harness/build/runtime/divert.so");

gboolean rts_wrapper_write(const RtsSubject *subject, const char *scratch, GError **error)
{
    g_autofree char *compiler = g_find_program_in_path(subject->compiler);
    if (compiler == NULL)
        return rts_fail(error, RTS_ERROR_BUILD, "there is no compiler '%s'", subject->compiler);
    g_autofree char *wrapper = g_build_filename(scratch, "wrapper", NULL);
    unlink(wrapper);
    return g_file_set_contents_full(wrapper, rts_wrapper, rts_wrapper_end - rts_wrapper, G_FILE_SET_CONTENTS_NONE, 0700,
                                    error);
}

/* The wrapper finds the work folder by its own path, so that is no symbolic link. */
static gboolean fill_bin(const char *work, GError **error)
{
    g_autofree char *wrapper = g_build_filename(work, "..", "wrapper", NULL);
    g_autofree char *bin = g_build_filename(work, "bin", NULL), *cc = g_build_filename(bin, "cc", NULL);
    if (access(cc, F_OK) == 0)
        return TRUE;
    if (!rts_folder_make(bin, error) || (link(wrapper, cc) != 0 && !rts_entry_copy(wrapper, cc, error)))
        return FALSE;
    for (const char *const *name = RTS_WORDS("gcc", "clang", "c++", "g++", "clang++"); *name != NULL; name++) {
        g_autofree char *real = g_find_program_in_path(*name), *alias = g_build_filename(bin, *name, NULL);
        if (real != NULL && symlink("cc", alias) != 0)
            return rts_fail_errno(error, "%s", alias);
    }
    return TRUE;
}

gboolean rts_wrapper_install(const RtsBuildJob *job, const RtsBuildJob *parent, GError **error)
{
    const char *named = job->subject->compiler, *parent_work = parent != NULL ? parent->work : job->work;
    g_autofree char *compiler = strchr(named, '/') != NULL ? g_canonicalize_filename(named, NULL) : g_strdup(named);
    if (!rts_log_write(job->work, "settings",
                       g_variant_new(RTS_SETTINGS_FORMAT, parent_work, compiler, job->subject->cflags)))
        return rts_fail_errno(error, "%s", job->work);
    g_autofree char *library = g_build_filename(job->work, "divert.so", NULL);
    g_autofree char *probed = g_build_filename(job->work, "probed", NULL);
    return fill_bin(job->work, error) && rts_folder_make(probed, error) &&
           rts_file_write(library, rts_divert, rts_divert_end - rts_divert, error) &&
           rts_file_put(job->work, "preload", RTS_DIVERT_LIBRARY "\n", error);
}

/* A build that was configured in the original folder may still compile what is there, and never see a version. */
static gboolean check_contained(const RtsBuildJob *job, GError **error)
{
    g_autofree char *original = realpath(job->subject->source, NULL);
    GHashTableIter each;
    gpointer unit = NULL;
    for (g_hash_table_iter_init(&each, job->units); original != NULL && g_hash_table_iter_next(&each, NULL, &unit);) {
        const char *source = NULL;
        g_variant_get_child(unit, RTS_UNIT_SOURCE, "^&ay", &source);
        if (rts_path_within(source, original) != NULL)
            return rts_fail(error, RTS_ERROR_BUILD,
                            "the build reads sources in %s rather than in its copy; configure it in 'build'", original);
    }
    return TRUE;
}

gboolean rts_build_wrapped(RtsBuildJob *job, const RtsBuildJob *parent, GError **error)
{
    g_autofree char *path = g_strconcat(job->work, "/bin:", g_getenv("PATH"), NULL);
    const char *const settings[][2] = {
        {"PATH", path}, {"CC", "cc"}, {"PWD", job->build.folder}, {"GIT_CEILING_DIRECTORIES", job->work}};
    g_auto(GStrv) environment = rts_build_environment();
    for (guint i = 0; i < G_N_ELEMENTS(settings); i++)
        environment = g_environ_setenv(environment, settings[i][0], settings[i][1], TRUE);
    const RtsBuildCommand command = {RTS_WORDS("sh", "-c", job->subject->build_script), environment,
                                     &job->build.seconds, NULL, &job->lineage->others};
    return rts_wrapper_install(job, parent, error) && rts_build_run(job, &command, error) &&
           rts_job_finish(job, error) && check_contained(job, error);
}
