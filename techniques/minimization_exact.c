/* A smallest set of the suite's tests that takes all changed edges that the suite does: a 0-1 program, by GLPK. */
#include <glpk.h>
#include <gsl/gsl_randist.h>

#include "techniques/compare/match.h"

/* The rows, from 1, of the edges that a test takes, after an unused element as GLPK has it. */
static GBytes *rows_of(const GPtrArray *edges, guint test)
{
    g_autofree int *rows = g_new0(int, edges->len + 1);
    guint count = 1;
    for (guint i = 0; i < edges->len; i++)
        if (rts_test_set_contains(edges->pdata[i], test))
            rows[count++] = (int)i + 1;
    return g_bytes_new(rows, count * sizeof *rows);
}

/* Tests that take the same edges share a column. The order of the tests is random, and so settles ties. */
static GArray *add_columns(glp_prob *problem, const GPtrArray *edges, const guint *tests, guint count)
{
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(guint));
    g_autoptr(GHashTable) seen =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    g_autofree double *ones = g_new(double, edges->len + 1);
    for (guint i = 0; i <= edges->len; i++)
        ones[i] = 1;
    for (guint i = 0; i < count; i++) {
        GBytes *rows = rows_of(edges, tests[i]);
        if (!g_hash_table_add(seen, rows))
            continue;
        const int column = glp_add_cols(problem, 1), length = (int)(g_bytes_get_size(rows) / sizeof(int)) - 1;
        glp_set_col_kind(problem, column, GLP_BV);
        glp_set_obj_coef(problem, column, 1);
        glp_set_mat_col(problem, column, length, g_bytes_get_data(rows, NULL), ones);
        g_array_append_val(columns, tests[i]);
    }
    return columns;
}

static void solve(const GPtrArray *edges, const RtsTestSet *candidates, gsl_rng *random, RtsTestSet *selected)
{
    guint count = 0;
    g_autofree guint *tests = rts_test_set_members(candidates, &count);
    gsl_ran_shuffle(random, tests, count, sizeof *tests);
    glp_prob *problem = glp_create_prob();
    glp_add_rows(problem, (int)edges->len);
    for (int row = 1; row <= (int)edges->len; row++)
        glp_set_row_bnds(problem, row, GLP_LO, 1, 0);
    g_autoptr(GArray) columns = add_columns(problem, edges, tests, count);
    glp_iocp options;
    glp_init_iocp(&options);
    options.presolve = GLP_ON;
    options.msg_lev = GLP_MSG_OFF;
    /* Taking every column is a solution, and there is no time limit, so only a fault can keep it from the optimum. */
    if (glp_intopt(problem, &options) != 0 || glp_mip_status(problem) != GLP_OPT)
        g_error("GLPK did not solve a feasible set cover");
    for (guint i = 0; i < columns->len; i++)
        if (glp_mip_col_val(problem, (int)i + 1) > 0.5)
            rts_test_set_add(selected, g_array_index(columns, guint, i));
    glp_free_env(); /* this thread's, with the problem */
}

static void pick_fewest(const RtsFindings *findings, const RtsSuite *suite, gsl_rng *random, RtsTestSet *selected)
{
    g_autoptr(GPtrArray) edges = g_ptr_array_new();
    g_autoptr(RtsTestSet) candidates = rts_test_set_copy(suite->tests);
    for (guint i = 0; i < findings->places->len; i++) {
        RtsTestSet *through = RTS_FINDING(findings, i)->tests;
        if (rts_test_set_count_common(through, suite->tests) > 0) {
            g_ptr_array_add(edges, through);
            rts_test_set_intersect(candidates, candidates, through);
        }
    }
    const guint through_all = rts_test_set_count(candidates);
    if (edges->len > 0 && through_all > 0) {
        rts_test_set_add(selected,
                         rts_test_set_nth_common(candidates, candidates, rts_random_below(random, through_all)));
    } else if (edges->len > 0) {
        rts_test_set_intersect(candidates, findings->tests, suite->tests);
        solve(edges, candidates, random, selected);
    }
}

const RtsTechnique rts_minimization_exact = {
    .name = "minimization-exact",
    .summary = "the fewest tests that take all changed edges",
    .needs = RTS_PROFILE_EDGES,
    .minimizes = TRUE,
    .analyse = rts_find_changed_edges,
    .select = pick_fewest,
};
