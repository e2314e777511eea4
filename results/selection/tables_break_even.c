#include "results/selection/tables.h"

/* clang-format off */
#define P_COLUMN {"p", "p", RTS_HUNDREDTHS, .row_group = TRUE}
#define BOTH_RULES(key, style) \
    {key "_mixture", key " by the mixture rule", (style), .interval = TRUE}, \
    {key "_exact", key " by the exact rule", (style), .interval = TRUE}
/* clang-format on */

#define K_OF_BOTH_RULES "coalesce(m.k, m.reason), m.k_low, m.k_high, coalesce(e.k, e.reason), e.k_low, e.k_high"

#define FROM_BOTH_RULES                                                                                       \
    " FROM break_even_detail AS m JOIN break_even_detail AS e USING (scope, level, technique, suite_kind, p)" \
    " LEFT JOIN subject_detail AS s ON s.subject = m.subject" RTS_JOIN_KIND RTS_JOIN_TECHNIQUE                \
    " WHERE scope = 'all' AND m.rule = 'mixture' AND e.rule = 'exact' AND e.subject IS m.subject"

const RtsNamedTable rts_table_break_even = {
    .name = "break-even",
    .title = "Break-even with random selection",
    .note =
        "k is the analysis cost, in tests, at which random selection of the same total cost is as effective as the "
        "technique less p. It is the median over the versions that some suite reveals. To match a technique that loses "
        "nothing at p = 0, the exact rule must be certain, and so needs more tests than the "
        "mixture. " RTS_INTERVAL_NOTE,
    .columns =
        RTS_COLUMNS(RTS_TECHNIQUE_COLUMN(RTS_ROW_GROUP), RTS_KIND_COLUMN, P_COLUMN, BOTH_RULES("k", RTS_HUNDREDTHS)),
    .sql = "SELECT technique, suite_kind, p, " K_OF_BOTH_RULES FROM_BOTH_RULES
           " AND m.subject IS NULL AND level = 0.5 ORDER BY t.position, k.position, p",
};

const RtsNamedTable rts_table_break_even_levels = {
    .name = "break-even-levels",
    .title = "Break-even at other levels of confidence",
    .note =
        "Here k is what random selection needs to win or tie on the given share of the versions. " RTS_INTERVAL_NOTE,
    .columns = RTS_COLUMNS(RTS_TECHNIQUE_COLUMN(RTS_ROW_GROUP), RTS_KIND_COLUMN, P_COLUMN,
                           {"level", "Versions won", .style = RTS_PERCENT}, BOTH_RULES("k", RTS_HUNDREDTHS)),
    .sql = "SELECT technique, suite_kind, p, level, " K_OF_BOTH_RULES FROM_BOTH_RULES
           " AND m.subject IS NULL ORDER BY t.position, k.position, p, level",
};

const RtsNamedTable rts_table_break_even_subjects = {
    .name = "break-even-subjects",
    .title = "Break-even on each subject",
    .note = RTS_INTERVAL_NOTE,
    .columns = RTS_COLUMNS(RTS_TECHNIQUE_COLUMN(RTS_ROW_GROUP), RTS_KIND_COLUMN, P_COLUMN, RTS_SUBJECT_COLUMN(RTS_TEXT),
                           BOTH_RULES("k", RTS_HUNDREDTHS)),
    .sql = "SELECT technique, suite_kind, p, m.subject, " K_OF_BOTH_RULES FROM_BOTH_RULES
           " AND m.subject IS NOT NULL ORDER BY t.position, k.position, p, s.position",
};

const RtsNamedTable rts_table_shortfall = {
    .name = "shortfall",
    .title = "Shortfall of random selection at the same size",
    .note =
        "p is the technique's effectiveness less that of a random rule of the same mean size (k = 0), as the median "
        "over the versions that some suite reveals. " RTS_INTERVAL_NOTE,
    .columns = RTS_COLUMNS(RTS_TECHNIQUE_COLUMN(RTS_ROW_GROUP), RTS_KIND_COLUMN, RTS_SUBJECT_COLUMN(RTS_TEXT),
                           BOTH_RULES("p", RTS_THOUSANDTHS)),
    .sql = "SELECT technique, suite_kind, coalesce(m.subject, 'all'), coalesce(m.p, m.reason), m.p_low, m.p_high,"
           " coalesce(e.p, e.reason), e.p_low, e.p_high"
           " FROM shortfall AS m JOIN shortfall AS e USING (scope, technique, suite_kind)"
           " LEFT JOIN subject_detail AS s ON s.subject = m.subject" RTS_JOIN_KIND RTS_JOIN_TECHNIQUE
           " WHERE scope = 'all' AND m.rule = 'mixture' AND e.rule = 'exact' AND e.subject IS m.subject"
           " ORDER BY t.position, k.position, s.position",
};

