#include "harness/frontend/parse.h"

#include "core/error.h"

RtsParse *rts_parse(const char *path, const char *text, gsize size, const char *const *flags, GError **error)
{
    static const char *const lenient[] = {"-xc", "-Wno-everything", "-ferror-limit=0", "-fno-spell-checking",
                                          "-fbracket-depth=1000"};
    gsize flag_count = 0;
    while (flags[flag_count] != NULL)
        flag_count++;
    g_autofree const char **words = g_new(const char *, G_N_ELEMENTS(lenient) + flag_count);
    memcpy(words, lenient, sizeof lenient);
    memcpy(words + G_N_ELEMENTS(lenient), flags, flag_count * sizeof *flags);

    g_autoptr(RtsParse) parse = g_new0(RtsParse, 1);
    parse->index = clang_createIndex(0, 0);
    struct CXUnsavedFile file = {path, text, size};
    if (clang_parseTranslationUnit2(parse->index, path, words, (int)(G_N_ELEMENTS(lenient) + flag_count), &file, 1,
                                    CXTranslationUnit_KeepGoing, &parse->unit) != CXError_Success) {
        rts_fail(error, RTS_ERROR_TOOL, "libclang cannot read %s", path);
        return NULL;
    }
    parse->file = clang_getFile(parse->unit, path);
    return g_steal_pointer(&parse);
}

void rts_parse_free(RtsParse *parse)
{
    clang_disposeTranslationUnit(parse->unit);
    clang_disposeIndex(parse->index);
    g_free(parse);
}

guint rts_location_offset(CXSourceLocation location)
{
    guint offset = 0;
    clang_getExpansionLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

char *rts_string_take(CXString string)
{
    char *copy = g_strdup(clang_getCString(string));
    clang_disposeString(string);
    return copy;
}
