#include "harness/history/ctest.h"

#include "core/error.h"
#include "core/text.h"
#include "harness/history/history.h"

GStrv rts_test_list_read(const char *path, GError **error)
{
    g_auto(GStrv) lines = rts_text_read_lines(path, error);
    if (lines == NULL)
        return NULL;
    g_autoptr(GRegex) entry = g_regex_new("^ *Test +#\\d+: (.*?)( \\(Disabled\\))?$", G_REGEX_RAW, 0, NULL);
    gboolean from_ctest = FALSE;
    for (char **line = lines; *line != NULL; line++)
        from_ctest |= g_str_has_prefix(*line, "Total Tests: ") || g_regex_match(entry, *line, 0, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (guint i = 0; lines[i] != NULL; i++) {
        g_autoptr(GMatchInfo) match = NULL;
        if (from_ctest ? !g_regex_match(entry, lines[i], 0, &match) : *g_strstrip(lines[i]) == '\0')
            continue;
        g_autofree char *typed = from_ctest ? g_match_info_fetch(match, 1) : g_strdup(lines[i]);
        g_autofree char *name = rts_name_clean(typed, "test", error);
        if (name == NULL) {
            g_prefix_error(error, "%s:%u: ", path, i + 1);
            return NULL;
        }
        g_strv_builder_add(builder, name);
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    return *names != NULL || rts_fail(error, RTS_ERROR_INPUT, "%s: names no test", path) ? g_steal_pointer(&names)
                                                                                         : NULL;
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
