/*
 * A program is a row of pieces. Each piece has a kind, and an edit replaces a piece by another of its kind or, for an
 * empty one, fills it. Arithmetic wraps (-fwrapv), indices are masked, loops are counted and calls go only downwards.
 */
#include "tests/support/generator.h"

#include "tests/support/support.h"

typedef enum {
    FIXED,
    NUMBER,
    VARIABLE,
    PLACE,
    ARITHMETIC,
    RELATION,
    LOGIC,
    NEGATION,
    STORE,
    TYPE,
    CALLEE,
    JUMP,
    CLAUSE,
    STATEMENT
} Kind;

typedef struct {
    Kind kind;
    guint function; /* that it stands in */
    char *text;
} Piece;

typedef struct {
    GRand *random;
    GArray *pieces;
    guint function;
} Generator;

enum { FUNCTIONS = 4 };

static guint below(const Generator *generator, guint bound)
{
    return (guint)g_rand_int_range(generator->random, 0, (gint32)bound);
}

static char *one_of(const Generator *generator, const char *choices)
{
    g_auto(GStrv) all = g_strsplit(choices, "#", -1);
    return g_strdup(all[below(generator, g_strv_length(all))]);
}

static char *choose(const Generator *generator, Kind kind);

/* Fills each %K with a piece of kind K. */
static char *fill(const Generator *generator, char *pattern)
{
    GString *text = g_string_new(NULL);
    for (const char *at = pattern; *at != '\0'; at++) {
        const char *letter = at[0] == '%' ? strchr("nvpar", at[1]) : NULL;
        g_autofree char *piece =
            letter != NULL
                ? choose(
                      generator,
                      (Kind[]){['n'] = NUMBER, ['v'] = VARIABLE, ['p'] = PLACE, ['a'] = ARITHMETIC, ['r'] = RELATION}[(
                          int)*++at])
                : g_strndup(at, 1);
        g_string_append(text, piece);
    }
    g_free(pattern);
    return g_string_free(text, FALSE);
}

static char *choose(const Generator *generator, Kind kind)
{
    static const char statements[] =
        "#%p = %n;#%p = %v %a %v;#%p++;#if (%v %r %n) return %v;#if (%v %r %v) %p = %n;#show(%v);#"
        "if (%v == %n) goto end;#if (%v == %n) exit(3);#real = %v / 2.0;#shared = &h;#clamp(%v);";
    static const char *const choices[] = {
        [NUMBER] = "0#0#1#1#2#3#4#5#7#-1#-3#130#300#310#1000#LOW#HIGH#2u",
        [VARIABLE] =
            "a#a#b#b#x#x#y#g#h#small#row[1]#row[a & 3]#table[b & 3]#pair.left#pair.right#*shared#seen#(int)real",
        [PLACE] = "a#x#x#y#y#g#h#small#row[1]#row[2]#row[b & 3]#pair.left#pair.right#*shared#seen",
        [ARITHMETIC] = "+#-#*#&#|#^",
        [RELATION] = "<#<=#>#>=#==#!=",
        [LOGIC] = "&&#||",
        [NEGATION] = "##!",
        [STORE] = "=#=#=#+=#-=#^=",
        [TYPE] = "int#int#short#unsigned#signed char#long",
        [JUMP] = "break;#break;#",
        [CLAUSE] = "#&& %v %r %n#|| %v %r %n#&& %v %r %v#|| %v#&& clamp(%v) %r %n#&& real %r 1.5",
        [STATEMENT] = statements,
    };
    if (kind == CALLEE)
        return generator->function == 0 ? g_strdup("least")
                                        : g_strdup_printf("f%u", below(generator, generator->function));
    return fill(generator, one_of(generator, choices[kind]));
}

static void add_text(const Generator *generator, Kind kind, char *text)
{
    g_array_append_val(generator->pieces, ((Piece){kind, generator->function, text}));
}

static void add_condition(const Generator *generator, guint depth);
static void add_block(const Generator *generator, guint depth);

/* In a pattern, each capital after % adds pieces; `?` adds an empty statement and `~` an empty clause. */
static void add(const Generator *generator, const char *pattern, guint depth)
{
    static const char letters[] = " NVPARLXSTCJKI";
    for (const char *at = pattern; *at != '\0'; at++) {
        const char letter = *at == '%' ? *++at : '\0';
        if (letter == '\0' || letter == '%')
            add_text(generator, FIXED, g_strndup(at, 1));
        else if (letter == '?' || letter == '~')
            add_text(generator, letter == '?' ? STATEMENT : CLAUSE, g_strdup(""));
        else if (letter == 'Q')
            add_condition(generator, depth);
        else if (letter == 'B')
            add_block(generator, depth + 1);
        else
            add_text(generator, (Kind)(strchr(letters, letter) - letters),
                     choose(generator, (Kind)(strchr(letters, letter) - letters)));
    }
}

static void add_one_of(const Generator *generator, const char *patterns, guint depth)
{
    g_autofree char *pattern = one_of(generator, patterns);
    add(generator, pattern, depth);
}

static void add_condition(const Generator *generator, guint depth)
{
    add_one_of(generator,
               "%V %R %N %~#%V %R %V %~#%V %R %N %K#%X(%V %R %N) %L %V %R %V#%N %R (%V %A %V) %K#%X%V %K#"
               "(%V %R %N %L %V %R %N) %L %X(%V %R %V %~)#%V %R %N %L next() %R %N#clamp(%V) %R %N %K#real %R %N",
               depth);
}

