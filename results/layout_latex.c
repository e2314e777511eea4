/* Tables as LaTeX floats that need no package. A wide one spans both columns, and with graphicx shrinks to the line. */
#include <string.h>

#include "results/layout.h"

enum { MOST_ROWS_A_PAGE = 42, LONGEST_UNWRAPPED = 48, COLUMN_CHARACTERS = 60 };

static void add_escaped(GString *out, const char *text)
{
    static const char *const commands[128] = {
        ['\\'] = "\\textbackslash{}",
        ['~'] = "\\textasciitilde{}",
        ['^'] = "\\textasciicircum{}",
        ['<'] = "\\textless{}",
        ['>'] = "\\textgreater{}",
        ['|'] = "\\textbar{}",
        ['`'] = "\\textasciigrave{}",
        ['"'] = "\\texttt{\\char34}",
        ['['] = "{[}", /* the end of a row would take these two for its own */
        ['*'] = "{*}",
    };
    for (const char *c = text; *c != '\0'; c++) {
        if ((guchar)*c < G_N_ELEMENTS(commands) && commands[(guchar)*c] != NULL)
            g_string_append(out, commands[(guchar)*c]);
        else if (strchr("#$%&_{}", *c) != NULL)
            g_string_append_printf(out, "\\%c", *c);
        else if (strchr("-',", *c) != NULL && c[1] == *c) /* no ligature */
            g_string_append_printf(out, "%c{}", *c);
        else
            g_string_append_c(out, *c);
    }
}

static void add_cell(GString *out, const RtsLayout *layout, guint row, guint column)
{
    const char *text = rts_layout_text(layout, row, column);
    if (rts_layout_is_text(layout, column)) {
        add_escaped(out, text);
        return;
    }
    g_autoptr(GString) number = g_string_new(NULL);
    add_escaped(number, text);
    g_string_replace(number, "-", "$-$", 0);
    g_string_append(out, number->str);
}

static const char *alignment(const RtsLayout *layout, guint column)
{
    for (guint row = 0; row < layout->rows; row++)
        if (strlen(rts_layout_text(layout, row, column)) > LONGEST_UNWRAPPED)
            return "p{15em}";
    return rts_layout_is_text(layout, column) ? "l" : "r";
}

static void add_headings(GString *out, const RtsLayout *layout)
{
    for (guint column = 0, span = 0; layout->has_groups && column < layout->columns; column += span) {
        const char *group = rts_layout_group(layout, column, &span);
        g_string_append_printf(out, "\\multicolumn{%u}{c}{", span);
        add_escaped(out, group);
        g_string_append(out, column + span < layout->columns ? "} & " : "} \\\\\n");
    }
    for (guint column = 0; column < layout->columns; column++) {
        add_escaped(out, rts_table_column(layout->table, column)->heading);
        g_string_append(out, column + 1 < layout->columns ? " & " : " \\\\\n\\hline\n");
    }
}

static void add_tabular(GString *out, const RtsLayout *layout, guint first, guint end)
{
    g_string_append(out, "\\sbox0{\\small\\begin{tabular}{");
    for (guint column = 0; column < layout->columns; column++)
        g_string_append(out, alignment(layout, column));
    g_string_append(out, "}\n\\hline\n");
    add_headings(out, layout);
    for (guint row = first; row < end; row++) {
        if (row > first && rts_layout_starts_group(layout, row))
            g_string_append(out, "\\noalign{\\smallskip}\n");
        for (guint column = 0; column < layout->columns; column++) {
            if (row == first || !rts_layout_repeats(layout, row, column))
                add_cell(out, layout, row, column);
            g_string_append(out, column + 1 < layout->columns ? " & " : " \\\\\n");
        }
    }
    g_string_append(out, "\\hline\n\\end{tabular}}\n"
                         "\\ifdefined\\resizebox\\ifdim\\wd0>\\linewidth\\sbox0{\\resizebox{\\linewidth}{!}{\\usebox0}}"
                         "\\fi\\fi\n\\usebox0\n");
}

/* LaTeX numbers its tables itself. */
static const char *without_number(const char *title)
{
    const char *stop = strstr(title, ". ");
    return g_str_has_prefix(title, "Table ") && stop != NULL ? stop + 2 : title;
}

static void add_label(GString *out, const RtsTable *table)
{
    g_autofree char *experiment = g_strdup(table->experiment != NULL ? table->experiment : "");
    g_strcanon(experiment, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".", '-');
    g_string_append_printf(out, "\\label{tab:%s%s%s}\n", experiment, *experiment != '\0' ? ":" : "", table->name);
}

static gboolean fits_a_column(const RtsLayout *layout)
{
    gsize width = 0;
    for (guint column = 0; column < layout->columns; column++) {
        gsize longest = strlen(rts_table_column(layout->table, column)->heading);
        for (guint row = 0; row < layout->rows; row++)
            longest = MAX(longest, strlen(rts_layout_text(layout, row, column)));
        width += longest + 3;
    }
    return width <= COLUMN_CHARACTERS;
}

void rts_layout_write_latex(const RtsLayout *layout, GString *out)
{
    const char *environment = fits_a_column(layout) ? "table" : "table*";
    for (guint first = 0; first == 0 || first < layout->rows; first += MOST_ROWS_A_PAGE) {
        const guint end = MIN(first + MOST_ROWS_A_PAGE, layout->rows);
        g_string_append(out, first > 0 ? "\\clearpage\\addtocounter{table}{-1}\n" : "");
        g_string_append_printf(out, "\\begin{%s}[htbp]\n\\centering\n\\caption{", environment);
        add_escaped(out, without_number(layout->table->title));
        g_string_append(out, first > 0 ? " (continued)}\n" : "}\n");
        if (first == 0 && layout->table->name != NULL)
            add_label(out, layout->table);
        g_string_append(out, "\\smallskip\n");
        add_tabular(out, layout, first, end);
        for (guint i = 0; end == layout->rows && i < layout->notes->len; i++) {
            g_string_append(out, "\\par\\smallskip\\parbox{\\linewidth}{\\footnotesize ");
            add_escaped(out, layout->notes->pdata[i]);
            g_string_append(out, "}\n");
        }
        g_string_append_printf(out, "\\end{%s}\n", environment);
    }
}
