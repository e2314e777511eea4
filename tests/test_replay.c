/* A version that is made of another build's results is what its own build command would make. */
#include "core/error.h"
#include "core/random.h"
#include "tests/support/subjects.h"

/* It names no header. The program prints what each of its parts gives. */
#define MAKEFILE                                                                                                   \
    "p: main.o parts.a lib.so made.h shipped.h\n\tcc main.o parts.a lib.so -Wl,-rpath,$(CURDIR) -o p\n\tstrip p\n" \
    "main.o: made.h shipped.h\nparts.a: a.o b.o\n\tar rc $@ $^\n\tranlib $@\n\trm -f spare.txt\n"                  \
    "lib.so: lib.c\n\tcc -shared -fPIC -MD lib.c -o $(CURDIR)/$@\n"                                                \
    "made.h: made.c\n\tsed -n 's/.*return/#define MADE/p' made.c | tr -d ';}' > $@\n"                              \
    "shipped.h: b.c\n\tsed -n 's/.*return/#define SHIPPED/p' b.c | tr -d ';}' > $@\n"
#define MAIN                                                                                                        \
    "#include \"made.h\"\n#include \"shipped.h\"\n#include \"shared.h\"\nint printf(const char *, ...), a(), b(), " \
    "lib();\n"                                                                                                      \
    "int main(void) { printf(\"%d %d %d %d %d %d\\n\", a(), b(), lib(), SHARED, MADE, SHIPPED); return 0; }\n"
#define FUNCTION(name, value) "#include \"shared.h\"\nint " #name "(void) { return " #value "; }\n"

static RtsScratch *make_subject(void)
{
    RtsScratch *folder = scratch_with(
        RTS_WORDS("src/Makefile", MAKEFILE, "src/main.c", MAIN, "src/a.c", FUNCTION(a, 1 + SHARED), "src/b.c",
                  FUNCTION(b, 2), "src/lib.c", FUNCTION(lib, 3), "src/made.c", FUNCTION(made, 4), "src/shared.h",
                  "#define SHARED 0\n", "src/other.h", "#define OTHER 6\n", "src/shipped.h", "#define SHIPPED 2\n",
                  "src/README", "", "src/spare.txt", "", "pool.txt", "x\n", "versions/v/README", ""));
    write_file(folder, "subject.conf", "[subject]\nprogram = p\nbuild = date +%N > run.txt && make\n");
    assert_prints(folder, "touch -d yesterday src/b.c", "");
    return folder;
}

/* The command leaves the time in a file, which a replay only copies. */
static gboolean is_replayed(const RtsBuild *build, const RtsBuild *parent)
{
    return find_file(build, "run.txt")->outline == find_file(parent, "run.txt")->outline;
}

static void only_what_steps_alone_read_is_replayed(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *file, *text, *output;
        gboolean is_replayed;
    } rows[] = {
        {"a.c", FUNCTION(a, 7), "7 2 3 0 4 2\n", TRUE},
        {"lib.c", "#include \"other.h\"\n" FUNCTION(lib, OTHER), "1 2 6 0 4 2\n", TRUE},
        {"shared.h", "#define SHARED 5\n", "6 2 3 5 4 2\n", TRUE},
        {"README", "words", "1 2 3 0 4 2\n", TRUE},
        {"made.c", FUNCTION(made, 8), "1 2 3 0 8 2\n", FALSE},
        {"b.c", FUNCTION(b, 9), "1 9 3 0 4 9\n", FALSE}, /* only its date makes make write shipped.h anew */
        {"a.c", "#include \"made.h\"\n" FUNCTION(a, MADE), "4 2 3 0 4 2\n", FALSE},
        {"GNUmakefile", "include Makefile\nCFLAGS = -Dlib=a\n", "1 2 1 0 4 2\n", FALSE},
    };
    g_auto(Built) built = built_in(make_subject());
    g_autofree char *overlay = g_build_filename(built.folder, "versions", "v", NULL);
    for (guint i = 0; i < G_N_ELEMENTS(rows); i++) {
        rts_tree_remove(overlay);
        write_file(overlay, rows[i].file, rows[i].text);
        g_autoptr(RtsBuild) build = build_version(&built, "v");
        assert_build_prints(build, rows[i].output);
        assert_int_equal(is_replayed(build, built.base), rows[i].is_replayed);
        assert_null(find_file(build, "spare.txt"));
    }
    write_file(overlay, "a.c", "no C");
    g_autofree char *message = build_failure(&built, "v");
    assert_contains(message, "a.c:1:");
}

