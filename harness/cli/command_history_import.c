#include <glib/gstdio.h>
#include <stdio.h>

#include "core/error.h"
#include "harness/cli/history_options.h"
#include "harness/history/store.h"

static void print_counts(const char *path, const RtsImportCounts *counts)
{
    printf("Sessions: %u added, %u replaced, %u there already.\n", counts->added, counts->replaced, counts->unchanged);
    if (counts->added + counts->replaced > 0)
        printf("Results taken in: %" G_GUINT64_FORMAT " passed, %" G_GUINT64_FORMAT " failed, %" G_GUINT64_FORMAT
               " skipped.\n",
               counts->cells[RTS_STATUS_PASSED], counts->cells[RTS_STATUS_FAILED],
               counts->cells[RTS_STATUS_SKIPPED] + counts->cells[RTS_STATUS_NULL]);
    printf("%s has %u test%s in %u session%s.\n", path, counts->tests, counts->tests == 1 ? "" : "s", counts->sessions,
           counts->sessions == 1 ? "" : "s");
}

static gboolean run(const RtsCommand *command, char **words, GError **error)
{
    RtsImportOptions options = {0};
    const GOptionEntry entries[] = {
        {"replace", 0, 0, G_OPTION_ARG_NONE, &options.replace, "Replace a session that is there with other results",
         NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(RtsSettings) settings = rts_history_parse(command, words, entries, RTS_SETS_READING, 2, error);
    if (settings == NULL)
        return FALSE;
    const char *path = settings->history.sources[0];
    GStatBuf file;
    if (g_stat(path, &file) == 0 && file.st_size > 0 && !rts_is_history_store(path))
        return rts_fail(error, RTS_ERROR_INPUT, "%s is no imported history; name first the file to make or to add to",
                        path);
    g_autoptr(RtsHistory) history =
        rts_history_read((const char *const *)settings->history.sources + 1, &settings->history.reading, error);
    RtsImportCounts counts;
    options.keep_order = settings->history.reading.keep_order;
    if (history == NULL || !rts_history_store_add(path, history, options, &counts, error))
        return FALSE;
    print_counts(path, &counts);
    return TRUE;
}

const RtsCommand rts_command_history_import = {
    .name = "history import",
    .operands = "HISTORY SOURCE...",
    .summary = "Add tables, matrices or test reports to a history, which is made if missing.",
    .example = "rtslab history import nightly.db build/reports --session 2024-12-31",
    .run = run,
};
