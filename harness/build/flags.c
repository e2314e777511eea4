#include "harness/build/flags.h"

#include <fnmatch.h>

#include "core/tool.h"

enum { DEEPEST_RESPONSE_FILE = 20, SHORTEST_ABBREVIATION = 5 };

typedef enum { NO_VALUE, NEXT_WORD, JOINED, JOINED_IF_GIVEN } ValueForm;

/* gcc's long options, which take their value after `=` or in the next word, and how the short option takes it. */
static const struct {
    const char *name, *short_name;
    ValueForm form;
} long_options[] = {
    {"--ansi", "-ansi", NO_VALUE},
    {"--assemble", "-S", NO_VALUE},
    {"--assert", "-A", NEXT_WORD},
    {"--compile", "-c", NO_VALUE},
    {"--debug", "-g", JOINED_IF_GIVEN},
    {"--define-macro", "-D", NEXT_WORD},
    {"--dependencies", "-M", NO_VALUE},
    {"--dump", "-d", JOINED},
    {"--entry", "-e", NEXT_WORD},
    {"--for-assembler", "-Xassembler", NEXT_WORD},
    {"--for-linker", "-Xlinker", NEXT_WORD},
    {"--force-link", "-u", NEXT_WORD},
    {"--imacros", "-imacros", NEXT_WORD},
    {"--include", "-include", NEXT_WORD},
    {"--include-directory", "-I", NEXT_WORD},
    {"--include-directory-after", "-idirafter", NEXT_WORD},
    {"--include-prefix", "-iprefix", NEXT_WORD},
    {"--include-with-prefix", "-iwithprefix", NEXT_WORD},
    {"--include-with-prefix-after", "-iwithprefix", NEXT_WORD},
    {"--include-with-prefix-before", "-iwithprefixbefore", NEXT_WORD},
    {"--language", "-x", NEXT_WORD},
    {"--library-directory", "-L", NEXT_WORD},
    {"--machine", "-m", JOINED},
    {"--no-standard-includes", "-nostdinc", NO_VALUE},
    {"--optimize", "-O", JOINED_IF_GIVEN},
    {"--output", "-o", NEXT_WORD},
    {"--prefix", "-B", NEXT_WORD},
    {"--preprocess", "-E", NO_VALUE},
    {"--shared", "-shared", NO_VALUE},
    {"--specs", "-specs=", JOINED},
    {"--std", "-std=", JOINED},
    {"--undefine-macro", "-U", NEXT_WORD},
    {"--user-dependencies", "-MM", NO_VALUE},
    {"--write-dependencies", "-MD", NO_VALUE},
    {"--write-user-dependencies", "-MMD", NO_VALUE},
};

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
     "-[DUIA]|-include|-include-pch|-imacros|-isystem|-isystem-after|-cxx-isystem|-iquote|-idirafter|-iprefix|"
     "-iwithprefix|-iwithprefixbefore|-iwithsysroot|-isysroot|-imultilib|-imultiarch"},
    {RTS_ARGUMENT_LINKER, TRUE, "-[lLTuze]|-Xlinker|-rpath"},
    {RTS_ARGUMENT_CODE, TRUE,
     "--param|-Xassembler|-Xpreprocessor|-Xclang|-mllvm|-target|-arch|-B|--sysroot|-specs|-wrapper|--config|-aux-info|"
     "-dumpbase*|-dumpdir|--dumpbase*|--dumpdir|-resource-dir|-*serialize-diagnostics"},
    {RTS_ARGUMENT_OUTPUT, FALSE, "-o*"},
    {RTS_ARGUMENT_LANGUAGE, FALSE, "-x*"},
    {RTS_ARGUMENT_STAGE, FALSE, "-[cS]"},
    {RTS_ARGUMENT_NO_CODE, FALSE,
     "-E|-M|-MM|-*syntax-only|-###|--version|--help*|-dump*|-print-*|--print-*|--analyze|-emit-ast"},
    {RTS_ARGUMENT_DEPENDENCIES, FALSE, "-M*|-Wp,-M*"},
    {RTS_ARGUMENT_PREPROCESSOR, FALSE,
     "-[DUI]*|-include*|-imacros*|-isystem*|-iquote*|-idirafter*|-Wp,-[DUI]*|-nostdinc|-undef"},
    {RTS_ARGUMENT_LINKER, FALSE,
     "-[lL]*|-Wl,*|-[rs]|-shared*|-static*|-rdynamic|-pie|-no-pie|-nostdlib|-nostartfiles|-nodefaultlibs|-fuse-ld=*|"
     "-flto*|--lto|-f*fat-lto-objects|-fwhole-program-vtables"},
    {RTS_ARGUMENT_CODE, FALSE, "-W[ap],*|-Wwrite-strings|-Werror=write-strings"},
    {RTS_ARGUMENT_HARMLESS, FALSE,
     "-W*|-w|-g*|-v|-pipe|-pedantic*|-fdiagnostics-*|-f*color-diagnostics|-fmax-errors=*|-fmessage-length=*|"
     "-f*-prefix-map=*|-Qunused-arguments|-fstack-usage|-fcallgraph-info*|-fdump-*|-fopt-info*|-ftime-*|-*save-temps*"},
};

