/* The replay and its metrics, against worked examples and plain recounts on seeded random histories. */
#include <math.h>

#include "harness/history/metrics.h"
#include "tests/support/histories.h"

enum { TESTS = 30, SESSIONS = 24 };

typedef struct {
    char cells[TESTS][SESSIONS];
} Cells;

static RtsHistoryTechnique technique_named(const char *name)
{
    RtsHistoryTechnique technique;
    assert_true(rts_history_technique_find(name, &technique, NULL));
    return technique;
}

/* The first test always passes, so that filtering drops no session. */
static Cells random_cells(GRand *random)
{
    Cells made;
    for (guint test = 0; test < TESTS; test++)
        for (guint session = 0; session < SESSIONS; session++)
            made.cells[test][session] = test == 0 ? 'P' : "PPPPPPPPPPPPPPPPPPPPPPFF0X"[g_rand_int_range(random, 0, 26)];
    return made;
}

static RtsHistory *history_of(const Cells *made)
{
    RtsIntake *intake = rts_intake_new();
    for (guint session = 0; session < SESSIONS; session++)
        for (guint test = 0, number = 0; test < TESTS; test++) {
            g_autofree char *session_name = g_strdup_printf("%u", session), *name = g_strdup_printf("t%u", test);
            const char cell = made->cells[test][session];
            rts_intake_test(intake, name, &number, NULL);
            rts_session_note(rts_intake_session(intake, session_name, NULL), number,
                             cell == 'P'   ? RTS_STATUS_PASSED
                             : cell == 'F' ? RTS_STATUS_FAILED
                             : cell == '0' ? RTS_STATUS_NULL
                                           : RTS_STATUS_NOT_ALIVE,
                             (float)(1 + test % 7));
        }
    return rts_intake_finish(intake);
}

/* By test and session, the position in the selection from 1, or 0. */
typedef struct {
    guint at[TESTS][SESSIONS];
} Positions;

static Positions replay_positions(const RtsReplayPlan *plan)
{
    Positions positions = {0};
    g_autoptr(RtsReplay) replay = rts_replay_new(plan);
    for (const RtsReplayedSession *step = NULL; (step = rts_replay_next(replay)) != NULL;)
        for (guint i = 0; i < step->picker->count; i++)
            for (guint j = 0; j < step->picker->count; j++)
                positions.at[step->stage->alive[rts_rank_index(step->picker->ranks[i])]][step->seen.session] +=
                    step->picker->ranks[j] >= step->picker->ranks[i];
    return positions;
}

/* The evaluation data, straight from the thesis's words. */
static Cells evaluation_data(const Cells *raw, const Positions *positions, RtsPatching patching, gboolean forwarding)
{
    Cells data = *raw;
    for (guint test = 0; test < TESTS; test++) {
        char recent = 'P';
        for (guint session = 0; session < SESSIONS; session++) {
            char *cell = &data.cells[test][session];
            if (*cell == '0')
                *cell = patching == RTS_PATCH_MOST_RECENT ? recent : 'P';
            else if (*cell != 'X')
                recent = *cell;
            if (forwarding && session > 0 && *cell != 'X' && cell[-1] == 'F' && positions->at[test][session - 1] == 0)
                *cell = 'F';
        }
    }
    return data;
}

/* NAPFD is the area under the share of fails found so far, by trapezia. */
static double area_under_fails(const Cells *data, const Positions *positions, guint session)
{
    double fails = 0, area = 0, found = 0, selected = 0;
    for (guint test = 0; test < TESTS; test++)
        fails += data->cells[test][session] == 'F';
    for (guint position = 1; position <= TESTS; position++)
        for (guint test = 0; test < TESTS; test++)
            if (positions->at[test][session] == position) {
                const double before = found;
                found += data->cells[test][session] == 'F';
                area += (before + found) / 2;
                selected++;
            }
    return fails == 0 ? NAN : selected == 0 ? 0 : area / (fails * selected);
}

static void assert_same(double value, double expected)
{
    if (!(isnan(value) && isnan(expected)))
        assert_near(value, expected, 1e-9);
}

