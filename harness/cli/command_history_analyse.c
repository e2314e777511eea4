#include "harness/cli/history_options.h"
#include "results/history/tables.h"

static gboolean run(const RtsCommand *command, char **words, GError **error)
{
    const RtsNamedTable *const tables[] = {&rts_history_summary, &rts_history_spread, &rts_history_failing,
                                           &rts_history_flipping, NULL};
    return rts_history_show(command, words, RTS_SETS_READING | RTS_SETS_PREPARING, tables, error);
}

const RtsCommand rts_command_history_analyse = {
    .name = "history analyse",
    .operands = "HISTORY...",
    .summary = "Show how dense a history's fails and nulls are, and which tests fail and flip.",
    .example = "rtslab history analyse nightly.db --out out/nightly",
    .run = run,
};
