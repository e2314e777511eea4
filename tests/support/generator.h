/* Random C programs with no undefined behaviour, and random edits of them. */
#pragma once

#include <glib.h>

/* Writes a subject: one program, a pool of `tests` argument lists, and `versions` edits, all following from the seed.
 */
void generate_subject(const char *folder, guint seed, guint versions, guint tests);
