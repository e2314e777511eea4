/* Techniques that draw at random, against enumeration; and the manual's example of a new technique. */
#include <gsl/gsl_cdf.h>

#include "techniques/findings.h"
#include "tests/support/selection.h"

typedef struct {
    RtsTestSet *tests;
    guint *members;
    RtsSuite suite;
} Suite;

static void suite_clear(Suite *suite)
{
    rts_test_set_free(suite->tests);
    g_free(suite->members);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Suite, suite_clear)

static Suite random_suite(gsl_rng *random, guint pool_size, guint size)
{
    Suite made = {.tests = rts_test_set_new(pool_size)};
    while (rts_test_set_count(made.tests) < size)
        rts_test_set_add(made.tests, rts_random_below(random, pool_size));
    made.members = rts_test_set_members(made.tests, &size);
    made.suite = (RtsSuite){made.tests, made.members, size};
    return made;
}

/* Bit i stands for the suite's member i. */
static guint as_bits(const RtsSuite *suite, const RtsTestSet *tests)
{
    guint bits = 0;
    for (guint i = 0; i < suite->size; i++)
        bits |= (guint)rts_test_set_contains(tests, suite->members[i]) << i;
    return bits;
}

static void random_rounds_to_the_nearest_test(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *name;
        guint size, wanted;
    } rows[] = {{"random25", 83, 21}, {"random25", 2, 1}, {"random25", 1, 0},     {"random50", 83, 42},
                {"random75", 5, 4},   {"random0", 50, 0}, {"random100", 50, 50},  {"random99", 190, 188},
                {"random1", 149, 1},  {"random50", 0, 0}, {"retest-all", 83, 83}, {"random33", 100, 33}};
    g_autoptr(gsl_rng) random = rts_random_new(1, NULL);
    g_autoptr(RtsTestSet) selected = rts_test_set_new(200);
    for (guint i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_auto(Suite) suite = random_suite(random, 200, rows[i].size);
        g_autoptr(RtsFindings) findings = rts_technique_analyse(rows[i].name, &(RtsChange){.pool_size = 200});
        rts_technique_select(findings, &suite.suite, random, selected);
        assert_int_equal(rts_test_set_count(selected), rows[i].wanted);
        assert_int_equal(rts_test_set_count_common(selected, suite.tests), rows[i].wanted);
    }
}

static void random_makes_all_subsets_equally_likely(G_GNUC_UNUSED void **state)
{
    enum { SIZE = 8, DRAWS = 28000 };
    static const struct {
        const char *name;
        guint subsets;
    } rows[] = {{"random10", 8},  {"random25", 28}, {"random40", 56},
                {"random50", 70}, {"random75", 28}, {"random90", 8}};
    g_autoptr(gsl_rng) random = rts_random_new(2, NULL);
    g_auto(Suite) suite = random_suite(random, 150, SIZE);
    g_autoptr(RtsTestSet) selected = rts_test_set_new(150);
    for (guint i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(RtsFindings) findings = rts_technique_analyse(rows[i].name, &(RtsChange){.pool_size = 150});
        guint counts[1 << SIZE] = {0}, seen = 0;
        for (guint draw = 0; draw < DRAWS; draw++) {
            rts_technique_select(findings, &suite.suite, random, selected);
            seen += counts[as_bits(&suite.suite, selected)]++ == 0;
        }
        const double expected = (double)DRAWS / rows[i].subsets;
        double chi_square = 0;
        for (guint bits = 0; bits < G_N_ELEMENTS(counts); bits++)
            chi_square += counts[bits] > 0 ? (counts[bits] - expected) * (counts[bits] - expected) / expected : 0;
        assert_int_equal(seen, rows[i].subsets);
        assert_true(gsl_cdf_chisq_Q(chi_square, rows[i].subsets - 1) > 1e-4);
    }
}

static gboolean takes_all(const guint *edges, guint count, guint chosen)
{
    for (guint i = 0; i < count; i++)
        if (edges[i] != 0 && !(edges[i] & chosen))
            return FALSE;
    return TRUE;
}

