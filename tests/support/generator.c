/*
 * A subject's files are a row of pieces. Each piece has a kind, and an edit replaces a piece by another of its kind or,
 * for an empty one, fills it. Arithmetic wraps (-fwrapv), indices are masked, loops are counted and calls go only
 * downwards. A test may crash, on a page that it cannot read: by itself, in a child, or with a handler.
 */
#include "tests/support/generator.h"

#include <sys/mman.h>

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
    DEFINE,
    MEMBER,
    FLAG,
    LINKING,
    COMMAND,
    DEFINITION,
    CLAUSE,
    STATEMENT
} Kind;

typedef struct {
    Kind kind;
    guint function; /* that it stands in */
    const char *file;
    char *text;
} Piece;

typedef struct {
    GRand *random;
    GArray *pieces;
    guint function;
    const char *file;
    Layout layout;
    guint main_pieces; /* those of main.c, which come first */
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
        "if (%v == %n) goto end;#if (%v == %n) exit(3);#real = %v / 2.0;#shared = &h;#clamp(%v);#"
        "peek(%v);#%p = peek(%v);#advance(0);#show(sizeof pair);#((struct pair *)row)->right = %n;#memmove(&cells[(%v "
        "& 1) + 1], cells, 0);";
    static const char *const choices[] = {
        [NUMBER] = "0#0#1#1#2#3#4#5#7#-1#-3#130#300#310#1000#LOW#HIGH#2u",
        [VARIABLE] =
            "a#a#b#b#x#x#y#g#h#small#row[1]#row[a & 3]#table[b & 3]#pair.left#pair.right#*shared#seen#(int)real",
        [PLACE] = "a#x#x#y#y#g#h#small#row[1]#row[2]#row[b & 3]#pair.left#pair.right#*shared#seen#after_cells",
        [ARITHMETIC] = "+#-#*#&#|#^",
        [RELATION] = "<#<=#>#>=#==#!=",
        [LOGIC] = "&&#||",
        [NEGATION] = "##!",
        [STORE] = "=#=#=#+=#-=#^=",
        [TYPE] = "int#int#short#unsigned#signed char#long#char",
        [JUMP] = "break;#break;#",
        [CLAUSE] = "#&& %v %r %n#|| %v %r %n#&& %v %r %v#|| %v#&& clamp(%v) %r %n#&& real %r 1.5#|| peek(%v) %r %n",
        [MEMBER] = "##char gap;#int gap;#union { short gap; };",
        [DEFINE] = "-DLIMIT=1#-DLIMIT=3#-DLIMIT=130#-DLIMIT=300",
        [FLAG] =
            "####-funsigned-char#-fpack-struct#-fshort-enums#-ftrapv#-O1#-g#-fexec-charset=IBM1047#-include extra.h",
        [LINKING] = "###-Wl,--wrap=scale#-Wl,--defsym=weight=spare#-Wl,-z,now#-rdynamic#part.c -DLIMIT=2",
        [COMMAND] = ("####rm -f b.txt#cp a.txt c.txt#cp a.txt list/new#ln -sf a.txt b.txt#chmod -x helper#strip helper#"
                     "cp libpart.so plugin.so#echo %n >> a.txt#echo %n > notes.txt"),
        [DEFINITION] = ("###int hook(void) { return 4; }#int unused(void) { return 0; }#int abs(int a) { return 9; }#"
                        "__attribute__((constructor)) static void early(void) { weight += 2; }"),
        [STATEMENT] = statements,
    };
    if (kind == CALLEE)
        return generator->function == 0 ? g_strdup("least")
                                        : g_strdup_printf("f%u", below(generator, generator->function));
    return fill(generator, one_of(generator, choices[kind]));
}

static void add_text(const Generator *generator, Kind kind, char *text)
{
    g_array_append_val(generator->pieces, ((Piece){kind, generator->function, generator->file, text}));
}

static void add_condition(const Generator *generator, guint depth);
static void add_block(const Generator *generator, guint depth);

