/* The conclusions of Graves et al., each judged by a rule for each kind of suite. */
#include "results/selection/analyses.h"
#include "results/wording.h"

typedef struct {
    const char *claim, *rule;
    const char *lack;      /* the evidence where the experiment cannot tell */
    const char *sql;       /* yields suite_kind, holds and perhaps undecided, from the tables of conclusions.sql */
    const char *evidence;  /* a phrase about that row */
    gboolean across_kinds; /* it is judged once, for the suite_kind '' */
} Conclusion;

#define TWO_SUBJECTS "needs safe and two subjects"
#define LOSSES "lost in {lost} of {trials} trials"

static const Conclusion conclusions[] = {
    {"Minimization selects the smallest suites.",
     "Its median size is below that of each other of the seven techniques.", "needs minimization and another technique",
     "SELECT *, size < other_size AS holds FROM against_minimization", "{size:percent}, next {other_size:percent}",
     FALSE},
    {"Minimization is the least effective.", "Its median effectiveness is below that of each other of the seven.",
     "needs minimization and another technique",
     "SELECT *, effectiveness < other_effectiveness AS holds FROM against_minimization",
     "{effectiveness:percent}, next {other_effectiveness:percent}", FALSE},
    {"Random suites with a few more tests do as well as minimization.",
     "Minimization's k by the mixture rule is below 5.", "needs minimization's k by the mixture rule",
     "SELECT *, k < 5 AS holds, k_low < 5 AND k_high >= 5 AS undecided FROM break_even WHERE technique = "
     "'minimization' AND rule = 'mixture'",
     "k = {k:significant}", FALSE},
    {"Safe finds every fault that the suite finds.", "It loses the fault in no trial.", "needs safe",
     "SELECT *, lost = 0 AS holds FROM losses WHERE technique = 'safe'", LOSSES, FALSE},
    {"What safe saves depends greatly on the program.", "The subjects' median sizes span at least 25 points.",
     TWO_SUBJECTS, "SELECT *, most - least >= 0.25 AS holds FROM safe_spread", "{least:percent} to {most:percent}",
     FALSE},
    {"On several programs safe hardly reduces the suite.", "Its median size is at least 90% on two or more subjects.",
     TWO_SUBJECTS, "SELECT *, hardly >= 2 AS holds FROM safe_spread", "{hardly} of {subjects} subjects", FALSE},
    {"Safe does best on the largest programs.",
     "The subject with the most lines has the lowest median size. Where its faults are seeded, this rests on how they "
     "were placed.",
     TWO_SUBJECTS, "SELECT *, on_largest = least AS holds FROM safe_spread",
     "{largest} {on_largest:percent}, lowest {least:percent}", FALSE},
    {"Slightly larger random suites are nearly as effective as safe.",
     "Safe's k at p = 0.05 by the mixture rule is at most a tenth of the median suite.",
     "needs safe's k by the mixture rule",
     "SELECT *, round(suite_size) AS suite, k <= suite_size / 10 AS holds,"
     " k_low <= suite_size / 10 AND k_high > suite_size / 10 AS undecided FROM break_even"
     " JOIN losses USING (technique, suite_kind) WHERE technique = 'safe' AND rule = 'mixture' AND p = 0.05",
     "k = {k:significant}, suite {suite:count}", FALSE},
    {"Dataflow and safe behave nearly alike.",
     "Their median sizes are within 5 points, and their median effectiveness within 1.", "needs safe and dataflow",
     "SELECT d.*, s.size AS safe_size, s.effectiveness AS safe_effectiveness,"
     " abs(d.size - s.size) <= 0.05 AND abs(d.effectiveness - s.effectiveness) <= 0.01 AS holds"
     " FROM pooled AS d JOIN pooled AS s USING (suite_kind) WHERE (d.technique, s.technique) = ('dataflow', 'safe')",
     "size {size:percent} and {safe_size:percent}, "
     "effectiveness {effectiveness:percent} and {safe_effectiveness:percent}",
     FALSE},
    {"Dataflow sometimes loses a fault.", "It loses the fault in at least one trial.", "needs dataflow",
     "SELECT *, lost > 0 AS holds FROM losses WHERE technique = 'dataflow'", LOSSES, FALSE},
    {"Random selection gains effectiveness with size, ever more slowly.",
     "Mean effectiveness rises from random25 to random50 to random75 to retest-all, each time by less.",
     "needs random25, random50 and random75", "SELECT *, b - a > c - b AND c - b > 1 - c AS holds FROM randoms",
     "{a:percent}, {b:percent}, {c:percent}, 100%", FALSE},
    {"Results depend on the program and the change, beside the technique.",
     "Subject and version, with their interactions with technique, explain at least 5% of the variation in "
     "effectiveness (all kinds together).",
     "needs two versions and varying effectiveness",
     "SELECT '' AS suite_kind, sum(share) AS share, sum(share) >= 0.05 AS holds FROM variation"
     " WHERE measure = 'effectiveness' AND source IN"
     " ('subject', 'version within subject', 'technique by subject', 'technique by version')",
     "{share:percent}", TRUE},
    {"Results depend on how suites are composed.",
     "For one of the seven techniques, median size or effectiveness differs by over 5 points between kinds.",
     "needs two kinds of suite for the same versions",
     "SELECT '' AS suite_kind, *, max(most - least) > 0.05 AS holds FROM (SELECT measure, technique,"
     " min(median) AS least, max(median) AS most FROM estimate JOIN paper_technique USING (technique)"
     " WHERE subject IS NULL AND measure IN ('size', 'effectiveness') GROUP BY technique, measure HAVING count(*) > 1 "
     "AND min(versions) = max(versions))",
     "{measure} of {technique}: {least:percent} to {most:percent}", TRUE},
};

