#include "harness/cli/history_options.h"

#include <stdio.h>

#include "core/error.h"
#include "harness/experiment/experiment.h"
#include "harness/history/evaluate.h"
#include "results/history/tables.h"
#include "results/table_format.h"

RtsSettings *rts_history_parse(const RtsCommand *command, char **words, const GOptionEntry *options,
                               RtsSettingGroups groups, guint least, GError **error)
{
    g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    for (; options->long_name != NULL; options++)
        g_array_append_vals(entries, options, 1);
    guint count = 0;
    while (rts_settings[count].name != NULL)
        count++;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free), helps = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(texts, (gint)count);
    for (guint i = 0; i < count; i++) {
        const RtsSetting *setting = &rts_settings[i];
        if (!(setting->group & groups))
            continue;
        char *help = setting->fallback != NULL ? g_strdup_printf("%s (default: %s)", setting->help, setting->fallback)
                                               : g_strdup(setting->help);
        g_ptr_array_add(helps, help);
        g_array_append_vals(
            entries, &(GOptionEntry){setting->name, 0, 0, G_OPTION_ARG_FILENAME, &texts->pdata[i], help, setting->form},
            1);
    }
    g_auto(GStrv) sources =
        rts_command_parse(command, words, &g_array_index(entries, GOptionEntry, 0), least, G_MAXUINT, error);
    if (sources == NULL)
        return NULL;
    GHashTable *typed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < count; i++)
        if (texts->pdata[i] != NULL)
            g_hash_table_insert(typed, g_strdup(rts_settings[i].name), g_steal_pointer(&texts->pdata[i]));
    const char *faulty = NULL;
    RtsSettings *settings = rts_settings_new(groups, typed, NULL, &faulty, error);
    if (settings != NULL)
        settings->history.sources = g_steal_pointer(&sources);
    else
        g_prefix_error(error, "--%s: ", faulty);
    return settings;
}

/* Leaves in the folder what `rtslab run` would for a section with these settings. */
static gboolean report(RtsSettings *settings, gboolean compares, const char *folder, guint jobs, GError **error)
{
    if (!compares) {
        settings->history.techniques = g_new0(char *, 1);
        g_hash_table_insert(settings->typed, g_strdup("techniques"), g_strdup("none"));
    }
    g_hash_table_insert(settings->typed, g_strdup("history"), g_strjoinv(", ", settings->history.sources));
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    g_autofree char *out = g_path_get_dirname(absolute), *name = g_path_get_basename(absolute);
    g_autoptr(GString) section = g_string_new(NULL);
    g_string_printf(section, "[%s]\n", name);
    for (const RtsSetting *setting = rts_settings; setting->name != NULL; setting++)
        if ((setting->group & rts_history_study.settings) && g_hash_table_contains(settings->typed, setting->name))
            g_string_append_printf(section, "%s = %s\n", setting->name, rts_setting_text(setting, settings));
    RtsRunOptions options = {.jobs = jobs, .shard_count = 1};
    gboolean failed = FALSE;
    return rts_build_identify(&options.build, error) &&
           rts_experiment_run(&(RtsExperiment){name, section->str, &rts_history_study, settings}, out, &options,
                              &failed, error);
}

static RtsEvaluationParts parts_for(const RtsNamedTable *named)
{
    if (named == &rts_history_metrics || named == &rts_history_sliding || named == &rts_history_reach)
        return RTS_EVALUATE_SLIDING;
    return named == &rts_history_table3 ? RTS_EVALUATE_SCENARIOS : named == &rts_history_curve ? RTS_EVALUATE_CURVE : 0;
}

/* A file of CSV holds one table, the first. */
static gboolean print_tables(const RtsSettings *settings, const RtsNamedTable *const *tables, RtsFormat format,
                             guint jobs, GError **error)
{
    g_autoptr(RtsHistory) history = rts_history_load(&settings->history, error);
    g_autoptr(sqlite3) database = history != NULL ? rts_results_temporary(RTS_HISTORY_STUDY, error) : NULL;
    if (database == NULL ||
        !rts_history_evaluate(history, &settings->history, parts_for(tables[0]), jobs, database, error))
        return FALSE;
    for (guint i = 0; tables[i] != NULL && (i == 0 || format != RTS_FORMAT_CSV); i++) {
        g_autoptr(RtsTable) table = rts_named_table_make(tables[i], database, error);
        if (table == NULL)
            return FALSE;
        g_autofree char *text = rts_table_format(table, format);
        printf("%s%s", i > 0 ? "\n" : "", text);
    }
    return TRUE;
}

gboolean rts_history_show(const RtsCommand *command, char **words, RtsSettingGroups groups,
                          const RtsNamedTable *const *defaults, GError **error)
{
    const gboolean compares = (groups & RTS_SETS_COMPARING) != 0;
    g_autofree char *format_name = NULL, *table = NULL, *out = NULL;
    int jobs = rts_command_default_jobs();
    const GOptionEntry entries[] = {
        {"table", 't', 0, G_OPTION_ARG_FILENAME, &table,
         compares ? "3 (the default), metrics, sliding, curve or reach"
                  : "Only one of summary, spread, failing, flipping, tests and sessions",
         "NAME"},
        RTS_FORMAT_OPTION(&format_name),
        {"out", 'o', 0, G_OPTION_ARG_FILENAME, &out, "Leave the report, with all figures and tables, in DIR", "DIR"},
        RTS_JOBS_OPTION(&jobs),
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(RtsSettings) settings = rts_history_parse(command, words, entries, groups, 1, error);
    RtsFormat format = RTS_FORMAT_TEXT;
    const RtsNamedTable *named[] = {NULL, NULL};
    if (settings == NULL || !rts_command_check_jobs(jobs, error) || !rts_format_find(format_name, &format, error) ||
        (table != NULL && (named[0] = rts_named_table_find(rts_history_tables, table, error)) == NULL))
        return FALSE;
    if (!compares && named[0] != NULL && parts_for(named[0]) != 0)
        return rts_fail(error, RTS_ERROR_USAGE, "the table '%s' is made by 'rtslab history evaluate'", table);
    const RtsNamedTable *const *tables = table != NULL ? named : defaults;
    if (out == NULL && parts_for(tables[0]) != RTS_EVALUATE_SLIDING &&
        (g_hash_table_contains(settings->typed, "share") || g_hash_table_contains(settings->typed, "window")))
        rts_warn("--share and --window change only the tables metrics, sliding and reach; a scenario has its own");
    if (out == NULL)
        return print_tables(settings, tables, format, (guint)jobs, error);
    if (table != NULL || format_name != NULL)
        return rts_fail(error, RTS_ERROR_USAGE,
                        "--out writes files in every format; 'rtslab table DIR' then prints one");
    return report(settings, compares, out, (guint)jobs, error);
}