static void steps_that_share_or_lose_their_files_stay_right(G_GNUC_UNUSED void **state)
{
    static const char *const scripts[] = {
        "cc -c a.c -o t.o && ar rc x.a t.o && cc -c b.c -o t.o && cc main.c x.a t.o -o p",
        "cc -c a.c b.c && ar rc x.a a.o && ar rc x.a b.o && cc main.c x.a -o p && rm *.o",
        "cc -c a.c b.c && cp a.o c.o && cc main.c b.o c.o -o q && mv q p",
        "cc -c a.c && cc -c b.c && cc main.c a.o b.o -o p && echo > a.o && chmod 700 p",
        "echo '#define b c' > h && cc -include h -c b.c && : > h && cc -include h -Db=c main.c a.c b.o -o p",
    };
    for (guint i = 0; i < G_N_ELEMENTS(scripts); i++) {
        g_auto(Built) built = built_in(scratch_with(RTS_WORDS(
            "subject.conf", "[subject]\nbuild = sh build.sh\nprogram = p\n", "src/build.sh", scripts[i], "src/shared.h",
            "", "src/main.c",
            "int printf(const char *, ...), a(), b();\nint main(void) { return !printf(\"%d %d\", a(), b()); }\n",
            "src/a.c", FUNCTION(a, 1), "src/b.c", FUNCTION(b, 2), "versions/a/a.c", FUNCTION(a, 3), "versions/b/b.c",
            FUNCTION(b, 4))));
        g_autoptr(RtsBuild) first = build_version(&built, "a"), second = build_version(&built, "b");
        assert_build_prints(first, "3 2");
        assert_build_prints(second, "1 4");
    }
}

static void what_a_build_learns_from_messages_and_sizes_is_not_stale(G_GNUC_UNUSED void **state)
{
    static const char *const scripts[] = {"cc -Wall a.c -o p 2>&1 | grep -c warning: > noted",
                                          "cc a.c -o p; stat -c %s a.c > noted"};
    for (guint i = 0; i < G_N_ELEMENTS(scripts); i++) {
        g_auto(Built) built = built_in(scratch_with(
            RTS_WORDS("subject.conf", "[subject]\nbuild = sh build.sh\nprogram = p\n", "src/build.sh", scripts[i],
                      "src/a.c", "int main() { int a; }", "versions/v/a.c", "int main() { int a, b; }")));
        g_autoptr(RtsBuild) build = build_version(&built, "v");
        assert_prints(build->folder, "cat noted", i == 0 ? "2\n" : "24\n");
    }
}

/* Each text gets another number for its 1. The command tries the linker first, as configure does. */
static void rewritten_builds_are_replayed_too(G_GNUC_UNUSED void **state)
{
    RtsScratch *folder = make_subject();
    write_file(folder, "subject.conf",
               "[subject]\nprogram = p\nbuild = date +%N > run.txt; cc -lnone -o trial; make\n");
    assert_prints(folder, "cc -c -xc /dev/null -o runtime.o", "");
    g_autofree char *path = g_build_filename(folder, "runtime.o", NULL);
    g_autoptr(GBytes) runtime = rts_file_read(path, NULL);
    g_auto(Built) built = built_in(folder);
    g_autofree char *first_run = read_file(built.base->folder, "run.txt");
    for (const char *const *value = RTS_WORDS("7", "8"); *value != NULL; value++) {
        g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
        for (guint i = 0; i < built.base->units->len; i++) {
            GBytes *text = ((const RtsUnit *)built.base->units->pdata[i])->text;
            GString *rewritten = g_string_new_len(g_bytes_get_data(text, NULL), (gssize)g_bytes_get_size(text));
            g_string_replace(rewritten, "1 + 0", *value, 0);
            g_ptr_array_add(texts, g_string_free_to_bytes(rewritten));
        }
        g_autoptr(RtsBuild) build = rts_builder_build_rewritten(built.builder, texts, runtime, NULL);
        g_autofree char *expected = g_strconcat(*value, " 2 3 0 4 2\n", NULL),
                        *run = read_file(build->folder, "run.txt");
        assert_build_prints(build, expected);
        assert_string_equal(run, first_run);
    }
}

