#include <csv.h>
#include <math.h>

#include "plots/outputs.h"
#include "plots/page.h"
#include "results/table_format.h"
#include "tests/support/support.h"

#define ODD "=a_b \"c\" <d&#x41;> 5% `echo 1` é|\\,'@e $f{}"

static RtsTable *sample(const char *text)
{
    const RtsColumn columns[] = {{"name", "Name", .style = RTS_TEXT},
                                 {"k", "k", .style = RTS_TENTHS, .interval = TRUE, .group = "Both"},
                                 {"share", "Share", .style = RTS_PERCENT, .group = "Both"},
                                 {0}};
    RtsTable *table = rts_table_new("sample", "Table 9. Sample", "A note.", columns);
    rts_table_add_text(table, text);
    rts_table_add_cell(table, NULL, -1.25001, -2, 0.5);
    rts_table_add_cell(table, NULL, 0.5, NAN, NAN);
    rts_table_add_text(table, "two");
    rts_table_add_text(table, "no data");
    rts_table_add_cell(table, NULL, NAN, NAN, NAN);
    return table;
}

static char *formatted(const char *text, RtsFormat format)
{
    g_autoptr(RtsTable) table = sample(text);
    return rts_table_format(table, format);
}

static void text_is_aligned_by_what_a_terminal_shows(G_GNUC_UNUSED void **state)
{
    g_autofree char *text = formatted("é漢\n", RTS_FORMAT_TEXT);
    assert_string_equal(text, "Table 9. Sample\n\n"
                              "                         Both\n"
                              "Name                 k  Share\n"
                              "----  ----------------  -----\n"
                              "é漢   -1.3 [-2.0, 0.5]  50.0%\n"
                              "two    not defined (1)\n\n"
                              "A note.\n(1) Not defined: no data.\n");
}

static void add_field(void *field, size_t size, void *fields)
{
    g_string_append_printf(fields, "%.*s;;", (int)size, (const char *)field);
}

static void csv_reads_back_and_holds_no_formula(G_GNUC_UNUSED void **state)
{
    g_autofree char *text = formatted(ODD, RTS_FORMAT_CSV);
    g_autoptr(GString) fields = g_string_new(NULL);
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT);
    assert_int_equal(csv_parse(&parser, text, strlen(text), add_field, NULL, fields), strlen(text));
    csv_free(&parser);
    assert_string_equal(fields->str, "name;;k;;k_low;;k_high;;share;;remark;;'" ODD ";;-1.25001;;-2;;0.5;;0.5;;;;"
                                     "two;;;;;;;;;;not defined: no data;;");
}

static void markup_is_escaped(G_GNUC_UNUSED void **state)
{
    g_autofree char *latex = formatted(ODD, RTS_FORMAT_LATEX), *html = formatted(ODD, RTS_FORMAT_HTML);
    g_autofree char *markdown = formatted("a_b _c_ | <i> [x](y)", RTS_FORMAT_MARKDOWN);
    assert_contains(latex, "=a\\_b \\texttt{\\char34}c\\texttt{\\char34} \\textless{}d\\&\\#x41;\\textgreater{} 5\\% "
                           "\\textasciigrave{}echo 1\\textasciigrave{} é\\textbar{}\\textbackslash{},'@e \\$f\\{\\} & "
                           "$-$1.3 {[}$-$2.0, 0.5] & 50.0\\% \\\\\n");
    assert_contains(latex, "\\caption{Sample}\n\\label{tab:sample}");
    assert_contains(html, "&quot;c&quot; &lt;d&amp;#x41;&gt;");
    assert_contains(markdown, "| a_b \\_c\\_ \\| \\<i\\> [x]\\(y) | -1.3 [-2.0, 0.5] | 50.0% |\n");
}

static void rounding_hides_no_loss_and_shows_no_negative_zero(G_GNUC_UNUSED void **state)
{
    const struct {
        double value;
        RtsStyle style;
        const char *text;
    } cases[] = {{0.99999, RTS_PERCENT, "99.9%"},
                 {1, RTS_PERCENT, "100.0%"},
                 {-0.001, RTS_TENTHS, "0.0"},
                 {12345.6, RTS_SIGNIFICANT, "12346"},
                 {0.0012345, RTS_SIGNIFICANT, "0.00123"},
                 {2.6, RTS_COUNT, "3"}};
    for (guint i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = rts_number_format(cases[i].value, cases[i].style);
        assert_string_equal(text, cases[i].text);
    }
}

