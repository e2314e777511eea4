#!/usr/bin/env python3
"""Names the tests that take a changed edge, those that take the most first."""
import collections, csv, os, sys


def rows(name):
    with open(os.path.join(sys.argv[1], name), newline="") as file:
        yield from csv.DictReader(file)


takers = collections.defaultdict(list)
for row in rows("coverage.csv"):
    takers[row["edge"]].append(row["test"])

scores = collections.defaultdict(collections.Counter)
for row in rows("changes.csv"):
    scores[row["version"]].update(takers[row["edge"]])
for row in rows("other_changes.csv"):
    scores[row["version"]][row["test"]] += 1

out = csv.writer(sys.stdout)
out.writerow(["version", "test"])
for version, tests in scores.items():
    out.writerows([version, test] for test, _ in tests.most_common())
