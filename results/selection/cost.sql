-- Leung and White's model with measured times: selection pays if A + E(T') < E(T). Only versions that were timed on
-- the same machine as their subject's base count.
INSERT INTO cost
WITH timed AS (
    SELECT subject, suite_kind, technique, count(*) AS n, test_seconds, profile_seconds,
           avg(analysis_seconds) AS a, avg(suite_seconds) AS whole, avg(selected_seconds) AS selected,
           iif(max(size < 1), avg(suite_seconds - selected_seconds), NULL) AS saved,
           sum(analysis_seconds + selected_seconds < suite_seconds) AS paid
    FROM summary_detail JOIN technique USING (technique) JOIN version_detail AS v USING (subject, version)
         JOIN subject_detail AS s USING (subject)
    WHERE scope = 'all' AND analyses AND s.is_chain IS NOT 1 AND v.machine = s.machine
    GROUP BY subject, suite_kind, technique)
SELECT subject, suite_kind, technique, n, a, a / test_seconds, whole, selected, paid,
       test_seconds * a / saved, test_seconds * (a + profile_seconds / n) / saved,
       iif(saved > a, CAST(profile_seconds / (saved - a) AS INTEGER) + 1, NULL),
       CASE WHEN test_seconds = 0 THEN 'the tests were not timed'
            WHEN saved IS NULL OR saved = 0 THEN 'the technique leaves out no test'
            WHEN saved <= a THEN 'selection does not pay even without profiling' END
FROM timed;
