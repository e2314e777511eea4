#include "core/error.h"
#include "core/text.h"
#include "harness/cli/history_options.h"
#include "harness/history/export.h"

static gboolean find_model(const char *name, RtsDataModel *model, GError **error)
{
    static const char *const names[] = {"raw", "status", "selection", "evaluation", NULL};
    for (*model = RTS_MODEL_RAW; names[*model] != NULL; ++*model)
        if (name == NULL || g_ascii_strcasecmp(name, names[*model]) == 0)
            return TRUE;
    g_autofree char *hint = rts_text_suggest(name, names);
    return rts_fail(error, RTS_ERROR_USAGE, "no data model '%s'%s", name, hint);
}

static gboolean run(const RtsCommand *command, char **words, GError **error)
{
    g_autofree char *name = NULL;
    const GOptionEntry entries[] = {
        {"model", 'm', 0, G_OPTION_ARG_FILENAME, &name, "raw (the default), status, selection or evaluation", "NAME"},
        G_OPTION_ENTRY_NULL,
    };
    const RtsSettingGroups groups =
        RTS_SETS_READING | RTS_SETS_PREPARING | RTS_SETS_SELECTING | RTS_SETS_ONE_TECHNIQUE | RTS_SETS_REPLAYING;
    g_autoptr(RtsSettings) settings = rts_history_parse(command, words, entries, groups, 1, error);
    RtsDataModel model = RTS_MODEL_RAW;
    if (settings == NULL || !find_model(name, &model, error))
        return FALSE;
    for (const RtsSetting *setting = rts_settings; model == RTS_MODEL_RAW && setting->name != NULL; setting++)
        if (setting->group != RTS_SETS_READING && (setting->group & groups) &&
            g_hash_table_contains(settings->typed, setting->name))
            return rts_fail(error, RTS_ERROR_USAGE, "--%s does not apply to the raw data; choose another --model",
                            setting->name);
    const gboolean selects = model >= RTS_MODEL_SELECTION || g_hash_table_contains(settings->typed, "technique");
    g_autoptr(RtsHistory) history = rts_history_load(&settings->history, error);
    return history != NULL && rts_model_write(history, model, &settings->history,
                                              selects ? &settings->history.technique : NULL, stdout, error);
}

const RtsCommand rts_command_history_export = {
    .name = "history export",
    .operands = "HISTORY...",
    .summary = "Print a history, or a technique's way through it, as a matrix in CSV.",
    .example = "rtslab history export nightly.db --model selection --technique faz --share 0.4",
    .run = run,
};
