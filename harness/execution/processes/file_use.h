/*
 * What the tests of one supervisor do with files. A watched process waits while we look at its call, so the mailbox
 * tells which test is running. What a server does before its first test, such as loading libraries, counts for all.
 */
#pragma once

#include "harness/execution/processes/pass.h"

typedef struct {
    const char *scratch; /* the workers' */
    guint pool_size;
    const RtsPass *pass; /* NULL between passes */

    const RtsMailbox *mailbox; /* NULL before the first batch */
    const guint *tests;        /* of its jobs */
    GHashTable *start_up;      /* from a path in the build to whether it was read */
    const char *blind_spot;    /* of the start */
} RtsFileUse;

/* An RtsWatcher for an RtsFileUse. */
void rts_file_use_note(const RtsEvent *event, gpointer data);

/* For a file that we read for a test, before its batch begins. */
void rts_file_use_note_input(const RtsFileUse *use, guint test, const char *path);

/* Adds the start to what a test that has run has used. */
void rts_file_use_conclude(const RtsFileUse *use, guint test);

/* Forgets the start, for a new supervisor. */
void rts_file_use_reset(RtsFileUse *use);
