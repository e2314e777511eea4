-- The conclusions of Graves et al., each judged by a rule for each kind of suite. `holds` is NULL, and the evidence
-- says why, where the experiment cannot tell.
INSERT INTO conclusion
WITH claim(place, claim, rule, lack) AS (VALUES
    (1, 'Minimization selects the smallest suites.',
        'Its median size is below that of each other of the seven techniques.', 'minimization and another technique'),
    (2, 'Minimization is the least effective.',
        'Its median effectiveness is below that of each other of the seven.', 'minimization and another technique'),
    (3, 'Random suites with a few more tests do as well as minimization.',
        'Minimization''s k by the mixture rule is below 5.', 'minimization''s k by the mixture rule'),
    (4, 'Safe finds every fault that the suite finds.', 'It loses the fault in no trial.', 'safe'),
    (5, 'What safe saves depends greatly on the program.',
        'The subjects'' median sizes span at least 25 points.', 'safe and two subjects'),
    (6, 'On several programs safe hardly reduces the suite.',
        'Its median size is at least 90% on two or more subjects.', 'safe and two subjects'),
    (7, 'Safe does best on the largest programs.',
        'The subject with the most lines has the lowest median size.', 'safe and two subjects'),
    (8, 'Slightly larger random suites are nearly as effective as safe.',
        'Safe''s k at p = 0.05 by the mixture rule is at most a tenth of the median suite.',
        'safe''s k by the mixture rule'),
    (9, 'Dataflow and safe behave nearly alike.',
        'Their median sizes are within 5 points, and their median effectiveness within 1.', 'safe and dataflow'),
    (10, 'Dataflow sometimes loses a fault.', 'It loses the fault in at least one trial.', 'dataflow'),
    (11, 'Random selection gains effectiveness with size, ever more slowly.',
         'Mean effectiveness rises from random25 to random50 to random75 to retest-all, each time by less.',
         'random25, random50 and random75'),
    (12, 'Results depend on the program and the change, beside the technique.',
         'Subject and version, with their interactions with technique, explain at least 5% of the variation in '
         || 'effectiveness (all kinds together).', 'two versions and varying effectiveness'),
    (13, 'Results depend on how suites are composed.',
         'For one of the seven techniques, median size or effectiveness differs by over 5 points between kinds.',
         'two kinds of suite for the same versions')),
pooled AS MATERIALIZED (
    SELECT suite_kind, technique, max(median) FILTER (WHERE measure = 'size') AS size,
           max(median) FILTER (WHERE measure = 'effectiveness') AS effectiveness,
           max(mean) FILTER (WHERE measure = 'effectiveness') AS mean_effectiveness
    FROM estimate WHERE subject IS NULL AND technique IN (SELECT technique FROM paper_technique) GROUP BY 1, 2),
against_minimization AS (
    SELECT suite_kind, m.size, min(o.size) AS other_size, m.effectiveness, min(o.effectiveness) AS other_effectiveness
    FROM pooled AS m JOIN pooled AS o USING (suite_kind)
    WHERE m.technique = 'minimization' AND o.technique != m.technique GROUP BY suite_kind),
losses AS (
    SELECT suite_kind, technique, sum(lost) AS lost, sum(suites) AS trials, sum(lost > 0) AS versions,
           value_of(crossing(suite_size, 0.5)) AS suite_size
    FROM summary_detail WHERE scope = 'all' AND technique IN ('safe', 'dataflow') GROUP BY 1, 2),
safe_sizes AS (
    SELECT *, first_value(subject) OVER by_lines AS largest, first_value(median) OVER by_lines AS on_largest
    FROM estimate JOIN subject USING (subject) WHERE technique = 'safe' AND measure = 'size'
    WINDOW by_lines AS (PARTITION BY suite_kind ORDER BY lines DESC)),
