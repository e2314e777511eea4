/* A large history has more cells than a page has dots, so cells are gathered into dots, in which a fail always shows.
 */
#include "plots/history/figures.h"

#include "core/error.h"
#include "results/history/sentences.h"

enum { MOST_COLUMNS = 500, MOST_ROWS = 400, MOST_SMALL_DOTS = 2000 };

/* In the order of the palette. */
typedef enum { ABSENT, PASSED, NULL_CELL, FAILED, SHADE_COUNT } Shade;

static const struct {
    const char *colour, *name;
} shades[SHADE_COUNT] = {{"#ffffff", "not alive"}, {"#d3e9f7", "passed"}, {"#9a9a9a", "null"}, {"#8c2d00", "failed"}};

typedef struct {
    GArray *tests; /* guint: places in a session's statuses, by row */
    guint session_count;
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

static gboolean lay_out(Grid *grid, sqlite3 *database, GError **error)
{
    g_autoptr(sqlite3_stmt) tests = rts_database_prepare(
        database, error, "SELECT position - 1, (SELECT count(*) FROM history_session) FROM history_test ORDER BY 1",
        "");
    while (tests != NULL && rts_database_next(tests)) {
        const guint place = (guint)sqlite3_column_int(tests, 0);
        g_array_append_val(grid->tests, place);
        grid->session_count = (guint)sqlite3_column_int(tests, 1);
    }
    if (tests == NULL || !rts_database_done(tests, error))
        return FALSE;
    if (grid->session_count == 0) {
        rts_fail(error, RTS_ERROR_STORE, "%s: damaged: it has no session", sqlite3_db_filename(database, "main"));
        return FALSE;
    }
    grid->tests_per_dot = divide_up(grid->tests->len, MOST_ROWS);
    grid->sessions_per_dot = divide_up(grid->session_count, MOST_COLUMNS);
    grid->rows = divide_up(grid->tests->len, grid->tests_per_dot);
    grid->columns = divide_up(grid->session_count, grid->sessions_per_dot);
    return TRUE;
}

/* How many cells of each shade every dot has. The caller frees them. */
static guint *count_shades(const Grid *grid, sqlite3 *database, GError **error)
{
    g_autofree guint *counts = g_new0(guint, (gsize)grid->rows * grid->columns * SHADE_COUNT);
    g_autoptr(sqlite3_stmt) sessions =
        rts_database_prepare(database, error, "SELECT statuses FROM history_session ORDER BY position", "");
    for (guint session = 0; sessions != NULL && rts_database_next(sessions); session++) {
        const char *statuses = rts_database_text(sessions, 0);
        const gsize length = strlen(statuses);
        for (guint i = 0; i < grid->tests->len; i++) {
            const guint place = g_array_index(grid->tests, guint, i);
            const guint dot = i / grid->tests_per_dot * grid->columns + session / grid->sessions_per_dot;
            counts[dot * SHADE_COUNT + (place < length ? shade_of(statuses[place]) : ABSENT)]++;
        }
    }
    return sessions != NULL && rts_database_done(sessions, error) ? g_steal_pointer(&counts) : NULL;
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
    add_axis(figure, 'y', grid->tests->len, grid->tests_per_dot);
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

RtsFigure *rts_heat_map_figure(sqlite3 *database, GError **error)
{
    g_autoptr(GArray) tests = g_array_new(FALSE, FALSE, sizeof(guint));
    Grid grid = {.tests = tests};
    g_autofree guint *counts = lay_out(&grid, database, error) ? count_shades(&grid, database, error) : NULL;
    g_autofree char *basis = counts != NULL ? rts_history_note(database, RTS_HISTORY_BASIS, error) : NULL;
    if (basis == NULL)
        return NULL;
    g_autoptr(GString) caption = g_string_new("The status of each test in each session, before patching. ");
    if (grid.tests_per_dot * grid.sessions_per_dot > 1)
        g_string_append_printf(caption,
                               "A dot stands for %u by %u cells (tests by sessions); it shows a fail if any of them "
                               "failed, and else what most are. ",
                               grid.tests_per_dot, grid.sessions_per_dot);
    RtsFigure *figure = rts_figure_new("heat-map", g_string_append(caption, basis)->str, 6, 4.5);
    add_dots(figure, &grid, counts);
    add_plot(figure, &grid);
    return figure;
}
