/*
 * tabulate: filters, sorts and lays out a table.
 *
 * usage: tabulate [OPTION...] [ROW...]          with no ROW, the rows are the lines of standard input
 *
 *   -d C     cells are parted by C, not by a comma
 *   -H       the first row is a header
 *   -w COND  keep the rows where COND holds: a column, then = ! < > or ~ (contains), then a value
 *   -s N     sort by column N, or with -N in descending order
 *   -u       drop a row that equals the one before it
 *   -n N     keep the first N rows
 *   -t KIND  add a row of totals for the numeric columns: sum, mean, min or max
 *   -m N     cut cells to N characters
 *   -f NAME  the layout: plain, box, markdown, csv or html
 */
#include <stdio.h>
#include <string.h>

#define MAX_ROWS 40
#define MAX_COLUMNS 6
#define MAX_CELL 20
#define MAX_LINE 160
#define MAX_DIGITS 7
#define IS_DIGIT(c) ((c) >= '0' && (c) <= '9')

typedef long amount; /* in hundredths */

enum total { NO_TOTAL, SUM, MEAN, MINIMUM, MAXIMUM };
enum layout { PLAIN, BOX, MARKDOWN, CSV, HTML };

struct row {
    char cell[MAX_COLUMNS][MAX_CELL + 1];
};

static const char *const total_names[] = {"none", "sum", "mean", "min", "max", NULL};
static const char *const layout_names[] = {"plain", "box", "markdown", "csv", "html", NULL};

/* What stands before, between and after the cells of a row. */
static const struct frame {
    const char *left, *middle, *right;
} frames[] = {
    {"", "  ", ""},
    {"| ", " | ", " |"},
    {"| ", " | ", " |"},
    {"", ",", ""},
    {"<tr>", "", "</tr>"},
};

static const struct entity {
    char character;
    const char *name;
} entities[] = {
    {'<', "&lt;"},
    {'>', "&gt;"},
    {'&', "&amp;"},
    {'"', "&quot;"},
};

static char delimiter = ',';
static int has_header;
static const char *condition;
static int sort_column;
static int unique;
static int limit = MAX_ROWS;
static enum total total;
static int cut = MAX_CELL;
static enum layout layout;

static struct row rows[MAX_ROWS + 1]; /* one more, for the totals */
static int row_count;
static int column_count;
static int numeric[MAX_COLUMNS];
static int widths[MAX_COLUMNS];

static int complain(const char *message, const char *about)
{
    printf("tabulate: %s: %s\n", message, about);
    return 0;
}

/* Reads a number with at most two decimals. */
static int read_amount(const char *text, amount *result)
{
    amount value = 0;
    int negative = *text == '-';
    int digits = 0;
    int scale = 100;
    if (negative || *text == '+')
        text++;
    for (; IS_DIGIT(*text); text++) {
        if (++digits > MAX_DIGITS)
            return 0;
        value = value * 10 + (*text - '0');
    }
    if (*text == '.') {
        for (text++; IS_DIGIT(*text) && scale > 1; text++) {
            value = value * 10 + (*text - '0');
            scale /= 10;
            digits++;
        }
    }
    if (digits == 0 || *text != '\0')
        return 0;
    *result = negative ? -value * scale : value * scale;
    return 1;
}

static void write_amount(amount value, char *text)
{
    const char *sign = "";
    if (value < 0) {
        sign = "-";
        value = -value;
    }
    if (value % 100 == 0)
        sprintf(text, "%s%ld", sign, (long)(value / 100));
    else
        sprintf(text, "%s%ld.%02d", sign, (long)(value / 100), (int)(value % 100));
}

static int read_whole(const char *text, int least, int most, int *result)
{
    amount value;
    if (!read_amount(text, &value) || value % 100 != 0)
        return complain("not a whole number", text);
    if (value / 100 < least || value / 100 > most)
        return complain("out of range", text);
    *result = (int)(value / 100);
    return 1;
}

