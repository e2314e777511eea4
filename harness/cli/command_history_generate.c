#include "core/error.h"
#include "harness/cli/command.h"
#include "harness/history/store.h"
#include "harness/history/synthetic.h"

static gboolean run(const RtsCommand *command, char **words, GError **error)
{
    int tests = RTS_THESIS_TESTS, sessions = RTS_THESIS_SESSIONS;
    gint64 seed = 1;
    const GOptionEntry entries[] = {
        {"tests", 0, 0, G_OPTION_ARG_INT, &tests, "Default: 4600", "N"},
        {"sessions", 0, 0, G_OPTION_ARG_INT, &sessions, "Default: 400", "N"},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &seed, "Default: 1", "N"},
        G_OPTION_ENTRY_NULL,
    };
    g_auto(GStrv) operands = rts_command_parse(command, words, entries, 1, 1, error);
    if (operands == NULL)
        return FALSE;
    if (tests < 1 || sessions < 1 || seed < 0)
        return rts_fail(error, RTS_ERROR_USAGE,
                        "--tests and --sessions take a number from 1 up, and --seed one from 0");
    if (g_file_test(operands[0], G_FILE_TEST_EXISTS))
        return rts_fail(error, RTS_ERROR_INPUT, "%s exists; a synthetic history is never mixed into another",
                        operands[0]);
    g_autoptr(RtsHistory) history = rts_history_synthesize((guint)tests, (guint)sessions, (guint64)seed, error);
    RtsImportCounts counts;
    return history != NULL && rts_history_store_add(operands[0], history, (RtsImportOptions){0}, &counts, error);
}

const RtsCommand rts_command_history_generate = {
    .name = "history generate",
    .operands = "HISTORY",
    .summary = "Make a synthetic history, to try the other commands on.",
    .example = "rtslab history generate synthetic.db --tests 500 --sessions 100",
    .run = run,
};