/* In a pattern, each capital after % adds pieces; `?` adds an empty statement and `~` an empty clause. */
static void add(const Generator *generator, const char *pattern, guint depth)
{
    static const char letters[] = " NVPARLXSTCJDOFWMEKI";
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
               "(%V %R %N %L %V %R %N) %L %X(%V %R %V %~)#%V %R %N %L next() %R %N#clamp(%V) %R %N %K#real %R "
               "%N#peek(%V) %R %N %K#%V %R stop(%V) %~",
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

static void add_program(Generator *generator, gboolean in_project)
{
    generator->file = "main.c";
    add(generator,
        "int printf(const char *, ...), atoi(const char *), fork(void), wait(int *), fflush(void *), _setjmp(long *);\n"
        "void exit(int), longjmp(long *, int), *signal(int, void (*)(int)), *memmove(void *, const void *, unsigned "
        "long);\n"
        "void *mmap(void *, unsigned long, int, int, int, long), use_project(int, int);\n"
        "static int cells[2], after_cells, *unreadable;\nstatic long escape[64];\n"
        "enum { LOW = 2, HIGH = 6 };\n"
        "static %T g = %N;\nstatic int h = %N, counter, cell, *shared = &cell;\nstatic %T small;\nstatic double real;\n"
        "static int row[4];\nstatic const int table[4] = {%N, %N, %N, %N};\nstruct pair { int left; %O %T right; "
        "};\nstatic struct pair "
        "pair;\n"
        "static void show(long value) { printf(\"%%ld \", value); }\n"
        "static int next(void) { return counter++; }\n"
        "static int advance(int (*a)[++counter]) { return 0; }\n"
        "static int peek(int a) { return *(a == 7 ? unreadable : &cell); }\n"
        "static int stop(int a) { if (a == 5) exit(0); return 2; }\n"
        "static void jump_out(int number) { longjmp(escape, 1); }\n"
        "static int clamp(int a) { return a %R %N ? %N : a; }\n"
        "static int least(int a, int b) { return a %R b ? a : b; }\n",
        0);
    for (generator->function = 0; generator->function < FUNCTIONS; generator->function++) {
        g_autofree char *header = g_strdup_printf("static int f%u(int a, int b)\n", generator->function);
        add(generator, header, 0);
        add(generator, "{\nstatic int seen = %N;\n%T x = %N;\nint y = a;\n", 0);
        add_block(generator, in_project ? 2 : 0);
        add_one_of(generator, "end: return %V;\n}\n#end: return %Q;\n}\n", 0);
    }
    add(generator,
        "int main(int argc, char **argv)\n{\nint mode = atoi(argv[5]), status;\nh = atoi(argv[3]);\n"
        "unreadable = mmap(0, 4096, atoi(argv[6]), 34, -1, 0);\n"
        "int (*const all[])(int, int) = {f0, f1, f2, f3};\n"
        "if (mode == 1 && (fork() + 0x7fffffffL) >> 31) { wait(&status); return status != 0; }\n"
        "if (mode == 2) signal(11, jump_out);\n"
        "if (_setjmp(escape) == 0) show(all[atoi(argv[4])](atoi(argv[1]), atoi(argv[2])));\n"
        "if (h & 1) show(g + small + row[1] + row[2] + pair.left + pair.right + cell + after_cells + counter);\n",
        0);
    add(generator, in_project ? "use_project(mode, h);\nreturn 0;\n}\n" : "return 0;\n}\n", 0);
    generator->main_pieces = generator->pieces->len;
}

/* A library, a plugin, a second program with namesakes of the first one's variables, data files and a build script. */
static void add_project(Generator *generator)
{
    static const char *const files[][2] = {
        {"part.c",
         "extern int offset;\nint weight = %N;\nint hook(void) __attribute__((weak)), abs(int);\n"
         "struct { char c; %T t; } both;\n"
         "int scale(int a) { if (a %R LIMIT) return a %A weight; return a %R %N ? (char)a + offset : sizeof both; }\n"
         "int hooked(int a) { return hook ? hook() : a %A 'a'; }\n"},
        {"plugin.c", "int weight = %N;\nint get(void) { return weight %A %N; }\n%E\n"},
        {"helper.c",
         "int printf(const char *, ...), atoi(const char *), scale(int), hooked(int), offset = %N;\nextern int "
         "weight;\n%E\n"
         "int main(int argc, char **argv) { int a = atoi(argv[1]); return a %R %N ? scale(a) : hooked(a); }\n"},
        {"project.c",
         "int printf(const char *, ...), open(const char *, int), fork(void), wait(int *), scale(int), hooked(int), "
         "execve(const char *, char **, char **), sprintf(char *, const char *, ...), offset = %N, spare = %N;\n"
         "long read(int, void *, unsigned long);\nvoid _exit(int), closefrom(int);\nextern int weight;\n%E\n"
         "int __wrap_scale(int a) { return printf(\"wrapped\"); }\n"
         "static void run(int a, int bare) { char word[16]; int status; sprintf(word, \"%%d\", a);\n"
         "if (fork() == 0) { if (bare) closefrom(3);\n"
         "execve(\"../program/helper\", (char *[]){\"helper\", word, 0}, 0); _exit(99); }\n"
         "wait(&status); printf(\"%%d\", status); }\n"
         "static void print(const char *path) { char text[64] = {0}; read(open(path, 0), text, 63); printf(\"%%s\", "
         "text); }\n"
         "void use_project(int mode, int a) { switch (mode) {\n"
         "case 3: printf(\"%%d\", scale(a)); break;\ncase 4: scale(a); printf(\"%%d\", a %R %N ? weight : hooked(a)); "
         "break;\n"
         "case 5: run(a, a == 1); break;\n"
         "case 6: print(a %R %N ? \"../program/a.txt\" : a & 1 ? \"../program/b.txt\" : \"../program/c.txt\"); } }\n"},
        {"host.c", "void *dlopen(const char *, int), *dlsym(void *, const char *);\n"
                   "int main(int argc, char **argv) { void *plugin = dlopen(\"../program/plugin.so\", 2);\n"
                   "int (*f)(void) = plugin ? dlsym(plugin, argv[1]) : 0; return f ? f() : 77; }\n"},
        {"extra.h", "int from_header(void) __attribute__((weak));\n"},
        {"a.txt", "%N\n"},
        {"b.txt", "%N\n"},
        {"list/old", "%N\n"},
        {"build.sh", "set -e\ncc -w -fwrapv %F %D -fPIC -c part.c\ncc -shared part.o -o libpart.so\n"
                     "cc -w -fwrapv %F -fPIC -shared plugin.c -o plugin.so\ncc host.c -o host\n"
                     "cc -w -fwrapv %F helper.c part.o -o helper\n"
                     "cc -w -fwrapv main.c project.c %W -L. -lpart -o prog\n%M\n%M\n"},
    };
    for (guint i = 0; i < G_N_ELEMENTS(files); i++) {
        generator->file = files[i][0];
        add(generator, g_str_has_suffix(files[i][0], ".c") ? "enum { LOW = 2, HIGH = 6 };\n" : "", 0);
        add(generator, files[i][1], 0);
    }
}

/* Writes the files that have a replaced piece or, with no replacements, all. */
static void write_pieces(const char *folder, const GArray *pieces, GHashTable *replacements)
{
    g_autoptr(GString) text = g_string_new(NULL);
    gboolean changed = FALSE;
    for (guint i = 0; i < pieces->len; i++) {
        const char *replacement = replacements != NULL ? g_hash_table_lookup(replacements, GUINT_TO_POINTER(i)) : NULL;
        const Piece *piece = &g_array_index(pieces, Piece, i);
        g_string_append_printf(text, piece->kind == FIXED ? "%s" : " %s ",
                               replacement != NULL ? replacement : piece->text);
        changed |= replacement != NULL;
        if (i + 1 < pieces->len && piece[1].file == piece->file)
            continue;
        if (changed || replacements == NULL)
            write_file(folder, piece->file, text->str);
        g_string_truncate(text, 0);
        changed = FALSE;
    }
}

/* Several edits lie near each other, where rules that are each safe alone might not be so together. */
static void write_edit(const char *folder, Generator *generator)
{
    g_autoptr(GHashTable) replacements = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    const guint start = generator->main_pieces < generator->pieces->len ? generator->main_pieces : 0;
    const guint count = generator->pieces->len - start, wanted = below(generator, 3) == 0 ? 2 + below(generator, 2) : 1;
    g_assert(count > 0);
    for (guint first = G_MAXUINT, tries = 0; g_hash_table_size(replacements) < (tries < 1000 ? wanted : 1); tries++) {
        const guint index = first == G_MAXUINT ? below(generator, count) : (first + below(generator, 150)) % count;
        const Piece *piece = &g_array_index(generator->pieces, Piece, start + index);
        if (piece->kind == FIXED)
            continue;
        generator->function = piece->function;
        const gboolean empties = piece->kind >= CLAUSE && below(generator, 2) == 0;
        g_autofree char *other = empties ? g_strdup("") : choose(generator, piece->kind);
        if (g_str_equal(other, piece->text))
            continue;
        g_hash_table_insert(replacements, GUINT_TO_POINTER(start + index), g_steal_pointer(&other));
        first = MIN(first, index);
    }
    write_pieces(folder, generator->pieces, replacements);
}

static char *make_pool(const Generator *generator, guint tests, gboolean in_project)
{
    GString *pool =
        g_string_new(in_project ? "ls ${PROGRAM%/*}/list\n${PROGRAM%/*}/host get\n${PROGRAM%/*}/host hook\n" : NULL);
    for (guint i = in_project ? 3 : 0; i < tests; i++) {
        for (guint argument = 0; argument < 3; argument++) {
            g_autofree char *number =
                one_of(generator, "0#0#1#1#2#3#4#5#6#7#8#-1#-2#-3#129#130#299#300#305#1000#2001#70000");
            g_string_append_printf(pool, "%s ", number);
        }
        guint mode = in_project ? below(generator, 7) : 0;
        if (generator->layout == ONE_FILE && below(generator, 12) == 0)
            mode = 1 + below(generator, 2);
        g_string_append_printf(pool, "%u %u %d\n", i % FUNCTIONS, mode,
                               generator->layout == TAME ? PROT_READ : PROT_NONE);
    }
    return g_string_free(pool, FALSE);
}

static void clear_piece(gpointer piece)
{
    g_free(((Piece *)piece)->text);
}

void generate_subject_of(Layout layout, const char *folder, guint seed, guint versions, guint tests)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GArray) pieces = g_array_new(FALSE, FALSE, sizeof(Piece));
    g_array_set_clear_func(pieces, clear_piece);
    Generator generator = {.random = random, .pieces = pieces, .layout = layout};
    const gboolean in_project = layout == PROJECT;
    add_program(&generator, in_project);
    if (in_project)
        add_project(&generator);
    g_autofree char *sources = g_build_filename(folder, "src", NULL), *pool = make_pool(&generator, tests, in_project);
    write_pieces(sources, pieces, NULL);
    write_file(folder, "pool.txt", pool);
    write_file(folder, "subject.conf",
               in_project ? "[subject]\nbuild = sh build.sh\nprogram = prog\n" : "[subject]\ncflags = -w -fwrapv\n");
    for (guint i = 1; i <= versions; i++) {
        g_autofree char *version = g_strdup_printf("%s/versions/v%u", folder, i);
        write_edit(version, &generator);
    }
}

void generate_subject(const char *folder, guint seed, guint versions, guint tests)
{
    generate_subject_of(TAME, folder, seed, versions, tests);
}
