#include "harness/authoring/sir.h"

#include "core/error.h"
#include "core/files.h"
#include "core/parallel.h"
#include "harness/build/build.h"

/* Old C needs an old dialect, or a library that declares no later names, or globals that several files define. */
static const char *const dialects[] = {
    "", "-std=gnu89", "-std=c89", "-std=c99", "-std=gnu89 -fcommon", "-std=c89 -fcommon",
};

typedef struct {
    const RtsSubject *subject;
    const RtsBuilder *builder;
} Trial;

static gboolean build_variant(guint index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    const Trial *trial = data;
    g_autoptr(RtsBuild) build = rts_builder_build(trial->builder, trial->subject->variants->pdata[index], error);
    return build != NULL;
}

static gboolean write_settings(const RtsImport *import, const char *folder, const char *cflags, const char *oracle,
                               GError **error)
{
    g_autoptr(GString) text = g_string_new("[subject]\n");
    if (import->description != NULL) {
        g_autofree char *description = g_strdelimit(g_utf8_make_valid(import->description, -1), "\r\n", ' ');
        g_string_append_printf(text, "description = %s\n", description);
    }
    if (*cflags != '\0')
        g_string_append_printf(text, "cflags = %s\n", cflags);
    g_string_append_printf(text, "oracle = %s\n", oracle);
    return rts_file_put(folder, "subject.conf", text->str, error);
}

/* Keeps the first dialect in which all versions build. The complaint is from one in which the base does, if any. */
static gboolean choose_dialect(const RtsImport *import, const char *folder, const char *oracle, GError **error)
{
    g_autoptr(GError) base_failure = NULL, version_failure = NULL;
    for (guint i = 0; i < 2 * G_N_ELEMENTS(dialects); i++) {
        g_autofree char *cflags = g_strconcat(dialects[i / 2], i % 2 == 1 ? " -I." : "", NULL);
        g_autoptr(RtsSubject) subject =
            write_settings(import, folder, g_strchug(cflags), oracle, error) ? rts_subject_open(folder, error) : NULL;
        if (subject == NULL)
            return FALSE;
        g_free(subject->name);
        subject->name = g_path_get_basename(import->object);
        g_clear_error(&base_failure);
        g_autoptr(RtsBuilder) builder = rts_builder_new(subject, RTS_JOBS(import->jobs), &base_failure);
        Trial trial = {subject, builder};
        if (builder != NULL && rts_parallel_for(RTS_JOBS(import->jobs), subject->variants->len, build_variant, &trial,
                                                version_failure == NULL ? &version_failure : NULL))
            return TRUE;
    }
    if (version_failure != NULL)
        return rts_fail(error, RTS_ERROR_BUILD, "%s\n--without leaves a version out", version_failure->message);
    g_propagate_error(error, g_steal_pointer(&base_failure));
    return FALSE;
}

gboolean rts_sir_import(const RtsImport *import, const char *destination, GError **error)
{
    g_autoptr(RtsScratch) subject = rts_scratch_for(destination, error);
    g_autoptr(GString) oracle = g_string_new("stdout, status");
    g_autofree char *release = NULL;
    if (subject == NULL)
        return FALSE;
    if (rts_sir_write_sources(import, subject, &release, error) &&
        rts_sir_write_tests(import, release, subject, oracle, error) &&
        choose_dialect(import, subject, oracle->str, error))
        return rts_scratch_commit(subject, destination, error);
    rts_scratch_rename_in_error(subject, destination, error);
    return FALSE;
}
