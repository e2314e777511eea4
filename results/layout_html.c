/* Tables for the report page, which adds the title and the style sheet. */
#include <string.h>

#include "results/layout.h"

enum { LONGEST_UNWRAPPED = 40, MOST_ROWS_UNSCROLLED = 40 };

static void add_element(GString *out, const char *tag, const char *attributes, const char *text)
{
    g_autofree char *escaped = g_markup_escape_text(text, -1);
    g_string_append_printf(out, "<%s%s>%s</%s>", tag, attributes, escaped, tag);
}

static const char *class_of(const RtsLayout *layout, guint column, const char *text)
{
    if (!rts_layout_is_text(layout, column))
        return "";
    return strlen(text) > LONGEST_UNWRAPPED ? " class=\"text long\"" : " class=\"text\"";
}

static void add_headings(GString *out, const RtsLayout *layout)
{
    g_string_append(out, "<thead><tr>");
    for (guint column = 0, span = 0; layout->has_groups && column < layout->columns; column += span) {
        const char *group = rts_layout_group(layout, column, &span);
        g_autofree char *attributes =
            g_strdup_printf(" colspan=\"%u\"%s", span, *group != '\0' ? " class=\"group\"" : "");
        add_element(out, "th", attributes, group);
    }
    g_string_append(out, layout->has_groups ? "</tr>\n<tr>" : "");
    for (guint column = 0; column < layout->columns; column++)
        add_element(out, "th", class_of(layout, column, ""), rts_table_column(layout->table, column)->heading);
    g_string_append(out, "</tr></thead>\n");
}

void rts_layout_write_html(const RtsLayout *layout, GString *out)
{
    const gboolean tall = layout->rows > MOST_ROWS_UNSCROLLED;
    g_string_append_printf(out, "<div class=\"scroll%s\" tabindex=\"0\"><table>\n", tall ? " tall" : "");
    add_headings(out, layout);
    g_string_append(out, "<tbody>\n");
    for (guint row = 0; row < layout->rows; row++) {
        g_string_append(out, rts_layout_starts_group(layout, row) ? "<tr class=\"first\">" : "<tr>");
        for (guint column = 0; column < layout->columns; column++) {
            const char *text = rts_layout_repeats(layout, row, column) ? "" : rts_layout_text(layout, row, column);
            add_element(out, "td", class_of(layout, column, text), text);
        }
        g_string_append(out, "</tr>\n");
    }
    g_string_append(out, "</tbody></table></div>\n");
    if (tall)
        g_string_append_printf(out, "<p class=\"note more\">Scroll the table for all %u rows.</p>\n", layout->rows);
    for (guint i = 0; i < layout->notes->len; i++)
        add_element(out, "p", " class=\"note\"", layout->notes->pdata[i]);
}