safe_spread AS (
    SELECT suite_kind, min(median) AS least, max(median) AS most, sum(median >= 0.9) AS hardly, count(*) AS subjects,
           largest, on_largest FROM safe_sizes GROUP BY suite_kind HAVING count(*) > 1),
randoms AS (
    SELECT suite_kind, a.mean_effectiveness AS a, b.mean_effectiveness AS b, c.mean_effectiveness AS c
    FROM pooled AS a JOIN pooled AS b USING (suite_kind) JOIN pooled AS c USING (suite_kind)
    WHERE (a.technique, b.technique, c.technique) = ('random25', 'random50', 'random75')),
verdict(place, suite_kind, holds, evidence) AS (
    SELECT 1, suite_kind, size < other_size, percent(size) || ', next ' || percent(other_size) FROM against_minimization
    UNION ALL SELECT 2, suite_kind, effectiveness < other_effectiveness,
                     percent(effectiveness) || ', next ' || percent(other_effectiveness) FROM against_minimization
    UNION ALL SELECT 3, suite_kind, k < 5, 'k = ' || significant(k)
              FROM break_even WHERE technique = 'minimization' AND rule = 'mixture'
    UNION ALL SELECT iif(technique = 'safe', 4, 10), suite_kind, (lost = 0) = (technique = 'safe'),
                     printf('lost in %,d of %,d trials', lost, trials) FROM losses
    UNION ALL SELECT 5, suite_kind, most - least >= 0.25, percent(least) || ' to ' || percent(most) FROM safe_spread
    UNION ALL SELECT 6, suite_kind, hardly >= 2, printf('%d of %d subjects', hardly, subjects) FROM safe_spread
    UNION ALL SELECT 7, suite_kind, on_largest = least,
                     printf('%s %s, lowest %s', largest, percent(on_largest), percent(least)) FROM safe_spread
    UNION ALL SELECT 8, suite_kind, k <= suite_size / 10, 'k = ' || significant(k) || printf(', suite %.0f', suite_size)
              FROM break_even JOIN losses USING (technique, suite_kind)
              WHERE technique = 'safe' AND rule = 'mixture' AND p = 0.05
    UNION ALL SELECT 9, suite_kind, abs(d.size - s.size) <= 0.05 AND abs(d.effectiveness - s.effectiveness) <= 0.01,
                     printf('size %s and %s, effectiveness %s and %s', percent(d.size), percent(s.size),
                            percent(d.effectiveness), percent(s.effectiveness))
              FROM pooled AS d JOIN pooled AS s USING (suite_kind)
              WHERE (d.technique, s.technique) = ('dataflow', 'safe')
    UNION ALL SELECT 11, suite_kind, b - a > c - b AND c - b > 1 - c,
                     printf('%s, %s, %s, 100%%', percent(a), percent(b), percent(c)) FROM randoms
    UNION ALL SELECT 12, '', sum(share) >= 0.05, percent(sum(share))
              FROM variation WHERE measure = 'effectiveness' AND (source LIKE '%subject' OR source LIKE '%version')
    UNION ALL SELECT 13, '', max(gap) > 0.05,
                     printf('%s of %s: %s to %s', measure, technique, percent(least), percent(most))
              FROM (SELECT *, min(median) AS least, max(median) AS most, max(median) - min(median) AS gap
                    FROM estimate JOIN paper_technique USING (technique) WHERE subject IS NULL
                    GROUP BY technique, measure HAVING count(*) > 1 AND min(versions) = max(versions)))
SELECT c.place, claim, rule, k.suite_kind, holds, iif(holds IS NULL, 'needs ' || lack, evidence)
FROM claim AS c JOIN (SELECT suite_kind, place FROM suite_kind UNION ALL SELECT '', 0) AS k
     ON (k.suite_kind = '') = (c.place >= 12)
     LEFT JOIN verdict AS v ON (v.place, v.suite_kind) = (c.place, k.suite_kind)
ORDER BY c.place, k.place;
