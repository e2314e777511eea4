#include "plots/figure.h"

#include "core/embed.h"
#include "core/files.h"
#include "core/parallel.h"
#include "core/tool.h"

RTS_EMBED(rts_figure_style, "plots/style.gp");

RtsFigure *rts_figure_new(const char *name, const char *caption, double width, double height)
{
    RtsFigure *figure = g_new(RtsFigure, 1);
    *figure = (RtsFigure){g_strdup(name), g_strdup(caption), width, height, g_string_new(NULL), NULL};
    return figure;
}

void rts_figure_free(RtsFigure *figure)
{
    g_free(figure->name);
    g_free(figure->caption);
    g_string_free(figure->script, TRUE);
    g_clear_pointer(&figure->data, rts_table_free);
    g_free(figure);
}

void rts_figure_add(RtsFigure *figure, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(figure->script, format, arguments);
    va_end(arguments);
}

double rts_figure_measure(const char *text)
{
    double width = 0;
    for (; *text != '\0'; text = g_utf8_find_next_char(text, NULL)) {
        const gunichar c = g_utf8_get_char(text);
        if (c < 128 && strchr("fijlrtI .,:;'!|()[]/-", (int)c) != NULL)
            width += 0.65;
        else if (g_unichar_iswide(c) || c == 0x2026 || (c < 128 && strchr("mwMW%@", (int)c) != NULL))
            width += 1.7;
        else
            width += g_unichar_isupper(c) ? 1.25 : 1.08;
    }
    return width;
}

/* The text, with as much of its middle left out as the limits need. */
static GString *shortened(const char *text, guint longest, gsize most_bytes)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *result = g_string_new(valid);
    const glong length = g_utf8_strlen(valid, -1);
    for (glong kept = length - 1;; kept--) {
        g_string_replace(result, "&#", "&\u200b#", 0); /* the SVG terminal would pass a character reference on */
        if (kept < 0 || (result->len <= most_bytes && (longest == 0 || rts_figure_measure(result->str) <= longest)))
            return result;
        g_string_printf(result, "%.*s…%s", (int)(g_utf8_offset_to_pointer(valid, (kept + 1) / 2) - valid), valid,
                        g_utf8_offset_to_pointer(valid, length - kept / 2));
    }
}

/* Octal escapes leave gnuplot nothing to substitute or run, and need no knowledge of how it pairs quotes. */
static void add_quoted(RtsFigure *figure, const GString *shown)
{
    g_string_append_c(figure->script, '"');
    for (const char *c = shown->str; *c != '\0'; c++) {
        if (g_ascii_ispunct(*c) && strchr("_-.,:()%=/+", *c) == NULL)
            g_string_append_printf(figure->script, "\\%03o\".\"", (guint)*c);
        else
            g_string_append_c(figure->script, g_ascii_iscntrl(*c) ? ' ' : *c);
    }
    g_string_append_c(figure->script, '"');
}

void rts_figure_quote(RtsFigure *figure, const char *text, guint longest)
{
    g_autoptr(GString) shown = shortened(text, longest, G_MAXSIZE);
    add_quoted(figure, shown);
}

void rts_figure_quote_tic(RtsFigure *figure, const char *text, guint longest)
{
    enum { MOST_BYTES = 49 }; /* gnuplot cuts a longer label, even inside a character */
    g_autoptr(GString) shown = shortened(text, longest, MOST_BYTES);
    g_string_replace(shown, "%", "%%", 0);
    add_quoted(figure, shown);
}

char *rts_figure_script(const RtsFigure *figure)
{
    /* Each terminal has its own units; these options make the two pictures alike. */
    return g_strdup_printf(
        "# gnuplot draws %s.svg and %s.pdf from this file, by loading it once for each.\n"
        "if (!exists('drawing')) {\n"
        "    drawing = 1; set encoding utf8; point = 0.55; lift = 0.6\n"
        "    set terminal svg size %.0f,%.0f dynamic noenhanced font 'DejaVu Sans,Verdana,sans-serif,9' "
        "background 'white' linewidth 0.7\n"
        "    set output '%s.svg'; load '%s.gp'; unset multiplot; unset output; reset; point = 0.45; lift = 0.35\n"
        "    set terminal pdfcairo size %.2fin,%.2fin noenhanced font 'DejaVu Sans,9' fontscale 0.75 "
        "linewidth 1.2\n"
        "    set output '%s.pdf'; load '%s.gp'; unset multiplot; unset output; exit\n"
        "}\n%s\n%s",
        figure->name, figure->name, figure->width * 72, figure->height * 72, figure->name, figure->name, figure->width,
        figure->height, figure->name, figure->name, rts_figure_style, figure->script->str);
}

typedef struct {
    const GPtrArray *figures;
    const char *folder;
} Drawing;

static gboolean draw(guint index, G_GNUC_UNUSED guint worker, gpointer data, GError **error)
{
    const Drawing *drawing = data;
    const RtsFigure *figure = drawing->figures->pdata[index];
    g_autofree char *script = rts_figure_script(figure);
    g_autofree char *file = g_strconcat(figure->name, ".gp", NULL);
    g_autofree char *path = g_build_filename(drawing->folder, file, NULL);
    const RtsToolCall call = {.argv = RTS_WORDS("gnuplot", "--default-settings", file), .folder = drawing->folder};
    return rts_file_write(path, script, -1, error) && rts_tool_run(&call, NULL, error);
}

gboolean rts_figures_draw(const GPtrArray *figures, const char *folder, guint jobs, GError **error)
{
    return rts_parallel_for(RTS_JOBS(jobs), figures->len, draw, &(Drawing){figures, folder}, error);
}
