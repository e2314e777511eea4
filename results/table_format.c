#include "results/table_format.h"

#include <csv.h>
#include <math.h>
#include <string.h>

#include "core/error.h"
#include "core/text.h"
#include "results/layout.h"

static const char *const names[] = {"text", "csv", "markdown", "latex", NULL};

gboolean rts_format_find(const char *name, RtsFormat *format, GError **error)
{
    for (*format = RTS_FORMAT_TEXT; names[*format] != NULL; ++*format)
        if (name == NULL || g_ascii_strcasecmp(name, names[*format]) == 0)
            return TRUE;
    g_autofree char *hint = rts_text_suggest(name, names);
    return rts_fail(error, RTS_ERROR_USAGE, "no format '%s'%s", name, hint);
}

const char *rts_format_extension(RtsFormat format)
{
    return (const char *const[]){"txt", "csv", "md", "tex", "html"}[format];
}

/* A spreadsheet takes what follows an apostrophe as text, never as a formula. */
void rts_csv_add_text(GString *out, const char *text)
{
    const char first = text[strspn(text, " ")];
    g_autofree char *field = g_strconcat(first != '\0' && strchr("=+-@", first) != NULL ? "'" : "", text, NULL);
    const gsize length = strlen(field), start = out->len;
    if (strpbrk(field, ",;\"") == NULL) {
        g_string_append(out, field);
    } else {
        g_string_set_size(out, start + csv_write(NULL, 0, field, length));
        csv_write(out->str + start, out->len - start, field, length);
    }
}

static void add_csv_field(GString *out, const char *text, const char *suffix)
{
    g_autofree char *field = g_strconcat(text, suffix, NULL);
    rts_csv_add_text(out, field);
    g_string_append_c(out, ',');
}

static void add_csv_number(GString *out, double value)
{
    if (!isnan(value))
        g_string_append_printf(out, "%.12g", value == 0 ? 0 : value);
    g_string_append_c(out, ',');
}

static gboolean is_undefined(const RtsCell *cell)
{
    return !rts_style_is_text(cell->style) && cell->text != NULL;
}

static void add_csv_row(GString *out, const RtsTable *table, guint row, gboolean has_reasons)
{
    g_autoptr(GString) reasons = g_string_new(NULL);
    for (guint column = 0; column < table->columns->len; column++) {
        const RtsCell *cell = rts_table_cell(table, row, column);
        if (rts_style_is_text(cell->style))
            add_csv_field(out, cell->text != NULL ? cell->text : "", "");
        else
            add_csv_number(out, cell->value);
        if (rts_table_column(table, column)->interval) {
            add_csv_number(out, cell->low);
            add_csv_number(out, cell->high);
        }
        if (is_undefined(cell) && strstr(reasons->str, cell->text) == NULL)
            g_string_append_printf(reasons, "%s%s", reasons->len > 0 ? "; " : "not defined: ", cell->text);
    }
    if (has_reasons)
        add_csv_field(out, reasons->str, "");
    out->str[out->len - 1] = '\n';
}

/* What is not defined is an empty field, so that its column stays numeric; a last column gives the reasons. */
static void write_csv(const RtsTable *table, GString *out)
{
    gboolean has_reasons = FALSE;
    for (guint i = 0; i < table->cells->len; i++)
        has_reasons |= is_undefined(&g_array_index(table->cells, RtsCell, i));
    for (guint i = 0; i < table->columns->len; i++) {
        const RtsColumn *column = rts_table_column(table, i);
        add_csv_field(out, column->key, "");
        if (column->interval) {
            add_csv_field(out, column->key, "_low");
            add_csv_field(out, column->key, "_high");
        }
    }
    if (has_reasons)
        add_csv_field(out, "remark", "");
    out->str[out->len - 1] = '\n';
    for (guint row = 0; row < rts_table_row_count(table); row++)
        add_csv_row(out, table, row, has_reasons);
}

char *rts_table_format(const RtsTable *table, RtsFormat format)
{
    static void (*const writers[])(const RtsLayout *, GString *) = {
        [RTS_FORMAT_TEXT] = rts_layout_write_text,
        [RTS_FORMAT_MARKDOWN] = rts_layout_write_markdown,
        [RTS_FORMAT_LATEX] = rts_layout_write_latex,
        [RTS_FORMAT_HTML] = rts_layout_write_html,
    };
    GString *out = g_string_new(NULL);
    if (format == RTS_FORMAT_CSV) {
        write_csv(table, out);
    } else {
        g_autoptr(RtsLayout) layout = rts_layout_new(table);
        writers[format](layout, out);
    }
    return g_string_free(out, FALSE);
}