gboolean rts_matches_any(const char *word, const char *patterns)
{
    g_autofree char *copy = g_strdup(patterns);
    char *rest = copy;
    while (rest != NULL)
        if (fnmatch(strsep(&rest, "|"), word, 0) == 0)
            return TRUE;
    return FALSE;
}

static void add_word(GStrvBuilder *words, const char *word, const char *folder, guint depth);

/* Unlike in a shell, a backslash escapes the next character within quotes too, and there are no comments. */
static void add_response_file(GStrvBuilder *words, const char *text, const char *folder, guint depth)
{
    g_autoptr(GString) word = g_string_new(NULL);
    while (*(text += strspn(text, " \t\n\v\f\r")) != '\0') {
        for (char quote = '\0'; *text != '\0' && (quote != '\0' || strchr(" \t\n\v\f\r", *text) == NULL); text++) {
            if (*text == '\\' && text[1] != '\0')
                g_string_append_c(word, *++text);
            else if (quote != '\0' ? *text == quote : *text == '\'' || *text == '"')
                quote = (char)(quote ^ *text);
            else if (*text != '\\')
                g_string_append_c(word, *text);
        }
        add_word(words, word->str, folder, depth + 1);
        g_string_truncate(word, 0);
    }
}

static void add_word(GStrvBuilder *words, const char *word, const char *folder, guint depth)
{
    g_autofree char *path = *word == '@' ? g_build_filename(word[1] == '/' ? "" : folder, word + 1, NULL) : NULL;
    g_autofree char *text = NULL;
    if (path != NULL && depth < DEEPEST_RESPONSE_FILE && g_file_get_contents(path, &text, NULL, NULL))
        add_response_file(words, text, folder, depth);
    else
        g_strv_builder_add(words, word);
}

GStrv rts_words_expand(char *const *words, const char *folder)
{
    g_autoptr(GStrvBuilder) expanded = g_strv_builder_new();
    for (; *words != NULL; words++)
        add_word(expanded, *words, folder, 0);
    return g_strv_builder_end(expanded);
}

/* The row of the long option that the word names or is the only one to abbreviate, or -1. */
static int find_long_option(const char *word)
{
    const gsize length = strcspn(word, "=");
    int found = -1, count = 0;
    for (int row = 0; length >= SHORTEST_ABBREVIATION && row < (int)G_N_ELEMENTS(long_options); row++) {
        if (strncmp(long_options[row].name, word, length) != 0)
            continue;
        if (long_options[row].name[length] == '\0')
            return row;
        found = row;
        count++;
    }
    return count == 1 ? found : -1;
}

/* Gives the argument its short form, and returns how many of the words that follow belong to it. */
static guint shorten(RtsArgument *argument, const char *next)
{
    const int row = find_long_option(argument->word);
    if (row < 0)
        return 0;
    const ValueForm form = long_options[row].form;
    const char *equals = strchr(argument->word, '=');
    const gboolean takes_next = equals == NULL && next != NULL && (form == NEXT_WORD || form == JOINED);
    g_autofree char *value = g_strdup(equals != NULL ? equals + 1 : takes_next ? next : NULL);
    g_free(argument->word);
    argument->word = g_strconcat(long_options[row].short_name, form != NEXT_WORD ? value : NULL, NULL);
    argument->value = form == NEXT_WORD ? g_steal_pointer(&value) : NULL;
    return takes_next ? 1 : 0;
}

static void argument_clear(gpointer data)
{
    RtsArgument *argument = data;
    g_free(argument->word);
    g_free(argument->value);
}

