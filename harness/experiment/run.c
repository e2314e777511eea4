/* Bringing one experiment's results up to date. A run has nothing to do if they have its stamp, and still hold. */
#include <gsl/gsl_version.h>
#include <stdio.h>

#include "core/error.h"
#include "harness/experiment/experiment.h"
#include "plots/outputs.h"

enum { MOST_SHARDS = 100000 };

gboolean rts_build_identify(RtsHash *build, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new("/proc/self/exe", FALSE, error);
    if (file != NULL)
        *build = rts_hash_bytes(0, g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
    return file != NULL;
}

gboolean rts_shard_parse(const char *text, guint *shard, guint *count, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(text, "/", -1);
    guint64 number = 0, total = 0;
    if (g_strv_length(parts) != 2 || !g_ascii_string_to_unsigned(parts[1], 10, 1, MOST_SHARDS, &total, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, total, &number, NULL))
        return rts_fail(error, RTS_ERROR_USAGE, "--shard takes I/N, with 1 <= I <= N <= %d, not '%s'", MOST_SHARDS,
                        text);
    *shard = (guint)number - 1;
    *count = (guint)total;
    return TRUE;
}

static char *in_hex(RtsHash hash)
{
    return g_strdup_printf("%016" G_GINT64_MODIFIER "x", hash);
}

/* Any shard may grow into the whole, but a shard must not take the place of other work. */
static gboolean check_shard(const RtsResults *results, const char *shard, GError **error)
{
    g_autofree char *stored = rts_setting_get(results->database, "shard");
    if (*stored == '\0' || g_str_equal(stored, shard) || g_str_equal(shard, RTS_WHOLE))
        return TRUE;
    const gboolean whole = g_str_equal(stored, RTS_WHOLE);
    return rts_fail(error, RTS_ERROR_INPUT, "%s holds %s%s; give each shard its own --out", results->folder,
                    whole ? "the whole experiment" : "shard ", whole ? "" : stored);
}

static gboolean begin(const RtsResults *results, const RtsExperiment *experiment, const char *identity,
                      const char *shard, GError **error)
{
    g_autofree char *glib = g_strdup_printf("%u.%u.%u", glib_major_version, glib_minor_version, glib_micro_version);
    const char *const ours[][2] = {
        {"experiment", experiment->name}, {"configuration", experiment->text}, {"identity", identity}, {"shard", shard},
        {"rtslab", RTS_VERSION},          {"sqlite", sqlite3_libversion()},    {"gsl", gsl_version},   {"glib", glib}};
    g_autoptr(GHashTable) settings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < G_N_ELEMENTS(ours); i++)
        g_hash_table_insert(settings, g_strdup(ours[i][0]), g_strdup(ours[i][1]));
    for (const RtsSetting *setting = rts_settings; setting->name != NULL; setting++) {
        const char *text = rts_setting_text(setting, experiment->settings);
        if ((setting->group & experiment->study->settings) && text != NULL)
            g_hash_table_insert(settings, g_strdup(setting->name), g_strdup(text));
    }
    rts_outputs_remove(results->folder);
    return rts_results_begin(results->database, settings, error);
}

static gboolean run_on(const RtsExperiment *experiment, gpointer inputs, RtsHash hash, const char *folder,
                       const RtsRunOptions *options, gboolean *failed, GError **error)
{
    const RtsStudy *study = experiment->study;
    g_autofree char *identity = in_hex(hash);
    g_autofree char *shard = g_strdup_printf("%u/%u", options->shard + 1, options->shard_count);
    g_autofree char *stamp =
        in_hex(rts_hash_text(rts_hash_text(rts_hash_number(hash, options->build), shard), experiment->text));
    g_autoptr(RtsResults) results = rts_results_open(folder, study->name, error);
    if (results == NULL || !check_shard(results, shard, error))
        return FALSE;

    sqlite3 *database = results->database;
    const gboolean is_current =
        rts_results_are_complete(database, stamp) && (study->holds == NULL || study->holds(database));
    const gboolean has_work = study->merge != NULL || options->shard == 0;
    if (!is_current && (!begin(results, experiment, identity, shard, error) ||
                        (has_work && !study->run(inputs, experiment->settings, database, options, error)) ||
                        !rts_results_finish(database, study->analyse, stamp, options->jobs, error)))
        return FALSE;
    *failed |= !rts_results_warn(results, study->outline);
    if (options->shard_count > 1) {
        printf("%s: shard %s is in %s; join all shards with 'rtslab merge'.\n", experiment->name, shard, folder);
        return TRUE;
    }
    return (rts_outputs_current(folder, stamp) ||
            rts_report_write(results, study->outline, options->jobs, FALSE, error)) &&
           rts_headline_print(results, study->outline, error);
}

gboolean rts_experiment_run(const RtsExperiment *experiment, const char *out, const RtsRunOptions *options,
                            gboolean *failed, GError **error)
{
    RtsHash hash = rts_hash_text(rts_hash_text(0, RTS_VERSION), experiment->name);
    gpointer inputs = experiment->study->identify(experiment->settings, options->jobs, &hash, error);
    g_autofree char *folder = g_build_filename(out, experiment->name, NULL);
    const gboolean done = inputs != NULL && run_on(experiment, inputs, hash, folder, options, failed, error);
    g_clear_pointer(&inputs, experiment->study->free);
    return done;
}
