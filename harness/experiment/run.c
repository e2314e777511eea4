/*
 * The life of a RESULTS folder. Its setting `state` is "unfinished" from before the first change until after the last,
 * and `stamp` then says what the results are of, so that a run with the same stamp has nothing to do.
 */
#include <gsl/gsl_version.h>
#include <stdio.h>

#include "core/error.h"
#include "harness/experiment/experiment.h"
#include "harness/experiment/report.h"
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
    rts_outputs_remove(results->folder);
    return rts_database_execute(results->database, "BEGIN; DELETE FROM failure", error) &&
           rts_database_run(results->database, error,
                            "REPLACE INTO setting VALUES ('state', 'unfinished'), ('experiment', ?),"
                            " ('configuration', ?), ('identity', ?), ('shard', ?), ('rtslab', '" RTS_VERSION "'),"
                            " ('sqlite', sqlite_version()), ('gsl', ?), ('glib', ?)",
                            "ssssss", experiment->name, experiment->text, identity, shard, gsl_version, glib) &&
           rts_database_execute(results->database, "COMMIT", error);
}

gboolean rts_results_finish(const RtsResults *results, const RtsStudy *study, const char *stamp, guint jobs,
                            GError **error)
{
    const gboolean analyses = study->analyse != NULL && rts_setting_is(results->database, "shard", RTS_WHOLE);
    return rts_database_execute(results->database, "BEGIN", error) &&
           (!analyses || study->analyse(results->database, jobs, error)) &&
           rts_setting_put(results->database, "stamp", stamp, error) &&
           rts_setting_put(results->database, "state", "finished", error) &&
           rts_database_execute(results->database, "COMMIT", error);
}

static gboolean is_current(sqlite3 *database, const char *stamp)
{
    g_autofree char *failures = rts_failure_list(database);
    return rts_setting_is(database, "state", "finished") && rts_setting_is(database, "stamp", stamp) &&
           *failures == '\0';
}

gboolean rts_experiment_run(const RtsExperiment *experiment, const char *out, const RtsRunOptions *options,
                            gboolean *failed, GError **error)
{
    const RtsStudy *study = experiment->study;
    RtsHash hash = rts_hash_text(rts_hash_text(0, RTS_VERSION), experiment->name);
    if (!study->identify(experiment->settings, options->jobs, &hash, error))
        return FALSE;
    g_autofree char *identity = in_hex(hash);
    g_autofree char *shard = g_strdup_printf("%u/%u", options->shard + 1, options->shard_count);
    g_autofree char *stamp =
        in_hex(rts_hash_text(rts_hash_text(rts_hash_number(hash, options->build), shard), experiment->text));
    g_autofree char *folder = g_build_filename(out, experiment->name, NULL);
    g_autoptr(RtsResults) results = rts_results_open(folder, study->name, study->schema, error);
    if (results == NULL || !check_shard(results, shard, error))
        return FALSE;

    const gboolean has_work = study->merge != NULL || options->shard == 0;
    if (!is_current(results->database, stamp) &&
        (!begin(results, experiment, identity, shard, error) ||
         (has_work && !study->run(experiment->settings, results->database, options, error)) ||
         !rts_results_finish(results, study, stamp, options->jobs, error)))
        return FALSE;
    *failed |= !rts_results_warn(results, study);
    if (options->shard_count > 1) {
        printf("%s: shard %s is in %s; join all shards with 'rtslab merge'.\n", experiment->name, shard, folder);
        return TRUE;
    }
    return (rts_outputs_current(folder, stamp) || rts_report_write(results, study, options->jobs, error)) &&
           rts_headline_print(results, study, error);
}
