#include <stdio.h>

#include "core/error.h"
#include "core/tool.h"
#include "harness/cli/command.h"
#include "harness/experiment/experiment.h"
#include "results/table_filter.h"
#include "results/table_format.h"

static RtsTable *list_tables(const RtsStudy *study)
{
    const RtsColumn columns[] = {{"name", "Name", .style = RTS_TEXT}, {"title", "Title", .style = RTS_TEXT}, {0}};
    RtsTable *list = rts_table_new(NULL, "Tables", NULL, columns);
    for (const RtsNamedTable *const *named = study->outline->tables; *named != NULL; named++) {
        rts_table_add_text(list, (*named)->name);
        rts_table_add_text(list, (*named)->title);
    }
    return list;
}

static RtsTable *make_table(const RtsResults *results, const RtsStudy *study, const char *name, GError **error)
{
    const RtsNamedTable *named = rts_named_table_find(study->outline->tables, name, error);
    g_autofree char *failures = rts_paragraph_say(results->database, RTS_SENTENCES(&rts_failure_summary), NULL);
    if (named != NULL && failures != NULL && *failures != '\0')
        rts_warn("%s", failures);
    return named != NULL ? rts_named_table_make(named, results->database, error) : NULL;
}

/* `list` is what the user typed, or NULL. Without keys it names columns. */
static gboolean keep(RtsTable *table, const char *const *keys, const char *list, GError **error)
{
    if (list == NULL)
        return TRUE;
    g_auto(GStrv) names = g_strsplit(list, ",", -1);
    for (char **name = names; *name != NULL; name++)
        g_strstrip(*name);
    if (table->name == NULL || *names == NULL)
        return rts_fail(error, RTS_ERROR_USAGE, "name a table, and at least one thing to keep of it");
    return keys != NULL ? rts_table_keep_rows(table, keys, (const char *const *)names, error)
                        : rts_table_keep_columns(table, (const char *const *)names, error);
}

static gboolean run(const RtsCommand *command, char **words, GError **error)
{
    g_autofree char *format_name = NULL, *subjects = NULL, *techniques = NULL, *kinds = NULL, *columns = NULL;
    const GOptionEntry entries[] = {
        RTS_FORMAT_OPTION(&format_name),
        {"subjects", 0, 0, G_OPTION_ARG_FILENAME, &subjects, "Keep the rows of these subjects", "LIST"},
        {"techniques", 0, 0, G_OPTION_ARG_FILENAME, &techniques, "Keep the rows of these techniques or orderings",
         "LIST"},
        {"suite-kinds", 0, 0, G_OPTION_ARG_FILENAME, &kinds, "Keep the rows of these kinds of suite", "LIST"},
        {"columns", 0, 0, G_OPTION_ARG_FILENAME, &columns, "Keep these columns, named as in CSV", "LIST"},
        G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands = rts_command_parse(command, words, entries, 1, 2, error);
    RtsFormat format = RTS_FORMAT_TEXT;
    if (operands == NULL || !rts_format_find(format_name, &format, error))
        return FALSE;
    const RtsStudy *study = NULL;
    g_autoptr(RtsResults) results = rts_results_open_whole(operands[0], FALSE, &study, error);
    if (results == NULL)
        return FALSE;
    g_autoptr(RtsTable) table =
        operands[1] != NULL ? make_table(results, study, operands[1], error) : list_tables(study);
    if (table == NULL || !keep(table, RTS_WORDS("subject", "subjects"), subjects, error) ||
        !keep(table, RTS_WORDS("technique", "ordering", "first", "second"), techniques, error) ||
        !keep(table, RTS_WORDS("suite kind", "suite_kind"), kinds, error) || !keep(table, NULL, columns, error))
        return FALSE;
    g_autofree char *text = rts_table_format(table, format);
    fputs(text, stdout);
    return TRUE;
}

const RtsCommand rts_command_table = {
    .name = "table",
    .operands = "RESULTS [TABLE]",
    .summary = "Print one table: 1 to 4, or a name. Without one, list them.",
    .example = "rtslab table out/graves 3 --format latex",
    .run = run,
};