const RtsNamedTable rts_table_retest_all = {
    .name = "retest-all",
    .title = "Safe techniques against retest-all",
    .note = "Means over versions and suites, in tests. A safe technique beats retest-all while its analysis costs less "
            "than the tests that it leaves out.",
    .columns = RTS_COLUMNS(RTS_TECHNIQUE_COLUMN(RTS_ROW_GROUP), RTS_KIND_COLUMN, RTS_SUBJECT_COLUMN(RTS_TEXT),
                           {"suite_size", "Suite", .style = RTS_TENTHS}, {"selected", "Selected", .style = RTS_TENTHS},
                           {"left_out", "Left out", .style = RTS_TENTHS}),
    .sql = "WITH cells AS (SELECT technique, suite_kind, subject, suite_size, selected,"
           " t.position AS a, k.position AS b, s.position AS c FROM summary_detail" RTS_JOIN_SUBJECT RTS_JOIN_KIND
               RTS_JOIN_TECHNIQUE " WHERE scope = 'all' AND safe AND analyses)"
           " SELECT technique, suite_kind, subject, avg(suite_size), avg(selected), avg(suite_size - selected)"
           " FROM (SELECT * FROM cells UNION ALL SELECT technique, suite_kind, 'all', suite_size, selected, a, b, -1"
           " FROM cells) GROUP BY a, b, c ORDER BY a, b, c",
};

const RtsSentence rts_cost_machines = {
    "SELECT 1 AS topic, other FROM (SELECT 1) LEFT JOIN (SELECT DISTINCT analysis_machine AS other FROM cell"
    " WHERE analysis_machine NOTNULL)",
    {"{!other}All times in a row are from one machine.", "{?other}The techniques were timed on ", "{other}| and on ",
     "{?other}. Tests and parsing were timed on another machine (see the table origins), so compare them with care."}};

const RtsNamedTable rts_table_cost = {
    .name = "cost",
    .title = "Measured cost of selection",
    .note =
        "Means over versions and suites. A is the analysis of one version, E(T) the time of a suite's tests in fresh "
        "processes, and E(T') that of the selected ones; selection pays if A + E(T') < E(T). Whether it does, and from "
        "which mean test duration, is given without the profiling of the base and with it, spread over the subject's "
        "versions. Profiling includes its builds; a version's own build is the same on both sides.",
    .more_notes = RTS_SENTENCES(&rts_cost_machines),
    .columns =
        RTS_COLUMNS(RTS_TECHNIQUE_COLUMN(RTS_ROW_GROUP), RTS_KIND_COLUMN, RTS_SUBJECT_COLUMN(RTS_TEXT),
                    {"analysis_seconds", "seconds", .style = RTS_SIGNIFICANT, .group = "A"},
                    {"analysis_tests", "tests", .style = RTS_SIGNIFICANT, .group = "A"},
                    {"suite_seconds", "E(T)", .style = RTS_SIGNIFICANT, .group = "Seconds"},
                    {"selected_seconds", "E(T')", .style = RTS_SIGNIFICANT, .group = "Seconds"},
                    {"paid", "alone", .style = RTS_TEXT, .group = "Paid"},
                    {"paid_with_profiling", "profiled", .style = RTS_TEXT, .group = "Paid"},
                    {"versions_paid", "paid", .style = RTS_COUNT, .group = "Versions"},
                    {"versions", "of", .style = RTS_COUNT, .group = "Versions"},
                    {"pays_from_ms", "alone", .style = RTS_SIGNIFICANT, .group = "Pays from (ms)"},
                    {"pays_from_ms_with_profiling", "profiled", .style = RTS_SIGNIFICANT, .group = "Pays from (ms)"}),
    .sql =
        "SELECT technique, suite_kind, subject, coalesce(analysis_seconds, reason), analysis_tests, suite_seconds,"
        " selected_seconds, CASE analysis_seconds + selected_seconds < suite_seconds WHEN 1 THEN 'yes' WHEN 0 THEN"
        " 'no' END, CASE " RTS_PAYS_PROFILED " WHEN 1 THEN 'yes' WHEN 0 THEN 'no' END, versions_paid, versions, "
        "coalesce(1000 * pays_from, reason), 1000 * pays_from_with_profile"
        " FROM cost" RTS_JOIN_SUBJECT RTS_JOIN_KIND RTS_JOIN_TECHNIQUE " ORDER BY t.position, k.position, s.position",
};

const RtsNamedTable rts_table_profiling = {
    .name = "profiling",
    .title = "Cost of profiling the base",
    .note = "Parsing, probing and running the whole pool is paid once for all versions and techniques. The last column "
            "is the number of versions after which safe has saved that much, on suites of the first kind listed.",
    .columns = RTS_COLUMNS(RTS_SUBJECT_COLUMN(RTS_TEXT), {"test_ms", "Mean test (ms)", .style = RTS_SIGNIFICANT},
                           {"profile_seconds", "seconds", .style = RTS_SIGNIFICANT, .group = "Profiling"},
                           {"profile_tests", "tests", .style = RTS_COUNT, .group = "Profiling"},
                           {"versions", "Versions", .style = RTS_COUNT},
                           {"seconds_per_version", "Seconds a version", .style = RTS_SIGNIFICANT},
                           {"versions_to_repay", "Repaid after", .style = RTS_COUNT}),
    .sql = "SELECT subject, 1000 * test_seconds, profile_seconds, profile_seconds / test_seconds, versions,"
           " profile_seconds / versions, coalesce((SELECT coalesce(versions_to_repay_profile, reason) FROM "
           "cost" RTS_JOIN_KIND
           " WHERE subject = s.subject AND technique = 'safe' ORDER BY k.position), 'there is no trial of safe')"
           " FROM subject" RTS_JOIN_SUBJECT " ORDER BY s.position",
};