static int find_name(const char *const *names, const char *name)
{
    int i;
    for (i = 0; names[i] != NULL; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    complain("unknown name", name);
    return -1;
}

static int set_option(char letter, const char *value)
{
    int found;
    switch (letter) {
    case 'd':
        if (strlen(value) != 1 || *value == '"')
            return complain("bad delimiter", value);
        delimiter = *value;
        return 1;
    case 'w':
        if (*value < '1' || *value > '0' + MAX_COLUMNS || value[1] == '\0' || strchr("=!<>~", value[1]) == NULL)
            return complain("bad condition", value);
        condition = value;
        return 1;
    case 's':
        return read_whole(value, -MAX_COLUMNS, MAX_COLUMNS, &sort_column);
    case 'n':
        return read_whole(value, 0, MAX_ROWS, &limit);
    case 'm':
        return read_whole(value, 2, MAX_CELL, &cut);
    case 't':
        found = find_name(total_names, value);
        total = found < 0 ? NO_TOTAL : (enum total)found;
        return found >= 0;
    case 'f':
        found = find_name(layout_names, value);
        layout = found < 0 ? PLAIN : (enum layout)found;
        return found >= 0;
    default:
        return complain("unknown option before", value);
    }
}

/* Returns the place of the first row among the arguments, or 0 after a mistake. */
static int read_options(int argc, char **argv)
{
    int i;
    for (i = 1; i < argc && argv[i][0] == '-' && strlen(argv[i]) == 2 && !IS_DIGIT(argv[i][1]); i++) {
        char letter = argv[i][1];
        if (letter == '-')
            return i + 1;
        if (letter == 'H')
            has_header = 1;
        else if (letter == 'u')
            unique = 1;
        else if (i + 1 == argc)
            return complain("no value for", argv[i]);
        else if (!set_option(letter, argv[++i]))
            return 0;
    }
    return i;
}

/* Returns where the cell ends, or NULL if it is faulty. Spaces around a cell count only within quotes. */
static const char *read_cell(const char *line, char *cell)
{
    int length = 0;
    int kept = 0;
    int quoted = 0;
    while (*line == ' ' && delimiter != ' ')
        line++;
    for (; *line != '\0' && (quoted || *line != delimiter); line++) {
        if (*line == '"') {
            if (!quoted || line[1] != '"') {
                quoted = !quoted;
                continue;
            }
            line++;
        }
        if (length == MAX_CELL)
            return NULL;
        cell[length++] = *line;
        if (quoted || *line != ' ')
            kept = length;
    }
    cell[kept] = '\0';
    return quoted ? NULL : line;
}

static int add_row(const char *line)
{
    const char *rest = line;
    int count = 0;
    if (*line == '\0' || *line == '#')
        return 1;
    if (row_count == MAX_ROWS)
        return complain("too many rows", line);
    do {
        if (count == MAX_COLUMNS)
            return complain("too many cells", line);
        rest = read_cell(rest, rows[row_count].cell[count++]);
        if (rest == NULL)
            return complain("faulty cell", line);
    } while (*rest++ != '\0');
    if (count > column_count)
        column_count = count;
    row_count++;
    return 1;
}

static int read_input(void)
{
    char line[MAX_LINE + 1];
    int length = 0;
    int c;
    while ((c = getchar()) != EOF) {
        if (c == '\n') {
            line[length] = '\0';
            length = 0;
            if (!add_row(line))
                return 0;
        } else if (length == MAX_LINE) {
            return complain("line too long", "standard input");
        } else if (c != '\r') {
            line[length++] = (char)c;
        }
    }
    line[length] = '\0';
    return add_row(line);
}

static int fold_case(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* Numbers come before texts, and letter case does not count. */
static int compare_cells(const char *a, const char *b)
{
    amount x, y;
    int a_is_number = read_amount(a, &x);
    int b_is_number = read_amount(b, &y);
    if (a_is_number && b_is_number)
        return x < y ? -1 : x > y;
    if (a_is_number != b_is_number)
        return b_is_number - a_is_number;
    while (*a != '\0' && fold_case(*a) == fold_case(*b)) {
        a++;
        b++;
    }
    return fold_case(*a) - fold_case(*b);
}

static int satisfies(const struct row *row)
{
    const char *cell = row->cell[condition[0] - '1'];
    const char *value = condition + 2;
    switch (condition[1]) {
    case '=':
        return compare_cells(cell, value) == 0;
    case '!':
        return compare_cells(cell, value) != 0;
    case '<':
        return compare_cells(cell, value) < 0;
    case '>':
        return compare_cells(cell, value) > 0;
    default:
        return strstr(cell, value) != NULL;
    }
}

static void filter_rows(void)
{
    int kept = has_header;
    int i;
    for (i = has_header; i < row_count; i++)
        if (satisfies(&rows[i]))
            rows[kept++] = rows[i];
    row_count = kept;
}

/* Equal rows stay in their order. */
static void sort_rows(void)
{
    int direction = sort_column < 0 ? -1 : 1;
    int column = direction * sort_column - 1;
    int i;
    for (i = has_header + 1; i < row_count; i++) {
        struct row moved = rows[i];
        int place = i;
        while (place > has_header && direction * compare_cells(rows[place - 1].cell[column], moved.cell[column]) > 0) {
            rows[place] = rows[place - 1];
            place--;
        }
        rows[place] = moved;
    }
}

static int same_row(const struct row *a, const struct row *b)
{
    int column;
    for (column = 0; column < column_count; column++)
        if (compare_cells(a->cell[column], b->cell[column]) != 0)
            return 0;
    return 1;
}

static void drop_repeats(void)
{
    int kept = has_header;
    int i;
    for (i = has_header; i < row_count; i++)
        if (kept == has_header || !same_row(&rows[kept - 1], &rows[i]))
            rows[kept++] = rows[i];
    row_count = kept;
}

/* A column is numeric when it has a number, and besides numbers only empty cells. */
static int is_numeric(int column)
{
    int numbers = 0;
    int i;
    for (i = has_header; i < row_count; i++) {
        amount value;
        if (read_amount(rows[i].cell[column], &value))
            numbers++;
        else if (rows[i].cell[column][0] != '\0')
            return 0;
    }
    return numbers > 0;
}

static amount column_total(int column)
{
    amount result = 0;
    int count = 0;
    int i;
    for (i = has_header; i < row_count; i++) {
        amount value;
        if (!read_amount(rows[i].cell[column], &value))
            continue;
        if (total == SUM || total == MEAN)
            result += value;
        else if (count == 0 || (total == MINIMUM ? value < result : value > result))
            result = value;
        count++;
    }
    if (total == MEAN) /* halves round away from zero */
        result = (result < 0 ? result - count / 2 : result + count / 2) / count;
    return result;
}

static void add_totals(void)
{
    struct row *row = &rows[row_count];
    int column;
    memset(row, 0, sizeof *row);
    for (column = 0; column < column_count; column++)
        if (numeric[column])
            write_amount(column_total(column), row->cell[column]);
    if (!numeric[0])
        strcpy(row->cell[0], total_names[total]);
    row_count++;
}

/* Cuts long texts, marking the cut with '~', and finds the column's width. Numbers are never cut. */
static void fit_column(int column)
{
    int i;
    widths[column] = layout == MARKDOWN ? 3 : 1;
    for (i = 0; i < row_count; i++) {
        char *cell = rows[i].cell[column];
        int length = (int)strlen(cell);
        if (length > cut && !numeric[column]) {
            cell[cut - 1] = '~';
            cell[cut] = '\0';
            length = cut;
        }
        if (length > widths[column])
            widths[column] = length;
    }
}

static void repeat(char c, int count)
{
    while (count-- > 0)
        putchar(c);
}

static void print_csv_cell(const char *cell)
{
    int quoted = strpbrk(cell, ",\"") != NULL || *cell == ' ';
    if (quoted)
        putchar('"');
    for (; *cell != '\0'; cell++) {
        if (*cell == '"')
            putchar('"');
        putchar(*cell);
    }
    if (quoted)
        putchar('"');
}

static void print_html_cell(const char *cell, const char *tag, int right)
{
    printf("<%s%s>", tag, right ? " align=right" : "");
    for (; *cell != '\0'; cell++) {
        size_t i = 0;
        while (i < sizeof entities / sizeof entities[0] && entities[i].character != *cell)
            i++;
        if (i < sizeof entities / sizeof entities[0])
            fputs(entities[i].name, stdout);
        else
            putchar(*cell);
    }
    printf("</%s>", tag);
}

static void print_padded_cell(const char *cell, int column)
{
    int padding = widths[column] - (int)strlen(cell);
    if (numeric[column])
        repeat(' ', padding);
    for (; *cell != '\0'; cell++) {
        if (*cell == '|' && layout == MARKDOWN)
            putchar('\\');
        putchar(*cell);
    }
    if (!numeric[column] && (layout != PLAIN || column < column_count - 1))
        repeat(' ', padding);
}

static void print_row(int index)
{
    int column;
    fputs(frames[layout].left, stdout);
    for (column = 0; column < column_count; column++) {
        const char *cell = rows[index].cell[column];
        if (column > 0)
            fputs(frames[layout].middle, stdout);
        if (layout == CSV)
            print_csv_cell(cell);
        else if (layout == HTML)
            print_html_cell(cell, index < has_header ? "th" : "td", numeric[column]);
        else
            print_padded_cell(cell, column);
    }
    puts(frames[layout].right);
}

static void print_rule(void)
{
    int column;
    for (column = 0; column < column_count; column++) {
        if (layout == PLAIN) {
            repeat(' ', column > 0 ? 2 : 0);
            repeat('-', widths[column]);
        } else {
            putchar(layout == BOX ? '+' : '|');
            repeat('-', widths[column] + 1);
            putchar(layout == MARKDOWN && numeric[column] ? ':' : '-');
        }
    }
    puts(layout == PLAIN ? "" : layout == BOX ? "+" : "|");
}

static void print_table(void)
{
    int i;
    if (layout == HTML)
        puts("<table>");
    if (layout == BOX)
        print_rule();
    for (i = 0; i < row_count; i++) {
        int after_header = has_header && i == 1;
        int before_totals = total != NO_TOTAL && i == row_count - 1;
        if ((after_header && layout <= MARKDOWN) || (before_totals && layout <= BOX))
            print_rule();
        print_row(i);
    }
    if (layout == BOX)
        print_rule();
    if (layout == HTML)
        puts("</table>");
}

static void arrange_table(void)
{
    int column;
    if (condition != NULL)
        filter_rows();
    if (sort_column != 0)
        sort_rows();
    if (unique)
        drop_repeats();
    if (row_count > limit + has_header)
        row_count = limit + has_header;
    for (column = 0; column < column_count; column++)
        numeric[column] = is_numeric(column);
    if (total != NO_TOTAL)
        add_totals();
    for (column = 0; column < column_count; column++)
        fit_column(column);
}

int main(int argc, char **argv)
{
    int next = read_options(argc, argv);
    if (next == 0)
        return 2;
    if (next == argc && !read_input())
        return 1;
    for (; next < argc; next++)
        if (!add_row(argv[next]))
            return 1;
    if (row_count == 0) {
        puts("(no rows)");
        return 0;
    }
    arrange_table();
    print_table();
    return 0;
}
