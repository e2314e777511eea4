#include "harness/history/scenario.h"

#include <math.h>

#include "core/error.h"
#include "harness/history/metrics.h"
#include "harness/history/read/words.h"

typedef enum { TSR, FDR, FOR, SD, NAPFD, TIME, KIND_COUNT } Kind;

struct RtsScenarioType {
    const char *name;
    RtsMetric metric;
};

static const RtsScenarioType types[KIND_COUNT] = {
    [TSR] = {"tsr", RTS_METRIC_FDR},   [FDR] = {"fdr", RTS_METRIC_FDR},       [FOR] = {"for", RTS_METRIC_TCSR},
    [SD] = {"sd", RTS_METRIC_FDR_BIN}, [NAPFD] = {"napfd", RTS_METRIC_NAPFD}, [TIME] = {"time", RTS_METRIC_FDR},
};

static Kind kind_of(const RtsScenario *scenario)
{
    return (Kind)(scenario->type - types);
}

/* FOR also answers to the names of its column in CSV: for2020 and for10_5. */
static gboolean read_numbers(Kind kind, const char *name, double *numbers)
{
    const RtsScenarioType *type = &types[kind];
    if (kind == TIME)
        return g_ascii_strncasecmp(name, type->name, strlen(type->name)) == 0 &&
               rts_word_duration(name + strlen(type->name), 1, numbers);
    g_autoptr(GRegex) unparted = g_regex_new("(?<=[rR]\\d\\d)(?=\\d\\d$)|_", G_REGEX_RAW, 0, NULL);
    g_autofree char *parted =
        kind == FOR ? g_regex_replace_literal(unparted, name, -1, 0, "/", 0, NULL) : g_strdup(name);
    const RtsParameters percentages = {kind == FOR ? 2 : 1, 0, 100, FALSE}, parts = {1, 1, RTS_MOST_SESSIONS, TRUE};
    return rts_parameters_read(parted, type->name, kind == SD ? parts : percentages, numbers);
}

static void name_scenario(RtsScenario *scenario)
{
    const double *numbers = scenario->numbers;
    const Kind kind = kind_of(scenario);
    g_autofree char *capitals = g_ascii_strup(scenario->type->name, -1);
    g_snprintf(scenario->key, sizeof scenario->key, "%s%g", scenario->type->name, numbers[0]);
    g_snprintf(scenario->heading, sizeof scenario->heading, "%s%.10g", capitals, numbers[0]);
    if (kind == FOR) {
        g_autofree char *first = g_strdup_printf("%g", numbers[0]), *second = g_strdup_printf("%g", numbers[1]);
        g_snprintf(scenario->key, sizeof scenario->key, "for%s%s%s", first,
                   strlen(first) == 2 && strlen(second) == 2 ? "" : "_", second);
        g_snprintf(scenario->heading, sizeof scenario->heading, "FOR%s/%s", first, second);
    }
}

gboolean rts_scenario_parse(const char *name, RtsScenario *scenario, GError **error)
{
    for (Kind kind = 0; kind < KIND_COUNT; kind++) {
        *scenario = (RtsScenario){.type = &types[kind]};
        if (read_numbers(kind, name, scenario->numbers)) {
            name_scenario(scenario);
            return TRUE;
        }
    }
    return rts_fail(error, RTS_ERROR_USAGE,
                    "no scenario '%s'; they are written as tsr40, fdr20, for20/20, sd3, napfd60 and time20min", name);
}

char *rts_scenario_describe(const RtsScenario *scenario)
{
    const double number = scenario->numbers[0];
    switch (kind_of(scenario)) {
    case TSR:
        return g_strdup_printf("the share of fails detected with the suite cut by %g%%", number);
    case FDR:
        return g_strdup_printf("the share of fails detected with %g%% of the suite", number);
    case FOR:
        return g_strdup_printf("the least share of the suite that keeps the risk of missing over %g%% of a session's "
                               "fails within %g%%",
                               scenario->numbers[1], number);
    case SD:
        return g_strdup_printf("the share of failing tests detected within %g sessions, each with 1/%g of the suite",
                               number, number);
    case NAPFD:
        return g_strdup_printf("how early the fails come in a run of %g%% of the suite", number);
    default:
        return g_strdup_printf("the share of fails detected in %g seconds", number);
    }
}

guint rts_scenario_parts(const RtsScenario *scenario)
{
    return kind_of(scenario) == SD ? (guint)scenario->numbers[0] : 0;
}

gboolean rts_scenario_needs_time(const RtsScenario *scenario)
{
    return kind_of(scenario) == TIME;
}

gboolean rts_scenario_lower_is_better(const RtsScenario *scenario)
{
    return kind_of(scenario) == FOR;
}

gboolean rts_scenario_suits(const RtsScenario *scenario, const RtsHistoryTechnique *technique)
{
    return !technique->method->divides || technique->parameters[0] == rts_scenario_parts(scenario);
}

double rts_scenario_measure(const RtsScenario *scenario, const RtsReplayPlan *plan)
{
    const Kind kind = kind_of(scenario);
    const double number = scenario->numbers[0];
    if (kind == FOR)
        return rts_least_safe_share(plan, number / 100, scenario->numbers[1] / 100);
    RtsReplayPlan own = *plan;
    own.budget.amount = kind == SD ? 1 / number : (kind == TSR ? 100 - number : number) / 100;
    if (kind == TIME)
        own.budget = (RtsSessionBudget){RTS_BUDGET_SECONDS, number};
    g_autoptr(GArray) windows = rts_windows_measure(&own, MAX(rts_scenario_parts(scenario), 1U), kind == NAPFD);
    return rts_windows_mean(windows, scenario->type->metric);
}
