/* A command is one file, command_NAME.c, that defines `const RtsCommand rts_command_NAME`. */
#pragma once

#include <glib.h>

typedef struct RtsCommand RtsCommand;

struct RtsCommand {
    const char *name;     /* "subject record" */
    const char *operands; /* "SUBJECT DEST" */
    const char *summary;  /* a sentence */
    const char *example;  /* a whole command line */
    gboolean hidden;      /* for rtslab's own use */
    /* words[0] is the last word of the name. An RTS_ERROR_USAGE gives exit status 2, any other error 1. */
    gboolean (*run)(const RtsCommand *command, char **words, GError **error);
};

/*
 * Reads the options, which may be NULL, and returns the operands, of which there are `least` to `most`.
 * Take text as G_OPTION_ARG_FILENAME, which leaves the bytes alone.
 */
GStrv rts_command_parse(const RtsCommand *command, char **words, const GOptionEntry *options, guint least, guint most,
                        GError **error);

/* The --jobs option; start its variable at rts_command_default_jobs() and pass it to rts_command_check_jobs. */
#define RTS_JOBS_OPTION(variable)                                                       \
    {                                                                                   \
        "jobs", 'j', 0, G_OPTION_ARG_INT, (variable), "Use N cores (default: all)", "N" \
    }
int rts_command_default_jobs(void);
gboolean rts_command_check_jobs(int jobs, GError **error);
