/* Watching sees each file that any descendant uses, and dependencies hold exactly while those files are unchanged. */
#include "harness/watch/dependencies.h"
#include "tests/support/subjects.h"

typedef struct {
    const char *folder, *script;
    GString *events; /* within the folder, each as " KIND:PATH " */
    RtsDependencies *dependencies;
} Watched;

static void watched_clear(Watched *watched)
{
    g_string_free(watched->events, TRUE);
    rts_dependencies_free(watched->dependencies);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Watched, watched_clear)

static void start(gpointer data)
{
    const Watched *watched = data;
    ran_free(run_in(watched->folder, RTS_WORDS("sh", "-c", watched->script)));
}

static void note(const RtsEvent *event, gpointer data)
{
    static const char *const kinds[] = {"look", "read", "execute", "create"};
    Watched *watched = data;
    const char *path = rts_path_within(event->path, watched->folder);
    if (g_strcmp0(path, "stood-in-for") == 0 && event->stand_in != NULL)
        *event->stand_in = "/bin/sh";
    if (event->kind == RTS_EVENT_BLIND)
        g_string_append_printf(watched->events, " blind:%s ", event->path);
    else if (path != NULL)
        g_string_append_printf(
            watched->events, " %s:%s ",
            event->kind == RTS_EVENT_READ && rts_event_is_loading(event) ? "load" : kinds[event->kind], path);
    rts_dependencies_add(watched->dependencies, event);
}

static Watched watch(const char *folder, const char *script)
{
    Watched watched = {folder, script, g_string_new(NULL), rts_dependencies_new()};
    rts_watch_end(rts_watch_start(start, &watched, note, &watched));
    return watched;
}

static RtsScratch *scratch_with_files(void)
{
    RtsScratch *folder =
        scratch_with(RTS_WORDS("data/one", "1", "data/two", "2", "other", "", "script", "#!./shell\n"));
    g_free(output_in(folder, RTS_WORDS("sh", "-c", "ln -s data link; cp /bin/sh shell; chmod +x script")));
    return folder;
}

static void every_way_to_a_file_is_seen(G_GNUC_UNUSED void **state)
{
    static const char *const rows[][2] = {
        {"cat data/one", " read:data/one "},
        {"cd data && env -i /bin/sh -c '/bin/cat ./one'", " read:data/one "},
        {"(cat link/one &) | cat", " look:link  read:data/one "},
        {"cat data/../data/one", " look:data  read:data/one "},
        {"cat /proc/self/cwd/data/one", " read:data/one "},
        {"test -e data/one", " look:data/one "},
        {"cat missing/deep/file", " look:missing "},
        {"echo data/*", " read:data "},
        {"find . -name nothing", " read:data "},
        {"./script", " execute:script  execute:shell "},
        {"test -r stood-in-for && cmp stood-in-for shell && cat data/one", " read:data/one "},
        {"echo > new", " create:new "},
        {"mv data moved", " read:data/two "},
        {"LD_PRELOAD=$PWD/data/one /bin/true", " load:data/one "},
    };
    for (guint i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(RtsScratch) folder = scratch_with_files();
        g_auto(Watched) watched = watch(folder, rows[i][0]);
        assert_contains(watched.events->str, rows[i][1]);
        assert_null(strstr(watched.events->str, ":other "));
        assert_null(strstr(watched.events->str, "blind"));
    }
}

static void a_dependency_holds_until_it_changes(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *use, *change;
        gboolean holds;
    } rows[] = {
        {"cat data/one", "echo 3 > data/two; touch data/three", TRUE},
        {"cat data/one", "echo 3 > data/one", FALSE},
        {"cat data/one", "cp -p data/one kept; sleep 0.02; printf 3 > data/one; touch -r kept data/one", FALSE},
        {"cat data/one", "chmod +x data/one", FALSE},
        {"cat data/one", "rm data/one", FALSE},
        {"cat link/one", "cp -a data copy; ln -sfn copy link", FALSE},
        {"cat missing/file", "mkdir missing", FALSE},
        {"ls data", "sleep 0.02; touch data/three", FALSE},
        {"test -d data", "touch data/three", TRUE},
        {"echo 1 > made; cat made", "rm made", TRUE},
        {"./script", "cp /bin/cat shell", FALSE},
    };
    for (guint i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(RtsScratch) folder = scratch_with_files();
        g_auto(Watched) watched = watch(folder, rows[i].use);
        g_autoptr(GBytes) saved = rts_dependencies_save(watched.dependencies, NULL);
        assert_true(rts_dependencies_hold(saved));
        g_free(output_in(folder, RTS_WORDS("sh", "-c", rows[i].change)));
        if (rts_dependencies_hold(saved) != rows[i].holds)
            fail_msg("after '%s' and '%s'", rows[i].use, rows[i].change);
    }
}

static void a_file_seen_in_two_states_never_holds(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_with_files();
    g_auto(Watched) before = watch(folder, "cat data/one");
    write_file(folder, "data/one", "longer");
    g_auto(Watched) after = watch(folder, "cat data/one");
    rts_dependencies_add_all(after.dependencies, before.dependencies);
    g_autoptr(GBytes) saved = rts_dependencies_save(after.dependencies, NULL);
    assert_false(rts_dependencies_hold(saved));
}

static void a_variable_holds_until_it_changes(G_GNUC_UNUSED void **state)
{
    for (const char *const *name = RTS_WORDS("RTS_TEST_VARIABLE", "*"); *name != NULL; name++) {
        g_autoptr(RtsDependencies) dependencies = rts_dependencies_new();
        rts_dependencies_add_variables(dependencies, RTS_WORDS(*name));
        g_autoptr(GBytes) saved = rts_dependencies_save(dependencies, NULL);
        g_setenv("COLUMNS", *name, TRUE);
        assert_true(rts_dependencies_hold(saved));
        g_setenv("RTS_TEST_VARIABLE", *name, TRUE);
        assert_false(rts_dependencies_hold(saved));
    }
}

static void a_call_that_hides_files_is_a_blind_spot(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder =
        scratch_with(RTS_WORDS("ring.c", "#include <sys/syscall.h>\n#include <unistd.h>\n"
                                         "int main(void) { return syscall(SYS_io_uring_setup, 0, 0) > 0; }\n"));
    g_free(output_in(folder, RTS_WORDS("cc", "ring.c")));
    g_auto(Watched) watched = watch(folder, "./a.out");
    assert_string_equal(rts_dependencies_blind_spot(watched.dependencies), "io_uring_setup");
    g_autoptr(GBytes) saved = rts_dependencies_save(watched.dependencies, NULL);
    assert_false(rts_dependencies_hold(saved));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_to_a_file_is_seen),
        cmocka_unit_test(a_dependency_holds_until_it_changes),
        cmocka_unit_test(a_file_seen_in_two_states_never_holds),
        cmocka_unit_test(a_variable_holds_until_it_changes),
        cmocka_unit_test(a_call_that_hides_files_is_a_blind_spot),
    };
    return cmocka_run_group_tests_name("watch", tests, NULL, NULL);
}
