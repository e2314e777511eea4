/* What is shown of chains of commits. */
#include "results/selection/tables.h"

/* Each subject's rows, and with several subjects all of them again. */
#define WITH_TOTALS(rows)                                                                             \
    "WITH own AS (SELECT r.*, s.position AS rank FROM " rows " AS r" RTS_JOIN_SUBJECT "),"            \
    " twice AS (SELECT *, subject AS name, rank AS n FROM own UNION ALL SELECT *, 'all', -1 FROM own" \
    " WHERE (SELECT count(*) FROM subject_detail WHERE is_chain) > 1) "
#define SHARE(commits) "1.0 * sum(selected * " commits ") / sum(tests * " commits ")"

const RtsNamedTable rts_table_commits = {
    .name = "commits",
    .title = "Tests selected along each history",
    .note = "Selected tests, as a share of all tests of these commits together. New and changed tests always count as "
            "selected. A commit changes code if a compiled function or declaration differs. A test is missed if its "
            "verdict or its steady output changes and it is not selected.",
    .columns = RTS_COLUMNS(RTS_SUBJECT_COLUMN(RTS_ROW_GROUP), RTS_TECHNIQUE_COLUMN(RTS_TEXT),
                           {"commits", "number", RTS_COUNT, .group = "All commits"},
                           {"selected", "selected", RTS_PERCENT, .group = "All commits"},
                           {"code_commits", "number", RTS_COUNT, .group = "Those that change code"},
                           {"code_selected", "selected", RTS_PERCENT, .group = "Those that change code"},
                           {"revealing", "changed", RTS_COUNT, .group = "Tests"},
                           {"missed", "missed", RTS_COUNT, .group = "Tests"}),
    .sql = WITH_TOTALS("chain_detail") "SELECT name, technique, count(*), " SHARE("1") ", sum(changes_code), " SHARE(
        "changes_code") ", sum(revealing), sum(missed) FROM twice" RTS_JOIN_TECHNIQUE
                        " GROUP BY n, t.position ORDER BY n, t.position",
};

#define SECONDS(key, heading)                                 \
    {                                                         \
        (key), (heading), RTS_SIGNIFICANT, .group = "Seconds" \
    }

const RtsNamedTable rts_table_commit_costs = {
    .name = "commit-costs",
    .title = "Cost along each history, from end to end",
    .note =
        "The first profile, and then for all commits: building, analysis, the selected tests, and keeping the profile "
        "up to date. Beside their total stands that of building and running everything. A technique has repaid its "
        "first profile at the commit from which it stays ahead. If it has not, the last column gives the mean test "
        "duration from which it would have.",
    .more_notes = RTS_SENTENCES(&rts_cost_machines),
    .columns = RTS_COLUMNS(
        RTS_SUBJECT_COLUMN(RTS_ROW_GROUP), RTS_TECHNIQUE_COLUMN(RTS_TEXT), SECONDS("first_profile", "profile"),
        SECONDS("build", "build"), SECONDS("analysis", "analysis"), SECONDS("tests", "tests"),
        SECONDS("upkeep", "upkeep"), SECONDS("total", "total"), SECONDS("retest", "retest-all"),
        {"repaid_at", "Repaid at", .style = RTS_COUNT}, {"pays_from_ms", "Pays from (ms)", .style = RTS_SIGNIFICANT}),
    .sql = "SELECT subject, technique, first_profile, build, analysis, tests, upkeep,"
           " first_profile + build + analysis + tests + upkeep, retest, repaid_at, coalesce(1000 * pays_from, reason)"
           " FROM chain_cost" RTS_JOIN_SUBJECT RTS_JOIN_TECHNIQUE " WHERE analyses ORDER BY s.position, t.position",
};

#define IN_ORDER RTS_JOIN_SUBJECT RTS_JOIN_TECHNIQUE " WHERE analyses ORDER BY s.position, t.position, c.position"

