/*
 * Chooses the constants of `adaptive` on the histories that it is given, by the cross-entropy method, from round
 * starting values. It first does so leaving out one history at a time, and measures that one with seeds that the search
 * never used; then on all of them, which gives the values for adaptive.c.
 *
 *     make build/tune_adaptive && build/tune_adaptive HISTORY...
 */
#include <gsl/gsl_randist.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <stdio.h>

#include "core/parallel.h"
#include "harness/history/scenario.h"
#include "harness/history/sources.h"
#include "techniques/history/adaptive.h"

enum { GENERATIONS = 6, POPULATION = 64, ELITE = 24, REPORTED_SEEDS = 10, FIRST_SEARCH_SEED = 1000 };

static const double first_guess[RTS_ADAPTIVE_COUNT] = {0.002, 0.01, 0.5, 0.5, 0.02, 0.005, 0.005, 0.05, 0.2, 0.2,
                                                       0.2,   1,    100, 10,  100,  2,     10,    0.5,  0.5, 2};

/* The search adds up the first three. The last would take many times as long. */
static const char *const scenarios[] = {"tsr40", "fdr20", "sd3", "for20/20"};
static const double weights[] = {3, 1, 1};

typedef struct {
    const GPtrArray *timelines;
    guint left_out;
    guint seed;
    RtsHistoryTechnique candidates[POPULATION];
    double scores[POPULATION];
} Search;

static double measure(const RtsTimeline *timeline, const RtsHistoryTechnique *technique, const char *name, guint seed)
{
    RtsScenario scenario;
    rts_scenario_parse(name, &scenario, NULL);
    return rts_scenario_measure(
        &scenario, &(RtsReplayPlan){.timeline = timeline, .technique = technique, .forwarding = TRUE, .seed = seed});
}

static gboolean score(guint index, G_GNUC_UNUSED guint worker, gpointer data, G_GNUC_UNUSED GError **error)
{
    Search *search = data;
    search->scores[index] = 0;
    for (guint i = 0; i < search->timelines->len; i++)
        for (guint j = 0; i != search->left_out && j < G_N_ELEMENTS(weights); j++)
            search->scores[index] += weights[j] * measure(search->timelines->pdata[i], &search->candidates[index],
                                                          scenarios[j], search->seed);
    return TRUE;
}

/* Candidates are drawn around the best so far, ever closer, on a logarithmic scale. */
static RtsHistoryTechnique choose(const GPtrArray *timelines, guint left_out)
{
    RtsHistoryTechnique best;
    rts_history_technique_find("adaptive", &best, NULL);
    memcpy(best.parameters, first_guess, sizeof first_guess);
    g_autoptr(gsl_rng) random = rts_random_new(1, "tuning", NULL);
    g_autofree Search *search = g_new(Search, 1);
    for (guint generation = 0; generation < GENERATIONS; generation++) {
        *search = (Search){.timelines = timelines, .left_out = left_out, .seed = FIRST_SEARCH_SEED + generation};
        for (guint i = 0; i < POPULATION; i++) {
            search->candidates[i] = best;
            for (guint j = 0; j < RTS_ADAPTIVE_COUNT; j++) {
                const gboolean is_power = j == RTS_ADAPTIVE_CROWDING || j == RTS_ADAPTIVE_IMPATIENCE;
                search->candidates[i].parameters[j] *=
                    gsl_ran_lognormal(random, 0, (is_power ? 0.3 : 0.8) * pow(0.9, generation));
            }
        }
        rts_parallel_for(RTS_JOBS(g_get_num_processors()), POPULATION, score, search, NULL);
        size_t elite[ELITE];
        gsl_sort_largest_index(elite, ELITE, search->scores, 1, POPULATION);
        for (guint j = 0; j < RTS_ADAPTIVE_COUNT; j++) {
            double sum = 0;
            for (guint i = 0; i < ELITE; i++)
                sum += log(search->candidates[elite[i]].parameters[j]);
            best.parameters[j] = exp(sum / ELITE);
        }
    }
    return best;
}

static void report(const RtsTimeline *timeline, const RtsHistoryTechnique *technique, const char *path)
{
    for (guint i = 0; i < G_N_ELEMENTS(scenarios); i++) {
        double sum = 0;
        for (guint seed = 1; seed <= REPORTED_SEEDS; seed++)
            sum += measure(timeline, technique, scenarios[i], seed);
        printf("%s %.3f  ", scenarios[i], sum / REPORTED_SEEDS);
    }
    printf("held out: %s\n", path);
    fflush(stdout);
}

int main(int argc, char **argv)
{
    g_autoptr(GPtrArray) histories = g_ptr_array_new_with_free_func((GDestroyNotify)rts_history_free);
    g_autoptr(GPtrArray) timelines = g_ptr_array_new_with_free_func((GDestroyNotify)rts_timeline_free);
    for (int i = 1; i < argc; i++) {
        g_autoptr(GError) error = NULL;
        RtsHistory *history = rts_history_read((const char *const[]){argv[i], NULL}, &(RtsReadOptions){0}, &error);
        RtsTimeline *timeline = history != NULL ? rts_timeline_new(history, &RTS_DEFAULT_PREPARATION, &error) : NULL;
        if (timeline == NULL) {
            fprintf(stderr, "%s\n", error->message);
            return 1;
        }
        g_ptr_array_add(histories, history);
        g_ptr_array_add(timelines, timeline);
    }
    if (timelines->len < 2) {
        fputs("usage: tune_adaptive HISTORY HISTORY...\n", stderr);
        return 2;
    }
    for (guint i = 0; i < timelines->len; i++) {
        const RtsHistoryTechnique chosen = choose(timelines, i);
        report(timelines->pdata[i], &chosen, argv[i + 1]);
    }
    const RtsHistoryTechnique chosen = choose(timelines, timelines->len);
    for (guint j = 0; j < RTS_ADAPTIVE_COUNT; j++)
        printf("%.2g%s", chosen.parameters[j], j + 1 < RTS_ADAPTIVE_COUNT ? ", " : "\n");
    return 0;
}
