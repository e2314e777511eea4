/*
 * Adaptive: learns, while it selects, how fails come about in this history.
 *
 * Between two runs a test gathers exposure to each cause of adaptive.h. Causes strike at rates that all tests share,
 * so the sum of exposure times rate is the number of strikes to expect, and a test fails if at least one struck. After
 * each session the rates are estimated anew by a step of online expectation-maximisation: each fail is divided among
 * the causes by their part in the expectation, and a rate is a cause's fails by its exposure. So a cause that explains
 * nothing in a history fades there.
 *
 * A test's priority is its expected strikes, times a power of its wait, as a fail left waiting is missed again in each
 * session; under a budget in time, by its cost. Before all those come the tests that never ran and the overdue ones.
 */
#include "techniques/history/adaptive.h"

#include <math.h>

#include "techniques/history/technique.h"

enum { LONGEST_WAIT = 255, LONG_STREAK = 3, COHORTS = 1024 };

/* Traces stop fading here, far above the numbers that processors are slow with. */
#define FAINT 1e-12F
#define URGENT 1e30

typedef enum { SAT_OUT, PASSED, STILL_FAILED, BEGAN_TO_FAIL } Outcome;

typedef struct {
    float exposure[RTS_CAUSE_COUNT];
    float relapse, fail_record, neighbour_relapse; /* fading traces of the sessions in which fails began */
    float age;                                     /* sessions alive */
    float due;                                     /* the round in which it is overdue; 0 before its first run */
    guint16 cohort; /* those that last began to fail in one session have the same; else 0 */
    guint8 wait;
    guint8 outcome; /* in this session */
    guint8 streak;  /* fails since its last pass, up to LONG_STREAK */
} Test;

/* Of some tests that ran and had passed before: how many, and how many of them began to fail. */
typedef struct {
    float at_risk, began;
} Tally;

/* What happened on one side of a test, in the order of names. */
typedef struct {
    Tally region;
    float neighbours; /* fails that began */
} Side;

typedef struct {
    const double *constants;
    double fails[RTS_CAUSE_COUNT], exposures[RTS_CAUSE_COUNT];
    float rates[RTS_CAUSE_COUNT];
    float impatience[LONGEST_WAIT + 1];
    double rounds; /* how many times the whole suite could have run so far */
    guint alive_count;
    guint *alive;
    Side *before; /* each alive test */
    Tally cohorts[COHORTS];
    guint16 last_cohort;
    Test tests[];
} Adaptive;

static float fading(double memory)
{
    return (float)(memory / (memory + 1));
}

static void estimate_rates(Adaptive *adaptive)
{
    const double prior = adaptive->constants[RTS_ADAPTIVE_PRIOR];
    for (RtsCause cause = 0; cause < RTS_CAUSE_COUNT; cause++) {
        const double start = adaptive->constants[cause];
        adaptive->rates[cause] =
            (float)(start * (adaptive->fails[cause] + prior) / (start * adaptive->exposures[cause] + prior));
        adaptive->fails[cause] *= fading(adaptive->constants[RTS_ADAPTIVE_RATE_MEMORY]);
        adaptive->exposures[cause] *= fading(adaptive->constants[RTS_ADAPTIVE_RATE_MEMORY]);
    }
}

static gpointer start(guint test_count, const double *constants, G_GNUC_UNUSED gsl_rng *random)
{
    Adaptive *adaptive = g_malloc0(sizeof(Adaptive) + test_count * sizeof(Test));
    adaptive->constants = constants;
    adaptive->alive = g_new(guint, test_count);
    adaptive->before = g_new(Side, test_count);
    for (guint wait = 0; wait <= LONGEST_WAIT; wait++)
        adaptive->impatience[wait] =
            (float)pow(wait + constants[RTS_ADAPTIVE_GRACE], constants[RTS_ADAPTIVE_IMPATIENCE]);
    estimate_rates(adaptive);
    return adaptive;
}

static void stop(gpointer state)
{
    Adaptive *adaptive = state;
    g_free(adaptive->alive);
    g_free(adaptive->before);
    g_free(adaptive);
}

static float expected_strikes(const Adaptive *adaptive, const Test *test)
{
    float strikes = 0;
    for (RtsCause cause = 0; cause < RTS_CAUSE_COUNT; cause++)
        strikes += adaptive->rates[cause] * test->exposure[cause];
    return strikes;
}

