#include "core/text.h"

#include <string.h>

#include "core/error.h"

char *rts_text_read(const char *path, gsize *size, GError **error)
{
    g_autofree char *text = NULL;
    gsize length = 0;
    if (!g_file_get_contents(path, &text, &length, error))
        return NULL;
    if (strlen(text) != length) {
        rts_fail(error, RTS_ERROR_INPUT, "%s: holds NUL bytes, as UTF-16 does; save it as UTF-8", path);
        return NULL;
    }
    if (g_str_has_prefix(text, "\xef\xbb\xbf")) {
        length -= 3;
        memmove(text, text + 3, length + 1);
    }
    if (size != NULL)
        *size = length;
    return g_steal_pointer(&text);
}

char *rts_text_strip(char *text)
{
    if (!g_utf8_validate(text, -1, NULL))
        return g_strstrip(text);
    const char *start = text, *end = text + strlen(text);
    while (g_unichar_isspace(g_utf8_get_char(start)))
        start = g_utf8_next_char(start);
    while (end > start && g_unichar_isspace(g_utf8_get_char(g_utf8_prev_char(end))))
        end = g_utf8_prev_char(end);
    memmove(text, start, (gsize)(end - start));
    text[end - start] = '\0';
    return text;
}

GStrv rts_text_read_lines(const char *path, GError **error)
{
    g_autofree char *text = rts_text_read(path, NULL, error);
    if (text == NULL)
        return NULL;
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    for (char *line = text; *line != '\0';) {
        char *end = line + strcspn(line, "\r\n");
        char *next = end + (end[0] != '\0') + (end[0] == '\r' && end[1] == '\n');
        *end = '\0';
        g_strv_builder_add(lines, line);
        line = next;
    }
    return g_strv_builder_end(lines);
}

static gsize edit_distance(const char *a, const char *b)
{
    const gsize length = strlen(b);
    g_autofree gsize *row = g_new(gsize, length + 1);
    for (gsize j = 0; j <= length; j++)
        row[j] = j;
    for (; *a != '\0'; a++) {
        gsize diagonal = row[0]++;
        for (gsize j = 1; j <= length; j++) {
            const gsize replaced = diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));
            const gsize skipped = MIN(row[j], row[j - 1]) + 1;
            diagonal = row[j];
            row[j] = MIN(replaced, skipped);
        }
    }
    return row[length];
}

char *rts_text_suggest(const char *word, const char *const *choices)
{
    enum { MOST_LISTED = 20 };
    const char *nearest = NULL;
    gsize least = strlen(word) / 3 + 2;
    GString *text = g_string_new(NULL);
    for (guint i = 0; choices[i] != NULL; i++) {
        const gsize distance = edit_distance(word, choices[i]);
        if (distance < least) {
            least = distance;
            nearest = choices[i];
        }
        if (i <= MOST_LISTED)
            g_string_append_printf(text, "%s%s", i == 0 ? "; choose from " : ", ",
                                   i < MOST_LISTED ? choices[i] : "...");
    }
    if (nearest != NULL)
        g_string_printf(text, "; did you mean '%s'?", nearest);
    return g_string_free(text, FALSE);
}

int rts_text_compare_names(gconstpointer a, gconstpointer b)
{
    return strverscmp(*(const char *const *)a, *(const char *const *)b);
}
