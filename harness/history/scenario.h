/* A scenario is a demand on the selection and the measure of how well it is met (Augustsson 2012, Table II). */
#pragma once

#include "harness/history/replay.h"

typedef struct RtsScenarioType RtsScenarioType;

typedef struct {
    const RtsScenarioType *type;
    double numbers[2];
    char key[48];     /* "for2020" */
    char heading[48]; /* "FOR20/20" */
} RtsScenario;

/* Reads a name such as tsr40, fdr20, for20/20, sd3, napfd60 or time20min. */
gboolean rts_scenario_parse(const char *name, RtsScenario *scenario, GError **error);

/* What its figure means. The caller frees it. */
char *rts_scenario_describe(const RtsScenario *scenario);

/* The N of sdN, or 0. */
guint rts_scenario_parts(const RtsScenario *scenario);

gboolean rts_scenario_needs_time(const RtsScenario *scenario);
gboolean rts_scenario_lower_is_better(const RtsScenario *scenario);

/* A technique that divides the tests by itself suits only the scenario that divides them as much. */
gboolean rts_scenario_suits(const RtsScenario *scenario, const RtsHistoryTechnique *technique);

/* NaN if no session has a fail. The scenario sets the amount of the plan's budget. */
double rts_scenario_measure(const RtsScenario *scenario, const RtsReplayPlan *plan);