const RtsNamedTable rts_table_each_commit = {
    .name = "each-commit",
    .title = "Tests and seconds of each commit",
    .columns =
        RTS_COLUMNS(RTS_SUBJECT_COLUMN(RTS_ROW_GROUP), RTS_TECHNIQUE_COLUMN(RTS_ROW_GROUP),
                    {"position", "Commit", .style = RTS_COUNT}, {"version", "Name", .style = RTS_TEXT},
                    {"tests", "all", RTS_COUNT, .group = "Tests"}, {"new_tests", "new", RTS_COUNT, .group = "Tests"},
                    {"selected", "selected", RTS_COUNT, .group = "Tests"},
                    {"missed", "missed", RTS_COUNT, .group = "Tests"}, SECONDS("build_seconds", "build"),
                    SECONDS("analysis_seconds", "analysis"), SECONDS("selected_seconds", "tests"),
                    SECONDS("upkeep_seconds", "upkeep"), SECONDS("retest_seconds", "retest-all")),
    .sql = "SELECT subject, technique, c.position, version, tests, new_tests, selected, missed, build_seconds,"
           " analysis_seconds, selected_seconds, upkeep_seconds, build_seconds + c.test_seconds FROM chain_detail AS "
           "c" IN_ORDER,
};

const RtsNamedTable rts_data_commit_shares = {
    .columns = RTS_COLUMNS({.key = "subject"}, {.key = "technique"}, {"position", .style = RTS_COUNT},
                           {"selected", .style = RTS_PERCENT}),
    .sql = "SELECT subject, technique, c.position, 1.0 * selected / tests FROM chain AS c" IN_ORDER,
};

/* Position 0 is the first profile. */
const RtsNamedTable rts_data_commit_times = {
    .columns = RTS_COLUMNS({.key = "subject"}, {.key = "technique"}, {"position", .style = RTS_COUNT},
                           {"seconds", .style = RTS_SIGNIFICANT}),
    .sql = "WITH steps AS (SELECT subject, technique, position, seconds, retest_seconds FROM chain"
           " UNION ALL SELECT subject, technique, 0, first_profile, 0 FROM chain_cost),"
           " c AS (SELECT subject, technique, t.position AS rank, steps.position, seconds FROM steps" RTS_JOIN_TECHNIQUE
           " WHERE analyses UNION ALL SELECT subject, 'retest-all', 1e9, position, max(retest_seconds) FROM steps "
           "GROUP BY 1, 4)"
           " SELECT subject, technique, c.position, sum(seconds) OVER (PARTITION BY subject, rank ORDER BY c.position)"
           " FROM c" RTS_JOIN_SUBJECT " ORDER BY s.position, rank, c.position",
};

#define FIRST_FEW "technique IN (SELECT technique FROM technique WHERE analyses ORDER BY position LIMIT 4)"

const RtsSentence rts_chain_shares = {
    "SELECT 1 AS topic, technique, count(*) AS commits, " SHARE(
        "1") " AS share, sum(changes_code) AS code_commits, " SHARE("changes_code") " AS code_share, sum(missed) AS "
                                                                                    "missed, sum(sum(missed)) OVER () "
                                                                                    "AS misses, sum(revealing) AS "
                                                                                    "changed"
                                                                                    " FROM "
                                                                                    "chain_detail" RTS_JOIN_TECHNIQUE
                                                                                    " WHERE " FIRST_FEW
                                                                                    " GROUP BY t.position ORDER BY "
                                                                                    "t.position",
    {"Over {commits} commit{commits:s}", "{?code_commits} (in brackets, the {code_commits} that change code)", ", ",
     "{technique} selects {share:percent} ({code_share:percent})|, ",
     "{!code_commits}{technique} selects {share:percent}|, ", " of the tests",
     "{?changed}; of the {changed} that change their result, ", "{?changed}{!misses}none is missed",
     "{?missed}{technique} misses {missed}|, ", "."}};

const RtsSentence rts_chain_costs = {
    "SELECT 1 AS topic, technique, count(repaid_at) AS repaid, count(*) AS chains,"
    " sum(first_profile + build + analysis + tests + upkeep) / sum(retest) AS ratio FROM chain_cost" RTS_JOIN_TECHNIQUE
    " WHERE " FIRST_FEW " GROUP BY t.position ORDER BY t.position",
    {"With building and profiling, against running everything, ",
     "{technique} takes {ratio:significant} times as long and pays on {repaid} of {chains} chain{chains:s}|; ", "."}};
