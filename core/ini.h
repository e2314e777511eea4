/* INI files that users write, with errors that name the line. Keys are in lower case, whatever was typed. */
#pragma once

#include <glib.h>

typedef struct RtsIni RtsIni;

/* A section or key that stands twice is an error. */
RtsIni *rts_ini_read(const char *path, GError **error);
void rts_ini_free(RtsIni *ini);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsIni, rts_ini_free)

/* In the file's order. The caller frees them. */
GStrv rts_ini_sections(const RtsIni *ini);

/* Refuses a key of the section that is not among the known ones, and suggests the nearest. */
gboolean rts_ini_check_keys(const RtsIni *ini, const char *section, const char *const *known, GError **error);

/* The value as typed, or a copy of fallback: for shell text and prose. The caller frees it. */
char *rts_ini_verbatim(const RtsIni *ini, const char *section, const char *key, const char *fallback);

/* The same, with a warning if the value seems to end in a comment or to stand in quotes. */
char *rts_ini_text(const RtsIni *ini, const char *section, const char *key, const char *fallback);

/* The text, or the value, or else fallback, split at commas, without empty items. The caller frees it. */
GStrv rts_list_split(const char *text);
GStrv rts_ini_list(const RtsIni *ini, const char *section, const char *key, const char *fallback);

/* Sets error to "FILE:LINE: message" and returns FALSE. With no such key, the line is the section's. */
gboolean rts_ini_fail(const RtsIni *ini, const char *section, const char *key, GError **error, const char *format, ...)
    G_GNUC_PRINTF(5, 6);
