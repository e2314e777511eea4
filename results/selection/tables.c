#include "results/selection/tables.h"

const RtsNamedTable *const rts_selection_tables[] = {
    &rts_table_techniques,
    &rts_table_1,
    &rts_table_2,
    &rts_table_3,
    &rts_table_4,
    &rts_table_paper,
    &rts_table_conclusions,
    &rts_table_summary,
    &rts_table_subject_summary,
    &rts_table_other_techniques,
    &rts_table_operators,
    &rts_table_orderings,
    &rts_table_subject_orderings,
    &rts_table_matching,
    &rts_table_commits,
    &rts_table_commit_costs,
    &rts_table_each_commit,
    &rts_table_break_even,
    &rts_table_break_even_levels,
    &rts_table_break_even_subjects,
    &rts_table_shortfall,
    &rts_table_retest_all,
    &rts_table_cost,
    &rts_table_profiling,
    &rts_table_outcomes,
    &rts_table_faults,
    &rts_table_prediction,
    &rts_table_variation,
    &rts_table_comparisons,
    &rts_table_origins,
    NULL,
};

/* clang-format off */
#define ESTIMATE_COLUMNS(means_have_intervals) \
    {"median_size", "median", RTS_PERCENT, TRUE, .group = "Size"}, \
    {"mean_size", "mean", RTS_PERCENT, (means_have_intervals), .group = "Size"}, \
    {"median_effectiveness", "median", RTS_PERCENT, TRUE, .group = "Effectiveness"}, \
    {"mean_effectiveness", "mean", RTS_PERCENT, (means_have_intervals), .group = "Effectiveness"}, \
    {"mean_detection", "mean", RTS_PERCENT, (means_have_intervals), .group = "Detection"}, \
    {"revealed_versions", "versions", RTS_COUNT, .group = "Detection"}
/* clang-format on */

#define FROM_ESTIMATES                                                                                             \
    " FROM estimate AS x JOIN estimate AS y USING (technique, suite_kind)" RTS_JOIN_KIND RTS_JOIN_TECHNIQUE        \
    " LEFT JOIN (SELECT subject AS of_subject, technique AS of_technique, suite_kind AS of_kind, versions, mean, " \
    "mean_low, mean_high"                                                                                          \
    " FROM estimate WHERE measure = 'detection') AS d ON (of_subject, of_technique, of_kind) IS (x.subject, "      \
    "technique, suite_kind)"                                                                                       \
    " LEFT JOIN subject_detail AS s ON s.subject = x.subject"                                                      \
    " WHERE x.measure = 'size' AND y.measure = 'effectiveness' AND y.subject IS x.subject"

const RtsNamedTable rts_table_techniques = {
    .name = "techniques",
    .title = "What each technique selects and detects",
    .note = "Means over versions. Size is the share of a suite that is selected. Detection is the share of the suites "
            "that reveal a version whose selection reveals it too.",
    .more_notes = RTS_SENTENCES(&rts_general_intervals, &rts_skipped_tests),
    .columns = RTS_COLUMNS(RTS_KIND_COLUMN, RTS_TECHNIQUE_COLUMN(RTS_TEXT),
                           {"versions", "number", RTS_COUNT, .group = "All versions"},
                           {"size", "size", RTS_PERCENT, TRUE, .group = "All versions"},
                           {"revealed_versions", "number", RTS_COUNT, .group = "Versions that a suite reveals"},
                           {"revealed_size", "size", RTS_PERCENT, TRUE, .group = "Versions that a suite reveals"},
                           {"detection", "detection", RTS_PERCENT, TRUE, .group = "Versions that a suite reveals"}),
    .sql =
        "WITH pooled(technique, suite_kind, measure, n, mean, low, high) AS (SELECT technique, suite_kind, measure,"
        " versions, mean, general_low, general_high FROM estimate WHERE subject IS NULL)"
        " SELECT suite_kind, technique, x.n, x.mean, x.low, x.high, coalesce(d.n, 0), r.mean, r.low, r.high,"
        " d.mean, d.low, d.high FROM (SELECT * FROM pooled WHERE measure = 'size') AS x"
        " LEFT JOIN (SELECT * FROM pooled WHERE measure = 'revealed size') AS r USING (technique, suite_kind)"
        " LEFT JOIN (SELECT * FROM pooled WHERE measure = 'detection') AS d USING (technique, suite_kind)" RTS_JOIN_KIND
            RTS_JOIN_TECHNIQUE " ORDER BY k.position, t.position",
};

