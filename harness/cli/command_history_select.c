#include <math.h>
#include <stdio.h>

#include "core/error.h"
#include "harness/cli/history_options.h"
#include "harness/history/ctest.h"
#include "harness/history/next_session.h"
#include "harness/history/read/words.h"

static gboolean set_budget(RtsSettings *settings, const char *time, GError **error)
{
    if (time == NULL)
        return TRUE;
    if (g_hash_table_contains(settings->typed, "share"))
        return rts_fail(error, RTS_ERROR_USAGE, "give --share or --time, not both");
    settings->history.budget.kind = RTS_BUDGET_SECONDS;
    return rts_word_duration(time, 1, &settings->history.budget.amount) ||
           rts_fail(error, RTS_ERROR_USAGE, "--time: write a duration as 90s, 20min or 1.5h, not '%s'", time);
}

static void explain(const RtsNextSession *next)
{
    fprintf(stderr, "rtslab: selected %u of %u tests", next->tests->len, next->candidate_count);
    if (!isnan(next->cost))
        fprintf(stderr, ", expected to take %.1f of %.1f seconds", next->cost, next->total_cost);
    fputc('\n', stderr);
    if (next->forgotten_count > 0)
        rts_warn("tests that have long been absent are taken as removed (%u); --tests names those that exist",
                 next->forgotten_count);
    if (next->oversized_count > 0)
        rts_warn("tests that take longer than the whole budget are never selected (%u)", next->oversized_count);
}

static gboolean print_tests(const RtsHistory *history, const GArray *tests, gboolean as_regex, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < tests->len; i++)
        g_ptr_array_add(names, history->tests->pdata[g_array_index(tests, guint, i)]);
    for (guint i = 0; !as_regex && i < names->len; i++)
        puts(names->pdata[i]);
    g_autofree char *regex = as_regex ? rts_ctest_regex(names, error) : NULL;
    if (regex != NULL)
        puts(regex);
    return !as_regex || regex != NULL;
}

static gboolean run(const RtsCommand *command, char **words, GError **error)
{
    g_autofree char *time = NULL, *list = NULL;
    gboolean as_regex = FALSE;
    const GOptionEntry entries[] = {
        {"time", 0, 0, G_OPTION_ARG_FILENAME, &time, "In place of --share: what fits in 90s, 20min, 1.5h", "DURATION"},
        {"tests", 0, 0, G_OPTION_ARG_FILENAME, &list, "Today's tests, one a line or as 'ctest -N' lists them", "FILE"},
        {"regex", 0, 0, G_OPTION_ARG_NONE, &as_regex, "Print an expression for 'ctest -R', not a name a line", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(RtsSettings) settings = rts_history_parse(
        command, words, entries, RTS_SETS_READING | RTS_SETS_SELECTING | RTS_SETS_ONE_TECHNIQUE, 1, error);
    if (settings == NULL || !set_budget(settings, time, error) ||
        (list != NULL && (settings->history.reading.more_tests = rts_test_list_read(list, error)) == NULL))
        return FALSE;
    g_autoptr(RtsHistory) history = rts_history_load(&settings->history, error);
    RtsNextSession next;
    if (history == NULL || !rts_next_session_select(history, &settings->history, &next, error))
        return FALSE;
    g_autoptr(GArray) tests = next.tests;
    explain(&next);
    return print_tests(history, tests, as_regex, error);
}

const RtsCommand rts_command_history_select = {
    .name = "history select",
    .operands = "HISTORY...",
    .summary = "Print the tests to run tonight, best first.",
    .example = "rtslab history select nightly.db --share 0.4 > tonight.txt && ctest --tests-from-file tonight.txt",
    .run = run,
};
