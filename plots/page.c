#include "plots/page.h"

#include <string.h>

#include "core/embed.h"
#include "core/error.h"
#include "core/files.h"
#include "plots/outputs.h"
#include "results/table_format.h"

RTS_EMBED(rts_page_style, "plots/page.css");

struct RtsPage {
    gboolean one_column;
    char *title;
    GString *contents;
    GString *body;
    guint sections;
    GPtrArray *tables;
    GPtrArray *figures;
    GArray *figure_offsets; /* gsize: where in the body each figure's picture goes */
};

RtsPage *rts_page_new(const char *title, gboolean one_column)
{
    RtsPage *page = g_new(RtsPage, 1);
    *page = (RtsPage){.title = g_strdup(title),
                      .contents = g_string_new(NULL),
                      .body = g_string_new(NULL),
                      .tables = g_ptr_array_new_with_free_func((GDestroyNotify)rts_table_free),
                      .figures = g_ptr_array_new_with_free_func((GDestroyNotify)rts_figure_free),
                      .figure_offsets = g_array_new(FALSE, FALSE, sizeof(gsize))};
    page->one_column = one_column;
    return page;
}

gboolean rts_page_is_one_column(const RtsPage *page)
{
    return page->one_column;
}

void rts_page_free(RtsPage *page)
{
    g_free(page->title);
    g_string_free(page->contents, TRUE);
    g_string_free(page->body, TRUE);
    g_ptr_array_unref(page->tables);
    g_ptr_array_unref(page->figures);
    g_array_unref(page->figure_offsets);
    g_free(page);
}

static void add_text(GString *html, const char *before, const char *text, const char *after)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autofree char *escaped = g_markup_escape_text(valid, -1);
    g_string_append_printf(html, "%s%s%s", before, escaped, after);
}

void rts_page_add_section(RtsPage *page, const char *heading)
{
    g_string_append_printf(page->contents, "<a href=\"#section-%u\">", ++page->sections);
    add_text(page->contents, "", heading, "</a>\n");
    g_string_append_printf(page->body, "<h2 id=\"section-%u\">", page->sections);
    add_text(page->body, "", heading, "</h2>\n");
}

void rts_page_add_subsection(RtsPage *page, const char *heading)
{
    add_text(page->body, "<h3>", heading, "</h3>\n");
}

void rts_page_add_paragraph(RtsPage *page, const char *text)
{
    add_text(page->body, "<p>", text, "</p>\n");
}

void rts_page_add_warning(RtsPage *page, const char *text)
{
    add_text(page->body, "<p class=\"warning\">", text, "</p>\n");
}

void rts_page_add_list(RtsPage *page, const char *const *items)
{
    g_string_append(page->body, "<ul>\n");
    for (; *items != NULL; items++)
        add_text(page->body, "<li>", *items, "</li>\n");
    g_string_append(page->body, "</ul>\n");
}

void rts_page_add_code(RtsPage *page, const char *text)
{
    add_text(page->body, "<pre>", text, "</pre>\n");
}

static void add_csv_link(GString *html, const char *name, const RtsTable *table)
{
    g_autofree char *csv = rts_table_format(table, RTS_FORMAT_CSV);
    g_autofree char *encoded = g_base64_encode((const guchar *)csv, strlen(csv));
    g_string_append_printf(html, " <a download=\"%s.csv\" href=\"data:text/csv;charset=utf-8;base64,%s\">CSV</a>",
                           name != NULL ? name : "table", encoded);
}

static void end_caption(GString *html, const char *name, const RtsTable *table)
{
    if (table != NULL)
        add_csv_link(html, name, table);
    if (name != NULL)
        add_text(html, " <code>", name, "</code>");
    g_string_append(html, "</figcaption>\n");
}

void rts_page_add_table(RtsPage *page, RtsTable *table)
{
    g_autofree char *html = rts_table_format(table, RTS_FORMAT_HTML);
    add_text(page->body, "<figure><figcaption><b>", table->title, "</b>");
    end_caption(page->body, table->name, table);
    g_string_append_printf(page->body, "%s</figure>\n", html);
    g_ptr_array_add(page->tables, table);
}

void rts_page_add_figure(RtsPage *page, RtsFigure *figure)
{
    g_string_append_printf(page->body, "<figure><div class=\"picture\" style=\"--inches: %.2f\">", figure->width);
    g_array_append_val(page->figure_offsets, page->body->len);
    add_text(page->body, "</div>\n<figcaption>", figure->caption, "");
    end_caption(page->body, figure->name, figure->data);
    g_string_append(page->body, "</figure>\n");
    g_ptr_array_add(page->figures, figure);
}