/* The truth is a new builder on the same sources. */
static void a_row_of_advances_equals_clean_builds(G_GNUC_UNUSED void **state)
{
    g_auto(Built) built = built_in(make_subject());
    g_autoptr(gsl_rng) random = rts_random_new(1, "advances", NULL);
    g_autofree char *overlay = g_build_filename(built.folder, "versions", "v", NULL);
    guint values[] = {1, 2, 3, 4};
    for (guint round = 0; round < 8; round++) {
        const guint which = rts_random_below(random, G_N_ELEMENTS(values)), value = 10 + round;
        const char *name = RTS_WORDS("a", "b", "lib", "made")[which];
        const gboolean is_broken = round == 3;
        g_autofree char *file = g_strconcat(is_broken ? "a" : name, ".c", NULL);
        g_autofree char *text = g_strdup_printf("int %s(void) { return %u; }\n%s", name, value, is_broken ? "?" : "");
        rts_tree_remove(overlay);
        write_file(overlay, file, text);
        g_autoptr(GError) error = NULL;
        assert_int_equal(rts_builder_advance(built.builder, built.subject->variants->pdata[0], &error), !is_broken);
        assert_int_equal(g_error_matches(error, RTS_ERROR, RTS_ERROR_BUILD), is_broken);
        values[which] = is_broken ? values[which] : value;
        g_autofree char *expected =
            g_strdup_printf("%u %u %u 0 %u %u\n", values[0], values[1], values[2], values[3], values[1]);
        assert_build_prints(rts_builder_base(built.builder), expected);
    }
    const RtsBuild *last = rts_builder_base(built.builder);
    g_autofree char *script =
        g_strdup_printf("rm -r src; cp -a '%s' src; touch src/b.c", rts_builder_sources(built.builder));
    RtsScratch *copy = make_subject();
    assert_prints(copy, script, "");
    g_auto(Built) clean = built_in(copy);
    assert_int_equal(last->files->len, clean.base->files->len);
    for (guint i = 0; i < last->files->len; i++) {
        const RtsBuiltFile *file = last->files->pdata[i];
        if (!g_str_equal(file->path, "run.txt"))
            assert_int_equal(file->outline, find_file(clean.base, file->path)->outline);
    }
}

/* Test N calls the Nth function. Each run of the build command leaves a file in runs/. */
static void select_keeps_its_build_and_stays_right(G_GNUC_UNUSED void **state)
{
    static const char *const steps[][3] = {
        {"true", "", NULL},
        {"sed -i s/2/7/ tree/b.c", "2\n", "same"},
        {"sed -i s/0/5/ tree/shared.h", "1\n2\n", "same"}, /* which the Makefile does not know of */
        {"cp s/src/b.c tree", "1\n", "same"},
        {"cp s/src/shared.h tree; echo '?' >> tree/b.c; ! rtslab select s tree; cp s/src/b.c tree; echo >> tree/a.c",
         "", NULL},
        {"sed -i s/2/8/ tree/b.c; find cache/rtslab/*.build/ -name a.o -delete -o -name '*.o' -size +0 -path '*/log/*' "
         "-delete; "
         "truncate -s 20 cache/rtslab/*.build/parsed/*",
         "2\n", NULL},
    };
    for (guint has_command = 0; has_command < 2; has_command++) {
        g_autoptr(RtsScratch) folder = scratch_with(RTS_WORDS(
            "s/src/Makefile", "p: main.o a.o b.o\n\tcc $^ -o p\n", "s/src/shared.h", "#define SHARED 0\n",
            "s/src/main.c", "int a(void), b(void);\nint main(int n, char **v) { return v[1][0] == 'a' ? a() : b(); }\n",
            "s/src/a.c", FUNCTION(a, SHARED), "s/src/b.c", FUNCTION(b, 2), "s/pool.txt", "a\nb\n", "runs/first", ""));
        g_autofree char *settings =
            g_strdup_printf("[subject]\nprogram = p\nbuild = mktemp -p %s/runs && make\n", folder);
        write_file(folder, "s/subject.conf", has_command ? settings : "[subject]\n");
        assert_prints(folder, "cp -a s/src tree", "");
        for (guint i = 0; i < G_N_ELEMENTS(steps); i++) {
            g_autofree char *runs = shell_in(folder, "ls runs");
            g_autofree char *script =
                g_strdup_printf("export XDG_CACHE_HOME=$PWD/cache; %s; rtslab select s tree", steps[i][0]);
            assert_prints(folder, script, steps[i][1]);
            if (steps[i][2] != NULL)
                assert_prints(folder, "ls runs", runs);
        }
        assert_prints(folder, "ls -d cache/rtslab/*.build/w*/log | wc -l", "2\n");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_steps_alone_read_is_replayed),
        cmocka_unit_test(steps_that_share_or_lose_their_files_stay_right),
        cmocka_unit_test(what_a_build_learns_from_messages_and_sizes_is_not_stale),
        cmocka_unit_test(rewritten_builds_are_replayed_too),
        cmocka_unit_test(a_row_of_advances_equals_clean_builds),
        cmocka_unit_test(select_keeps_its_build_and_stays_right),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
