/* However a build calls its compilers and linkers, it works, and a change selects the tests that it can reach. */
#include "core/random.h"
#include "harness/build/elf.h"
#include "harness/build/flags.h"
#include "tests/support/subjects.h"

/* Only test 2 calls f. */
#define MAIN "#include <stdio.h>\nint f(void);\nint main(int n, char **a) { if (n > 1) printf(\"%d\\n\", f()); }\n"
#define SOURCES                                                                                                        \
    "src/main.c", MAIN, "src/f.c", "#include \"value.h\"\nint f(void) { return value(); }\n", "src/value.h", VALUE(1), \
        "pool.txt", "$PROGRAM\nx\n", "subject.conf", "[subject]\nbuild = sh build.sh\nprogram = p\n"
#define VALUE(n) ("#pragma once\nstatic inline int value(void) { return " #n "; }\n")

static void each_way_to_build_selects_sharply(G_GNUC_UNUSED void **state)
{
    skip_without("g++");
    skip_without("clang");
    static const char *const scripts[] = {
        "env -i PATH=/usr/bin /usr/bin/gcc -c main.c && gcc-$(gcc -dumpversion) -c f.c && $(gcc -dumpmachine)-gcc *.o "
        "-o p",
        "cc -c -fPIC f.c && ld -shared f.o -o libf.so && cc main.c -L. -lf -Wl,-rpath,$PWD -o p",
        "cc --include value.h --compile f.c --output=g.o && echo g.o > r && cc --std c99 main.c -Wl,@r --outp p",
        "echo 'void _start(void) {}' > bare.cc && cc -nostdlib -static -Wl,-e,0 bare.cc -o bare && cc main.c f.c -o p",
        "cc -flto -fwhole-program -O2 -std=c++11 -fstack-usage main.c f.c -Wl,-Map=map -o p && test -f p-f.su",
        "cc -S f.c && cc -c f.s && cat main.c | cc -xc - -xnone f.o -o q && strip -o p q",
        "mkdir v && mv value.h v && cc -isystem $PWD/v -B$PWD/ -DHERE=\\\"$PWD\\\" -c f.c && ar rcT f.a f.o && cc "
        "main.c f.a -o p",
        "clang -Werror -xc-header value.h -o v.pch && clang -Werror -include-pch v.pch -c f.c && clang -Werror "
        "-rtlib=libgcc main.c f.o -o p",
    };
    for (guint i = 0; i < G_N_ELEMENTS(scripts); i++) {
        g_autoptr(RtsScratch) folder =
            scratch_with(RTS_WORDS(SOURCES, "src/build.sh", scripts[i], "versions/v/value.h", VALUE(2)));
        assert_prints(folder, "rtslab select . v 2>&1", "2\n");
    }
}

/* A script finds the next cc in PATH, as ccache's links do. */
static void a_compiler_cache_in_the_path_is_no_loop(G_GNUC_UNUSED void **state)
{
    const char *cache =
        "#!/bin/sh\nIFS=:\nfor d in $PATH; do [ -x $d/cc ] && ! [ $d/cc -ef $0 ] && exec $d/cc \"$@\"; done\n";
    g_autoptr(RtsScratch) folder = scratch_with(
        RTS_WORDS(SOURCES, "src/build.sh", "cc *.c -o p", "versions/v/value.h", VALUE(2), "links/cc", cache));
    assert_prints(
        folder,
        "chmod +x links/cc; echo 'build-time-limit = 20' >> subject.conf; PATH=$PWD/links:$PATH rtslab select . v",
        "2\n");
}

#define OBJECTS "cc -c -fPIC main.c f.c g.c && "
#define LIBRARIES OBJECTS "cc -shared f.o -o f.so && cc -shared g.o -o g.so && cc main.o ./f.so -o p && "