static gboolean write_table(const char *folder, const char *name, const RtsTable *table, RtsFormat format,
                            GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/%s.%s", folder, name, rts_format_extension(format));
    g_autofree char *text = rts_table_format(table, format);
    return rts_file_write(path, text, -1, error);
}

static gboolean write_tables(const RtsPage *page, const char *folder, GError **error)
{
    for (guint i = 0; i < page->tables->len; i++) {
        const RtsTable *table = page->tables->pdata[i];
        for (RtsFormat format = RTS_FORMAT_TEXT; table->name != NULL && format <= RTS_FORMAT_LATEX; format++)
            if (!write_table(folder, table->name, table, format, error))
                return FALSE;
    }
    return TRUE;
}

/* gnuplot does not notice a full disk, so its files are checked for their last line. */
static char *read_picture(const char *folder, const char *name, const char *extension, const char *last, GError **error)
{
    g_autofree char *path = g_strdup_printf("%s/%s.%s", folder, name, extension), *text = NULL;
    gsize size = 0;
    if (!g_file_get_contents(path, &text, &size, error))
        return NULL;
    if (memmem(text, size, last, strlen(last)) == NULL) {
        rts_fail(error, RTS_ERROR_TOOL, "gnuplot left %s unfinished; is the disk full?", path);
        return NULL;
    }
    return g_steal_pointer(&text);
}

static gboolean add_picture(GString *html, const RtsFigure *figure, const char *folder, GError **error)
{
    g_autofree char *pdf = read_picture(folder, figure->name, "pdf", "%%EOF", error);
    g_autofree char *svg = pdf != NULL ? read_picture(folder, figure->name, "svg", "</svg>", error) : NULL;
    if (svg == NULL ||
        (figure->data != NULL && !write_table(folder, figure->name, figure->data, RTS_FORMAT_CSV, error)))
        return FALSE;
    /* Ids must be unique in the page, and gnuplot's titles would pop up under the pointer. */
    g_autoptr(GRegex) ids = g_regex_new("(?: id=['\"]|['\"(]#(?=gp))(?=[^<>]*>)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) noise = g_regex_new("<\\?xml.*?>|<title>.*?</title>|<desc>.*?</desc>", G_REGEX_RAW, 0, NULL);
    g_autofree char *prefix = g_strconcat("\\0", figure->name, "-", NULL);
    g_autofree char *renamed = g_regex_replace(ids, svg, -1, 0, prefix, 0, error);
    g_autofree char *inlined = renamed != NULL ? g_regex_replace_literal(noise, renamed, -1, 0, "", 0, error) : NULL;
    if (inlined != NULL)
        g_string_append(html, inlined);
    return inlined != NULL;
}

static gboolean write_html(const RtsPage *page, const char *path, const char *figures, GError **error)
{
    g_autoptr(GString) html =
        g_string_new("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
    add_text(html, "<title>", page->title, "</title>\n");
    g_string_append_printf(html, "<style>\n%s</style>\n</head>\n<body>\n", rts_page_style);
    add_text(html, "<h1>", page->title, "</h1>\n");
    g_string_append_printf(html, "<nav>\n%s</nav>\n<main>\n", page->contents->str);
    gsize written = 0;
    for (guint i = 0; i < page->figures->len; i++) {
        const gsize offset = g_array_index(page->figure_offsets, gsize, i);
        g_string_append_len(html, page->body->str + written, (gssize)(offset - written));
        written = offset;
        if (!add_picture(html, page->figures->pdata[i], figures, error))
            return FALSE;
    }
    g_string_append_printf(html, "%s</main>\n</body>\n</html>\n", page->body->str + written);
    return rts_file_write(path, html->str, -1, error);
}

gboolean rts_page_write(const RtsPage *page, const char *folder, const char *stamp, guint jobs, GError **error)
{
    g_autoptr(RtsScratch) scratch = rts_scratch_new(error);
    if (scratch == NULL)
        return FALSE;
    g_autofree char *tables = g_build_filename(scratch, "tables", NULL);
    g_autofree char *figures = g_build_filename(scratch, "figures", NULL);
    g_autofree char *report = g_build_filename(scratch, "report.html", NULL);
    return rts_folder_make(tables, error) && rts_folder_make(figures, error) && write_tables(page, tables, error) &&
           rts_figures_draw(page->figures, figures, jobs, error) && write_html(page, report, figures, error) &&
           rts_outputs_replace(folder, scratch, stamp, error);
}
