#include <math.h>
#include <stdio.h>

#include "core/error.h"
#include "core/text.h"
#include "harness/cli/history_options.h"
#include "harness/cli/selection.h"
#include "harness/history/next_session.h"
#include "harness/history/read/words.h"
#include "harness/history/test_list.h"
#include "harness/runners/command.h"
#include "harness/subject/settings.h"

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

/* What a runner calls the test, or the program that holds it. */
static char *runners_name(const RtsHistory *history, char *name)
{
    const RtsCaseAddress *address = g_hash_table_lookup(history->cases, name);
    return address != NULL ? address->program : name;
}

static gboolean find_runner(const char *name, RtsRunnerKind *runner, GError **error)
{
    g_auto(GStrv) names = g_strdupv(GSIZE_TO_POINTER(GPOINTER_TO_SIZE(rts_runner_names())));
    g_clear_pointer(&names[RTS_RUNNER_MAKE], g_free); /* it cannot run a test by name */
    for (*runner = RTS_RUNNER_NONE; names[*runner] != NULL; ++*runner)
        if (name == NULL || g_ascii_strcasecmp(name, names[*runner]) == 0)
            return TRUE;
    g_autofree char *hint = rts_text_suggest(name, (const char *const *)names);
    return rts_fail(error, RTS_ERROR_USAGE, "no runner '%s'%s", name, hint);
}

/* Cases of one program are neighbours by name, and so can share a run. */
static char *command_for(const RtsHistory *history, GPtrArray *names, const char *runner_name, GError **error)
{
    RtsRunnerKind runner = RTS_RUNNER_NONE;
    if (!find_runner(runner_name, &runner, error))
        return NULL;
    g_ptr_array_sort(names, rts_text_compare_names);
    g_autoptr(GHashTable) programs = rts_case_programs(history->cases);
    g_autoptr(GPtrArray) reruns = g_ptr_array_new_with_free_func((GDestroyNotify)rts_rerun_free);
    for (guint i = 0; i < names->len; i++) {
        const RtsCaseAddress *address = g_hash_table_lookup(history->cases, names->pdata[i]);
        const char *test = runners_name(history, names->pdata[i]);
        if (runner_name == NULL && !g_hash_table_contains(programs, test)) {
            rts_fail(error, RTS_ERROR_USAGE,
                     "the history does not say how '%s' is run; give --runner ctest, meson or automake, or none if it "
                     "is a program",
                     test);
            return NULL;
        }
        g_autofree char *path = g_strconcat(*test == '/' ? "" : "./", test, NULL);
        const RtsRerun rerun = {.test = runner == RTS_RUNNER_NONE ? rts_pool_quote(path) : g_strdup(test),
                                .filter = address != NULL ? g_strdup(address->filter) : NULL};
        g_ptr_array_add(reruns, g_memdup2(&rerun, sizeof rerun));
    }
    return rts_command_line(runner, reruns, NULL, NULL);
}

static gboolean print_tests(const RtsHistory *history, const GArray *tests, RtsSelectionFormat format,
                            gboolean as_regex, const char *runner, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (guint i = 0; i < tests->len; i++) {
        char *name = history->tests->pdata[g_array_index(tests, guint, i)];
        g_ptr_array_add(names, as_regex ? runners_name(history, name) : name);
    }
    if (!as_regex && format == RTS_PRINT_NAMES) {
        for (guint i = 0; i < names->len; i++)
            puts(names->pdata[i]);
        return TRUE;
    }
    g_autofree char *line = as_regex ? rts_ctest_regex(names, error)
                                     : command_for(history, names, runner != NULL ? runner : history->runner, error);
    if (line != NULL)
        puts(line);
    return line != NULL;
}

static gboolean run(const RtsCommand *command, char **words, GError **error)
{
    g_autofree char *time = NULL, *list = NULL, *format_name = NULL, *runner = NULL;
    gboolean as_regex = FALSE;
    const GOptionEntry entries[] = {
        {"time", 0, 0, G_OPTION_ARG_FILENAME, &time, "In place of --share: what fits in 90s, 20min, 1.5h", "DURATION"},
        {"tests", 0, 0, G_OPTION_ARG_FILENAME, &list, "Today's tests, one a line or as CTest or Meson lists them",
         "FILE"},
        {"format", 'f', 0, G_OPTION_ARG_FILENAME, &format_name,
         "names (the default), or command: a line for sh that runs them", "NAME"},
        {"runner", 0, 0, G_OPTION_ARG_FILENAME, &runner,
         "For the command: ctest, meson, automake or none (default: the reports')", "NAME"},
        {"regex", 0, 0, G_OPTION_ARG_NONE, &as_regex, "Print an expression for 'ctest -R', not a name a line", NULL},
        G_OPTION_ENTRY_NULL,
    };
    g_autoptr(RtsSettings) settings = rts_history_parse(
        command, words, entries, RTS_SETS_READING | RTS_SETS_SELECTING | RTS_SETS_ONE_TECHNIQUE, 1, error);
    RtsSelectionFormat format = RTS_PRINT_NAMES;
    if (settings == NULL || !set_budget(settings, time, error) ||
        (format_name != NULL && !rts_selection_format_find(format_name, &format, error)))
        return FALSE;
    if (format == RTS_PRINT_NUMBERS)
        return rts_fail(error, RTS_ERROR_USAGE, "a history's tests have no numbers; --format takes names or command");
    if ((as_regex && format_name != NULL) || (runner != NULL && format != RTS_PRINT_COMMAND))
        return rts_fail(error, RTS_ERROR_USAGE,
                        as_regex ? "give --regex or --format, not both" : "--runner is for --format command");
    g_autoptr(RtsTestList) listed = list != NULL ? rts_test_list_read(list, error) : NULL;
    if (list != NULL && listed == NULL)
        return FALSE;
    settings->history.reading.listed = listed;
    g_autoptr(RtsHistory) history = rts_history_load(&settings->history, error);
    RtsNextSession next;
    if (history == NULL || !rts_next_session_select(history, &settings->history, &next, error))
        return FALSE;
    g_autoptr(GArray) tests = next.tests;
    explain(&next);
    return print_tests(history, tests, format, as_regex, runner, error);
}

const RtsCommand rts_command_history_select = {
    .name = "history select",
    .operands = "HISTORY...",
    .summary = "Print the tests to run next, best first.",
    .example = "rtslab history select nightly.db --share 0.4 --format command | (cd build && sh)",
    .run = run,
};
