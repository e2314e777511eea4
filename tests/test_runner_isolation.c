/* A test that misbehaves harms no other test, and nothing of the user's. */
#include "tests/support/rig.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

/* Reveals the version if, and only if, all is as it was at first. */
#define CHECK                                                                                            \
    "test \"$(cat words ../inputs/sub/deep near far; ls -A . sub ..; stat -c %a words)\" = \"$(printf '" \
    "one two three\\ndeep\\ndeep\\nmine\\n.:\\nfar\\nnear\\nsub\\nwords\\n\\n..:\\ninputs\\nprogram\\n"  \
    "\\nsub:\\ndeep\\n644')\" && test -L near && $PROGRAM 0 1\n"

static void writes_are_undone(G_GNUC_UNUSED void **state)
{
    const char *const vandals[] = {
        "echo x >> words; echo y > sub/deep; mkdir -p new/er; touch new/er/file",
        "echo x > far; echo y > near; chmod 0 words sub",
        "mv words sub/deep; mv sub other; echo x > other/deep",
        "touch ../stray $HOME/.rc $TMPDIR/temporary; ln words ../link; echo x > ../link",
        "ln words link; echo x >> link; rm link",
        "rm -rf ../inputs ../program",
        "rm sub/deep; rmdir sub; ln -s .. sub; rm words; mkdir words",
        "cd ../..; mv home away; mkdir home",
        "seq 6000 | xargs touch", /* more events than the kernel keeps */
    };
    g_autoptr(GString) pool = g_string_new(NULL);
    for (guint i = 0; i < G_N_ELEMENTS(vandals); i++)
        g_string_append_printf(pool, ": $PROGRAM; %s\n%s", vandals[i], CHECK);
    g_autoptr(Rig) rig = rig_new(&(RigPlan){
        .source = "endings.c",
        .pool = pool->str,
        .prepare = "mkdir sub; echo deep > sub/deep; echo mine > ../mine; ln -s sub/deep near; ln -s $PWD/../mine far\n"
                   "chmod 644 words"});
    assert_reveals(rig, &rig->version, "2 4 6 8 10 12 14 16 18");
    g_autofree char *users = output_in(rig->subject->folder, RTS_WORDS("cat", "mine", "inputs/words", "inputs/near"));
    assert_string_equal(users, "mine\none two three\ndeep\n");
}

/* The processes in question hold a lock on the file for as long as they live. */
static gboolean is_locked(const char *path)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const gboolean is_held = flock(file, LOCK_EX | LOCK_NB) != 0;
    close(file);
    return is_held;
}

static void await_lock(const char *path, gboolean is_held)
{
    for (guint i = 0; i < 6000 && is_locked(path) != is_held; i++)
        g_usleep(10000);
    assert_int_equal(is_locked(path), is_held);
}

static void children_are_killed(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder = scratch_new();
    write_file(folder, "lock", "");
    g_autofree char *lock = g_build_filename(folder, "lock", NULL);
    g_autofree char *pool = g_strdup_printf("exec 9< '%s'; flock -s 9; sleep 600 & setsid sleep 600 & $PROGRAM 0\n"
                                            "(sleep 0.01; while :; do echo late | tee words; done) >&2 & $PROGRAM 0\n"
                                            "sleep 0.03; cat words; $PROGRAM 0\n",
                                            lock);
    g_autoptr(Rig) rig = rig_new(&(RigPlan){.source = "endings.c", .pool = pool});
    assert_reveals(rig, &rig->version, "");
    assert_tests(rig->baseline->flaky, "");
    assert_false(is_locked(lock));
}

static void run_as_test(const char *lock)
{
    g_autofree char *pool =
        g_strdup_printf("trap '' INT; exec 9< '%s'; setsid sleep 600 & flock -s 9; $PROGRAM hang\n", lock);
    rig_new(&(RigPlan){.source = "endings.c", .pool = pool, .settings = "time-limit = 600\n"});
}

static void run_as_build(const char *lock)
{
    const RtsToolCall call = {.argv = RTS_WORDS("sh", "-c", "exec 9< \"$0\"; sleep 600 & flock -s 9; wait", lock)};
    rts_tool_run(&call, NULL, NULL);
}

static void assert_nothing_outlives(void (*run)(const char *lock), int signal_number)
{
    g_autoptr(RtsScratch) folder = scratch_new();
    write_file(folder, "lock", "");
    g_autofree char *lock = g_build_filename(folder, "lock", NULL);
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGINT, SIG_DFL);
        run(lock);
        _exit(1);
    }
    await_lock(lock, TRUE);
    kill(child, signal_number);
    int status = 0;
    waitpid(child, &status, 0);
    assert_true(WIFSIGNALED(status));
    await_lock(lock, FALSE);
}

static void no_process_outlives_us(G_GNUC_UNUSED void **state)
{
    assert_nothing_outlives(run_as_test, SIGINT);
    assert_nothing_outlives(run_as_test, SIGKILL);
    assert_nothing_outlives(run_as_build, SIGINT);
    assert_nothing_outlives(run_as_build, SIGKILL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_process_outlives_us),
        cmocka_unit_test(writes_are_undone),
        cmocka_unit_test(children_are_killed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
