-- A commit's revealing tests are stored with their numbers in its parent. Here they get those of the table `test`, which
-- gains the names that the base lacks.
DELETE FROM test WHERE seconds IS NULL AND subject IN (SELECT subject FROM subject_detail WHERE is_chain);
INSERT INTO test(subject, test, name)
SELECT subject, pool_size + row_number() OVER (PARTITION BY subject ORDER BY name), name
FROM (SELECT subject, name FROM revealing WHERE name NOTNULL EXCEPT SELECT subject, name FROM test)
     JOIN subject_detail USING (subject);
CREATE TEMP TABLE renumbered AS
SELECT subject, version, r.test AS old, min(t.test) AS new, outcome, name, by_steps
FROM revealing AS r JOIN test AS t USING (subject, name) WHERE r.name NOTNULL GROUP BY 1, 2, 3;
CREATE TEMP TABLE missed AS
SELECT cell, new, crashes_on_base FROM miss JOIN cell ON id = cell JOIN renumbered USING (subject, version)
WHERE old = miss.test;
DELETE FROM miss WHERE cell IN (SELECT cell FROM missed);
INSERT INTO miss SELECT * FROM missed;
DELETE FROM revealing WHERE name NOTNULL;
INSERT INTO revealing SELECT subject, version, new, outcome, name, by_steps FROM renumbered;
DROP TABLE renumbered;
DROP TABLE missed;

-- Were all tests f times as long, the saving would be f times as large, but so would be the traced runs within the
-- profiles, the first of which runs the whole pool. The rest of the overhead would stay.
INSERT INTO chain_cost
WITH start AS (
    SELECT subject, technique, profiles * test_seconds * pool_size AS first_traced,
           iif(profiles = 0, 0, profile_seconds - iif(profiles = 1, coalesce(facts_seconds, 0), 0)) AS first_profile
    FROM subject_detail, technique WHERE is_chain),
balance AS (
    SELECT *, sum(test_seconds - analysis_seconds - selected_seconds - upkeep_seconds)
                  OVER (PARTITION BY subject, technique ORDER BY position) - first_profile AS ahead,
           lead(position) OVER (PARTITION BY subject, technique ORDER BY position) AS next
    FROM chain_detail JOIN start USING (subject, technique)),
totals AS (
    SELECT subject, technique, count(*) AS commits, first_profile, sum(build_seconds) AS build,
           sum(analysis_seconds) AS analysis, sum(selected_seconds) AS selected, sum(upkeep_seconds) AS upkeep,
           sum(test_seconds) AS whole, sum(traced_seconds) + first_traced AS traced, sum(tests) AS tests,
           max(next IS NULL AND ahead > 1e-12) AS repaid,
           coalesce(max(next) FILTER (WHERE ahead <= 1e-12), min(position)) AS repaid_at
    FROM balance GROUP BY 1, 2)
SELECT subject, technique, commits, first_profile, build, analysis, selected, upkeep, build + whole,
       iif(repaid, repaid_at, NULL),
       iif(NOT repaid AND whole - selected > traced + 1e-12,
           whole / tests * (first_profile + analysis + upkeep - traced) / (whole - selected - traced), NULL),
       CASE WHEN repaid THEN NULL WHEN whole - selected <= 1e-12 THEN 'the technique leaves out no test'
            WHEN whole - selected <= traced + 1e-12 THEN 'its profiles run more tests than it saves, however long they are' END
FROM totals;