static void add_block(const Generator *generator, guint depth)
{
#define SIMPLE "%I#%I#%P %S %N;#%P %S %V %A %N;#%P %S %Q;#%P %S (%Q) ? %V : %N;#y = %C(%V, %N);#show(%V);#show(%Q);"
    for (guint count = 1 + below(generator, depth == 0 ? 5 : 2) + (depth == 0 ? 2 : 0); count > 0; count--) {
        add_one_of(generator,
                   depth > 1 ? SIMPLE
                             : SIMPLE
                       "#if (%Q) {\n%B}#if (%Q) {\n%B}#if (%Q) {\n%B} else {\n%B}#if (%Q) return %V;#"
                       "for (int i = 0; i < 3 && (%Q); i++) {\n%Bif (%Q) { %J continue; }\n}#"
                       "{ int i = 0; do {\n%B} while (++i < 2 && (%Q)); }#{ %T x = %N;\n%B}#"
                       "switch (%V) {\ncase 0:\n%B%J\ncase %N + 2000L:\ncase 2 ... 3:\n%B%J\ndefault:\n%B}",
                   depth);
        add(generator, " %?\n", depth);
    }
}

static void add_program(Generator *generator)
{
    add(generator,
        "int printf(const char *, ...), atoi(const char *);\nvoid exit(int);\n"
        "enum { LOW = 2, HIGH = 6 };\n"
        "static %T g = %N;\nstatic int h = %N, counter, cell, *shared = &cell;\nstatic %T small;\nstatic double real;\n"
        "static int row[4];\nstatic const int table[4] = {%N, %N, %N, %N};\nstatic struct { int left; %T right; } "
        "pair;\n"
        "static void show(long value) { printf(\"%%ld \", value); }\n"
        "static int next(void) { return counter++; }\n"
        "static int clamp(int a) { return a %R %N ? %N : a; }\n"
        "static int least(int a, int b) { return a %R b ? a : b; }\n",
        0);
    for (generator->function = 0; generator->function < FUNCTIONS; generator->function++) {
        g_autofree char *header = g_strdup_printf("static int f%u(int a, int b)\n", generator->function);
        add(generator, header, 0);
        add(generator, "{\nstatic int seen = %N;\n%T x = %N;\nint y = a;\n", 0);
        add_block(generator, 0);
        add_one_of(generator, "end: return %V;\n}\n#end: return %Q;\n}\n", 0);
    }
    add(generator,
        "int main(int argc, char **argv)\n{\nh = atoi(argv[3]);\n"
        "int (*const all[])(int, int) = {f0, f1, f2, f3};\n"
        "show(all[atoi(argv[4])](atoi(argv[1]), atoi(argv[2])));\n"
        "if (h & 1) show(g + small + row[1] + row[2] + pair.left + pair.right + cell);\nreturn 0;\n}\n",
        0);
}

static char *render(const GArray *pieces, GHashTable *replacements)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < pieces->len; i++) {
        const char *replacement = replacements != NULL ? g_hash_table_lookup(replacements, GUINT_TO_POINTER(i)) : NULL;
        const Piece *piece = &g_array_index(pieces, Piece, i);
        g_string_append_printf(text, piece->kind == FIXED ? "%s" : " %s ",
                               replacement != NULL ? replacement : piece->text);
    }
    return g_string_free(text, FALSE);
}

/* Several edits lie near each other, where rules that are each safe alone might not be so together. */
static char *edit(Generator *generator)
{
    g_autoptr(GHashTable) replacements = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    const guint count = generator->pieces->len, wanted = below(generator, 3) == 0 ? 2 + below(generator, 2) : 1;
    for (guint first = G_MAXUINT, tries = 0; g_hash_table_size(replacements) < (tries < 1000 ? wanted : 1); tries++) {
        const guint index = first == G_MAXUINT ? below(generator, count) : (first + below(generator, 150)) % count;
        const Piece *piece = &g_array_index(generator->pieces, Piece, index);
        if (piece->kind == FIXED)
            continue;
        generator->function = piece->function;
        const gboolean empties = piece->kind >= CLAUSE && below(generator, 2) == 0;
        g_autofree char *other = empties ? g_strdup("") : choose(generator, piece->kind);
        if (g_str_equal(other, piece->text))
            continue;
        g_hash_table_insert(replacements, GUINT_TO_POINTER(index), g_steal_pointer(&other));
        first = MIN(first, index);
    }
    return render(generator->pieces, replacements);
}

static void clear_piece(gpointer piece)
{
    g_free(((Piece *)piece)->text);
}

void generate_subject(const char *folder, guint seed, guint versions, guint tests)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    g_array_set_clear_func(pieces, clear_piece);
    Generator generator = {random, pieces, 0};
    add_program(&generator);
    g_autofree char *base = render(pieces, NULL);
    write_file(folder, "src/main.c", base);
    write_file(folder, "subject.conf", "[subject]\ncflags = -w -fwrapv\n");
    for (guint i = 1; i <= versions; i++) {
        g_autofree char *path = g_strdup_printf("versions/v%u/main.c", i), *text = edit(&generator);
        write_file(folder, path, text);
    }
    g_autoptr(GString) pool = g_string_new(NULL);
    for (guint i = 0; i < tests; i++) {
        for (guint argument = 0; argument < 3; argument++) {
            g_autofree char *number =
                one_of(&generator, "0#0#1#1#2#3#4#5#6#7#8#-1#-2#-3#129#130#299#300#305#1000#2001#70000");
            g_string_append_printf(pool, "%s ", number);
        }
        g_string_append_printf(pool, "%u\n", i % FUNCTIONS);
    }
    write_file(folder, "pool.txt", pool->str);
}
