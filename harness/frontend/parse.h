/* Parsing C with libclang, leniently enough for old code and for what gcc's preprocessor prints. */
#pragma once

#include <clang-c/Index.h>
#include <glib.h>

typedef struct {
    CXIndex index;
    CXTranslationUnit unit;
    CXFile file;
} RtsParse;

/* Parses `text` as the file at `path`, with further flags. Errors in the code are left in the diagnostics. */
RtsParse *rts_parse(const char *path, const char *text, gsize size, const char *const *flags, GError **error);
void rts_parse_free(RtsParse *parse);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RtsParse, rts_parse_free)

guint rts_location_offset(CXSourceLocation location);

/* Disposes of the string, and returns a copy that the caller frees. */
char *rts_string_take(CXString string);