static void check_window(const RtsWindow *window, const Cells *data, const Positions *positions, guint first,
                         guint width)
{
    double alive = 0, selected = 0, fails = 0, detected = 0, failing_tests = 0, detected_tests = 0, area = 0,
           faulty = 0;
    for (guint test = 0; test < TESTS; test++) {
        const double fails_before = fails, detected_before = detected;
        for (guint session = first; session < first + width; session++) {
            const gboolean ran = positions->at[test][session] > 0, failed = data->cells[test][session] == 'F';
            alive += data->cells[test][session] != 'X';
            selected += ran;
            fails += failed;
            detected += ran && failed;
        }
        failing_tests += fails > fails_before;
        detected_tests += detected > detected_before;
    }
    for (guint session = first; session < first + width; session++) {
        const double napfd = area_under_fails(data, positions, session);
        area += isnan(napfd) ? 0 : napfd;
        faulty += !isnan(napfd);
    }
    assert_same(window->values[RTS_METRIC_FDR], detected / fails);
    assert_same(window->values[RTS_METRIC_FDE], detected / selected);
    assert_same(window->values[RTS_METRIC_TCSR], selected / alive);
    assert_same(window->values[RTS_METRIC_FOQ], (fails - detected) / (alive - selected));
    assert_same(window->values[RTS_METRIC_FDR_BIN], detected_tests / failing_tests);
    assert_same(window->values[RTS_METRIC_NAPFD], area / faulty);
}

static void metrics_equal_a_recount(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_auto(GStrv) names = rts_history_technique_names();
    for (guint round = 0; round < 280; round++) {
        const Cells raw = random_cells(random);
        g_autoptr(RtsHistory) history = history_of(&raw);
        const RtsPreparation preparation = {.patching = g_rand_boolean(random), .most_nulls = 1};
        g_autoptr(RtsTimeline) timeline = rts_timeline_new(history, &preparation, NULL);
        const RtsHistoryTechnique technique = technique_named(names[round % g_strv_length(names)]);
        const RtsSessionBudget budget = {g_rand_boolean(random), g_rand_int_range(random, 0, 11) / 10.0};
        const RtsReplayPlan plan = {timeline, &technique, budget, g_rand_boolean(random), round};
        const Positions positions = replay_positions(&plan);
        const Cells data = evaluation_data(&raw, &positions, preparation.patching, plan.forwarding);
        const guint width = 1 + round % 4;
        g_autoptr(GArray) windows = rts_windows_measure(&plan, width, TRUE);
        assert_int_equal(windows->len, SESSIONS - width + 1);
        for (guint i = 0; i < windows->len; i++)
            check_window(&g_array_index(windows, RtsWindow, i), &data, &positions, i, width);
    }
}

static void giving_up_early_changes_no_share(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (guint round = 0; round < 30; round++) {
        Cells raw = random_cells(random);
        for (guint test = 1 + round; test < TESTS; test++) /* with few fails, the other bound applies */
            memset(raw.cells[test], 'P', SESSIONS);
        raw.cells[1][3] = 'F';
        g_autoptr(RtsHistory) history = history_of(&raw);
        g_autoptr(RtsTimeline) timeline = rts_timeline_new(history, &RTS_DEFAULT_PREPARATION, NULL);
        const RtsHistoryTechnique technique = technique_named(round % 3 ? "ran" : "faz");
        RtsReplayPlan plan = {timeline, &technique, {RTS_BUDGET_TESTS, 0}, round % 2, round};
        const double risk = g_rand_int_range(random, 0, 6) / 10.0, miss = g_rand_int_range(random, 0, 6) / 10.0;
        const double least = rts_least_safe_share(&plan, risk, miss);
        for (guint percent = 1;; percent++) {
            plan.budget.amount = percent / 100.0;
            g_autoptr(GArray) windows = rts_windows_measure(&plan, 1, FALSE);
            if (1 - rts_windows_reaching(windows, 1 - miss - 1e-9) <= risk + 1e-9)
                break;
        }
        assert_near(least, plan.budget.amount, 0);
    }
}