static void what_units_do_not_account_for_is_in_the_outline(G_GNUC_UNUSED void **state)
{
    skip_without("g++");
    static const struct {
        const char *script, *file, *text, *differences;
    } rows[] = {
        {OBJECTS "cc main.o f.o g.o -o p", "build.sh",
         OBJECTS "objcopy --redefine-sym f=g main.o && cc main.o f.o g.o -o p", "[p] "},
        {OBJECTS "ld -r f.o g.o -o both.o && cc main.o both.o -o p", "value.h", VALUE(2), "[p] "},
        {OBJECTS "cc main.o f.o -o p && objcopy -R .eh_frame p", "value.h", VALUE(2), "[p] "},
        {LIBRARIES "cp f.so plugin.so", "build.sh", LIBRARIES "cp g.so plugin.so", "[plugin.so] "},
        {LIBRARIES "true", "build.sh", LIBRARIES "chmod -x g.so", "[g.so] "},
        {LIBRARIES "true", "g.c", "int missing(void);\nint g(void) { return missing(); }\n", "g.c [g.so] "},
        {LIBRARIES "true", "g.c", "int puts(const char *);\nint g(void) { return puts(\"\"); }\n", "g.c "},
        {"cc -shared -fPIC -xc++ g.c -o g.so && cc main.c f.c -o p", "g.c", "int g(void) { return 3; }\n", "[g.so] "},
        {OBJECTS "ar rc f.a f.o g.o && cc main.o f.a -o p", "f.c", "int g(void);\nint f(void) { return g(); }\n",
         "f.c g.c "},
        {OBJECTS "ar rc f.a f.o g.o && cc main.o f.a -o p", "f.c",
         "int g(void);\n__attribute__((weak)) int f(void) { return g(); }\n", "f.c g.c [p] "},
    };
    for (guint i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *file = g_build_filename("versions", "v", rows[i].file, NULL);
        g_auto(Built) built = built_in(scratch_with(RTS_WORDS(
            SOURCES, "src/g.c", "int g(void) { return 2; }\n", "src/build.sh", rows[i].script, file, rows[i].text,
            "subject.conf", "[subject]\nbuild = sh build.sh\nprogram = p\ncflags = -Wl,--no-as-needed\n")));
        g_autoptr(RtsBuild) build = build_version(&built, "v");
        assert_differences(built.base, build, rows[i].differences);
    }
}

static void links_say_what_else_may_use_our_names(G_GNUC_UNUSED void **state)
{
    skip_without("g++");
    skip_without("clang");
    const char *script =
        "cc -c main.c f.c && cc main.o f.o -o p && cc main.o f.o -Wl,--defsym=h=f -o alias && "
        "echo --wrap=g > r && cc main.o f.o -Wl,@r -o wrapped && "
        "c++ -c -xc++ /dev/null -o other.o && clang -c f.c -o clang.o && cc main.o clang.o other.o -o mixed";
    g_auto(Built) built = built_in(scratch_with(RTS_WORDS(SOURCES, "src/build.sh", script)));
    g_autoptr(GString) found = g_string_new(NULL);
    for (char **path = built.base->programs; *path != NULL; path++) {
        const RtsBuiltFile *file = find_file(built.base, *path);
        g_string_append_printf(found, "%s:%u%s%s ", *path, file->units->len, file->foreign ? " foreign" : "",
                               file->redirects ? " redirects" : "");
    }
    assert_string_equal(found->str, "alias:2 redirects mixed:2 foreign p:2 wrapped:2 redirects ");
    assert_contains(built.base->compiler, "clang version");
    assert_contains(built.base->compiler, "; ");
}

static void a_build_depends_on_what_it_read_and_sought_outside(G_GNUC_UNUSED void **state)
{
    static const char *const changes[] = {"echo >> second/outer.h", "touch first/outer.h"};
    for (guint i = 0; i < 2 * G_N_ELEMENTS(changes); i++) {
        g_autoptr(RtsScratch) outside = scratch_with(RTS_WORDS("first/other.h", "", "second/outer.h", ""));
        g_autofree char *settings = g_strdup_printf("[subject]\ncflags = -I%s/first -I%s/second\n%s", outside, outside,
                                                    i % 2 == 0 ? "" : "build = cc *.c -o p\nprogram = p\n");
        g_auto(Built) built = built_in(scratch_with(
            RTS_WORDS(SOURCES, "subject.conf", settings, "src/value.h", "#include <outer.h>\n#define value() 1\n")));
        g_autoptr(GBytes) saved = rts_dependencies_save(built.base->dependencies, NULL);
        assert_prints(outside, "touch first/other.h first/new.h", "");
        assert_true(rts_dependencies_hold(saved));
        assert_prints(outside, changes[i / 2], "");
        assert_false(rts_dependencies_hold(saved));
    }
}

static void select_all_and_say_why(gpointer folder)
{
    g_autoptr(Ran) ran = run_in(folder, RTS_WORDS("rtslab", "select", ".", "v"));
    write_file(folder, "selected", ran->out);
    write_file(folder, "said", ran->err);
}

static void ignore_event(G_GNUC_UNUSED const RtsEvent *event, G_GNUC_UNUSED gpointer data)
{
}

/* Under another watcher, Linux allows no second one. */
static void a_build_that_cannot_be_watched_selects_every_test(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_with(
        RTS_WORDS(SOURCES, "src/hide.c", "int chroot(const char *);\nint main(void) { chroot(\"/\"); return 0; }\n",
                  "src/build.sh", "cc hide.c -o hide && ./hide && cc main.c f.c -o p", "versions/v/README", ""));
    const char *check = "cat selected; grep -o 'build of the base cannot be watched (.*)' said";
    select_all_and_say_why(folder);
    assert_prints(folder, check, "1\n2\nbuild of the base cannot be watched (chroot)\n");
    rts_watch_end(rts_watch_start(select_all_and_say_why, folder, ignore_event, NULL));
    assert_prints(folder, check, "1\n2\nbuild of the base cannot be watched (seccomp)\n");
}

