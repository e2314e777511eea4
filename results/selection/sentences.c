/* What a selection experiment says in words: its findings and its warnings. */
#include "results/selection/tables.h"

static const RtsSentence overview = {
    "SELECT 1 AS topic, trials, techniques, versions, subjects, subject, nullif(note, '') AS note, suite_kind,"
    " least < most AS uneven, unrevealed, most FROM (SELECT coalesce(sum(suites), 0) AS trials FROM tally WHERE scope "
    "= 'all'),"
    " (SELECT count(*) AS techniques FROM technique), (SELECT count(*) AS subjects FROM subject_detail),"
    " (SELECT count(*) AS versions, nullif(sum(revealing = 0), 0) AS unrevealed FROM version_detail), suite_kind AS k,"
    " (SELECT min(suites) AS least, coalesce(max(suites), 0) AS most FROM suite_set)"
    " LEFT JOIN subject_detail ON subjects = 1 WHERE EXISTS (" RTS_HAS_FIXED_BASE
    ") OR subjects = 0 ORDER BY k.position",
    {"{trials} trial{trials:s}: {techniques} technique{techniques:s} on {versions} version{versions:s} of ",
     "{subject}", " ({note})", "{!subject}{subjects} subjects", ", with ", "{?uneven}up to ",
     "{most} suite{most:s} of each kind (", "{suite_kind}|, ", ")", "; no test reveals {unrevealed} of the versions",
     "."}};

static const RtsSentence chain_overview = {
    "SELECT count(*) AS commits, sum(revealing > 0) AS revealed, count(DISTINCT subject) AS subjects, subject,"
    " count(DISTINCT subject) > 1 AS several, (SELECT count(*) FROM technique) AS techniques"
    " FROM version_detail HAVING commits > 0 AND NOT EXISTS (" RTS_HAS_FIXED_BASE ")",
    {"{techniques} technique{techniques:s} on {commits} commit{commits:s} of ", "{!several}{subject}",
     "{?several}{subjects} projects", ", each set against its parent; ",
     "{!revealed}none changes the result of a test.", "{?revealed}with {revealed} of them a test changes its result."}};

static const RtsSentence few_suites = {
    "SELECT 1 AS topic, subject, suite_kind, count(DISTINCT members) AS different, count(*) AS suites,"
    " nullif(max(count(*) OVER () - 5, 0), 0) AS more FROM suite" RTS_JOIN_KIND " WHERE k.position = 0"
    " GROUP BY subject HAVING 2 * different < suites ORDER BY different, subject LIMIT 5",
    {"Most {suite_kind} suites are repeats on ", "{subject} ({different} distinct of {suites})|, ", " and {more} more",
     "."}};

static const RtsSentence detection = {
    "SELECT 1 AS topic, suite_kind, technique, y.versions, x.mean AS size, y.mean AS detection"
    " FROM estimate AS x JOIN estimate AS y USING (technique, suite_kind)" RTS_JOIN_KIND RTS_JOIN_TECHNIQUE
    " WHERE (x.measure, y.measure) = ('revealed size', 'detection') AND x.subject IS NULL AND y.subject IS NULL"
    " AND k.position = 0 AND NOT EXISTS (" RTS_HAS_CHAINS ") ORDER BY t.position LIMIT 4",
    {"On the {versions} version{versions:s} that a {suite_kind} suite reveals, on average ",
     "{technique} selects {size:percent} and detects {detection:percent}|; ", "."}};

#define FIGURES_OF(techniques)                                                                                     \
    "SELECT technique AS topic, suite_kind, x.median AS size, y.median AS effectiveness, lost, revealed, proven, " \
    "nullif(proven, revealed) AS partly, x.versions"                                                               \
    " FROM (SELECT technique, sum(lost) AS lost, sum(kept + lost) AS revealed, sum((kept + lost) * (skipped IS "   \
    "NULL)) AS proven FROM summary_detail JOIN version_detail USING (subject, version)"                            \
    " WHERE scope = 'all' GROUP BY 1) JOIN estimate AS x USING (technique)"                                        \
    " JOIN estimate AS y USING (technique, suite_kind)" RTS_JOIN_KIND RTS_JOIN_TECHNIQUE                           \
    " WHERE (x.measure, y.measure) = ('size', 'effectiveness') AND x.subject IS NULL AND y.subject IS NULL"        \
    " AND " techniques " ORDER BY technique != 'safe', t.position, k.position"
#define HOW_IT_DOES                                                                                      \
    "{topic} selects, on the median of {versions} version{versions:s}, ",                                \
        "{size:percent} of {suite_kind} suites| and ", ". ",                                             \
        "{!revealed}No suite reveals a fault, so there is none to lose.",                                \
        "{?proven}{!lost}It never loses a fault that the suite finds",                                   \
        "{?proven}{!lost}, in the {partly} trials on versions that ran every test", "{?proven}{!lost}.", \
        "{?lost}Its median effectiveness is ", "{?lost}{effectiveness:percent}| and ",                   \
        "{?lost}, and it loses the fault in {lost} of the {revealed} trials whose suite finds it."