static void add_svg_text(G_GNUC_UNUSED GMarkupParseContext *context, const char *text, gsize size, gpointer all,
                         G_GNUC_UNUSED GError **error)
{
    g_string_append_len(all, text, (gssize)size);
}

static void write_page(const char *folder, const char *figure_name, const char *stamp)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(RtsPage) page = rts_page_new(ODD, FALSE);
    RtsFigure *figure = rts_figure_new(figure_name, ODD, 5, 3);
    rts_figure_add(figure, "set title ");
    rts_figure_quote(figure, ODD, 0);
    rts_figure_add(figure, "\nset xtics (");
    rts_figure_quote_tic(figure, ODD, 0);
    rts_figure_add(figure, " 0, ");
    rts_figure_quote_tic(figure, "漢漢漢漢漢漢漢漢漢漢漢漢漢漢漢漢漢漢漢漢", 22);
    rts_figure_add(figure, " 5)\nplot '+' using 1:1 with points pointtype 7\n");
    rts_page_add_figure(page, figure);
    rts_page_add_table(page, sample(ODD));
    rts_page_write(page, folder, stamp, 2, &error);
    assert_no_error(error);
}

static void gnuplot_draws_a_name_as_it_is(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_new();
    write_page(folder, "f", "1");
    g_autofree char *svg = read_file(folder, "figures/f.svg"), *html = read_file(folder, "report.html");
    g_autoptr(GString) text = g_string_new(NULL);
    const GMarkupParser parser = {.text = add_svg_text};
    g_autoptr(GMarkupParseContext) context = g_markup_parse_context_new(&parser, 0, text, NULL);
    assert_true(g_utf8_validate(svg, -1, NULL) && g_markup_parse_context_parse(context, svg, -1, NULL));
    g_string_replace(text, "\u200b", "", 0);
    assert_int_equal(g_string_replace(text, ODD, "", 0), 2);
    assert_null(strstr(html, "<d&"));

    /* Every mark that the inlined picture uses is defined in it. */
    g_auto(GStrv) uses = g_strsplit(html, "xlink:href='#", -1);
    assert_true(g_strv_length(uses) > 10);
    for (char **use = uses + 1; *use != NULL; use++) {
        g_autofree char *id = g_strdup_printf("id='%.*s'", (int)strcspn(*use, "'"), *use);
        assert_non_null(strstr(html, id));
    }
}

static gboolean exists(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

static void a_report_replaces_its_own_files_and_no_others(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_new();
    write_page(folder, "old", "1");
    write_file(folder, "figures/mine.pdf", "mine");
    write_page(folder, "new", "2");
    assert_true(exists(folder, "figures/new.pdf") && !exists(folder, "figures/old.pdf"));
    assert_true(rts_outputs_current(folder, "2") && !rts_outputs_current(folder, "1"));
    g_autofree char *table = g_build_filename(folder, "tables", "sample.tex", NULL);
    rts_tree_remove(table);
    assert_false(rts_outputs_current(folder, "2"));
    rts_outputs_remove(folder);
    assert_true(exists(folder, "figures/mine.pdf") && !exists(folder, "report.html") && !exists(folder, "tables"));
}

static void sentences_follow_their_rows(G_GNUC_UNUSED void **state)
{
    static const RtsSentence sentence = {
        "SELECT column1 AS topic, column2 AS name, column3 AS n, column4 AS x, column4 - 0.1 AS x_low, 1 AS x_high"
        " FROM (VALUES ('a', '{n}|%s', 1200, 0.5), ('a', NULL, 7, 0), ('a', 'z', 7, 0), ('b', 'y', 1, NULL))",
        {"{topic}: {n} test{n:s} (", "{name}|, ", ")", " at {x:percent}", "{!x} unmeasured", "{?n}."}};
    g_autoptr(sqlite3) database = NULL;
    assert_int_equal(sqlite3_open(":memory:", &database), SQLITE_OK);
    g_autofree char *said = rts_paragraph_say(database, RTS_SENTENCES(&sentence), NULL);
    assert_string_equal(said, "a: 1,200 tests ({n}|%s, z) at 50.0% [40.0%, 100.0%]. b: 1 test (y) unmeasured.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sentences_follow_their_rows),
        cmocka_unit_test(text_is_aligned_by_what_a_terminal_shows),
        cmocka_unit_test(csv_reads_back_and_holds_no_formula),
        cmocka_unit_test(markup_is_escaped),
        cmocka_unit_test(rounding_hides_no_loss_and_shows_no_negative_zero),
        cmocka_unit_test(gnuplot_draws_a_name_as_it_is),
        cmocka_unit_test(a_report_replaces_its_own_files_and_no_others),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