static void live_a_session(Test *test, float short_fading, float long_fading)
{
    test->age++;
    test->exposure[RTS_CAUSE_CHANCE]++;
    test->exposure[RTS_CAUSE_YOUTH] += 1 / test->age;
    test->exposure[RTS_CAUSE_RELAPSE] += test->relapse;
    test->exposure[RTS_CAUSE_FAIL_RECORD] += test->fail_record;
    test->exposure[RTS_CAUSE_NEIGHBOUR_RELAPSE] += test->neighbour_relapse;
    test->relapse = test->relapse * short_fading + FAINT;
    test->fail_record = test->fail_record * long_fading + FAINT;
    test->neighbour_relapse = test->neighbour_relapse * short_fading + FAINT;
    test->outcome = SAT_OUT;
}

/* A test that takes next to no time still takes a little: a hundredth of the mean. */
static void weigh_costs(const RtsCandidates *candidates, double *priorities)
{
    double least = FAINT;
    for (guint i = 0; i < candidates->count; i++)
        least += candidates->costs[i] / 100.0 / candidates->count;
    for (guint i = 0; i < candidates->count; i++)
        if (priorities[i] < URGENT)
            priorities[i] /= candidates->costs[i] + least;
}

static void rank(gpointer state, const RtsCandidates *candidates, double *priorities)
{
    Adaptive *adaptive = state;
    const float short_fading = fading(adaptive->constants[RTS_ADAPTIVE_SHORT_MEMORY]);
    const float long_fading = fading(adaptive->constants[RTS_ADAPTIVE_LONG_MEMORY]);
    const float rounds = (float)adaptive->rounds;
    adaptive->alive_count = candidates->count;
    for (guint i = 0; i < candidates->count; i++) {
        Test *test = &adaptive->tests[adaptive->alive[i] = candidates->tests[i]];
        live_a_session(test, short_fading, long_fading);
        priorities[i] = rounds >= test->due ? URGENT * (1.0 + rounds - test->due)
                                            : expected_strikes(adaptive, test) * adaptive->impatience[test->wait];
        test->wait = (guint8)MIN(test->wait + 1, LONGEST_WAIT);
    }
    if (candidates->costs != NULL)
        weigh_costs(candidates, priorities);
}

static void note_run(Adaptive *adaptive, Test *test, Outcome outcome, float *exposures)
{
    for (RtsCause cause = 0; cause < RTS_CAUSE_COUNT; cause++) {
        exposures[cause] += test->exposure[cause];
        test->exposure[cause] = 0;
    }
    test->outcome = (guint8)outcome;
    test->streak = (guint8)(outcome == PASSED ? 0 : MIN(test->streak + 1, LONG_STREAK));
    test->wait = 0;
    test->due = (float)adaptive->rounds + (float)RTS_ROUNDS_UNTIL_OVERDUE;
}

/* Of strikes that come at random, s / (1 - exp(-s)) are to be expected where s were and at least one struck. */
static void note_fail(Adaptive *adaptive, Test *test, double weight, float *exposures)
{
    const double given_one = -1 / expm1(-(double)expected_strikes(adaptive, test) - FAINT);
    for (RtsCause cause = 0; cause < RTS_CAUSE_COUNT; cause++)
        adaptive->fails[cause] += weight * given_one * adaptive->rates[cause] * test->exposure[cause];
    if (test->streak == 0) {
        test->relapse += (float)weight;
        test->fail_record += (float)weight;
    }
    note_run(adaptive, test, test->streak > 0 ? STILL_FAILED : BEGAN_TO_FAIL, exposures);
    test->exposure[test->streak == LONG_STREAK ? RTS_CAUSE_NEGLECT : RTS_CAUSE_UNMENDED] = 1;
}

static Tally count_in(Tally tally, float kept, const Test *test)
{
    static const Tally steps[] = {
        [SAT_OUT] = {FAINT, FAINT}, [PASSED] = {1, FAINT}, [STILL_FAILED] = {FAINT, FAINT}, [BEGAN_TO_FAIL] = {1, 1}};
    return (Tally){tally.at_risk * kept + steps[test->outcome].at_risk,
                   tally.began * kept + steps[test->outcome].began};
}

/* The share that began to fail; with little to go by, less. */
static float evidence(Tally tally)
{
    return tally.began / (tally.at_risk + 1);
}

/* Walks past a test. Those that lie behind count less with each step. */
static Side pass_by(Side side, const Test *test, float neighbour_fading, float region_fading)
{
    return (Side){count_in(side.region, region_fading, test),
                  count_in((Tally){0, side.neighbours}, neighbour_fading, test).began};
}

static void hear_news(Test *test, Side before, Side after, float suite_wide, float companions)
{
    const Tally region = {before.region.at_risk + after.region.at_risk, before.region.began + after.region.began};
    const float neighbours = before.neighbours + after.neighbours, sat_out = (float)(test->outcome == SAT_OUT);
    test->neighbour_relapse += neighbours;
    test->exposure[RTS_CAUSE_NEIGHBOUR] += sat_out * neighbours;
    test->exposure[RTS_CAUSE_REGION] += sat_out * evidence(region);
    test->exposure[RTS_CAUSE_SUITE_WIDE] += sat_out * suite_wide;
    test->exposure[RTS_CAUSE_COMPANION] += sat_out * companions;
}