/* Some flags mean another thing beside others. */
static void read_in_context(const GArray *arguments)
{
    const gboolean has_lto = rts_arguments_find(arguments, "-flto|-flto=*|--lto") != NULL;
    for (guint i = 0; i < arguments->len; i++) {
        RtsArgument *argument = RTS_ARGUMENT(arguments, i);
        if (has_lto && g_str_equal(argument->word, "-fwhole-program"))
            argument->kind = RTS_ARGUMENT_LINKER;
        if (i + 1 < arguments->len && g_str_equal(argument->word, "-Xclang") &&
            rts_matches_any(argument->value, "-include|-include-pch"))
            argument[0].kind = argument[1].kind = RTS_ARGUMENT_PREPROCESSOR;
    }
}

GArray *rts_arguments_parse(char *const *words)
{
    GArray *arguments = g_array_new(FALSE, FALSE, sizeof(RtsArgument));
    g_array_set_clear_func(arguments, argument_clear);
    for (; *words != NULL; words++) {
        RtsArgument argument = {RTS_ARGUMENT_CODE, g_strdup(*words), NULL};
        words += shorten(&argument, words[1]);
        guint row = 0;
        while (row < G_N_ELEMENTS(meanings) && !rts_matches_any(argument.word, meanings[row].patterns))
            row++;
        if (row < G_N_ELEMENTS(meanings)) {
            argument.kind = meanings[row].kind;
            if (meanings[row].takes_next && argument.value == NULL && words[1] != NULL)
                argument.value = g_strdup(*++words);
        }
        g_array_append_val(arguments, argument);
    }
    read_in_context(arguments);
    return arguments;
}

void rts_words_add(GStrvBuilder *command, const char *const *words)
{
    for (; *words != NULL; words++)
        g_strv_builder_add(command, *words);
}

void rts_arguments_add(GStrvBuilder *command, const GArray *arguments, guint kinds)
{
    for (guint i = 0; i < arguments->len; i++) {
        const RtsArgument *argument = RTS_ARGUMENT(arguments, i);
        if ((kinds & RTS_KIND(argument->kind)) != 0)
            rts_words_add(command, RTS_WORDS(argument->word, argument->value));
    }
}

const RtsArgument *rts_arguments_find(const GArray *arguments, const char *patterns)
{
    for (guint i = 0; i < arguments->len; i++)
        if (rts_matches_any(RTS_ARGUMENT(arguments, i)->word, patterns))
            return RTS_ARGUMENT(arguments, i);
    return NULL;
}

const char *rts_argument_operand(const RtsArgument *argument)
{
    return argument->value != NULL ? argument->value : argument->word + 2;
}

GStrv rts_arguments_words(const GArray *arguments, guint kinds)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    rts_arguments_add(words, arguments, kinds);
    return g_strv_builder_end(words);
}

GStrv rts_arguments_dialect(const GArray *arguments)
{
    g_autoptr(GStrvBuilder) dialect = g_strv_builder_new();
    for (guint i = 0; i < arguments->len; i++) {
        const char *word = RTS_ARGUMENT(arguments, i)->word;
        /* gcc takes --name for -fname, and ignores a standard of C++. */
        g_autofree char *flag = g_str_has_prefix(word, "--") ? g_strconcat("-f", word + 2, NULL) : g_strdup(word);
        if (strstr(flag, "++") == NULL &&
            rts_matches_any(flag, "-std=*|-ansi|-f*signed-char|-f*short-enums|-f*short-wchar|-fpack-struct*|"
                                  "-f*ms-extensions|-m32"))
            g_strv_builder_add(dialect, flag);
    }
    return g_strv_builder_end(dialect);
}

GStrv rts_arguments_search(const GArray *arguments, const char *folder)
{
    g_autoptr(GStrvBuilder) search = g_strv_builder_new();
    rts_words_add(search, RTS_WORDS("-Xclang", "-working-directory", "-Xclang", folder));
    for (guint i = 0; i < arguments->len; i++) {
        const RtsArgument *argument = RTS_ARGUMENT(arguments, i);
        if (g_strcmp0(argument->value, "-include-pch") == 0) /* libclang cannot read another release's */
            i++;
        else if (argument->kind == RTS_ARGUMENT_PREPROCESSOR && !g_str_equal(argument->word, "-include-pch"))
            rts_words_add(search, RTS_WORDS(argument->word, argument->value));
    }
    return g_strv_builder_end(search);
}
