/* Tables as plain text and as Markdown. */
#include <string.h>

#include "results/layout.h"
#include "results/table_format.h"

enum { GAP = 2, LINE_WIDTH = 100 };

static guint width_of(const char *text)
{
    guint width = 0;
    for (; *text != '\0'; text = g_utf8_find_next_char(text, NULL)) {
        const gunichar c = g_utf8_get_char(text);
        if (!g_unichar_iszerowidth(c))
            width += g_unichar_iswide(c) ? 2 : 1;
    }
    return width;
}

static guint span_width(const guint *widths, guint span)
{
    guint width = (span - 1) * GAP;
    for (guint i = 0; i < span; i++)
        width += widths[i];
    return width;
}

static guint *measure_columns(const RtsLayout *layout)
{
    guint *widths = g_new0(guint, layout->columns);
    for (guint column = 0; column < layout->columns; column++) {
        widths[column] = width_of(rts_table_column(layout->table, column)->heading);
        for (guint row = 0; row < layout->rows; row++)
            widths[column] = MAX(widths[column], width_of(rts_layout_text(layout, row, column)));
    }
    for (guint column = 0, span = 0; column < layout->columns; column += span) {
        const guint needed = width_of(rts_layout_group(layout, column, &span));
        widths[column] += needed - MIN(needed, span_width(widths + column, span));
    }
    return widths;
}

static void add_padded(GString *out, const char *text, guint width, gboolean left)
{
    const int padding = (int)(width - width_of(text));
    g_string_append_printf(out, "%*s%s%*s", left ? 0 : padding, "", text, GAP + (left ? padding : 0), "");
}

static void end_line(GString *out)
{
    while (out->len > 0 && out->str[out->len - 1] == ' ')
        g_string_truncate(out, out->len - 1);
    g_string_append_c(out, '\n');
}

void rts_text_add_wrapped(GString *out, const char *lead, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", -1);
    const guint indent = width_of(lead);
    g_string_append(out, lead);
    for (guint i = 0, used = indent; words[i] != NULL; i++) {
        if (used > indent && used + width_of(words[i]) > LINE_WIDTH) {
            end_line(out);
            g_string_append_printf(out, "%*s", (int)indent, "");
            used = indent;
        }
        g_string_append_printf(out, "%s ", words[i]);
        used += width_of(words[i]) + 1;
    }
    end_line(out);
}

void rts_layout_write_text(const RtsLayout *layout, GString *out)
{
    g_autofree guint *widths = measure_columns(layout);
    g_string_append_printf(out, "%s\n\n", layout->table->title);
    if (layout->has_groups) {
        for (guint column = 0, span = 0; column < layout->columns; column += span) {
            const char *group = rts_layout_group(layout, column, &span);
            add_padded(out, group, span_width(widths + column, span), FALSE);
        }
        end_line(out);
    }
    for (guint column = 0; column < layout->columns; column++)
        add_padded(out, rts_table_column(layout->table, column)->heading, widths[column],
                   rts_layout_is_text(layout, column));
    end_line(out);
    for (guint column = 0; column < layout->columns; column++) {
        g_autofree char *rule = g_strnfill(widths[column], '-');
        add_padded(out, rule, widths[column], TRUE);
    }
    end_line(out);
    for (guint row = 0; row < layout->rows; row++) {
        for (guint column = 0; column < layout->columns; column++)
            add_padded(out, rts_layout_text(layout, row, column), widths[column], rts_layout_is_text(layout, column));
        end_line(out);
    }
    for (guint i = 0; i < layout->notes->len; i++) {
        g_string_append(out, i == 0 ? "\n" : "");
        rts_text_add_wrapped(out, "", layout->notes->pdata[i]);
    }
}

static void add_markdown(GString *out, const char *before, const char *text, const char *after)
{
    g_string_append(out, before);
    for (const char *c = text; *c != '\0'; c++) {
        const gboolean inside_word = *c == '_' && c > text && g_ascii_isalnum(c[-1]) && g_ascii_isalnum(c[1]);
        const gboolean links = *c == '(' && c > text && c[-1] == ']';
        if (links || (strchr("\\`*_<>|&~$", *c) != NULL && !inside_word))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *c);
    }
    g_string_append(out, after);
}

void rts_layout_write_markdown(const RtsLayout *layout, GString *out)
{
    add_markdown(out, "**", layout->table->title, "**\n\n|");
    for (guint i = 0; i < layout->columns; i++) {
        const RtsColumn *column = rts_table_column(layout->table, i);
        if (column->group != NULL)
            add_markdown(out, " ", column->group, ":");
        add_markdown(out, " ", column->heading, " |");
    }
    g_string_append(out, "\n|");
    for (guint column = 0; column < layout->columns; column++)
        g_string_append(out, rts_layout_is_text(layout, column) ? "---|" : "---:|");
    for (guint row = 0; row < layout->rows; row++) {
        g_string_append(out, "\n|");
        for (guint column = 0; column < layout->columns; column++)
            add_markdown(out, " ", rts_layout_text(layout, row, column), " |");
    }
    g_string_append_c(out, '\n');
    for (guint i = 0; i < layout->notes->len; i++)
        add_markdown(out, "\n", layout->notes->pdata[i], "\n");
}
