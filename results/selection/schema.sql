-- The results of a selection experiment; docs/results.md describes them. An identity is a hash of what a row was
-- computed from. Deleting a row deletes all that was computed from it.
--
-- This runs after format_1.sql too, and then adds what that leaves missing. So a new column goes last.

CREATE TABLE IF NOT EXISTS technique(
    technique TEXT PRIMARY KEY, position INTEGER, analyses INTEGER, safe INTEGER, summary TEXT,
    minimizes INTEGER, by_chance INTEGER, identity INTEGER, clairvoyant INTEGER,
    profiles INTEGER /* that it needs: 0, 1 for edges, or 2 for pairs or values too */) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS ordering_detail(
    ordering TEXT PRIMARY KEY, position INTEGER, identity INTEGER, clairvoyant INTEGER, summary TEXT) WITHOUT ROWID;
CREATE VIEW paper_technique AS SELECT * FROM technique
WHERE technique IN ('safe', 'dataflow', 'minimization', 'random25', 'random50', 'random75', 'retest-all');
CREATE TABLE IF NOT EXISTS suite_kind(suite_kind TEXT PRIMARY KEY, position INTEGER) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS level(level REAL PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS subject_detail(
    subject TEXT PRIMARY KEY, position INTEGER, identity INTEGER,
    functions INTEGER, lines INTEGER, pool_size INTEGER, groups INTEGER, note TEXT,
    rtslab TEXT, compiler TEXT, libclang TEXT, flags TEXT, machine TEXT, sources_hash TEXT, pool_hash TEXT,
    profile_seconds REAL, test_seconds REAL, facts_seconds REAL, is_chain INTEGER) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS test(
    subject TEXT REFERENCES subject_detail ON DELETE CASCADE, test INTEGER, name TEXT, seconds REAL,
    PRIMARY KEY (subject, test)) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS flaky(
    subject TEXT REFERENCES subject_detail ON DELETE CASCADE, test INTEGER, PRIMARY KEY (subject, test)) WITHOUT ROWID;

-- The tests that do not simply pass on the base: they "are flaky", "crash on the base" and so on.
CREATE TABLE IF NOT EXISTS trouble(
    subject TEXT REFERENCES subject_detail ON DELETE CASCADE, trouble TEXT, test INTEGER, consequence TEXT,
    PRIMARY KEY (subject, trouble, test)) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS version_detail(
    subject TEXT REFERENCES subject_detail ON DELETE CASCADE, version TEXT, position INTEGER, identity INTEGER,
    functions_modified INTEGER, lines_changed INTEGER, revealing INTEGER, machine TEXT,
    origin TEXT, operator TEXT, file TEXT, line INTEGER, parent TEXT,
    skipped INTEGER /* tests that schemata did not run; NULL if it was built for real */,
    PRIMARY KEY (subject, version)) WITHOUT ROWID;

-- A version in a chain. It has its own tests. Keeping its profile up to date takes profile_seconds, of which only pairs
-- and values need facts_seconds; the tests that are traced for that take traced_seconds in a plain run.
CREATE TABLE IF NOT EXISTS commit_detail(
    subject TEXT, version TEXT, tests INTEGER, new_tests INTEGER, changes_code INTEGER, build_seconds REAL,
    test_seconds REAL, traced_seconds REAL, profile_seconds REAL, facts_seconds REAL, PRIMARY KEY (subject, version),
    FOREIGN KEY (subject, version) REFERENCES version_detail ON DELETE CASCADE) WITHOUT ROWID;

-- The commits that a chain steps over. Those of a subject with sources are tried again by every run.
CREATE TABLE IF NOT EXISTS unbuilt(
    subject TEXT REFERENCES subject_detail ON DELETE CASCADE, version TEXT, position INTEGER, message TEXT,
    retried INTEGER, PRIMARY KEY (subject, version)) WITHOUT ROWID;

-- What the measurements of a version, or with '' those of the base, were seen to depend on outside the subject.
CREATE TABLE IF NOT EXISTS dependency(
    subject TEXT REFERENCES subject_detail ON DELETE CASCADE, version TEXT, seen BLOB, UNIQUE (subject, version, seen));
CREATE TRIGGER IF NOT EXISTS version_deleted AFTER DELETE ON version_detail BEGIN
    DELETE FROM dependency WHERE (subject, version) = (old.subject, old.version);
END;

CREATE TABLE IF NOT EXISTS fault(
    subject TEXT, version TEXT, fault TEXT, identity INTEGER, PRIMARY KEY (subject, version, fault),
    FOREIGN KEY (subject, version) REFERENCES version_detail ON DELETE CASCADE) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS revealing(
    subject TEXT, version TEXT, test INTEGER, outcome TEXT, name TEXT /* in a chain */, by_steps INTEGER,
    PRIMARY KEY (subject, version, test),
    FOREIGN KEY (subject, version) REFERENCES version_detail ON DELETE CASCADE) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS suite_set(
    subject TEXT REFERENCES subject_detail ON DELETE CASCADE, suite_kind TEXT REFERENCES suite_kind ON DELETE CASCADE,
    identity INTEGER, content INTEGER, given INTEGER, suites INTEGER, predicted_size REAL,
    PRIMARY KEY (subject, suite_kind)) WITHOUT ROWID;

CREATE TABLE IF NOT EXISTS suite(
    subject TEXT, suite_kind TEXT, suite INTEGER, size INTEGER, members BLOB,
    FOREIGN KEY (subject, suite_kind) REFERENCES suite_set ON DELETE CASCADE);
CREATE UNIQUE INDEX IF NOT EXISTS suite_key ON suite(subject, suite_kind, suite, size);

-- A cell is one technique on one version with all suites of one kind. Its times are those of its version's machine,
-- but for the technique's own part of analysis_seconds, which is from analysis_machine if that is given.
CREATE TABLE IF NOT EXISTS cell(
    id INTEGER PRIMARY KEY, subject TEXT, version TEXT, suite_kind TEXT,
    technique TEXT REFERENCES technique ON DELETE CASCADE,
    analysis_seconds REAL, suite_seconds REAL, selected_seconds REAL, faults_found REAL, analysis_machine TEXT,
    UNIQUE (subject, version, suite_kind, technique),
    FOREIGN KEY (subject, version) REFERENCES version_detail ON DELETE CASCADE,
    FOREIGN KEY (subject, suite_kind) REFERENCES suite_set ON DELETE CASCADE);

-- A cell's trials, summed up over the scope: 'all' suites or the 'first 100'.
CREATE TABLE IF NOT EXISTS tally(
    cell INTEGER REFERENCES cell ON DELETE CASCADE, scope TEXT, suites INTEGER,
    suite_size REAL, selected REAL, size REAL, effectiveness REAL, inclusiveness REAL, precision REAL,
    unrevealed INTEGER, kept INTEGER, lost INTEGER, single INTEGER, most_selected INTEGER, missed_tests INTEGER,
    PRIMARY KEY (cell, scope)) WITHOUT ROWID;

-- The revealing tests that a safe technique left out.
CREATE TABLE IF NOT EXISTS miss(
    cell INTEGER REFERENCES cell ON DELETE CASCADE, test INTEGER, crashes_on_base INTEGER,
    PRIMARY KEY (cell, test)) WITHOUT ROWID;

-- Ten trials a row, each three counts of 21 bits: writing that takes a fifth of the time of a row a trial.
CREATE TABLE IF NOT EXISTS trial_block(id INTEGER PRIMARY KEY, t0, t1, t2, t3, t4, t5, t6, t7, t8, t9);
CREATE TRIGGER IF NOT EXISTS cell_deleted AFTER DELETE ON cell BEGIN
    DELETE FROM trial_block WHERE id BETWEEN old.id * 10000 AND old.id * 10000 + 9999;
END;

-- The same for one ordering. For each suite, 21 bits hold the position of the first revealing test, or 0, and 21 more the
-- share of the suite's time that has passed in the middle of that test. Ids are apart from those of `cell`.
CREATE TABLE IF NOT EXISTS order_cell(
    id INTEGER PRIMARY KEY, subject TEXT, version TEXT, suite_kind TEXT,
    ordering TEXT REFERENCES ordering_detail ON DELETE CASCADE, analysis_seconds REAL,
    UNIQUE (subject, version, suite_kind, ordering),
    FOREIGN KEY (subject, version) REFERENCES version_detail ON DELETE CASCADE,
    FOREIGN KEY (subject, suite_kind) REFERENCES suite_set ON DELETE CASCADE);
CREATE TRIGGER IF NOT EXISTS order_cell_deleted AFTER DELETE ON order_cell BEGIN
    DELETE FROM trial_block WHERE id BETWEEN old.id * 10000 AND old.id * 10000 + 9999;
END;

CREATE VIEW subject AS
SELECT subject, functions, lines, (SELECT count(*) FROM version_detail WHERE subject = s.subject) AS versions, pool_size
FROM subject_detail AS s ORDER BY position;

CREATE VIEW version AS
SELECT subject, version, functions_modified, lines_changed, origin, operator, file, line
FROM version_detail AS v JOIN subject_detail AS s USING (subject) ORDER BY s.position, v.position;

CREATE VIEW trial AS
SELECT subject, version, suite_kind, suite, technique, size AS suite_size, counts & 2097151 AS selected,
       counts >> 42 AS suite_revealing, counts >> 21 & 2097151 AS selected_revealing
FROM (SELECT subject, version, suite_kind, suite, technique, coalesce(tests, size) AS size,
             CASE (suite - 1) % 10 WHEN 0 THEN t0 WHEN 1 THEN t1 WHEN 2 THEN t2 WHEN 3 THEN t3 WHEN 4 THEN t4
                  WHEN 5 THEN t5 WHEN 6 THEN t6 WHEN 7 THEN t7 WHEN 8 THEN t8 ELSE t9 END AS counts
      FROM cell LEFT JOIN commit_detail USING (subject, version) CROSS JOIN suite USING (subject, suite_kind)
           CROSS JOIN trial_block ON trial_block.id = cell.id * 10000 + (suite - 1) / 10);

CREATE VIEW ordering AS
SELECT subject, version, suite_kind, suite, ordering, coalesce(tests, size) AS suite_size,
       nullif(CASE (suite - 1) % 10 WHEN 0 THEN t0 WHEN 1 THEN t1 WHEN 2 THEN t2 WHEN 3 THEN t3 WHEN 4 THEN t4
                  WHEN 5 THEN t5 WHEN 6 THEN t6 WHEN 7 THEN t7 WHEN 8 THEN t8 ELSE t9 END & 2097151, 0)
           AS first_revealing
FROM order_cell LEFT JOIN commit_detail USING (subject, version) CROSS JOIN suite USING (subject, suite_kind)
     CROSS JOIN trial_block ON trial_block.id = order_cell.id * 10000 + (suite - 1) / 10;

CREATE VIEW summary_detail AS SELECT * FROM cell JOIN tally ON tally.cell = cell.id;

CREATE VIEW summary AS
SELECT subject, version, suite_kind, technique, size, effectiveness, 1.0 * kept / (kept + lost) AS detection
FROM summary_detail WHERE scope = 'all';

CREATE VIEW chain_detail AS
SELECT subject, v.position + 1 AS position, version, technique, tests, new_tests, changes_code,
       CAST(round(selected) AS INTEGER) AS selected, revealing, missed_tests AS missed,
       build_seconds, analysis_seconds, selected_seconds, test_seconds, profiles * traced_seconds AS traced_seconds,
       iif(profiles = 0, 0, profile_seconds - iif(profiles = 1, coalesce(facts_seconds, 0), 0)) AS upkeep_seconds
FROM commit_detail JOIN version_detail AS v USING (subject, version) JOIN summary_detail USING (subject, version)
     JOIN technique USING (technique) WHERE scope = 'all';

CREATE VIEW chain AS
SELECT subject, position, version, technique, tests, new_tests, selected, revealing, missed,
       build_seconds + analysis_seconds + selected_seconds + upkeep_seconds AS seconds,
       build_seconds + test_seconds AS retest_seconds
FROM chain_detail;

-- The analyses, which are made anew whenever anything above changes. A NULL subject stands for all of them, and
-- `reason` says why a number is NULL.

CREATE VIEW accepted_shortfall AS
SELECT technique, column1 AS p FROM technique, (VALUES (0.0), (0.01), (0.05))
WHERE analyses AND (column1 = 0 OR NOT minimizes);

CREATE TABLE IF NOT EXISTS own_k(
    scope TEXT, technique TEXT, suite_kind TEXT, rule TEXT, p REAL, subject TEXT, version TEXT, k REAL);
CREATE TABLE IF NOT EXISTS own_shortfall(
    scope TEXT, technique TEXT, suite_kind TEXT, rule TEXT, subject TEXT, version TEXT, shortfall REAL);

CREATE TABLE IF NOT EXISTS break_even_detail(
    scope TEXT, subject TEXT, level REAL, technique TEXT, suite_kind TEXT, rule TEXT, p REAL,
    k REAL, k_low REAL, k_high REAL, random_wins INTEGER, technique_wins INTEGER, ties INTEGER, reason TEXT);

CREATE VIEW break_even AS
SELECT technique, suite_kind, rule, p, k, k_low, k_high, random_wins, technique_wins, ties
FROM break_even_detail WHERE scope = 'all' AND subject IS NULL AND level = 0.5;

CREATE TABLE IF NOT EXISTS shortfall(
    scope TEXT, subject TEXT, technique TEXT, suite_kind TEXT, rule TEXT,
    p REAL, p_low REAL, p_high REAL, random_wins INTEGER, technique_wins INTEGER, ties INTEGER, reason TEXT);

-- Each subject's part of the wins at the pooled k (analysis 'k') or the pooled p (analysis 'p'), by the mixture rule.
CREATE TABLE IF NOT EXISTS wins(
    scope TEXT, analysis TEXT, technique TEXT, suite_kind TEXT, subject TEXT,
    random_wins INTEGER, technique_wins INTEGER, ties INTEGER);

-- The measures are size and effectiveness over all versions, and 'revealed size' and detection over those that a suite
-- reveals. The general interval of the mean is for programs in general: it comes from resampling subjects.
CREATE TABLE IF NOT EXISTS estimate(
    subject TEXT, technique TEXT, suite_kind TEXT, measure TEXT, versions INTEGER,
    median REAL, median_low REAL, median_high REAL, mean REAL, mean_low REAL, mean_high REAL,
    general_low REAL, general_high REAL);

CREATE TABLE IF NOT EXISTS variation(measure TEXT, position INTEGER, source TEXT, share REAL, reason TEXT);

CREATE TABLE IF NOT EXISTS comparison(
    suite_kind TEXT, measure TEXT, first TEXT, second TEXT, versions INTEGER, higher INTEGER, lower INTEGER,
    difference REAL, effect REAL, p_value REAL, p_holm REAL, reason TEXT, a12 REAL);

CREATE TABLE IF NOT EXISTS cost(
    subject TEXT, suite_kind TEXT, technique TEXT, versions INTEGER, analysis_seconds REAL, analysis_tests REAL,
    suite_seconds REAL, selected_seconds REAL, versions_paid INTEGER, pays_from REAL, pays_from_with_profile REAL,
    versions_to_repay_profile INTEGER, reason TEXT);

-- A technique's totals over a chain, with the first commit from which on it has repaid its first profile, or else the
-- mean seconds of a test from which it would have.
CREATE TABLE IF NOT EXISTS chain_cost(
    subject TEXT, technique TEXT, commits INTEGER, first_profile REAL, build REAL, analysis REAL, tests REAL,
    upkeep REAL, retest REAL, repaid_at INTEGER, pays_from REAL, reason TEXT);

-- Of a version's suites that reveal it: how many, and the means of the first revealing test's position and of that as a
-- share of the suite.
CREATE TABLE IF NOT EXISTS first_revealing(
    subject TEXT, version TEXT, suite_kind TEXT, ordering TEXT, suites INTEGER, position REAL, share REAL);

-- The mean of those shares over versions, with its interval for programs in general.
CREATE TABLE IF NOT EXISTS order_estimate(
    suite_kind TEXT, ordering TEXT, versions INTEGER, share REAL, share_low REAL, share_high REAL);

-- Each suite's APFD and APFDc, over the versions that it reveals. In a chain, each commit has a suite of its own.
CREATE TABLE IF NOT EXISTS apfd(
    subject TEXT, suite_kind TEXT, suite INTEGER, ordering TEXT, versions INTEGER, apfd REAL, apfdc REAL);

-- The mean over versions of the share of their revealing suites in which this share of the suite finds them.
CREATE TABLE IF NOT EXISTS order_curve(suite_kind TEXT, ordering TEXT, share REAL, found REAL);

-- The fewest tests of an ordering that find a version in as many suites as a technique does with `selected` on average.
CREATE TABLE IF NOT EXISTS matching(
    subject TEXT, version TEXT, suite_kind TEXT, ordering TEXT, technique TEXT, tests INTEGER, selected REAL);

-- Empty unless the subjects are those of Graves et al.
CREATE TABLE IF NOT EXISTS paper(
    position INTEGER, source TEXT, figure TEXT, unit TEXT, subject TEXT, suite_kind TEXT,
    paper REAL, ours REAL, ours_low REAL, ours_high REAL, first_100 REAL, reason TEXT);

CREATE TABLE IF NOT EXISTS conclusion(
    position INTEGER, claim TEXT, rule TEXT, suite_kind TEXT, holds INTEGER, evidence TEXT, undecided INTEGER);
