/*
 * No safe technique misses a test that reveals a random edit of a random program.
 * `test_safety FIRST_SEED PROGRAMS` is the long run; it keeps a subject that fails, and says where.
 * Every tenth seed gives a whole project, whose edits take several times as long.
 */
#include <stdlib.h>

#include "tests/support/generator.h"
#include "tests/support/selection.h"

enum { VERSIONS = 40, TESTS = 60, PROJECT_EVERY = 10 };

typedef struct {
    guint first_seed, programs;
} Plan;

typedef struct {
    guint edits, revealed;
    guint64 safe, fine;
} Tally;

static void check_program(guint seed, Tally *tally)
{
    g_autoptr(RtsScratch) folder = scratch_new();
    const gboolean in_project = seed % PROJECT_EVERY == 0;
    generate_subject_of(in_project ? PROJECT : ONE_FILE, folder, seed, VERSIONS, TESTS);
    g_autoptr(RtsRecord) record = record_of(folder);
    assert_int_equal(record->versions->len, VERSIONS);
    assert_in_range(rts_test_set_count(record->profile->unsure), 0, in_project ? TESTS / 4 : 0);
    for (guint i = 0; i < record->base->functions->len; i++)
        assert_false(rts_graph_is_opaque(RTS_FUNCTION(record->base, i)->graph));
    for (guint i = 0; i < record->versions->len; i++) {
        const RtsVersion *version = record->versions->pdata[i];
        g_autofree char *fault = check_inclusions(record, version);
        if (fault != NULL) {
            g_autofree char *kept = g_strdup_printf(RTS_BUILD "/unsafe-%u", seed);
            rts_tree_copy(folder, kept, NULL);
            fail_msg("%s (kept in %s)", fault, kept);
        }
        g_autoptr(RtsTestSet) safe = selection_of(record, version, "safe");
        g_autoptr(RtsTestSet) fine = selection_of(record, version, "safe-fine");
        tally->edits++;
        tally->revealed += rts_test_set_count(version->revealing) > 0;
        tally->safe += rts_test_set_count(safe);
        tally->fine += rts_test_set_count(fine);
    }
}

static void safe_techniques_miss_nothing(void **state)
{
    const Plan *plan = *state;
    Tally tally = {0};
    for (guint i = 0; i < plan->programs; i++)
        check_program(plan->first_seed + i, &tally);
    const double all = (double)tally.edits * TESTS;
    print_message("%u edits, %u revealed; safe selects %.1f%%, safe-fine %.1f%%\n", tally.edits, tally.revealed,
                  100 * (double)tally.safe / all, 100 * (double)tally.fine / all);
    /* Else the property would hold for nothing. */
    assert_true(tally.revealed > tally.edits / 10);
    assert_true(tally.fine < tally.safe && (double)tally.safe < all / 2);
}

int main(int argc, char **argv)
{
    Plan plan = {8, 3};
    if (argc == 3)
        plan = (Plan){(guint)strtoul(argv[1], NULL, 10), (guint)strtoul(argv[2], NULL, 10)};
    const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(safe_techniques_miss_nothing, &plan)};
    return cmocka_run_group_tests_name("safety", tests, NULL, NULL);
}
