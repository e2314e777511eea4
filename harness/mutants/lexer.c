#include "harness/mutants/lexer.h"

#include <stdlib.h>

#include "core/hash.h"

typedef struct {
    RtsLexemes *lexemes;
    const char *next, *end;
    RtsLexeme place; /* line, file and stretch */
} Lexer;

static gboolean comes(const Lexer *lexer, const char *text)
{
    return *lexer->next == *text && (gsize)(lexer->end - lexer->next) >= strlen(text) &&
           memcmp(lexer->next, text, strlen(text)) == 0;
}

/* A backslash takes the next character with it, or a whole line end. */
static void advance(Lexer *lexer)
{
    lexer->next += comes(lexer, "\\\r\n") ? 2 : *lexer->next == '\\' && lexer->next + 1 < lexer->end;
    lexer->place.line += *lexer->next++ == '\n';
}

static gboolean is_in_line(const Lexer *lexer)
{
    return lexer->next < lexer->end && *lexer->next != '\n';
}

static gboolean skip_comment(Lexer *lexer)
{
    if (comes(lexer, "//")) {
        while (is_in_line(lexer))
            advance(lexer);
        return TRUE;
    }
    if (!comes(lexer, "/*"))
        return FALSE;
    for (lexer->next += 2; lexer->next < lexer->end && !comes(lexer, "*/");)
        lexer->place.line += *lexer->next++ == '\n';
    lexer->next = MIN(lexer->next + 2, lexer->end);
    return TRUE;
}

static gboolean is_in_name(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$' || (c & 0x80) != 0;
}

static void skip_lexeme(Lexer *lexer)
{
    static const char *const signs[] = {"<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==",
                                        "!=",  "&&",  "||",  "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^="};
    const char first = *lexer->next;
    for (guint i = 0; !is_in_name(first) && i < G_N_ELEMENTS(signs); i++) {
        if (comes(lexer, signs[i])) {
            lexer->next += strlen(signs[i]);
            return;
        }
    }
    lexer->next++;
    if (first == '"' || first == '\'') {
        while (is_in_line(lexer) && *lexer->next != first)
            advance(lexer);
        lexer->next += is_in_line(lexer);
    }
    while (is_in_name(first) && lexer->next < lexer->end &&
           (is_in_name(*lexer->next) ||
            (g_ascii_isdigit(first) &&
             (*lexer->next == '.' || (strchr("+-", *lexer->next) != NULL && strchr("eEpP", lexer->next[-1]) != NULL)))))
        lexer->next++;
    if (lexer->next == lexer->end)
        return;
    const char next = *lexer->next;
    const gboolean is_wide = (first == 'L' || first == 'u' || first == 'U') && (next == '"' || next == '\'');
    if (is_wide || (first == '.' && g_ascii_isdigit(next))) /* as in L"text" and .5 */
        skip_lexeme(lexer);
}

static void read_directive(Lexer *lexer)
{
    const char *start = lexer->next;
    while (is_in_line(lexer))
        if (g_ascii_isspace(*lexer->next) || *lexer->next == '\\')
            advance(lexer);
        else if (!skip_comment(lexer))
            skip_lexeme(lexer);
    g_autofree char *words = g_strchug(g_strndup(start + 1, (gsize)(lexer->next - start - 1)));
    char *open = strchr(words, '"'), *close = strrchr(words, '"');
    if (!g_ascii_isdigit(*words) || open == close) {
        lexer->place.stretch += !g_str_has_prefix(words, "pragma") || strstr(words, " diagnostic ") == NULL;
        return;
    }
    *close = '\0';
    g_autofree char *name = g_strcompress(open + 1);
    GPtrArray *files = lexer->lexemes->files;
    lexer->place.line = (guint)strtoul(words, NULL, 10) - 1;
    if (!g_ptr_array_find_with_equal_func(files, name, g_str_equal, &lexer->place.file)) {
        lexer->place.file = files->len;
        g_ptr_array_add(files, g_steal_pointer(&name));
    }
}

static void pair_brackets(const RtsLexemes *lexemes)
{
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < lexemes->count; i++) {
        const char first = lexemes->text[lexemes->at[i].offset];
        if (first == '(' || first == '[' || first == '{') {
            g_array_append_val(open, i);
        } else if ((first == ')' || first == ']' || first == '}') && open->len > 0) {
            lexemes->at[g_array_index(open, guint, open->len - 1)].partner = i;
            g_array_set_size(open, open->len - 1);
        }
    }
}

RtsLexemes *rts_lexemes_new(GBytes *text)
{
    gsize size = 0;
    RtsLexemes *lexemes = g_new(RtsLexemes, 1);
    const char *bytes = g_bytes_get_data(text, &size);
    *lexemes = (RtsLexemes){g_bytes_ref(text), size > 0 ? bytes : "", .files = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_add(lexemes->files, g_strdup(""));
    GArray *found = g_array_new(FALSE, FALSE, sizeof(RtsLexeme));
    Lexer lexer = {lexemes, lexemes->text, lexemes->text + size, {.line = 1}};
    while (lexer.next < lexer.end) {
        if (g_ascii_isspace(*lexer.next) || *lexer.next == '\\') {
            advance(&lexer);
        } else if (*lexer.next == '#') {
            read_directive(&lexer);
        } else if (!skip_comment(&lexer)) {
            RtsLexeme lexeme = lexer.place;
            lexeme.offset = (guint)(lexer.next - lexemes->text);
            lexeme.partner = found->len;
            skip_lexeme(&lexer);
            lexeme.length = (guint)(lexer.next - lexemes->text) - lexeme.offset;
            g_array_append_val(found, lexeme);
        }
    }
    lexemes->count = found->len;
    g_array_append_val(found, ((RtsLexeme){.offset = (guint)size, .partner = lexemes->count}));
    lexemes->at = (RtsLexeme *)(void *)g_array_free(found, FALSE);
    pair_brackets(lexemes);
    return lexemes;
}

void rts_lexemes_free(RtsLexemes *lexemes)
{
    g_bytes_unref(lexemes->bytes);
    g_ptr_array_unref(lexemes->files);
    g_free(lexemes->at);
    g_free(lexemes);
}

gboolean rts_lexeme_is(const RtsLexemes *lexemes, guint index, const char *spellings)
{
    const RtsLexeme *lexeme = &lexemes->at[MIN(index, lexemes->count)];
    for (gsize length; *spellings != '\0'; spellings += length + (spellings[length] != '\0')) {
        length = strcspn(spellings, " ");
        if (length == lexeme->length && memcmp(spellings, lexemes->text + lexeme->offset, length) == 0)
            return TRUE;
    }
    return FALSE;
}

gboolean rts_lexeme_is_name(const RtsLexemes *lexemes, guint index)
{
    const char *text = lexemes->text + lexemes->at[index].offset;
    return index < lexemes->count && !g_ascii_isdigit(*text) && is_in_name(*text) &&
           is_in_name(text[lexemes->at[index].length - 1]);
}

guint64 rts_lexeme_hash(const RtsLexemes *lexemes, guint index)
{
    return rts_hash_bytes(0, lexemes->text + lexemes->at[index].offset, lexemes->at[index].length);
}

guint rts_lexeme_at(const RtsLexemes *lexemes, guint offset)
{
    guint low = 0;
    for (guint high = lexemes->count; low < high;) {
        const guint middle = low + (high - low) / 2;
        if (lexemes->at[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