const RtsNamedTable rts_table_operators = {
    .name = "operators",
    .title = "Size and detection by mutation operator",
    .note = "Means over the mutants that a suite reveals.",
    .columns = RTS_COLUMNS(RTS_KIND_COLUMN, {"operator", "Operator", .style = RTS_ROW_GROUP},
                           RTS_TECHNIQUE_COLUMN(RTS_TEXT), {"versions", "Versions", .style = RTS_COUNT},
                           {"size", "Size", .style = RTS_PERCENT}, {"detection", "Detection", .style = RTS_PERCENT}),
    .sql = "SELECT suite_kind, operator, technique, count(*), avg(size), avg(detection) FROM summary"
           " JOIN version_detail USING (subject, version)" RTS_JOIN_KIND RTS_JOIN_TECHNIQUE
           " WHERE operator NOTNULL AND detection NOTNULL GROUP BY k.position, operator, t.position"
           " ORDER BY k.position, operator, t.position",
};

const RtsNamedTable rts_table_summary = {
    .name = "summary",
    .title = "Size and effectiveness of each technique",
    .note =
        "Medians and means over versions, of each version's mean over its suites. Effectiveness, the paper's measure, "
        "also credits the suites that had nothing to find; detection counts only the others. " RTS_INTERVAL_NOTE,
    .columns = RTS_COLUMNS(RTS_KIND_COLUMN, RTS_TECHNIQUE_COLUMN(RTS_TEXT), ESTIMATE_COLUMNS(TRUE)),
    .sql = "SELECT suite_kind, technique, x.median, x.median_low, x.median_high, x.mean, x.mean_low, x.mean_high,"
           " y.median, y.median_low, y.median_high, y.mean, y.mean_low, y.mean_high, d.mean, d.mean_low, d.mean_high, "
           "coalesce(d.versions, 0)" FROM_ESTIMATES " AND x.subject IS NULL ORDER BY k.position, t.position",
};

const RtsNamedTable rts_table_subject_summary = {
    .name = "subject-summary",
    .title = "Size and effectiveness on each subject",
    .note = RTS_INTERVAL_NOTE,
    .columns = RTS_COLUMNS(RTS_SUBJECT_COLUMN(RTS_ROW_GROUP), RTS_KIND_COLUMN, RTS_TECHNIQUE_COLUMN(RTS_TEXT),
                           ESTIMATE_COLUMNS(FALSE)),
    .sql = "SELECT x.subject, suite_kind, technique, x.median, x.median_low, x.median_high, x.mean,"
           " y.median, y.median_low, y.median_high, y.mean, d.mean, coalesce(d.versions, 0)" FROM_ESTIMATES
           " AND x.subject IS NOT NULL ORDER BY s.position, k.position, t.position",
};

