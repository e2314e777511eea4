#include "harness/history/study.h"

#include "core/error.h"
#include "harness/experiment/experiment.h"
#include "harness/history/analyse.h"
#include "harness/history/sources.h"
#include "harness/history/synthetic.h"
#include "plots/history/report.h"
#include "results/history/schema.h"
#include "results/history/sentences.h"
#include "results/history/tables.h"

#define KEY "history"

typedef struct {
    RtsHistorySettings *settings;
    RtsHistory *history; /* once identified */
} Work;

RtsHistory *rts_history_load(const RtsHistorySettings *settings, GError **error)
{
    return settings->sources != NULL
               ? rts_history_read((const char *const *)settings->sources, &settings->reading, error)
               : rts_history_synthesize(RTS_THESIS_TESTS, RTS_THESIS_SESSIONS, settings->seed, error);
}

static gboolean fill(const RtsHistory *history, const RtsHistorySettings *settings, RtsEvaluationParts parts,
                     guint jobs, sqlite3 *database, GError **error)
{
    g_autoptr(RtsTimeline) timeline = rts_timeline_new(history, &settings->preparation, error);
    return timeline != NULL && rts_database_execute(database, "BEGIN", error) && rts_history_clear(database, error) &&
           rts_history_analyse(timeline, settings, database, error) &&
           (parts == 0 || rts_history_evaluate(timeline, settings, parts, jobs, database, error)) &&
           rts_database_execute(database, "COMMIT", error);
}

sqlite3 *rts_history_examine(const RtsHistorySettings *settings, RtsEvaluationParts parts, guint jobs, GError **error)
{
    g_autoptr(RtsHistory) history = rts_history_load(settings, error);
    g_autoptr(sqlite3) database = NULL;
    const gboolean filled = history != NULL &&
                            (sqlite3_open(":memory:", &database) == SQLITE_OK || rts_database_fail(database, error)) &&
                            rts_database_execute(database, rts_history_schema, error) &&
                            fill(history, settings, parts, jobs, database, error);
    return filled ? g_steal_pointer(&database) : NULL;
}

static gboolean read_sources(RtsHistorySettings *settings, const RtsIni *ini, const char *section, const char *folder,
                             GError **error)
{
    g_auto(GStrv) sources = rts_ini_list(ini, section, KEY, "");
    if (sources[0] == NULL)
        return rts_ini_fail(ini, section, KEY, error, "name a file or a folder, or 'synthetic'");
    if (sources[1] == NULL && g_ascii_strcasecmp(sources[0], "synthetic") == 0)
        return TRUE;
    for (char **source = sources; *source != NULL; source++) {
        g_autofree char *typed = *source;
        *source = g_canonicalize_filename(typed, folder);
        if (!g_file_test(*source, G_FILE_TEST_EXISTS))
            return rts_ini_fail(ini, section, KEY, error, "no file or folder '%s'", typed);
    }
    settings->sources = g_steal_pointer(&sources);
    return TRUE;
}

static gpointer read_section(const RtsIni *ini, const char *section, const char *folder, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const RtsHistorySetting *setting = rts_history_settings; setting->name != NULL; setting++)
        if (setting->group & RTS_SETS_EXPERIMENT)
            g_strv_builder_add(builder, setting->name);
    g_strv_builder_add(builder, KEY);
    g_auto(GStrv) keys = g_strv_builder_end(builder);
    g_autoptr(RtsHistorySettings) settings = rts_history_settings_new();
    if (!rts_ini_check_keys(ini, section, (const char *const *)keys, error) ||
        !read_sources(settings, ini, section, folder, error))
        return NULL;
    for (char **key = keys; key[1] != NULL; key++) {
        g_autofree char *text = rts_ini_text(ini, section, *key, NULL);
        g_autoptr(GError) cause = NULL;
        if (text != NULL && !rts_history_set(settings, *key, text, &cause)) {
            rts_ini_fail(ini, section, *key, error, "%s: %s", *key, cause->message);
            return NULL;
        }
    }
    return g_memdup2(&(Work){.settings = g_steal_pointer(&settings)}, sizeof(Work));
}

static void free_work(gpointer data)
{
    Work *work = data;
    rts_history_settings_free(work->settings);
    g_clear_pointer(&work->history, rts_history_free);
    g_free(work);
}

/* By what was read, so that it does not matter where the history lies or in which form. */
static gboolean identify(gpointer data, G_GNUC_UNUSED guint jobs, RtsHash *identity, GError **error)
{
    Work *work = data;
    if (work->history == NULL && (work->history = rts_history_load(work->settings, error)) == NULL)
        return FALSE;
    const RtsHistory *history = work->history;
    for (const RtsHistorySetting *setting = rts_history_settings; setting->name != NULL; setting++)
        *identity = rts_hash_text(*identity, g_hash_table_lookup(work->settings->texts, setting->name));
    for (guint test = 0; test < history->tests->len; test++)
        *identity = rts_hash_text(*identity, history->tests->pdata[test]);
    for (guint i = 0; i < history->sessions->len; i++) {
        const RtsSession *session = rts_history_session(history, i);
        *identity = rts_hash_bytes(rts_hash_text(*identity, session->name), session->statuses, session->length);
        if (session->durations != NULL)
            *identity = rts_hash_bytes(*identity, session->durations, session->length * sizeof(float));
    }
    return TRUE;
}

static gboolean run(gpointer data, sqlite3 *database, const RtsRunOptions *options, GError **error)
{
    const Work *work = data;
    return fill(work->history, work->settings, RTS_EVALUATE_ALL, options->jobs, database, error);
}

const RtsStudy rts_history_study = {
    .name = "history",
    .key = KEY,
    .schema = rts_history_schema,
    .read = read_section,
    .free = free_work,
    .identify = identify,
    .run = run,
    .tables = rts_history_tables,
    .findings = rts_history_findings,
    .describe = rts_history_describe,
};

gboolean rts_history_report(RtsHistorySettings *settings, const char *folder, guint jobs, GError **error)
{
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    g_autofree char *out = g_path_get_dirname(absolute), *name = g_path_get_basename(absolute);
    g_autofree char *text = rts_history_section(settings, name);
    Work work = {.settings = settings};
    const RtsExperiment experiment = {.name = name, .text = text, .study = &rts_history_study, .settings = &work};
    RtsRunOptions options = {.jobs = jobs, .shard_count = 1};
    gboolean failed = FALSE;
    const gboolean done =
        rts_build_identify(&options.build, error) && rts_experiment_run(&experiment, out, &options, &failed, error);
    g_clear_pointer(&work.history, rts_history_free);
    return done;
}
