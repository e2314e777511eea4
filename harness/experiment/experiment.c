#include "harness/experiment/experiment.h"

#include <string.h>

#include "core/error.h"
#include "core/ini.h"
#include "core/text.h"

#define DEFAULT_FILE "experiments.conf"

static const RtsStudy *const studies[] = {
    &rts_selection_study,
    &rts_history_study,
};

const RtsStudy *rts_study_of(const RtsResults *results, GError **error)
{
    g_autofree char *name = rts_setting_get(results->database, "study");
    for (guint i = 0; i < G_N_ELEMENTS(studies); i++)
        if (g_str_equal(studies[i]->name, name))
            return studies[i];
    rts_fail(error, RTS_ERROR_STORE, "%s holds a '%s' experiment, which this rtslab does not know", results->folder,
             name);
    return NULL;
}

RtsResults *rts_results_open_whole(const char *folder, gboolean exclusive, const RtsStudy **study, GError **error)
{
    g_autoptr(RtsResults) results = rts_results_open_finished(folder, exclusive, error);
    if (results == NULL)
        return NULL;
    g_autofree char *shard = rts_setting_get(results->database, "shard");
    if (!g_str_equal(shard, RTS_WHOLE)) {
        rts_fail(error, RTS_ERROR_INPUT, "%s is only shard %s; join all shards with 'rtslab merge'", folder, shard);
        return NULL;
    }
    *study = rts_study_of(results, error);
    return *study != NULL ? g_steal_pointer(&results) : NULL;
}

static char *default_path(void)
{
    g_autofree char *folder = rts_shipped_folder();
    return folder == NULL || g_file_test(DEFAULT_FILE, G_FILE_TEST_EXISTS)
               ? g_strdup(DEFAULT_FILE)
               : g_build_filename(folder, DEFAULT_FILE, NULL);
}

static void experiment_free(gpointer data)
{
    RtsExperiment *experiment = data;
    rts_settings_free(experiment->settings);
    g_free(experiment->name);
    g_free(experiment->text);
    g_free(experiment);
}

/* The section that has `index` others before it. */
static char *section_text(char *const *lines, guint index)
{
    GString *text = g_string_new(NULL);
    for (guint headers = 0; *lines != NULL; lines++) {
        const char *line = g_strstrip(*lines);
        headers += line[0] == '[';
        if (headers == index + 1 && strchr("#;", line[0]) == NULL)
            g_string_append_printf(text, "%s\n", line);
    }
    return g_string_free(text, FALSE);
}

static const RtsStudy *choose_study(const RtsIni *ini, const char *section, GError **error)
{
    if (strchr(section, '/') != NULL || section[0] == '.') {
        rts_ini_fail(ini, section, NULL, error,
                     "an experiment names its folder, so it cannot hold '/' or start with '.'");
        return NULL;
    }
    for (guint i = G_N_ELEMENTS(studies) - 1; i > 0; i--) {
        g_autofree char *value = rts_ini_text(ini, section, studies[i]->key, NULL);
        if (value != NULL)
            return studies[i];
    }
    return studies[0]; /* it names a misspelt key, or the missing one */
}

static RtsSettings *read_settings(const RtsIni *ini, const char *section, const RtsStudy *study, const char *folder,
                                  GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_autoptr(GHashTable) typed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (const RtsSetting *setting = rts_settings; setting->name != NULL; setting++) {
        if (!(setting->group & study->settings))
            continue;
        g_strv_builder_add(builder, setting->name);
        char *text = rts_ini_text(ini, section, setting->name, NULL);
        if (text != NULL)
            g_hash_table_insert(typed, g_strdup(setting->name), text);
    }
    g_auto(GStrv) keys = g_strv_builder_end(builder);
    if (!rts_ini_check_keys(ini, section, (const char *const *)keys, error))
        return NULL;
    if (!g_hash_table_contains(typed, study->key)) {
        rts_ini_fail(ini, section, NULL, error, "[%s] needs 'subjects = FOLDER, ...' or 'history = FILE'", section);
        return NULL;
    }
    g_autoptr(GError) cause = NULL;
    const char *faulty = NULL;
    RtsSettings *settings = rts_settings_new(study->settings, g_steal_pointer(&typed), folder, &faulty, &cause);
    if (settings == NULL)
        rts_ini_fail(ini, section, faulty, error, "%s: %s", faulty, cause->message);
    return settings;
}

static gboolean check_names(const char *path, char *const *names, const char *const *sections, GError **error)
{
    for (; *names != NULL; names++) {
        if (!g_strv_contains(sections, *names)) {
            g_autofree char *hint = rts_text_suggest(*names, sections);
            return rts_fail(error, RTS_ERROR_USAGE, "%s has no experiment '%s'%s", path, *names, hint);
        }
    }
    return *sections != NULL || rts_fail(error, RTS_ERROR_INPUT, "%s has no [section], so no experiment", path);
}

GPtrArray *rts_experiments_read(const char *path, char *const *names, GError **error)
{
    g_autofree char *file = path != NULL ? g_strdup(path) : default_path();
    g_autoptr(RtsIni) ini = rts_ini_read(file, error);
    g_auto(GStrv) lines = ini != NULL ? rts_text_read_lines(file, error) : NULL;
    if (lines == NULL)
        return NULL;
    g_auto(GStrv) sections = rts_ini_sections(ini);
    if (!check_names(file, names, (const char *const *)sections, error))
        return NULL;
    g_autofree char *absolute = g_canonicalize_filename(file, NULL), *folder = g_path_get_dirname(absolute);
    g_autoptr(GPtrArray) experiments = g_ptr_array_new_with_free_func(experiment_free);
    for (guint i = 0; sections[i] != NULL; i++) {
        if (*names != NULL && !g_strv_contains((const char *const *)names, sections[i]))
            continue;
        const RtsStudy *study = choose_study(ini, sections[i], error);
        RtsSettings *settings = study != NULL ? read_settings(ini, sections[i], study, folder, error) : NULL;
        if (settings == NULL)
            return NULL;
        const RtsExperiment experiment = {g_strdup(sections[i]), section_text(lines, i), study, settings};
        g_ptr_array_add(experiments, g_memdup2(&experiment, sizeof experiment));
    }
    return g_steal_pointer(&experiments);
}