static void picking_equals_sorting(void **state)
{
    (void)state;
    enum { MOST = 600 };
    g_autoptr(gsl_rng) random = rts_random_new(3, NULL);
    g_autoptr(RtsPicker) all = rts_picker_new(MOST), some = rts_picker_new(MOST);
    for (guint round = 0; round < 400; round++) {
        double priorities[MOST];
        float costs[MOST];
        const RtsCandidates candidates = {.count = rts_random_below(random, round % 3 ? MOST : 5),
                                          .costs = round % 2 ? costs : NULL};
        for (guint i = 0; i < candidates.count; i++) {
            priorities[i] = rts_random_below(random, 1 + round % 50) - 10.0;
            costs[i] = (float)(rts_random_below(random, 4) * rts_random_below(random, 9));
        }
        double budget = gsl_rng_uniform(random) * candidates.count * (round % 2 ? 7 : 1.1);
        g_autoptr(gsl_rng) same = gsl_rng_clone(random);
        rts_picker_pick(all, &candidates, priorities, 1e9, random);
        rts_picker_pick(some, &candidates, priorities, budget, same);
        qsort(all->ranks, all->count, sizeof(RtsRank), rts_rank_compare);
        qsort(some->ranks, some->count, sizeof(RtsRank), rts_rank_compare);
        assert_int_equal(all->count, candidates.count);
        guint taken = 0;
        for (guint i = 0; i < all->count; i++) {
            const guint index = rts_rank_index(all->ranks[i]);
            const double cost = candidates.costs != NULL ? costs[index] : 1;
            assert_true(i == 0 || priorities[rts_rank_index(all->ranks[i - 1])] >= priorities[index]);
            if (cost <= budget) {
                budget -= cost;
                assert_int_equal(rts_rank_index(some->ranks[taken++]), index);
            }
        }
        assert_int_equal(some->count, taken);
    }
}

static void ties_are_fair_and_budgets_round_down(void **state)
{
    (void)state;
    enum { COUNT = 100, ROUNDS = 4000 };
    g_autoptr(gsl_rng) random = rts_random_new(4, NULL);
    g_autoptr(RtsPicker) picker = rts_picker_new(COUNT);
    const double priorities[COUNT] = {0};
    guint picked[COUNT] = {0};
    for (guint round = 0; round < ROUNDS; round++) {
        rts_picker_pick(picker, &(RtsCandidates){.count = COUNT}, priorities,
                        rts_share_of(round % 2 ? 0.29 : 0.299, COUNT), random);
        assert_int_equal(picker->count, 29);
        for (guint i = 0; i < picker->count; i++)
            picked[rts_rank_index(picker->ranks[i])]++;
    }
    for (guint i = 0; i < COUNT; i++)
        assert_near(picked[i], 0.29 * ROUNDS, 4.5 * sqrt(ROUNDS * 0.29 * 0.71));
}

/* Without forwarding, turning every verdict that it did not select can change nothing that a technique does. */
static void only_oracles_see_what_they_did_not_select(void **state)
{
    (void)state;
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_auto(GStrv) names = rts_history_technique_names();
    for (char **name = names; *name != NULL; name++) {
        const RtsHistoryTechnique technique = technique_named(*name);
        Cells raw = random_cells(random);
        Positions positions[2];
        for (guint turn = 0; turn < 2; turn++) {
            g_autoptr(RtsHistory) history = history_of(&raw);
            g_autoptr(RtsTimeline) timeline =
                rts_timeline_new(history, &(RtsPreparation){.patching = RTS_PATCH_NON_FAULTY, .most_nulls = 1}, NULL);
            positions[turn] =
                replay_positions(&(RtsReplayPlan){timeline, &technique, {RTS_BUDGET_TIME, 0.4}, FALSE, 1});
            for (guint cell = 0; cell < TESTS * SESSIONS; cell++) {
                char *symbol = &raw.cells[cell / SESSIONS][cell % SESSIONS];
                if (positions[turn].at[cell / SESSIONS][cell % SESSIONS] == 0 && strchr("PF", *symbol) != NULL)
                    *symbol = *symbol == 'P' ? 'F' : 'P';
            }
        }
        const gboolean changed = memcmp(&positions[0], &positions[1], sizeof(Positions)) != 0;
        assert_int_equal(changed, g_str_equal(*name, "best") || g_str_equal(*name, "worst"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(metrics_equal_a_recount),
        cmocka_unit_test(giving_up_early_changes_no_share),
        cmocka_unit_test(picking_equals_sorting),
        cmocka_unit_test(ties_are_fair_and_budgets_round_down),
        cmocka_unit_test(only_oracles_see_what_they_did_not_select),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