const RtsNamedTable rts_table_other_techniques = {
    .name = "other-techniques",
    .title = "Further techniques beside safe",
    .note = "Means over versions. A version is missed if a test that reveals it is left out of any suite.",
    .columns = RTS_COLUMNS(RTS_TECHNIQUE_COLUMN(RTS_ROW_GROUP), RTS_KIND_COLUMN, RTS_SUBJECT_COLUMN(RTS_TEXT),
                           {"size", "Size", .style = RTS_PERCENT},
                           {"size_to_safe", "Size over safe's", .style = RTS_HUNDREDTHS},
                           {"effectiveness", "Effectiveness", .style = RTS_PERCENT},
                           {"versions_missed", "Versions missed", .style = RTS_COUNT}),
    .sql =
        "WITH cells AS (SELECT technique, suite_kind, subject, t.position AS a, k.position AS b, s.position AS c, size,"
        " effectiveness, missed_tests, (SELECT size FROM summary AS o WHERE (o.subject, o.version, o.suite_kind,"
        " o.technique) = (d.subject, d.version, d.suite_kind, 'safe')) AS safe_size FROM summary_detail AS "
        "d" RTS_JOIN_SUBJECT RTS_JOIN_KIND RTS_JOIN_TECHNIQUE
        " WHERE scope = 'all' AND technique NOT IN (SELECT technique FROM paper_technique))"
        " SELECT technique, suite_kind, subject, avg(size), coalesce(avg(size) / avg(safe_size),"
        " iif(count(safe_size), 'safe selects no test', 'the experiment lacks safe')), avg(effectiveness),"
        " sum(missed_tests > 0) FROM (SELECT * FROM cells UNION ALL SELECT technique, suite_kind, 'all', a, b, -1,"
        " size, effectiveness, missed_tests, safe_size FROM cells) GROUP BY a, b, c ORDER BY a, b, c",
};

const RtsNamedTable rts_table_outcomes = {
    .name = "outcomes",
    .title = "Outcomes of trials, and measures per test",
    .note =
        "The three outcomes count trials: the suite reveals nothing; the selection reveals the fault too; the "
        "selection loses it. Lost tests is the share of the suite's revealing tests that is left out, and "
        "inclusiveness the share that is selected; precision is the share of its other tests that is left out. These "
        "are means over versions, of the mean over the suites that have such tests.",
    .columns = RTS_COLUMNS(RTS_KIND_COLUMN, RTS_TECHNIQUE_COLUMN(RTS_TEXT),
                           {"unrevealed", "unrevealed", .style = RTS_COUNT, .group = "Outcome"},
                           {"kept", "kept", .style = RTS_COUNT, .group = "Outcome"},
                           {"lost", "lost", .style = RTS_COUNT, .group = "Outcome"},
                           {"lost_tests", "Lost tests", .style = RTS_FINE_PERCENT},
                           {"inclusiveness", "Inclusiveness", .style = RTS_PERCENT},
                           {"precision", "Precision", .style = RTS_PERCENT}),
    .sql =
        "SELECT suite_kind, technique, sum(unrevealed), sum(kept), sum(lost),"
        " coalesce(1 - avg(inclusiveness), 'no suite has a revealing test'),"
        " coalesce(avg(inclusiveness), 'no suite has a revealing test'),"
        " coalesce(avg(precision), 'every test of every suite reveals') FROM summary_detail" RTS_JOIN_KIND
            RTS_JOIN_TECHNIQUE " WHERE scope = 'all' GROUP BY k.position, t.position ORDER BY k.position, t.position",
};

const RtsNamedTable rts_table_faults = {
    .name = "faults",
    .title = "Share of faults found, in versions with several",
    .note = "A test finds a fault if it reveals both the version and that fault's own version. Of the faults that the "
            "suite finds, this is the share that the selection finds: the mean over versions of the mean over suites.",
    .columns =
        RTS_COLUMNS(RTS_KIND_COLUMN, RTS_TECHNIQUE_COLUMN(RTS_TEXT), {"versions", "Versions", .style = RTS_COUNT},
                    {"faults_found", "Faults found", .style = RTS_PERCENT}),
    .sql = "SELECT suite_kind, technique, count(faults_found), coalesce(avg(faults_found),"
           " 'no suite reveals a version that is made of several single-fault versions') FROM cell" RTS_JOIN_KIND
               RTS_JOIN_TECHNIQUE " GROUP BY k.position, t.position ORDER BY k.position, t.position",
};

