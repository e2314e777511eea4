#include "harness/authoring/stimpl.h"

#include <string.h>

#include "core/error.h"
#include "harness/subject/pool.h"

#define BLANKS " \t"

void rts_stimpl_free(RtsStimpl *test)
{
    g_string_free(test->arguments, TRUE);
    g_string_free(test->before, TRUE);
    g_string_free(test->after, TRUE);
    g_ptr_array_unref(test->files);
    g_free(test->comment);
    g_free(test);
}

gboolean rts_stimpl_recognise(const char *line)
{
    return g_regex_match_simple("^\\s*-[PIOFCSsXx]\\s*\\[.*\\]\\s*$", line, G_REGEX_RAW, 0);
}

/* The text up to the closing bracket. `\]` stands for a bracket; any other backslash is the shell's. */
static char *take_value(const char **cursor, GError **error)
{
    g_autoptr(GString) value = g_string_new(NULL);
    for (const char *c = *cursor; *c != '\0'; c++) {
        if (*c == ']') {
            *cursor = c + 1;
            return g_string_free(g_steal_pointer(&value), FALSE);
        }
        c += c[0] == '\\' && c[1] == ']';
        g_string_append_c(value, *c);
    }
    rts_fail(error, RTS_ERROR_INPUT, "a [ is not closed");
    return NULL;
}

static gboolean add_field(RtsStimpl *test, char letter, char *value, GError **error)
{
    GString *commands = g_ascii_toupper(letter) == 'S' ? test->before : test->after;
    if (letter == 'P') {
        g_string_append_printf(test->arguments, " %s", value);
    } else if (letter == 'I') {
        g_autofree char *file = rts_pool_quote(g_strstrip(value));
        g_string_append_printf(test->arguments, " < %s", file);
    } else if (letter == 'F') {
        g_ptr_array_add(test->files, g_strstrip(g_strndup(value, strcspn(value, "|"))));
    } else if (letter == 'C') {
        g_free(test->comment);
        test->comment = g_strdup(value);
    } else if (letter == 'S' || letter == 'X') {
        g_string_append_printf(commands, RTS_STIMPL_SCRIPTS "/%s; ", g_strstrip(value));
    } else if (letter == 's' || letter == 'x') {
        g_string_append_printf(commands, "%s; ", value);
    } else if (letter != 'O') { /* it only names the file that keeps standard output */
        return rts_fail(error, RTS_ERROR_INPUT, "STIMPL has no field -%c", letter);
    }
    return TRUE;
}

RtsStimpl *rts_stimpl_parse(const char *line, GError **error)
{
    g_autoptr(RtsStimpl) test = g_new(RtsStimpl, 1);
    *test = (RtsStimpl){g_string_new(NULL), g_string_new(NULL), g_string_new(NULL),
                        g_ptr_array_new_with_free_func(g_free), NULL};
    for (const char *c = line; c += strspn(c, BLANKS), *c != '\0';) {
        const char *field = c;
        if (field[0] != '-' || field[1] == '\0' || *(c += 2 + strspn(field + 2, BLANKS)) != '[') {
            rts_fail(error, RTS_ERROR_INPUT, "expected a field such as -P[...], not '%s'", field);
            return NULL;
        }
        c++;
        g_autofree char *value = take_value(&c, error);
        if (value == NULL || !add_field(test, field[1], value, error))
            return NULL;
    }
    return g_steal_pointer(&test);
}