static const RtsSentence safe_and_minimization = {FIGURES_OF("technique IN ('safe', 'minimization')"), {HOW_IT_DOES}};
static const RtsSentence further_techniques = {
    FIGURES_OF("technique NOT IN ('safe', 'minimization')"
               " AND (analyses OR technique = 'random25' OR NOT EXISTS (SELECT 1 FROM technique WHERE analyses))"),
    {HOW_IT_DOES}};

#define OF_BOTH_RULES(x, rows)                                                                             \
    "WITH pooled AS (SELECT * FROM " rows " AND scope = 'all' AND subject IS NULL)"                        \
    " SELECT 1 AS topic, suite_kind, e." x " AS e, e." x "_low AS e_low, e." x "_high AS e_high,"          \
    " m." x " AS m, m." x "_low AS m_low, m." x "_high AS m_high, max(e.reason) OVER () AS reason,"        \
    " max(m.reason) OVER () AS unmixed FROM pooled AS e JOIN pooled AS m USING (suite_kind)" RTS_JOIN_KIND \
    " WHERE (e.rule, m.rule) = ('exact', 'mixture') ORDER BY k.position"
#define BY_BOTH_RULES(style)                                                        \
    "not defined: {reason}", "{!reason}{e:" style "} on {suite_kind} suites| and ", \
        "{!unmixed}; by the mixture rule, ", "{!unmixed}{m:" style "}| and ", "."

static const RtsSentence break_even = {
    OF_BOTH_RULES("k", "break_even_detail WHERE technique = 'minimization' AND level = 0.5"),
    {"Random selection matches minimization on half the versions with k more tests. By the exact rule, k is ",
     BY_BOTH_RULES("tenths")}};
static const RtsSentence shortfall = {
    OF_BOTH_RULES("p", "shortfall WHERE technique = 'safe'"),
    {"Random selection of as many tests as safe is less effective by p, on the median version. ",
     "By the exact rule, p is ", BY_BOTH_RULES("thousandths")}};

static const RtsSentence conclusions = {
    "SELECT count(*) AS judged, sum(always) AS always, sum(ever - always) AS partly, sum(NOT ever) AS never"
    " FROM (SELECT min(holds AND undecided IS NOT 1) AS always, max(holds OR undecided IS 1) AS ever FROM conclusion "
    "WHERE holds NOTNULL GROUP BY position)"
    " WHERE EXISTS (SELECT 1 FROM paper) HAVING count(*) > 0",
    {"Of the {judged} conclusions of Graves et al. that this experiment can judge, ",
     "{always} hold for every kind of suite, {partly} for some or are undecided, and {never} for none."}};

static const RtsSentence cost = {
    "WITH safe AS (SELECT * FROM cost JOIN suite_kind AS k USING (suite_kind)" RTS_JOIN_SUBJECT
    " WHERE technique = 'safe' AND k.position = 0 AND analysis_seconds NOTNULL),"
    " ranked AS (SELECT pays_from_with_profile AS x, row_number() OVER (ORDER BY pays_from_with_profile) AS rank,"
    " count(*) OVER () AS n FROM safe WHERE x NOTNULL)"
    " SELECT sum(" RTS_PAYS_PROFILED ") AS paid, count(*) AS subjects, suite_kind,"
    " (SELECT 1000 * avg(x) FROM ranked WHERE rank IN ((n + 1) / 2, n / 2 + 1)) AS median,"
    " EXISTS (SELECT 1 FROM cell WHERE analysis_machine NOTNULL) AS mixed FROM safe GROUP BY technique",
    {"With its analysis and the building and profiling of the base, safe costs less than a whole {suite_kind} suite ",
     "on {paid} of {subjects} subject{subjects:s}",
     "; on the median one it pays once a test takes {median:significant} ms",
     "{?mixed} (the analyses were timed on another machine than the tests)", "."}};

static const RtsSentence prediction = {
    "SELECT 100 * avg(abs(predicted_size - mean)) AS usual, 100 * max(abs(predicted_size - mean)) AS worst"
    " FROM suite_set JOIN estimate USING (subject, suite_kind)"
    " WHERE technique = 'safe' AND measure = 'size' AND predicted_size NOTNULL GROUP BY technique",
    {"From coverage alone, safe's mean size on a subject is predicted ",
     "to within {usual:tenths} points on average, and {worst:tenths} at worst."}};

