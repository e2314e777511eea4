/* What the history commands share. */
#pragma once

#include "harness/cli/command.h"
#include "harness/history/study.h"
#include "results/table.h"

/* Reads the command's own options and the settings of those groups. The operands, `least` or more, are the sources. */
RtsHistorySettings *rts_history_parse(const RtsCommand *command, char **words, const GOptionEntry *options,
                                      RtsSettingGroups groups, guint least, GError **error);

/* The one that --technique names, or else adaptive. */
const RtsHistoryTechnique *rts_history_technique(RtsHistorySettings *settings);

/* `analyse` and `evaluate`: prints the table that --table names or else these, which end with NULL; or takes --out. */
gboolean rts_history_show(const RtsCommand *command, char **words, RtsSettingGroups groups,
                          const RtsNamedTable *const *defaults, GError **error);
