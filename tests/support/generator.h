/* Random C programs with no undefined behaviour, and random edits of them. */
#pragma once

#include <glib.h>

typedef enum {
    TAME,     /* one file, whose tests neither crash nor fork */
    ONE_FILE, /* the same, but some do */
    PROJECT,  /* several programs and libraries; the edits are in those, in their data and in their build script */
} Layout;

/* Writes a subject with a pool of `tests` and with `versions` edits, all following from the seed. */
void generate_subject_of(Layout layout, const char *folder, guint seed, guint versions, guint tests);

/* A TAME one. */
void generate_subject(const char *folder, guint seed, guint versions, guint tests);
