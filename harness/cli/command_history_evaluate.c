#include "harness/cli/history_options.h"
#include "results/history/tables.h"

static gboolean run(const RtsCommand *command, char **words, GError **error)
{
    return rts_history_show(command, words, RTS_SETS_EVALUATING,
                            (const RtsNamedTable *const[]){&rts_history_table3, NULL}, error);
}

const RtsCommand rts_command_history_evaluate = {
    .name = "history evaluate",
    .operands = "HISTORY...",
    .summary = "Compare history-based techniques by replaying a history.",
    .example = "rtslab history evaluate results.csv --scenarios tsr40,for10/5 --format csv",
    .run = run,
};
