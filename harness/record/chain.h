/* A chain of commits, each set against its parent. It is read one commit at a time, so its length costs no memory. */
#pragma once

#include "harness/record/load.h"

typedef struct RtsChain RtsChain;

/*
 * For a subject whose identity says that it is a chain; live or stored. The commits before the index `first` are left
 * out, and are not measured. Of the options, jobs and parts count.
 */
RtsChain *rts_chain_open(const char *folder, guint first, const RtsLoadOptions *options, GError **error);
void rts_chain_close(RtsChain *chain);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsChain, rts_chain_close)

/*
 * An ordinary record, which lasts until the next step. Its base is the last commit before the current one that builds,
 * and its one version is the current commit, with `as_base` or else with `failure`. Before the first step it has no
 * version, and after the last it has none again.
 */
const RtsRecord *rts_chain_record(const RtsChain *chain);

/* Goes on to the next commit. */
gboolean rts_chain_step(RtsChain *chain, GError **error);

/* The current commit, or NULL. */
const RtsVersion *rts_chain_commit(const RtsChain *chain);

/* Writes all of a chain that was just opened at index 0 into a folder, which is then a subject. */
gboolean rts_chain_save(RtsChain *chain, const char *folder, GError **error);

/* As rts_record_load_version, but a commit of a chain is set against its parent. */
RtsRecord *rts_record_load_change(const char *folder, const char *word, const RtsLoadOptions *options, GError **error);
