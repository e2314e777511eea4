-- Keeps the rows that are in the temporary table `wanted` and whose dependencies hold, and gives them its order.

DELETE FROM subject_detail WHERE (subject, identity) NOT IN (SELECT subject, identity FROM wanted WHERE type = 'subject')
    OR subject IN (SELECT subject FROM dependency WHERE version = '' AND NOT holds(seen));
DELETE FROM technique WHERE (technique, identity) NOT IN (SELECT name, identity FROM wanted WHERE type = 'technique');
DELETE FROM ordering_detail WHERE (ordering, identity) NOT IN (SELECT name, identity FROM wanted WHERE type = 'ordering');
DELETE FROM unbuilt WHERE retried
    OR (subject, version, position) NOT IN (SELECT subject, name, position FROM wanted WHERE type = 'version');
DELETE FROM suite_kind WHERE suite_kind NOT IN (SELECT name FROM wanted WHERE type = 'kind');
DELETE FROM suite_set
WHERE (subject, suite_kind, identity) NOT IN (SELECT subject, name, identity FROM wanted WHERE type = 'suites');
DELETE FROM version_detail
WHERE (subject, version, identity) NOT IN (SELECT subject, name, identity FROM wanted WHERE type = 'version')
    OR (subject, version) IN (SELECT subject, version FROM dependency WHERE version != '' AND NOT holds(seen))
    OR (subject, version) IN (SELECT subject, version FROM fault WHERE identity != coalesce(
        (SELECT identity FROM wanted WHERE (type, subject, name) = ('fault', fault.subject, fault.fault)), 0));

INSERT OR IGNORE INTO suite_kind SELECT name, position FROM wanted WHERE type = 'kind';
UPDATE suite_kind SET position = w.position FROM wanted AS w WHERE type = 'kind' AND name = suite_kind;
UPDATE technique SET position = w.position FROM wanted AS w WHERE type = 'technique' AND name = technique;
UPDATE ordering_detail SET position = w.position FROM wanted AS w WHERE type = 'ordering' AND name = ordering;
UPDATE subject_detail AS s SET position = w.position FROM wanted AS w WHERE type = 'subject' AND w.subject = s.subject;
UPDATE version_detail AS v SET position = w.position FROM wanted AS w
WHERE type = 'version' AND w.subject = v.subject AND name = version;

DELETE FROM level;
INSERT INTO level SELECT 0.5 UNION SELECT name / 100.0 FROM wanted WHERE type = 'level';
DROP TABLE wanted;
