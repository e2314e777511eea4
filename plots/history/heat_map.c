/* A large history has more cells than a page has dots, so cells are gathered into dots. A fail always shows. */
#include "plots/history/figures.h"

enum { MOST_COLUMNS = 500, MOST_ROWS = 400, MOST_SMALL_DOTS = 2000 };

/* In the order of the palette. */
typedef enum { ABSENT, PASSED, NULL_CELL, FAILED, SHADE_COUNT } Shade;

static const struct {
    const char *colour, *name;
} shades[SHADE_COUNT] = {{"#ffffff", "not alive"}, {"#d3e9f7", "passed"}, {"#9a9a9a", "null"}, {"#8c2d00", "failed"}};

typedef struct {
    guint test_count, session_count;
    guint tests_per_dot, sessions_per_dot;
    guint rows, columns;
} Grid;

static guint divide_up(guint count, guint by)
{
    return (count + by - 1) / by;
}

static Shade shade_of(char symbol)
{
    return symbol == 'P' ? PASSED : symbol == 'F' ? FAILED : symbol == '0' ? NULL_CELL : ABSENT;
}

static Grid lay_out(const GPtrArray *sessions)
{
    Grid grid = {.test_count = (guint)strlen(sessions->pdata[0]), .session_count = sessions->len};
    grid.tests_per_dot = divide_up(grid.test_count, MOST_ROWS);
    grid.sessions_per_dot = divide_up(grid.session_count, MOST_COLUMNS);
    grid.rows = divide_up(grid.test_count, grid.tests_per_dot);
    grid.columns = divide_up(grid.session_count, grid.sessions_per_dot);
    return grid;
}

/* How many cells of each shade every dot has. The caller frees them. */
static guint *count_shades(const Grid *grid, const GPtrArray *sessions)
{
    guint *counts = g_new0(guint, (gsize)grid->rows * grid->columns * SHADE_COUNT);
    for (guint session = 0; session < grid->session_count; session++)
        for (guint test = 0; test < grid->test_count; test++) {
            const guint dot = test / grid->tests_per_dot * grid->columns + session / grid->sessions_per_dot;
            counts[dot * SHADE_COUNT + shade_of(((const char *)sessions->pdata[session])[test])]++;
        }
    return counts;
}

static Shade shade_of_dot(const guint *counts)
{
    if (counts[FAILED] > 0)
        return FAILED;
    if (counts[ABSENT] > counts[PASSED] + counts[NULL_CELL])
        return ABSENT;
    return counts[NULL_CELL] > counts[PASSED] ? NULL_CELL : PASSED;
}

/* gnuplot draws no image that is a single dot wide or high, so an empty row and column follow, out of range. */
static void add_dots(RtsFigure *figure, const Grid *grid, const guint *counts)
{
    rts_figure_add(figure, "$dots << END\n");
    for (guint row = 0; row <= grid->rows; row++)
        for (guint column = 0; column <= grid->columns; column++) {
            const gboolean inside = row < grid->rows && column < grid->columns;
            const Shade shade = inside ? shade_of_dot(&counts[(row * grid->columns + column) * SHADE_COUNT]) : ABSENT;
            g_string_append_c(figure->script, (char)('0' + shade));
            g_string_append_c(figure->script, column < grid->columns ? ' ' : '\n');
        }
    rts_figure_add(figure, "END\n");
}

/* The plot stays in dots, and only its tics count cells: gnuplot is slow to compute a place for each dot. */
static void add_axis(RtsFigure *figure, char axis, guint cells, guint cells_per_dot)
{
    const double end = (double)cells / cells_per_dot - 0.5;
    rts_figure_add(figure, "set %crange [%g:%g]; set %ctics ('1' %g)\n", axis, axis == 'x' ? -0.5 : end,
                   axis == 'x' ? end : -0.5, axis, 0.5 / cells_per_dot - 0.5);
    rts_figure_add(
        figure,
        "step = int(whole_step(%u)); set for [i = step:%u:step] %ctics add (sprintf('%%d', i) (i - 0.5) / %u - 0.5)\n",
        cells, cells, axis, cells_per_dot);
}

static void add_plot(RtsFigure *figure, const Grid *grid)
{
    rts_figure_add(figure, RTS_WHOLE_STEP "set palette maxcolors %d; set palette defined (", SHADE_COUNT);
    for (Shade shade = 0; shade < SHADE_COUNT; shade++)
        rts_figure_add(figure, "%s%u '%s'", shade > 0 ? ", " : "", shade, shades[shade].colour);
    rts_figure_add(figure, ")\nset cbrange [-0.5:%d.5]; unset colorbox; unset grid; set border front\n",
                   SHADE_COUNT - 1);
    add_axis(figure, 'x', grid->session_count, grid->sessions_per_dot);
    add_axis(figure, 'y', grid->test_count, grid->tests_per_dot);
    rts_figure_add(figure,
                   "set xlabel 'Session'; set ylabel 'Test, in the order of their names'\n"
                   "set key outside top center horizontal Left reverse samplen 1.5\n"
                   "plot $dots matrix with image %s notitle",
                   grid->rows * grid->columns <= MOST_SMALL_DOTS ? "pixels" : ""); /* viewers blur a small image */
    for (Shade shade = 0; shade < SHADE_COUNT; shade++)
        rts_figure_add(
            figure, ", \\\n    keyentry with boxes fillcolor rgb '%s' fillstyle solid border rgb '#555555' title '%s'",
            shades[shade].colour, shades[shade].name);
    rts_figure_add(figure, "\n");
}

gboolean rts_heat_map_add(sqlite3 *database, RtsPage *page, GError **error)
{
    g_autoptr(GPtrArray) sessions = rts_history_symbols_read(database, error);
    g_autofree char *basis =
        sessions != NULL ? rts_paragraph_say(database, RTS_SENTENCES(RTS_HISTORY_BASIS), error) : NULL;
    if (basis == NULL)
        return FALSE;
    const Grid grid = lay_out(sessions);
    g_autofree guint *counts = count_shades(&grid, sessions);
    g_autoptr(GString) caption = g_string_new("The status of each test in each session, before patching. ");
    if (grid.tests_per_dot * grid.sessions_per_dot > 1)
        g_string_append_printf(caption,
                               "A dot stands for %u by %u cells (tests by sessions); it shows a fail if any of them "
                               "failed, and else what most are. ",
                               grid.tests_per_dot, grid.sessions_per_dot);
    const gboolean one_column = rts_page_is_one_column(page);
    RtsFigure *figure = rts_figure_new("heat-map", g_string_append(caption, basis)->str,
                                       one_column ? RTS_COLUMN_WIDTH : 6, one_column ? 3.4 : 4.5);
    add_dots(figure, &grid, counts);
    add_plot(figure, &grid);
    rts_page_add_figure(page, figure);
    return TRUE;
}
