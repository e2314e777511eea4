#include "results/wording.h"

#include <math.h>

static char *format_decimals(double value, int decimals, const char *unit)
{
    const gboolean shows_as_zero = fabs(value) < 0.5 * pow(10, -decimals);
    return g_strdup_printf("%.*f%s", decimals, shows_as_zero ? 0 : value, unit);
}

char *rts_number_format(double value, RtsStyle style)
{
    if (style == RTS_PERCENT) {
        /* A technique that loses a fault must never look as if it lost none. */
        const gboolean nearly_all = value < 1 - 1e-12 && value > 0.999;
        return format_decimals(nearly_all ? 99.9 : value * 100, 1, "%");
    }
    if (style == RTS_FINE_PERCENT)
        return format_decimals(value * 100, 2, "%");
    if (style == RTS_SIGNIFICANT)
        return fabs(value) >= 999.5 ? format_decimals(value, 0, "") : g_strdup_printf("%.3g", value);
    return format_decimals(value, rts_style_is_text(style) ? 0 : (int)(style - RTS_COUNT), "");
}

static RtsStyle style_named(const char *name)
{
    static const char *const names[] = {[RTS_COUNT] = "count",
                                        [RTS_TENTHS] = "tenths",
                                        [RTS_THOUSANDTHS] = "thousandths",
                                        [RTS_PERCENT] = "percent",
                                        [RTS_SIGNIFICANT] = "significant"};
    RtsStyle style = RTS_COUNT;
    while (style < RTS_SIGNIFICANT && g_strcmp0(names[style], name) != 0)
        style++;
    return style;
}

/* Returns whether the row has such a number. */
static gboolean add_number(GString *text, const char *before, sqlite3_stmt *row, const char *name, const char *suffix,
                           RtsStyle style)
{
    g_autofree char *whole = g_strconcat(name, suffix, NULL);
    const int column = rts_database_column(row, whole);
    if (column < 0 || sqlite3_column_type(row, column) == SQLITE_NULL)
        return FALSE;
    g_autofree char *number = rts_number_format(sqlite3_column_double(row, column), style);
    g_string_append_printf(text, "%s%s", before, number);
    return TRUE;
}

/* `field` is what stands between braces. Returns whether its phrase is kept. */
static gboolean add_field(GString *text, const char *field, sqlite3_stmt *row)
{
    const gboolean is_condition = *field == '?' || *field == '!';
    g_auto(GStrv) parts = g_strsplit(field + is_condition, ":", 2);
    const char *name = parts[0], *style = parts[1];
    const int column = rts_database_column(row, name), type = sqlite3_column_type(row, column);
    g_assert(column >= 0);
    if (is_condition)
        return (type == SQLITE_TEXT || sqlite3_column_double(row, column) != 0) == (*field == '?');
    char plain[32];
    if (style == NULL && type == SQLITE_INTEGER)
        g_string_append(text, sqlite3_snprintf(sizeof plain, plain, "%,lld", sqlite3_column_int64(row, column)));
    else if (style == NULL && type == SQLITE_FLOAT)
        g_string_append_printf(text, "%g", sqlite3_column_double(row, column));
    else if (style == NULL)
        g_string_append(text, rts_database_text(row, column));
    else if (g_str_equal(style, "s"))
        g_string_append(text, sqlite3_column_double(row, column) == 1 ? "" : "s");
    else if (add_number(text, "", row, name, "", style_named(style)) &&
             add_number(text, " [", row, name, "_low", style_named(style)) &&
             add_number(text, ", ", row, name, "_high", style_named(style)))
        g_string_append_c(text, ']');
    return type != SQLITE_NULL;
}

char *rts_phrase_fill(const char *phrase, sqlite3_stmt *row)
{
    g_autofree char *item = g_strndup(phrase, strcspn(phrase, "|"));
    g_auto(GStrv) pieces = g_strsplit_set(item, "{}", -1); /* words and fields, by turns */
    GString *text = g_string_new(NULL);
    gboolean kept = TRUE;
    for (guint i = 0; kept && pieces[i] != NULL; i++) {
        if (i % 2 == 0)
            g_string_append(text, pieces[i]);
        else
            kept = add_field(text, pieces[i], row);
    }
    return g_string_free(text, !kept);
}

/* Says the sentence that starts at the current row. Returns whether another row follows. */
static gboolean say_one(const RtsSentence *sentence, sqlite3_stmt *rows, GStrvBuilder *said)
{
    const int topic_column = rts_database_column(rows, "topic");
    g_autofree char *topic = topic_column >= 0 ? g_strdup(rts_database_text(rows, topic_column)) : NULL;
    g_auto(GStrv) parts = g_new0(char *, G_N_ELEMENTS(sentence->phrases) + 1);
    gboolean more = TRUE;
    do {
        for (guint i = 0; i < G_N_ELEMENTS(sentence->phrases) && sentence->phrases[i] != NULL; i++) {
            const char *bar = strchr(sentence->phrases[i], '|');
            if (parts[i] != NULL && bar == NULL)
                continue;
            g_autofree char *before = parts[i], *item = rts_phrase_fill(sentence->phrases[i], rows);
            parts[i] = before == NULL || *before == '\0' ? g_strdup(item != NULL ? item : "")
                                                         : g_strjoin(bar + 1, before, item, NULL);
        }
        more = rts_database_next(rows);
    } while (more && topic != NULL && g_str_equal(topic, rts_database_text(rows, topic_column)));
    g_autofree char *whole = g_strjoinv("", parts);
    g_strv_builder_add(said, whole);
    return more;
}

GStrv rts_sentences_say(sqlite3 *database, RtsSentences sentences, GError **error)
{
    g_autoptr(GStrvBuilder) said = g_strv_builder_new();
    for (; sentences != NULL && *sentences != NULL; sentences++) {
        g_autoptr(sqlite3_stmt) rows = rts_database_prepare(database, error, (*sentences)->sql, "");
        for (gboolean more = rows != NULL && rts_database_next(rows); more;)
            more = say_one(*sentences, rows, said);
        if (rows == NULL || !rts_database_done(rows, error))
            return NULL;
    }
    return g_strv_builder_end(said);
}

char *rts_paragraph_say(sqlite3 *database, RtsSentences sentences, GError **error)
{
    g_auto(GStrv) said = rts_sentences_say(database, sentences, error);
    return said != NULL ? g_strjoinv(" ", said) : NULL;
}
