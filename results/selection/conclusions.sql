-- The figures that conclusions.c judges by, which drops these tables again.

CREATE TEMP TABLE pooled AS
SELECT suite_kind, technique, max(median) FILTER (WHERE measure = 'size') AS size,
       max(median) FILTER (WHERE measure = 'effectiveness') AS effectiveness,
       max(mean) FILTER (WHERE measure = 'effectiveness') AS mean_effectiveness
FROM estimate WHERE subject IS NULL AND technique IN (SELECT technique FROM paper_technique) GROUP BY 1, 2;

CREATE TEMP TABLE against_minimization AS
SELECT suite_kind, m.size, min(o.size) AS other_size, m.effectiveness, min(o.effectiveness) AS other_effectiveness
FROM pooled AS m JOIN pooled AS o USING (suite_kind)
WHERE m.technique = 'minimization' AND o.technique != m.technique GROUP BY suite_kind;

CREATE TEMP TABLE losses AS
SELECT suite_kind, technique, sum(lost) AS lost, sum(suites) AS trials, sum(lost > 0) AS versions,
       value_of(crossing(suite_size, 0.5)) AS suite_size
FROM summary_detail WHERE scope = 'all' AND technique IN ('safe', 'dataflow') GROUP BY 1, 2;

CREATE TEMP TABLE safe_sizes AS
SELECT *, first_value(subject) OVER by_lines AS largest, first_value(median) OVER by_lines AS on_largest
FROM estimate JOIN subject USING (subject) WHERE technique = 'safe' AND measure = 'size'
WINDOW by_lines AS (PARTITION BY suite_kind ORDER BY lines DESC);

CREATE TEMP TABLE safe_spread AS
SELECT suite_kind, min(median) AS least, max(median) AS most, sum(median >= 0.9) AS hardly, count(*) AS subjects,
       largest, on_largest FROM safe_sizes GROUP BY suite_kind HAVING count(*) > 1;

CREATE TEMP TABLE randoms AS
SELECT suite_kind, a.mean_effectiveness AS a, b.mean_effectiveness AS b, c.mean_effectiveness AS c
FROM pooled AS a JOIN pooled AS b USING (suite_kind) JOIN pooled AS c USING (suite_kind)
WHERE (a.technique, b.technique, c.technique) = ('random25', 'random50', 'random75');
