#include "harness/build/flags.h"

#include <fnmatch.h>

#include "core/tool.h"

/* The first row with a matching pattern counts. */
static const struct {
    RtsArgumentKind kind;
    gboolean takes_next;
    const char *patterns;
} meanings[] = {
    {RTS_ARGUMENT_INPUT, FALSE, "-|[!-]*"},
    {RTS_ARGUMENT_OUTPUT, TRUE, "-o"},
    {RTS_ARGUMENT_LANGUAGE, TRUE, "-x"},
    {RTS_ARGUMENT_DEPENDENCIES, TRUE, "-M[FTQJ]"},
    {RTS_ARGUMENT_PREPROCESSOR, TRUE,
     "-[DUIA]|-include|-imacros|-isystem|-iquote|-idirafter|-iprefix|-iwithprefix*|-isysroot|-Xpreprocessor"},
    {RTS_ARGUMENT_LINKER, TRUE, "-[lLTuze]|-Xlinker|-rpath"},
    {RTS_ARGUMENT_CODE, TRUE, "--param|-Xassembler|-Xclang|-mllvm|-target|-B|--sysroot|-aux-info|-dumpbase|-dumpdir"},
    {RTS_ARGUMENT_OUTPUT, FALSE, "-o*"},
    {RTS_ARGUMENT_LANGUAGE, FALSE, "-x*"},
    {RTS_ARGUMENT_STAGE, FALSE, "-[cS]"},
    {RTS_ARGUMENT_NO_CODE, FALSE, "-E|-M|-MM|-fsyntax-only|-###|--version|--help*|-dump*|-print-*|--print-*"},
    {RTS_ARGUMENT_DEPENDENCIES, FALSE, "-M*|-Wp,-M*"},
    {RTS_ARGUMENT_PREPROCESSOR, FALSE, "-[DUI]*|-include*|-isystem*|-iquote*|-idirafter*|-Wp,*|-nostdinc|-undef"},
    {RTS_ARGUMENT_LINKER, FALSE, "-[lL]*|-Wl,*|-shared*|-static*|-rdynamic|-pie|-no-pie|-nostdlib|-nostartfiles|-r"},
    {RTS_ARGUMENT_CODE, FALSE, "-Wa,*|-Wwrite-strings"},
    {RTS_ARGUMENT_HARMLESS, FALSE,
     "-W*|-w|-g*|-s|-v|-pipe|-pedantic*|-fdiagnostics-*|-f*color-diagnostics|-fmax-errors=*|-fmessage-length=*|"
     "-f*-prefix-map=*|-Qunused-arguments"},
};

gboolean rts_matches_any(const char *word, const char *patterns)
{
    g_auto(GStrv) each = g_strsplit(patterns, "|", -1);
    for (guint i = 0; each[i] != NULL; i++)
        if (fnmatch(each[i], word, 0) == 0)
            return TRUE;
    return FALSE;
}

GArray *rts_arguments_parse(char *const *words)
{
    GArray *arguments = g_array_new(FALSE, FALSE, sizeof(RtsArgument));
    for (; *words != NULL; words++) {
        RtsArgument argument = {RTS_ARGUMENT_CODE, *words, NULL};
        guint row = 0;
        while (row < G_N_ELEMENTS(meanings) && !rts_matches_any(*words, meanings[row].patterns))
            row++;
        if (row < G_N_ELEMENTS(meanings)) {
            argument.kind = meanings[row].kind;
            if (meanings[row].takes_next && words[1] != NULL)
                argument.value = *++words;
        }
        g_array_append_val(arguments, argument);
    }
    return arguments;
}

RtsHash rts_arguments_hash(const GArray *arguments)
{
    RtsHash hash = 0;
    for (guint i = 0; i < arguments->len; i++) {
        const RtsArgument *argument = &g_array_index(arguments, RtsArgument, i);
        if (argument->kind == RTS_ARGUMENT_CODE)
            hash = rts_hash_text(rts_hash_text(hash, argument->word), argument->value);
    }
    return hash;
}

void rts_words_add(GStrvBuilder *command, const char *const *words)
{
    for (; *words != NULL; words++)
        g_strv_builder_add(command, *words);
}

void rts_arguments_add(GStrvBuilder *command, const GArray *arguments, guint kinds)
{
    for (guint i = 0; i < arguments->len; i++) {
        const RtsArgument *argument = &g_array_index(arguments, RtsArgument, i);
        if ((kinds & RTS_KIND(argument->kind)) != 0)
            rts_words_add(command, RTS_WORDS(argument->word, argument->value));
    }
}

const RtsArgument *rts_arguments_find(const GArray *arguments, const char *patterns)
{
    for (guint i = 0; i < arguments->len; i++)
        if (rts_matches_any(g_array_index(arguments, RtsArgument, i).word, patterns))
            return &g_array_index(arguments, RtsArgument, i);
    return NULL;
}

const char *rts_argument_operand(const RtsArgument *argument)
{
    return argument->value != NULL ? argument->value : argument->word + 2;
}

GStrv rts_arguments_code(const GArray *arguments)
{
    g_autoptr(GStrvBuilder) code = g_strv_builder_new();
    rts_arguments_add(code, arguments, RTS_KIND(RTS_ARGUMENT_CODE));
    return g_strv_builder_end(code);
}

GStrv rts_arguments_dialect(const GArray *arguments)
{
    g_autoptr(GStrvBuilder) dialect = g_strv_builder_new();
    for (guint i = 0; i < arguments->len; i++) {
        const char *word = g_array_index(arguments, RtsArgument, i).word;
        if (rts_matches_any(word, "-std=*|-ansi|-f*signed-char|-f*short-enums|-f*short-wchar|-fpack-struct*|"
                                  "-f*ms-extensions|-m32"))
            g_strv_builder_add(dialect, word);
    }
    return g_strv_builder_end(dialect);
}

GStrv rts_arguments_search(const GArray *arguments, const char *folder)
{
    g_autoptr(GStrvBuilder) search = g_strv_builder_new();
    rts_words_add(search, RTS_WORDS("-Xclang", "-working-directory", "-Xclang", folder));
    rts_arguments_add(search, arguments, RTS_KIND(RTS_ARGUMENT_PREPROCESSOR));
    return g_strv_builder_end(search);
}

gboolean rts_text_reads_files(GBytes *text)
{
    gsize size = 0;
    const char *bytes = g_bytes_get_data(text, &size);
    return memmem(bytes, size, ".incbin", strlen(".incbin")) != NULL ||
           memmem(bytes, size, ".include ", strlen(".include ")) != NULL;
}