static void minimizations_take_every_changed_edge(G_GNUC_UNUSED void **state)
{
    enum { POOL = 100, SIZE = 11, EDGES = 9 };
    g_autoptr(gsl_rng) random = rts_random_new(3, NULL);
    g_autoptr(RtsTestSet) selected = rts_test_set_new(POOL);
    guint improved = 0;
    for (guint round = 0; round < 300; round++) {
        g_auto(Suite) suite = random_suite(random, POOL, SIZE);
        g_autoptr(RtsFindings) findings = rts_findings_new(rts_technique_find("minimization", NULL), POOL);
        guint edges[EDGES], count = round % (EDGES + 1), fewest = SIZE;
        for (guint i = 0; i < count; i++) {
            g_auto(Suite) through = random_suite(random, POOL, 5 + rts_random_below(random, 35));
            rts_findings_add_file(findings, "", "", through.tests);
            edges[i] = as_bits(&suite.suite, through.tests);
        }
        for (guint chosen = 0; chosen < 1U << SIZE; chosen++)
            if (takes_all(edges, count, chosen))
                fewest = MIN(fewest, (guint)__builtin_popcount(chosen));

        rts_technique_select(findings, &suite.suite, random, selected);
        assert_true(takes_all(edges, count, as_bits(&suite.suite, selected)));
        assert_in_range(rts_test_set_count(selected), fewest, count);
        improved += rts_test_set_count(selected) > fewest;

        findings->technique = rts_technique_find("minimization-exact", NULL);
        rts_technique_select(findings, &suite.suite, random, selected);
        assert_true(takes_all(edges, count, as_bits(&suite.suite, selected)));
        assert_int_equal(rts_test_set_count(selected), fewest);
    }
    assert_true(improved > 10);
}

static void unknown_names_are_refused(G_GNUC_UNUSED void **state)
{
    static const char *const rows[][2] = {{"saef", "did you mean 'safe'"}, {"random", "0 to 100"},
                                          {"random101", "0 to 100"},       {"random-5", "0 to 100"},
                                          {"random025", "0 to 100"},       {"safe5", "'safe'"}};
    for (guint i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(rts_technique_find(rows[i][0], &error));
        assert_contains(error->message, rows[i][1]);
    }
}

/* Follows the manual: its C block becomes a file and its row joins the table, in a copy that is linked ahead of ours.
 */
static void the_manuals_technique_works(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_new();
    g_autofree char *page = read_file("docs", "adding-a-technique.md");
    g_auto(GStrv) blocks = g_regex_split_simple("^```c?\n", page, G_REGEX_MULTILINE, 0);
    write_file(folder, "first_two.c", blocks[1]);
    g_autofree char *original = read_file("techniques", "techniques.c");
    g_autoptr(GString) table = g_string_new(original);
    g_autofree char *rows = g_strconcat(g_strstrip(blocks[3]), "\nROW(rts_retest_all)", NULL);
    assert_int_equal(g_string_replace(table, "ROW(rts_retest_all)", rows, 0), 1);
    write_file(folder, "techniques.c", table->str);
    const char *command = (RTS_LINK_WITH " -o \"$0/rtslab\" \"$0\"/*.c " RTS_BUILD "/harness/cli/main.o " RTS_BUILD
                                         "/librtslab.a " RTS_LIBRARIES);
    g_free(output_in(NULL, RTS_WORDS("sh", "-c", command, folder)));
    g_autofree char *program = g_build_filename(folder, "rtslab", NULL);
    g_autofree char *selected =
        output_in(NULL, RTS_WORDS(program, "select", "tests/cases/statements", "added", "-t", "first-two"));
    assert_string_equal(selected, "3\n4\n");
    g_autofree char *capped =
        output_in(NULL, RTS_WORDS(program, "select", "tests/cases/statements", "new-else", "-t", "first-two"));
    assert_string_equal(capped, "2\n3\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_rounds_to_the_nearest_test),
        cmocka_unit_test(random_makes_all_subsets_equally_likely),
        cmocka_unit_test(minimizations_take_every_changed_edge),
        cmocka_unit_test(unknown_names_are_refused),
        cmocka_unit_test(the_manuals_technique_works),
    };
    return cmocka_run_group_tests_name("techniques", tests, NULL, NULL);
}
