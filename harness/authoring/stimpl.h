/* STIMPL, the language of SIR's test plans: a test is a line of fields such as -P[arguments] -I[input]. */
#pragma once

#include <glib.h>

#define RTS_STIMPL_SCRIPTS "testscripts"

typedef struct {
    GString *arguments; /* what follows the program's name in a shell, `<` included */
    GString *before;    /* shell commands, each ending in "; " */
    GString *after;
    GPtrArray *files; /* that the test leaves to be compared */
    char *comment;    /* or NULL */
} RtsStimpl;

gboolean rts_stimpl_recognise(const char *line);

RtsStimpl *rts_stimpl_parse(const char *line, GError **error);
void rts_stimpl_free(RtsStimpl *test);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsStimpl, rts_stimpl_free)
