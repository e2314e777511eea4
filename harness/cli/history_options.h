/* What the history commands share. */
#pragma once

#include "harness/cli/command.h"
#include "harness/experiment/settings.h"
#include "harness/history/sources.h"
#include "results/table.h"

/* Reads the command's own options and the settings of those groups. The operands, `least` or more, are the sources. */
RtsSettings *rts_history_parse(const RtsCommand *command, char **words, const GOptionEntry *options,
                               RtsSettingGroups groups, guint least, GError **error);

/* `analyse` and `evaluate`: prints the table that --table names or else these, which end with NULL; or takes --out. */
gboolean rts_history_show(const RtsCommand *command, char **words, RtsSettingGroups groups,
                          const RtsNamedTable *const *defaults, GError **error);