static gboolean judge(sqlite3 *database, const Conclusion *conclusion, GError **error)
{
    g_autofree char *sql = g_strdup_printf(
        "SELECT * FROM (%s) AS kinds LEFT JOIN (%s) USING (suite_kind) ORDER BY kinds.position",
        conclusion->across_kinds ? "SELECT '' AS suite_kind, 0 AS position" : "SELECT * FROM suite_kind",
        conclusion->sql);
    g_autoptr(sqlite3_stmt) rows = rts_database_prepare(database, error, sql, "");
    gboolean done = rows != NULL;
    while (done && rts_database_next(rows)) {
        const int holds = rts_database_column(rows, "holds"), undecided = rts_database_column(rows, "undecided");
        const gboolean is_judged = sqlite3_column_type(rows, holds) != SQLITE_NULL;
        g_autofree char *evidence =
            is_judged ? rts_phrase_fill(conclusion->evidence, rows) : g_strdup(conclusion->lack);
        done = rts_database_add(
            database, NULL, "conclusion",
            RTS_ROW(RTS_INTEGER("position", conclusion - conclusions + 1), RTS_TEXT("claim", conclusion->claim),
                    RTS_TEXT("rule", conclusion->rule), RTS_TEXT("suite_kind", rts_database_text(rows, 0)),
                    is_judged ? RTS_INTEGER("holds", sqlite3_column_int(rows, holds)) : RTS_NULL("holds"),
                    RTS_TEXT("evidence", evidence),
                    RTS_INTEGER("undecided", undecided >= 0 && sqlite3_column_int(rows, undecided))),
            error);
    }
    return done && rts_database_done(rows, error);
}

gboolean rts_conclusions_fill(sqlite3 *database, GError **error)
{
    for (guint i = 0; i < G_N_ELEMENTS(conclusions); i++)
        if (!judge(database, &conclusions[i], error))
            return FALSE;
    return rts_database_execute(database,
                                "DROP TABLE pooled; DROP TABLE against_minimization; DROP TABLE losses;"
                                "DROP TABLE safe_sizes; DROP TABLE safe_spread; DROP TABLE randoms",
                                error);
}
