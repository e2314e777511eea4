/* The experiment of Augustsson: techniques that live through a history. */
#include "harness/experiment/study.h"
#include "harness/history/evaluate.h"
#include "harness/history/sources.h"

/* By what was read, so that it does not matter where the history lies or in which form. */
static gpointer identify(const RtsSettings *settings, G_GNUC_UNUSED guint jobs, RtsHash *identity, GError **error)
{
    RtsHistory *history = rts_history_load(&settings->history, error);
    if (history == NULL)
        return NULL;
    for (const RtsSetting *setting = rts_settings; setting->name != NULL; setting++)
        if (setting->group & RTS_SETS_EVALUATING)
            *identity = rts_hash_text(*identity, rts_setting_text(setting, settings));
    for (guint test = 0; test < history->tests->len; test++)
        *identity = rts_hash_text(*identity, history->tests->pdata[test]);
    for (guint i = 0; i < history->sessions->len; i++) {
        const RtsSession *session = rts_history_session(history, i);
        *identity = rts_hash_bytes(rts_hash_text(*identity, session->name), session->statuses, session->length);
        if (session->durations != NULL)
            *identity = rts_hash_bytes(*identity, session->durations, session->length * sizeof(float));
    }
    return history;
}

static gboolean run(gpointer history, const RtsSettings *settings, sqlite3 *database, const RtsRunOptions *options,
                    GError **error)
{
    return rts_history_evaluate(history, &settings->history, RTS_EVALUATE_ALL, options->jobs, database, error);
}

const RtsStudy rts_history_study = {
    .name = RTS_HISTORY_STUDY,
    .key = "history",
    .settings = RTS_SETS_SOURCES | RTS_SETS_EVALUATING,
    .identify = identify,
    .free = (GDestroyNotify)rts_history_free,
    .run = run,
    .outline = &rts_history_outline,
};