const RtsNamedTable rts_table_prediction = {
    .name = "prediction",
    .title = "Predicted and observed size of safe's selection",
    .note = "Rosenblum and Weyuker's predictor is the mean share of a suite that takes a covered edge, here over the "
            "first 100 suites. The observed size is the mean over versions.",
    .columns = RTS_COLUMNS(
        RTS_KIND_COLUMN, RTS_SUBJECT_COLUMN(RTS_TEXT), {"predicted", "Predicted", .style = RTS_PERCENT},
        {"observed", "Observed", .style = RTS_PERCENT}, {"error", "Predicted less observed", .style = RTS_PERCENT}),
    .sql = "SELECT suite_kind, subject, coalesce(predicted_size, 'the suites cover no edge'),"
           " coalesce(mean, 'there is no trial of safe'), predicted_size - mean FROM suite_set LEFT JOIN"
           " (SELECT * FROM estimate WHERE technique = 'safe' AND measure = 'size') USING (subject, "
           "suite_kind)" RTS_JOIN_SUBJECT RTS_JOIN_KIND " ORDER BY k.position, s.position",
};

const RtsNamedTable rts_table_variation = {
    .name = "variation",
    .title = "Shares of the variation",
    .note =
        "Shares of the sum of squares (eta squared) of the versions' means, over the subjects that have every kind of "
        "suite. They depend on which techniques the experiment lists.",
    .columns = RTS_COLUMNS({"source", "Source", .style = RTS_TEXT}, {"size", "Size", .style = RTS_PERCENT},
                           {"effectiveness", "Effectiveness", .style = RTS_PERCENT}),
    .sql = "SELECT source, coalesce(x.share, x.reason), coalesce(y.share, y.reason) FROM variation AS x JOIN variation "
           "AS y"
           " USING (position, source) WHERE x.measure = 'size' AND y.measure = 'effectiveness' ORDER BY position",
};

const RtsNamedTable rts_table_comparisons = {
    .name = "comparisons",
    .title = "Paired comparisons of techniques over versions",
    .note =
        "Each version gives one difference, the first technique's mean less the second's. The effect is the "
        "rank-biserial correlation, from -1 to 1. A12 is the chance that the first's mean on one version exceeds the "
        "second's on any, ties counting half. p is by Wilcoxon's signed-rank test, two-sided, and is corrected by "
        "Holm's method within each measure and kind of suite.",
    .columns = RTS_COLUMNS(
        {"measure", "Measure", .style = RTS_ROW_GROUP}, RTS_KIND_COLUMN, {"first", "First", .style = RTS_ROW_GROUP},
        {"second", "Second", .style = RTS_TEXT}, {"higher", "higher", .style = RTS_COUNT, .group = "Versions"},
        {"lower", "lower", .style = RTS_COUNT, .group = "Versions"},
        {"difference", "Mean difference", .style = RTS_PERCENT}, {"effect", "Effect", .style = RTS_HUNDREDTHS},
        {"a12", "A12", .style = RTS_HUNDREDTHS}, {"p_value", "p", .style = RTS_SIGNIFICANT},
        {"p_holm", "Corrected p", .style = RTS_SIGNIFICANT}),
    .sql =
        "SELECT measure, suite_kind, first, second, higher, lower, difference, effect, a12, p_value, coalesce(p_holm, "
        "reason)"
        " FROM comparison" RTS_JOIN_KIND " JOIN technique AS a ON a.technique = first"
        " JOIN technique AS b ON b.technique = second ORDER BY measure DESC, k.position, a.position, b.position",
};

const RtsNamedTable rts_table_origins = {
    .name = "origins",
    .title = "Where the measurements come from",
    .columns = RTS_COLUMNS(RTS_SUBJECT_COLUMN(RTS_TEXT), {"machine", "Machine", .style = RTS_TEXT},
                           {"compiler", "Compiler", .style = RTS_TEXT}, {"flags", "Flags", .style = RTS_TEXT},
                           {"libclang", "libclang", .style = RTS_TEXT}, {"rtslab", "rtslab", .style = RTS_TEXT},
                           {"sources_hash", "Sources", .style = RTS_TEXT}, {"pool_hash", "Pool", .style = RTS_TEXT},
                           {"note", "Note", .style = RTS_TEXT}),
    .sql = "SELECT subject, machine, compiler, flags, libclang, rtslab, sources_hash, pool_hash, note"
           " FROM subject_detail ORDER BY position",
};
