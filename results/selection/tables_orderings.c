/* What is shown of orderings. */
#include "results/selection/tables.h"

#define JOIN_ORDERING " JOIN ordering_detail AS o USING (ordering)"
#define ORDERING_COLUMN                           \
    {                                             \
        "ordering", "Ordering", .style = RTS_TEXT \
    }
#define APFD_COLUMNS                           \
    {"apfd", "APFD", .style = RTS_PERCENT},    \
    {                                          \
        "apfdc", "APFDc", .style = RTS_PERCENT \
    }
#define BY_SUBJECT \
    "(SELECT subject, suite_kind, ordering, avg(apfd) AS apfd, avg(apfdc) AS apfdc FROM apfd GROUP BY 1, 2, 3)"
#define FIRST_NOTE                                                                                              \
    "To the first: the share of a suite that has run when its first revealing test ends, as the mean over the " \
    "versions that a suite reveals. APFD counts each such version as a fault, and APFDc weighs tests by their time; "

const RtsNamedTable rts_table_orderings = {
    .name = "orderings",
    .title = "How soon each ordering reveals a version",
    .note = FIRST_NOTE "both are means over suites, and a subject weighs as much as it has such versions.",
    .more_notes = RTS_SENTENCES(&rts_general_intervals),
    .columns = RTS_COLUMNS(RTS_KIND_COLUMN, ORDERING_COLUMN, {"versions", "Versions", .style = RTS_COUNT},
                           {"share", "To the first", .style = RTS_PERCENT, .interval = TRUE}, APFD_COLUMNS),
    .sql =
        "SELECT suite_kind, ordering, versions, share, share_low, share_high, avg(apfd), avg(apfdc) FROM order_estimate"
        " JOIN (SELECT suite_kind, ordering, apfd, apfdc FROM first_revealing JOIN " BY_SUBJECT
        " USING (subject, suite_kind, ordering))"
        " USING (suite_kind, ordering)" RTS_JOIN_KIND JOIN_ORDERING
        " GROUP BY k.position, o.position ORDER BY k.position, o.position",
};

const RtsNamedTable rts_table_subject_orderings = {
    .name = "subject-orderings",
    .title = "Orderings on each subject",
    .note = FIRST_NOTE "both are means over suites.",
    .columns = RTS_COLUMNS(RTS_SUBJECT_COLUMN(RTS_ROW_GROUP), RTS_KIND_COLUMN, ORDERING_COLUMN,
                           {"versions", "Versions", .style = RTS_COUNT},
                           {"share", "To the first", .style = RTS_PERCENT}, APFD_COLUMNS),
    .sql = "SELECT subject, suite_kind, ordering, count(*), avg(share), apfd, apfdc FROM first_revealing"
           " JOIN " BY_SUBJECT " USING (subject, suite_kind, ordering)" RTS_JOIN_SUBJECT RTS_JOIN_KIND JOIN_ORDERING
           " GROUP BY s.position, k.position, o.position ORDER BY s.position, k.position, o.position",
};

#define MATCHES                                                                                                     \
    "SELECT suite_kind, technique, ordering, count(*) AS versions, avg(selected) AS selected, avg(tests) AS tests," \
    " sum(tests < selected) AS fewer FROM matching" RTS_JOIN_KIND RTS_JOIN_TECHNIQUE JOIN_ORDERING                  \
    " WHERE tests > 0 AND technique IN ('minimization', 'safe', 'safe-fine') AND NOT o.clairvoyant"
#define IN_ORDER " GROUP BY k.position, t.position, o.position ORDER BY k.position, t.position, o.position"

const RtsNamedTable rts_table_matching = {
    .name = "matching",
    .title = "Tests of an ordering that match a technique",
    .note =
        "For each version that the technique detects at all: the fewest first tests of the ordering that reveal it in "
        "as many suites as the technique does. Means over those versions. That number is chosen in hindsight, and "
        "differs from version to version, so it gives no guarantee.",
    .columns = RTS_COLUMNS(
        RTS_KIND_COLUMN, RTS_TECHNIQUE_COLUMN(RTS_ROW_GROUP), ORDERING_COLUMN,
        {"versions", "Versions", .style = RTS_COUNT}, {"selected", "technique", RTS_TENTHS, .group = "Tests"},
        {"tests", "ordering", RTS_TENTHS, .group = "Tests"}, {"fewer", "Versions with fewer", .style = RTS_COUNT}),
    .sql = MATCHES IN_ORDER,
};

const RtsSentence rts_matches = {"SELECT technique AS topic, * FROM (" MATCHES
                                 " AND k.position = 0 AND technique IN ('minimization', 'safe')" IN_ORDER ")",
                                 {"On the {versions} version{versions:s} that it detects in {suite_kind} suites, "
                                  "{technique} selects {selected:tenths} "
                                  "tests on average; to match it takes ",
                                  "{tests:tenths} of {ordering}|, ", "."}};

const RtsSentence rts_first_revealing = {
    "SELECT 1 AS topic, suite_kind, ordering, versions, share FROM order_estimate" RTS_JOIN_KIND JOIN_ORDERING
    " WHERE k.position = 0 AND NOT clairvoyant ORDER BY share, o.position",
    {"Over {versions} version{versions:s}, the mean share of a {suite_kind} suite up to the first revealing test is ",
     "{share:percent} with {ordering}|, ", "."}};

const RtsNamedTable rts_data_order_curves = {
    .columns = RTS_COLUMNS({.key = "suite_kind"}, {.key = "ordering"}, {"share", .style = RTS_PERCENT},
                           {"found", .style = RTS_PERCENT}, {"versions", .style = RTS_COUNT}),
    .sql = "SELECT suite_kind, ordering, c.share, found, versions FROM order_curve AS c JOIN order_estimate USING "
           "(suite_kind, ordering)" RTS_JOIN_KIND JOIN_ORDERING " ORDER BY k.position, o.position, c.share",
};
