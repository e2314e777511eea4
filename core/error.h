/* Errors, which travel up in a GError, and warnings, which go straight to standard error. */
#pragma once

#include <glib.h>

#define RTS_ERROR rts_error_quark()

typedef enum {
    RTS_ERROR_USAGE,  /* a wrong command line */
    RTS_ERROR_INPUT,  /* a user's file is wrong */
    RTS_ERROR_BUILD,  /* a version does not build */
    RTS_ERROR_TOOL,   /* another program failed */
    RTS_ERROR_SYSTEM, /* a system call failed */
    RTS_ERROR_STORE,  /* a database is damaged, of a later format, or cannot be written */
} RtsErrorCode;

GQuark rts_error_quark(void);

/* Sets error and returns FALSE. */
gboolean rts_fail(GError **error, RtsErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Sets error to the message followed by what errno says, and returns FALSE. */
gboolean rts_fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

void rts_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);