/* Tells each test of the fails that began around it, in one walk up the names and one down. */
static void spread_news(Adaptive *adaptive, Tally all)
{
    const float neighbour_fading = fading(adaptive->constants[RTS_ADAPTIVE_NEIGHBOUR_REACH]);
    const float region_fading = fading(adaptive->constants[RTS_ADAPTIVE_REGION_REACH]);
    memset(adaptive->cohorts, 0, sizeof adaptive->cohorts);
    Side side = {0};
    for (guint i = 0; i < adaptive->alive_count; i++) {
        const Test *test = &adaptive->tests[adaptive->alive[i]];
        adaptive->before[i] = side;
        side = pass_by(side, test, neighbour_fading, region_fading);
        if (test->cohort != 0)
            adaptive->cohorts[test->cohort] = count_in(adaptive->cohorts[test->cohort], 1, test);
    }
    adaptive->last_cohort = (guint16)(adaptive->last_cohort % (COHORTS - 1) + 1);
    side = (Side){0};
    for (guint i = adaptive->alive_count; i-- > 0;) {
        Test *test = &adaptive->tests[adaptive->alive[i]];
        hear_news(test, adaptive->before[i], side, evidence(all), evidence(adaptive->cohorts[test->cohort]));
        if (test->outcome == BEGAN_TO_FAIL)
            test->cohort = adaptive->last_cohort;
        side = pass_by(side, test, neighbour_fading, region_fading);
    }
}

static void learn(gpointer state, const RtsVerdicts *verdicts)
{
    Adaptive *adaptive = state;
    float exposures[RTS_CAUSE_COUNT] = {0};
    adaptive->rounds += verdicts->share;
    Tally all = {.at_risk = (float)verdicts->pass_count};
    for (guint i = 0; i < verdicts->pass_count; i++)
        note_run(adaptive, &adaptive->tests[verdicts->passed[i]], PASSED, exposures);
    /* Each session counts the same in the FDR, so a fail counts less the more it has beside it. */
    const double weight = pow(MAX(verdicts->fail_count, 1), -adaptive->constants[RTS_ADAPTIVE_CROWDING]);
    for (guint i = 0; i < verdicts->fail_count; i++) {
        Test *test = &adaptive->tests[verdicts->failed[i]];
        note_fail(adaptive, test, weight, exposures);
        all = count_in(all, 1, test);
    }
    for (RtsCause cause = 0; cause < RTS_CAUSE_COUNT; cause++)
        adaptive->exposures[cause] += exposures[cause];
    estimate_rates(adaptive);
    if (all.began >= 1)
        spread_news(adaptive, all);
}

const RtsHistoryMethod rts_adaptive = {
    .name = "adaptive",
    .defaults =
        (const double[RTS_ADAPTIVE_COUNT]){
            [RTS_CAUSE_CHANCE] = 0.00096,
            [RTS_CAUSE_YOUTH] = 0.0077,
            [RTS_CAUSE_UNMENDED] = 0.67,
            [RTS_CAUSE_NEGLECT] = 0.72,
            [RTS_CAUSE_RELAPSE] = 0.016,
            [RTS_CAUSE_FAIL_RECORD] = 0.0056,
            [RTS_CAUSE_NEIGHBOUR_RELAPSE] = 0.0074,
            [RTS_CAUSE_NEIGHBOUR] = 0.042,
            [RTS_CAUSE_REGION] = 0.26,
            [RTS_CAUSE_SUITE_WIDE] = 0.31,
            [RTS_CAUSE_COMPANION] = 0.14,
            [RTS_ADAPTIVE_PRIOR] = 0.99,
            [RTS_ADAPTIVE_RATE_MEMORY] = 110,
            [RTS_ADAPTIVE_SHORT_MEMORY] = 12,
            [RTS_ADAPTIVE_LONG_MEMORY] = 240,
            [RTS_ADAPTIVE_NEIGHBOUR_REACH] = 4.1,
            [RTS_ADAPTIVE_REGION_REACH] = 6.7,
            [RTS_ADAPTIVE_CROWDING] = 0.54,
            [RTS_ADAPTIVE_IMPATIENCE] = 0.45,
            [RTS_ADAPTIVE_GRACE] = 2.3,
        },
    .parameter_count = RTS_ADAPTIVE_COUNT,
    .start = start,
    .stop = stop,
    .rank = rank,
    .learn = learn,
};