static void a_program_that_is_all_data_is_a_subject_too(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_with(
        RTS_WORDS(SOURCES, "src/build.sh", "cc -S main.c f.c && as main.s -o main.o && as f.s -o f.o && cc *.o -o p",
                  "versions/v/value.h", VALUE(2), "versions/w/README", ""));
    assert_prints(folder, "rtslab select . v; rtslab select . w; rtslab subject check . > /dev/null", "1\n2\n");
}

/* The script `show` runs in place of the assembler, and prints the words that gcc has read for it. */
static void response_files_are_read_as_gcc_reads_them(G_GNUC_UNUSED void **state)
{
    g_autoptr(gsl_rng) random = rts_random_new(1, "response files", NULL);
    g_autoptr(RtsScratch) folder = scratch_with(
        RTS_WORDS("show", "#!/bin/sh\nfor word; do case $word in W*) printf '<%s>' \"$word\"; esac; done\n"));
    assert_prints(folder, "chmod +x show", "");
    for (guint round = 0; round < 40; round++) {
        g_autoptr(GString) text = g_string_new("-Xassembler W");
        for (guint i = 0; i < 12; i++)
            g_string_append(
                text, RTS_WORDS("a", "\\", "'", "\"", "#", "$", "\r\n-Xassembler\tW")[rts_random_below(random, 7)]);
        write_file(folder, "inner", text->str);
        write_file(folder, "outer", "@inner");
        g_auto(GStrv) words = rts_words_expand((char *[]){"@outer", NULL}, folder);
        g_autoptr(GString) ours = g_string_new(NULL);
        for (guint i = 1; words[i - 1] != NULL && words[i] != NULL; i += 2)
            g_string_append_printf(ours, "<%s>", words[i]);
        g_autoptr(Ran) ran =
            run_in(folder, RTS_WORDS("gcc", "-wrapper", "./show", "-c", "-xassembler", "/dev/null", "@outer"));
        if (ran->status == 0 || strchr(text->str, '\\') == NULL)
            assert_string_equal(ours->str, ran->out);
    }
}

static void damaged_binaries_are_read_without_harm(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_with(RTS_WORDS(SOURCES));
    assert_prints(folder, "cc -c src/f.c && cc src/main.c f.o -o p", "");
    g_autoptr(gsl_rng) random = rts_random_new(1, "binaries", NULL);
    for (guint round = 0; round < 1000; round++) {
        g_autofree char *path = g_build_filename(folder, round % 2 == 0 ? "p" : "f.o", NULL), *bytes = NULL;
        gsize size = 0;
        assert_true(g_file_get_contents(path, &bytes, &size, NULL));
        for (guint i = 0; round >= 2 && i < 30; i++) { /* the tables are at both ends */
            const gsize at = rts_random_below(random, 1000);
            bytes[i % 2 == 0 ? at : size - 1 - at] = (char)rts_random_below(random, 256);
        }
        g_autoptr(GBytes) damaged = g_bytes_new(bytes, size);
        g_autoptr(RtsElf) elf = rts_elf_new(damaged);
        if (elf == NULL)
            continue;
        g_autoptr(GArray) symbols = rts_elf_symbols(elf);
        g_autoptr(GString) longer = rts_elf_with_section(elf, ".more", 0), names = g_string_new(NULL);
        for (guint i = 0; i < symbols->len; i++)
            g_string_append_printf(names, " %s:%d", RTS_ELF_SYMBOL(symbols, i)->name,
                                   RTS_ELF_SYMBOL(symbols, i)->is_defined);
        assert_int_not_equal(rts_elf_hash_image(elf, folder) + rts_elf_hash_loading(elf, folder), 0);
        assert_true(longer == NULL || longer->len > size);
        if (round < 2)
            assert_contains(names->str, round == 0 ? " printf:0" : " f:1");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_way_to_build_selects_sharply),
        cmocka_unit_test(a_compiler_cache_in_the_path_is_no_loop),
        cmocka_unit_test(what_units_do_not_account_for_is_in_the_outline),
        cmocka_unit_test(links_say_what_else_may_use_our_names),
        cmocka_unit_test(a_build_depends_on_what_it_read_and_sought_outside),
        cmocka_unit_test(a_build_that_cannot_be_watched_selects_every_test),
        cmocka_unit_test(a_program_that_is_all_data_is_a_subject_too),
        cmocka_unit_test(response_files_are_read_as_gcc_reads_them),
        cmocka_unit_test(damaged_binaries_are_read_without_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
