/* The trials of a chain. Its commits are measured one after another, and only their results are kept. */
#pragma once

#include "harness/experiment/contest.h"

typedef struct RtsCommits RtsCommits;

/* Goes from the commit with the index `first` to the end of the work's shard. It leaves the database alone. */
RtsCommits *rts_commits_run(const RtsSubjectWork *work, guint first, const RtsLoadOptions *options, GError **error);
void rts_commits_free(RtsCommits *commits);

/* Writes the commits and the cells that the database lacks. The subject must be there. */
gboolean rts_commits_store(const RtsCommits *commits, sqlite3 *database, RtsTrialWriter *writer, GError **error);