static const RtsSentence variation = {
    "SELECT 1 AS topic, measure, source, max(share) AS share FROM variation WHERE share NOTNULL"
    " GROUP BY measure ORDER BY measure DESC",
    {"Of the variation in {measure}, the largest part ({share:percent}) is due to {source}.| "}};

const RtsSentence *const rts_selection_findings[] = {
    &overview,        &chain_overview, &few_suites,          &detection,   &rts_chain_shares,
    &rts_chain_costs, &cost,           &rts_first_revealing, &conclusions, NULL};
const RtsSentence *const rts_size_findings[] = {&safe_and_minimization, &further_techniques, NULL};
const RtsSentence *const rts_break_even_findings[] = {&break_even, &shortfall, NULL};
const RtsSentence *const rts_prediction_findings[] = {&prediction, NULL};
const RtsSentence *const rts_variation_findings[] = {&variation, NULL};

const RtsSentence rts_subject_descriptions = {
    "SELECT subject AS topic, s.*, versions, nullif(groups, 0) AS group_count, nullif(flags, '') AS options, suites,"
    " suite_kind, nullif(rtrim(note, '.'), '') AS text, iif(given, 'given', 'generated') AS source,"
    " (SELECT count(*) FROM version_detail WHERE subject = s.subject AND revealing) AS revealed"
    " FROM subject" RTS_JOIN_SUBJECT " LEFT JOIN suite_set USING (subject) ORDER BY position, suite_kind",
    {"{text}. ", "{lines} lines in {functions} functions, with a pool of {pool_size} tests", " in {group_count} groups",
     ". Some test reveals {revealed} of its {versions} versions. Suites: ", "{!suite_kind}none",
     "{suites} {suite_kind} ({source})|, ", ". Measured with {compiler}", " {options}", ", on {machine}."}};

static const RtsSentence troubles = {
    "SELECT * FROM (SELECT dense_rank() OVER (ORDER BY position, trouble) AS topic, subject, trouble, consequence,"
    " coalesce(name, CAST(test AS TEXT)) AS test, row_number() OVER (kind ORDER BY test) AS rank,"
    " nullif(max(count(*) OVER kind - 5, 0), 0) AS more FROM trouble JOIN test USING (subject, test)" RTS_JOIN_SUBJECT
    " WINDOW kind AS (PARTITION BY subject, trouble)) WHERE rank <= 5 ORDER BY topic, rank",
    {"{subject}: tests that {trouble}: ", "{test}|, ", " and {more} more (see the table trouble)", "; {consequence}"}};

static const RtsSentence flaky_elsewhere = {
    "SELECT DISTINCT subject, version FROM flaky CROSS JOIN version_detail USING (subject)"
    " CROSS JOIN revealing USING (subject, version, test)",
    {"{subject} {version}: a test that reveals it was flaky in another shard; run the experiment whole"}};

static const RtsSentence lacks_suites = {
    "SELECT subject, suite_kind FROM subject_detail, suite_kind"
    " WHERE (subject, suite_kind) NOT IN (SELECT subject, suite_kind FROM suite_set)",
    {"{subject} has no {suite_kind} suites, and is left out of the figures for them"}};

static const RtsSentence lacks_versions = {"SELECT subject FROM subject WHERE versions = 0",
                                           {"{subject} has no versions"}};

/* A test that takes no changed code and yet crashes, on the base or the version, points to undefined behaviour. */
static const RtsSentence missed = {
    "WITH missed AS (SELECT subject, technique, version, min(test) AS test, min(name) AS name,"
    " coalesce(max(crashes_on_base OR outcome = 'crash'), 0) AS crash"
    " FROM technique CROSS JOIN summary_detail AS s USING (technique) LEFT JOIN miss USING (cell)"
    " LEFT JOIN revealing USING (subject, version, test) WHERE safe AND scope = 'all' AND missed_tests > 0"
    " GROUP BY 1, 2, 3) SELECT dense_rank() OVER (ORDER BY subject, technique, crash) AS topic, subject, technique,"
    " version, coalesce(name, CAST(test AS TEXT)) AS test, crash FROM missed ORDER BY topic",
    {"{subject}: {technique} claims to be safe, yet leaves out tests that reveal ", "{version}|, ",
     " (such as test {test})", "{?crash}; one of them crashes, which points to undefined behaviour in the subject",
     "{!crash}; 'rtslab select --explain' shows what it found, and the fault may be the technique's"}};

static const RtsSentence unbuilt = {"SELECT subject AS topic, version FROM unbuilt ORDER BY subject, position",
                                    {"{topic}: commits that cannot be built and tested are stepped over: ",
                                     "{version}|, ", " (the table unbuilt in results.db says why)"}};

const RtsSentence *const rts_selection_warnings[] = {
    &unbuilt, &troubles, &flaky_elsewhere, &lacks_suites, &lacks_versions, &missed, NULL};
