#include "harness/cli/history_options.h"

#include <stdio.h>

#include "core/error.h"
#include "results/history/tables.h"
#include "results/table_format.h"

RtsHistorySettings *rts_history_parse(const RtsCommand *command, char **words, const GOptionEntry *options,
                                      RtsSettingGroups groups, guint least, GError **error)
{
    g_autoptr(GArray) entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    for (; options->long_name != NULL; options++)
        g_array_append_vals(entries, options, 1);
    guint count = 0;
    while (rts_history_settings[count].name != NULL)
        count++;
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(texts, (gint)count);
    for (guint i = 0; i < count; i++) {
        const RtsHistorySetting *setting = &rts_history_settings[i];
        const GOptionEntry entry = {setting->name, 0, 0, G_OPTION_ARG_FILENAME, &texts->pdata[i], setting->help,
                                    setting->value};
        if (setting->group & groups)
            g_array_append_val(entries, entry);
    }
    g_autoptr(RtsHistorySettings) settings = rts_history_settings_new();
    settings->sources =
        rts_command_parse(command, words, &g_array_index(entries, GOptionEntry, 0), least, G_MAXUINT, error);
    if (settings->sources == NULL)
        return NULL;
    for (guint i = 0; i < count; i++)
        if (texts->pdata[i] != NULL &&
            !rts_history_set(settings, rts_history_settings[i].name, texts->pdata[i], error)) {
            g_prefix_error(error, "--%s: ", rts_history_settings[i].name);
            return NULL;
        }
    return g_steal_pointer(&settings);
}

const RtsHistoryTechnique *rts_history_technique(RtsHistorySettings *settings)
{
    if (settings->techniques == NULL)
        rts_history_set(settings, "technique", "adaptive", NULL);
    return &g_array_index(settings->techniques, RtsHistoryTechnique, 0);
}

static RtsEvaluationParts parts_for(const RtsNamedTable *named)
{
    if (named == &rts_history_metrics || named == &rts_history_sliding || named == &rts_history_reach)
        return RTS_EVALUATE_SLIDING;
    return named == &rts_history_table3 ? RTS_EVALUATE_SCENARIOS : named == &rts_history_curve ? RTS_EVALUATE_CURVE : 0;
}

/* A file of CSV holds one table, the first. */
static gboolean print_tables(const RtsHistorySettings *settings, const RtsNamedTable *const *tables, RtsFormat format,
                             guint jobs, GError **error)
{
    g_autoptr(sqlite3) database = rts_history_examine(settings, parts_for(tables[0]), jobs, error);
    for (guint i = 0; database != NULL && tables[i] != NULL && (i == 0 || format != RTS_FORMAT_CSV); i++) {
        g_autoptr(RtsTable) table = rts_named_table_make(tables[i], database, error);
        if (table == NULL)
            return FALSE;
        g_autofree char *text = rts_table_format(table, format);
        printf("%s%s", i > 0 ? "\n" : "", text);
    }
    return database != NULL;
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
    g_autoptr(RtsHistorySettings) settings = rts_history_parse(command, words, entries, groups, 1, error);
    RtsFormat format = RTS_FORMAT_TEXT;
    const RtsNamedTable *named[] = {NULL, NULL};
    if (settings == NULL || !rts_command_check_jobs(jobs, error) || !rts_format_find(format_name, &format, error) ||
        (table != NULL && (named[0] = rts_named_table_find(rts_history_tables, table, error)) == NULL))
        return FALSE;
    if (!compares && named[0] != NULL && parts_for(named[0]) != 0)
        return rts_fail(error, RTS_ERROR_USAGE, "the table '%s' is made by 'rtslab history evaluate'", table);
    const RtsNamedTable *const *tables = table != NULL ? named : defaults;
    if (out == NULL && parts_for(tables[0]) != RTS_EVALUATE_SLIDING &&
        (g_hash_table_contains(settings->texts, "share") || g_hash_table_contains(settings->texts, "window")))
        rts_warn("--share and --window change only the tables metrics, sliding and reach; a scenario has its own");
    if (out == NULL)
        return print_tables(settings, tables, format, (guint)jobs, error);
    if (table != NULL || format_name != NULL)
        return rts_fail(error, RTS_ERROR_USAGE,
                        "--out writes files in every format; 'rtslab table DIR' then prints one");
    return (compares || rts_history_set(settings, "techniques", "none", error)) &&
           rts_history_report(settings, out, (guint)jobs, error);
}
