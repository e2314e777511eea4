/* What tests touch in the build, and what they depend on outside it. */
#include "core/profile.h"
#include "tests/support/rig.h"

#include <sys/prctl.h>

static const char script[] =
    "mkdir data lib; echo a > data/a; echo b > data/b; ln -s data/b link; echo 'echo' > run.sh\n"
    "cc -shared -fPIC \"$DATA/library.c\" -o lib/libanswer.so; cp lib/libanswer.so data/plugin\n"
    "cc $FLAGS \"$DATA/files.c\" -Wl,--no-as-needed -Llib -lanswer -o program; cp program helper";

static void assert_touches(const Rig *rig, const char *path, const char *touched, const char *read)
{
    const RtsTouches *touches = rts_touches_at(rig->baseline->touches, path, rig->baseline->flaky->pool_size);
    assert_tests(touches->touched, touched);
    assert_tests(touches->read, read);
}

static void each_test_has_its_own_touches(void **mode)
{
    g_autoptr(Rig) rig =
        rig_new(&(RigPlan){.script = script,
                           .pool = "read words\nread ../program/data/a\nlook ../program/data/a\n"
                                   "clock,read ../program/link\nread ../program/missing/file\n"
                                   "list ../program/data\nload ../program/data/plugin\n"
                                   "$PROGRAM none < ../program/data/b; :\n"
                                   "cd ${PROGRAM%/*}; env -i LD_LIBRARY_PATH=lib ./helper read helper\n"
                                   ": $PROGRAM; sh ../program/run.sh\n",
                           .mode = *mode});
    assert_touches(rig, "program", "1 2 3 4 5 6 7 8", "");
    assert_touches(rig, "lib/libanswer.so", "1 2 3 4 5 6 7 8 9", "");
    assert_touches(rig, "data/a", "2 3", "2");
    assert_touches(rig, "link", "4", "");
    assert_touches(rig, "data/b", "4 8", "4 8");
    assert_touches(rig, "missing", "5", "");
    assert_touches(rig, "data", "6", "6");
    assert_touches(rig, "data/plugin", "7", "");
    assert_touches(rig, "helper", "9", "9");
    assert_touches(rig, "run.sh", "10", "10");
    assert_tests(rig->baseline->unwatched, "");
}

static gboolean is_changed_by(const RtsBuild *build, const char *folder, const char *command)
{
    g_autoptr(GBytes) saved = rts_dependencies_save(build->dependencies, NULL);
    assert_true(rts_dependencies_hold(saved));
    g_free(output_in(folder, RTS_WORDS("sh", "-ec", command)));
    return !rts_dependencies_hold(saved);
}

static void outside_files_are_dependencies(void **command)
{
    g_autoptr(RtsScratch) outside = scratch_new();
    write_file(outside, "read", "");
    write_file(outside, "fed", "");
    write_file(outside, "linked/file", "");
    g_autofree char *prepare = g_strdup_printf("ln -s %s/linked .", outside);
    g_autofree char *pool =
        g_strdup_printf("read %s/read\nclock,look %s/missing\nnone < %s/fed\n", outside, outside, outside);
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.source = "files.c", .pool = pool, .prepare = prepare});
    assert_false(is_changed_by(&rig->base, outside, "touch other"));
    assert_true(is_changed_by(&rig->base, outside, *command));
}

static void a_version_has_its_own_dependencies(void **mode)
{
    g_autoptr(RtsScratch) outside = scratch_new();
    g_autofree char *pool = g_strdup_printf("none words %s/new\n", outside);
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.source = "files.c", .pool = pool, .mode = *mode});
    assert_reveals(rig, &rig->version, "");
    assert_true(is_changed_by(&rig->version, outside, "touch new"));
    assert_false(is_changed_by(&rig->base, outside, "rm new"));
}

static void what_cannot_be_watched_is_known(G_GNUC_UNUSED void **state)
{
    if (prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0) != 0)
        skip();
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.source = "files.c", .pool = "none\nhide\nshy\nclock words shy\n"});
    assert_tests(rig->baseline->unwatched, "2 3");
    assert_tests(rig->baseline->flaky, "");
    assert_non_null(rts_dependencies_blind_spot(rig->base.dependencies));
    assert_reveals(rig, &rig->version, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(each_test_has_its_own_touches, "fresh"),
        cmocka_unit_test_prestate(each_test_has_its_own_touches, "in-process"),
        cmocka_unit_test_prestate(outside_files_are_dependencies, "echo more > read"),
        cmocka_unit_test_prestate(outside_files_are_dependencies, "touch missing"),
        cmocka_unit_test_prestate(outside_files_are_dependencies, "echo more > fed"),
        cmocka_unit_test_prestate(outside_files_are_dependencies, "echo more > linked/file"),
        cmocka_unit_test_prestate(outside_files_are_dependencies, "touch linked/new"),
        cmocka_unit_test_prestate(a_version_has_its_own_dependencies, "fresh"),
        cmocka_unit_test_prestate(a_version_has_its_own_dependencies, "fork"),
        cmocka_unit_test_prestate(a_version_has_its_own_dependencies, "in-process"),
        cmocka_unit_test(what_cannot_be_watched_is_known),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
