/* What a history experiment says in words: its findings and its notes. */
#include "results/history/tables.h"

const RtsSentence rts_history_synthetic = {
    "SELECT 1 FROM history WHERE synthetic",
    {"This history is synthetic: its figures show how the method works, and say nothing of any real project."}};

const RtsSentence rts_history_patching = {
    "SELECT nulls, 1.0 * nulls / cells AS share, patching, patched FROM history, history_total WHERE fails > 0",
    {"{!nulls}No cell is null, so no fail was patched in.", "{?nulls}{share:percent} of the alive cells are null; ",
     "{?nulls}after {patching} patching, {patched:percent} of the fails are patched ones."}};

const RtsSentence rts_history_method = {
    "SELECT forwarding, budget = 'time' AS timed, nullif(seeds, 1) AS seeds FROM history",
    {"Missed fails are ", "{!forwarding}not ", "forwarded. Shares are of the suite's ", "{?timed}expected time",
     "{!timed}tests", ". Figures are means over the sessions with a fail, ", "{!seeds}with one seed.",
     "then over {seeds:count} seeds, with 95% intervals over the seeds alone."}};

const RtsSentence rts_history_scenarios = {"SELECT * FROM history_scenario",
                                           {"{heading} is {meaning}", "{?lower_is_better}, so lower is better", "."}};

const RtsSentence rts_history_share = {"SELECT 100 * share AS share FROM history",
                                       {"Each session runs {share}% of the suite."}};

static const RtsSentence size = {"SELECT *, 100.0 * fails / cells AS share FROM history_total",
                                 {"{tests} test{tests:s} in {sessions} session{sessions:s}; ",
                                  "{!fails}none failed, so nothing can be detected.",
                                  "{?fails}{share:significant}% of the alive cells failed."}};

/* The best technique that is not clairvoyant, and whether the seeds set it apart from the next. */
static const RtsSentence leaders = {
    "WITH ranked AS (SELECT s.position, heading, meaning, technique, mean, low, high, row_number() OVER"
    "  (PARTITION BY scenario ORDER BY iif(lower_is_better, mean, -mean), t.position) AS rank"
    "  FROM history_scenario s JOIN history_mean ON measure = scenario JOIN history_technique t USING (technique)"
    "  WHERE NOT oracle AND mean NOTNULL)"
    " SELECT a.*, b.technique AS next, b.mean AS next_mean, a.low > b.high OR a.high < b.low AS apart,"
    " a.low NOTNULL AS seeded FROM ranked a LEFT JOIN ranked b ON b.position = a.position AND b.rank = 2"
    " WHERE a.rank = 1 ORDER BY a.position",
    {"{heading}, {meaning}: {technique} has {mean:percent}", "{!seeded}, followed by {next}",
     "{?apart}, ahead of {next}", "{?seeded}{!apart}, not clearly apart from {next}", " with {next_mean:percent}",
     "."}};

static const RtsSentence spread = {
    "SELECT 1.0 * (SELECT sum(fails) FROM (SELECT fails FROM history_test ORDER BY fails DESC"
    " LIMIT (SELECT (tests + 9) / 10 FROM history_total))) / fails AS share FROM history_total WHERE fails > 0",
    {"The tenth of the tests that fail most have {share:percent} of the fails."}};

const RtsSentence *const rts_history_findings[] = {
    &rts_history_synthetic, &rts_history_patching, &leaders, &size, &spread, NULL};
