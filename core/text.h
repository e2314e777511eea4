/* Reading text that users wrote. */
#pragma once

#include <glib.h>

/* The file's bytes, ending in NUL, without a UTF-8 byte order mark. A file that holds a NUL (UTF-16) is refused. */
char *rts_text_read(const char *path, gsize *size, GError **error);

/* The file's lines without their ends, which are LF, CRLF or CR. */
GStrv rts_text_read_lines(const char *path, GError **error);

/* "; did you mean 'x'?" for a choice near word, or else a list of the choices. The caller frees it. */
char *rts_text_suggest(const char *word, const char *const *choices);

/* Orders v2 before v10, whatever the locale. Its arguments are those of g_ptr_array_sort over strings. */
int rts_text_compare_names(gconstpointer a, gconstpointer b);

/* As g_strstrip, but also of the no-break and other spaces that come with text copied from a page. */
char *rts_text_strip(char *text);
