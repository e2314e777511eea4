#include "harness/history/test_list.h"

#include "core/error.h"
#include "core/text.h"
#include "harness/history/read/report.h"

void rts_test_list_free(RtsTestList *list)
{
    g_free(list->path);
    g_ptr_array_unref(list->names);
    g_free(list);
}

RtsTestList *rts_test_list_read(const char *path, GError **error)
{
    g_auto(GStrv) lines = rts_text_read_lines(path, error);
    if (lines == NULL)
        return NULL;
    g_autoptr(RtsTestList) list = g_new(RtsTestList, 1);
    *list = (RtsTestList){g_strdup(path), g_ptr_array_new_with_free_func(g_free), FALSE};
    g_autoptr(GRegex) entry = g_regex_new("^ *Test +#\\d+: (.*?)( \\(Disabled\\))?$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) noise =
        g_regex_new("^\\s*$|^ninja: |^\\[\\d+/\\d+\\] ", G_REGEX_RAW, 0, NULL); /* Meson builds first */
    for (char **line = lines; *line != NULL; line++)
        list->is_ctests |= g_str_has_prefix(*line, "Total Tests: ") || g_regex_match(entry, *line, 0, NULL);
    for (guint i = 0; lines[i] != NULL; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (list->is_ctests ? !g_regex_match(entry, lines[i], 0, &match) : g_regex_match(noise, lines[i], 0, NULL))
            continue;
        g_autofree char *typed = list->is_ctests ? g_match_info_fetch(match, 1) : g_strdup(lines[i]);
        char *name = rts_name_clean(typed, "test", error);
        if (name == NULL) {
            g_prefix_error(error, "%s:%u: ", path, i + 1);
            return NULL;
        }
        g_ptr_array_add(list->names, name);
    }
    return list->names->len > 0 || rts_fail(error, RTS_ERROR_INPUT, "%s: names no test", path) ? g_steal_pointer(&list)
                                                                                               : NULL;
}

gboolean rts_test_list_match(RtsTestList *list, RtsIntake *intake, GError **error)
{
    enum { MOST_NAMED = 5 };
    GPtrArray *names = list->names;
    const gboolean is_labelled =
        g_strcmp0(intake->runner, "meson") == 0 && !g_hash_table_contains(intake->test_numbers, names->pdata[0]);
    const char *mark = is_labelled ? rts_meson_mark((gconstpointer)names->pdata, names->len) : "";
    g_autoptr(GHashTable) programs = rts_case_programs(intake->cases);
    g_autoptr(GString) named = g_string_new(NULL);
    const guint known = intake->tests->len;
    for (guint i = 0, test = 0; i < names->len; i++) {
        g_autofree char *label = names->pdata[i];
        char *name = names->pdata[i] = g_strdup(rts_meson_name(label, mark));
        if (g_hash_table_contains(programs, name) || g_hash_table_contains(intake->test_numbers, name))
            continue;
        if (!rts_intake_test(intake, name, &test, error))
            return FALSE;
        if (intake->tests->len - known <= MOST_NAMED)
            g_string_append_printf(named, "%s'%s'", named->len > 0 ? ", " : "", name);
    }
    const guint added = intake->tests->len - known;
    if (added > 0)
        rts_warn("%s: %u of its %u names match nothing in the history, so they count as new tests: %s%s%s", list->path,
                 added, names->len, named->str, added > MOST_NAMED ? ", ..." : "",
                 added == names->len ? "; 'rtslab history analyse --table tests' shows the history's names" : "");
    if (list->is_ctests)
        intake->runner = "ctest";
    return TRUE;
}

/* CMake compiles an expression into nodes of three bytes and their texts, and refuses 65535 bytes or more. */
char *rts_ctest_regex(const GPtrArray *names, GError **error)
{
    enum { MOST_BYTES = 65000, NODE = 4 };
    g_autoptr(GString) regex = g_string_new("^(");
    gsize compiled = 0;
    for (guint i = 0; i < names->len; i++) {
        g_string_append(regex, i > 0 ? "|" : "");
        compiled += 2 * NODE;
        for (const char *c = names->pdata[i]; *c != '\0'; c++) {
            const gboolean special = strchr("^$.[]()|?+*\\", *c) != NULL;
            g_string_append_printf(regex, "%s%c", special ? "\\" : "", *c);
            compiled += special ? 1 + 2 * NODE : 1;
        }
    }
    if (compiled <= MOST_BYTES)
        return g_strconcat(regex->str, ")$", NULL);
    rts_fail(error, RTS_ERROR_INPUT,
             "%u names make too long an expression for CTest; without --regex they suit 'ctest --tests-from-file'",
             names->len);
    return NULL;
}
