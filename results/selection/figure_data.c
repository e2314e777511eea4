/* The tables that the figures of a selection experiment are drawn from. */
#include "results/selection/tables.h"

#define OF_VERSIONS \
    "FROM summary JOIN version_detail AS v USING (subject, version)" RTS_JOIN_SUBJECT RTS_JOIN_KIND RTS_JOIN_TECHNIQUE
#define OF_PAPER "technique IN (SELECT technique FROM paper_technique)"
#define OTHERS "(NOT " OF_PAPER " OR technique = 'safe' AND EXISTS (SELECT 1 FROM technique WHERE NOT " OF_PAPER "))"

const RtsNamedTable rts_data_revealing = {
    .columns = RTS_COLUMNS({.key = "subject"}, {.key = "version"}, {"revealing", .style = RTS_PERCENT}),
    .sql = "SELECT subject, version, 1.0 * revealing / coalesce(tests, pool_size) FROM version_detail AS v"
           " LEFT JOIN commit_detail USING (subject, version)" RTS_JOIN_SUBJECT " ORDER BY s.position, v.position",
};

#define BY_SUBJECT(measure, techniques)                                                                         \
    .columns = RTS_COLUMNS({.key = "subject"}, {.key = "technique"}, {.key = "suite_kind"}, {.key = "version"}, \
                           {(measure), .style = RTS_PERCENT}),                                                  \
    .sql = "SELECT subject, technique, suite_kind, version, " measure " " OF_VERSIONS " WHERE " techniques      \
           " ORDER BY s.position, k.position, t.position, v.position"

const RtsNamedTable rts_data_sizes = {BY_SUBJECT("size", OF_PAPER)};
const RtsNamedTable rts_data_effectiveness = {BY_SUBJECT("effectiveness", OF_PAPER)};
const RtsNamedTable rts_data_other_sizes = {BY_SUBJECT("size", OTHERS)};
const RtsNamedTable rts_data_other_effectiveness = {BY_SUBJECT(
    "effectiveness", OTHERS " AND EXISTS (SELECT 1 FROM summary WHERE effectiveness < 1 AND NOT " OF_PAPER ")")};

const RtsNamedTable rts_data_scatter = {
    .columns = RTS_COLUMNS({.key = "technique"}, {.key = "suite_kind"}, {.key = "subject"}, {.key = "version"},
                           {"size", .style = RTS_PERCENT}, {"effectiveness", .style = RTS_PERCENT}),
    .sql = "SELECT technique, suite_kind, subject, version, size, effectiveness " OF_VERSIONS " WHERE " OF_PAPER
           " ORDER BY t.position, k.position, s.position, v.position",
};

const RtsNamedTable rts_data_tradeoff = {
    .columns = RTS_COLUMNS({.key = "series"}, {.key = "suite_kind"}, {.key = "technique"},
                           {"size", .style = RTS_PERCENT, .interval = TRUE},
                           {"detection", .style = RTS_PERCENT, .interval = TRUE}, {"versions", .style = RTS_COUNT}),
    .sql = "SELECT iif(by_chance, 'random', technique), suite_kind, technique,"
           " x.mean, x.general_low, x.general_high, y.mean, y.general_low, y.general_high, y.versions"
           " FROM estimate AS x JOIN estimate AS y USING (technique, suite_kind)" RTS_JOIN_KIND RTS_JOIN_TECHNIQUE
           " WHERE x.measure = 'revealed size' AND y.measure = 'detection' AND x.subject IS NULL AND y.subject IS NULL"
           " ORDER BY k.position, by_chance, iif(by_chance, x.mean, t.position)",
};

/* Minimization and safe, or where the experiment lacks them, the first techniques that it has. */
const RtsNamedTable rts_data_wins = {
    .columns = RTS_COLUMNS({.key = "panel"}, {.key = "rule"}, {.key = "subject"}, {.key = "version"},
                           {"own_k", .style = RTS_SIGNIFICANT}),
    .sql = "WITH shown AS (SELECT technique, iif(minimizes, 0, 0.01) AS p, position FROM technique WHERE analyses"
           " ORDER BY technique NOT IN ('minimization', 'safe'), position LIMIT 2)"
           " SELECT technique || iif(p > 0, ', p = ' || p, '') || ': ' || suite_kind, rule, subject, version, own_k.k"
           " FROM own_k JOIN shown USING (technique, p)" RTS_JOIN_KIND
           " WHERE scope = 'all' ORDER BY p, shown.position, k.position, rule, own_k.k",
};
