/* GKeyFile knows no line numbers and lets a repeated key win silently, so it is given one line at a time. */
#include "core/ini.h"

#include <string.h>

#include "core/error.h"
#include "core/text.h"

struct RtsIni {
    char *path;
    GKeyFile *values;
    GKeyFile *lines; /* the line of each key, and of each section under SECTION_KEY */
    GKeyFile *warned;
};

#define SECTION_KEY "#"

void rts_ini_free(RtsIni *ini)
{
    g_free(ini->path);
    g_key_file_unref(ini->values);
    g_key_file_unref(ini->lines);
    g_key_file_unref(ini->warned);
    g_free(ini);
}

static int line_of(const RtsIni *ini, const char *section, const char *key)
{
    return g_key_file_get_integer(ini->lines, section, key, NULL);
}

/* Adds a section's header, which replaces *section, or a key of *section. */
static gboolean add_line(RtsIni *ini, const char *line, int number, char **section, GError **error)
{
    const gboolean is_header = line[0] == '[';
    g_autofree char *text = g_strconcat(is_header ? "" : "[line]\n", line, NULL);
    g_autoptr(GKeyFile) parsed = g_key_file_new();
    if (!g_utf8_validate(line, -1, NULL))
        return rts_fail(error, RTS_ERROR_INPUT, "this line is not UTF-8; save the file as UTF-8");
    if (!g_key_file_load_from_data(parsed, text, strlen(text), G_KEY_FILE_KEEP_TRANSLATIONS, NULL))
        return rts_fail(error, RTS_ERROR_INPUT, "expected '[section]', 'key = value' or '# comment', not '%s'", line);
    g_autofree char *key = NULL;
    if (is_header) {
        g_free(*section);
        *section = rts_text_strip(g_key_file_get_start_group(parsed));
        if (**section == '\0')
            return rts_fail(error, RTS_ERROR_INPUT, "this section has no name");
        key = g_strdup(SECTION_KEY);
        g_key_file_set_value(ini->values, *section, key, ""); /* GKeyFile makes a group only for a key */
        g_key_file_remove_key(ini->values, *section, key, NULL);
    } else if (*section == NULL) {
        return rts_fail(error, RTS_ERROR_INPUT, "'%s' stands before any [section]", line);
    } else {
        g_auto(GStrv) keys = g_key_file_get_keys(parsed, "line", NULL, NULL);
        g_autofree char *value = g_key_file_get_value(parsed, "line", keys[0], NULL);
        key = rts_text_strip(g_ascii_strdown(keys[0], -1));
        g_key_file_set_value(ini->values, *section, key, rts_text_strip(value));
    }
    if (line_of(ini, *section, key) != 0)
        return rts_fail(error, RTS_ERROR_INPUT, "'%s' is already on line %d", is_header ? line : key,
                        line_of(ini, *section, key));
    g_key_file_set_integer(ini->lines, *section, key, number);
    return TRUE;
}

RtsIni *rts_ini_read(const char *path, GError **error)
{
    g_auto(GStrv) lines = rts_text_read_lines(path, error);
    if (lines == NULL)
        return NULL;
    g_autoptr(RtsIni) ini = g_new(RtsIni, 1);
    *ini = (RtsIni){g_strdup(path), g_key_file_new(), g_key_file_new(), g_key_file_new()};
    g_autofree char *section = NULL;
    for (int i = 0; lines[i] != NULL; i++) {
        const char *line = rts_text_strip(lines[i]);
        if (*line != '\0' && *line != '#' && *line != ';' && !add_line(ini, line, i + 1, &section, error)) {
            g_prefix_error(error, "%s:%d: ", path, i + 1);
            return NULL;
        }
    }
    return g_steal_pointer(&ini);
}

GStrv rts_ini_sections(const RtsIni *ini)
{
    return g_key_file_get_groups(ini->values, NULL);
}

gboolean rts_ini_check_keys(const RtsIni *ini, const char *section, const char *const *known, GError **error)
{
    g_auto(GStrv) keys = g_key_file_get_keys(ini->values, section, NULL, NULL);
    for (guint i = 0; keys != NULL && keys[i] != NULL; i++) {
        if (!g_strv_contains(known, keys[i])) {
            g_autofree char *hint = rts_text_suggest(keys[i], known);
            return rts_ini_fail(ini, section, keys[i], error, "unknown key '%s'%s", keys[i], hint);
        }
    }
    return TRUE;
}

char *rts_ini_verbatim(const RtsIni *ini, const char *section, const char *key, const char *fallback)
{
    char *value = g_key_file_get_value(ini->values, section, key, NULL);
    return value != NULL ? value : g_strdup(fallback);
}

/* Names of files and of tests may hold such marks, so they are neither dropped nor refused. */
static void warn_of_marks(const RtsIni *ini, const char *section, const char *key, const char *value)
{
    const gboolean comment = g_regex_match_simple("(^|\\s)([#;]|//\\s)|[#;]\\s", value, 0, 0);
    if (!comment && !g_regex_match_simple("(^|[,:])\\s*[\"'“„‘].*[\"'”“’]\\s*(,|$)", value, 0, 0))
        return;
    if (!g_key_file_has_key(ini->warned, section, key, NULL))
        rts_warn("%s:%d: %s is read as %s, %s", ini->path, line_of(ini, section, key), key, value,
                 comment ? "to the end of the line; a comment needs a line of its own"
                         : "quotes and all; a value needs no quotes");
    g_key_file_set_boolean(ini->warned, section, key, TRUE);
}

char *rts_ini_text(const RtsIni *ini, const char *section, const char *key, const char *fallback)
{
    char *value = rts_ini_verbatim(ini, section, key, NULL);
    if (value == NULL)
        return g_strdup(fallback);
    warn_of_marks(ini, section, key, value);
    return value;
}

GStrv rts_list_split(const char *text)
{
    g_auto(GStrv) items = g_strsplit(text, ",", -1);
    g_autoptr(GStrvBuilder) list = g_strv_builder_new();
    for (guint i = 0; items[i] != NULL; i++)
        if (*rts_text_strip(items[i]) != '\0')
            g_strv_builder_add(list, items[i]);
    return g_strv_builder_end(list);
}

GStrv rts_ini_list(const RtsIni *ini, const char *section, const char *key, const char *fallback)
{
    g_autofree char *value = rts_ini_text(ini, section, key, fallback);
    return rts_list_split(value != NULL ? value : "");
}

gboolean rts_ini_fail(const RtsIni *ini, const char *section, const char *key, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const int line = key != NULL ? line_of(ini, section, key) : 0;
    return rts_fail(error, RTS_ERROR_INPUT, "%s:%d: %s", ini->path,
                    line != 0 ? line : line_of(ini, section, SECTION_KEY), message);
}
