#include "tests/support/support.h"

static void output_folder_and_environment(G_GNUC_UNUSED void **state)
{
    const RtsToolCall call = {.argv =
                                  RTS_WORDS("sh", "-c", "pwd; echo $WORD; cat; ls /proc/self/fd; echo no >&2; exit 1"),
                              .folder = "/usr",
                              .environment = (char *[]){"WORD=a b", NULL},
                              .highest_success = 1};
    g_autofree char *output = NULL;
    assert_true(rts_tool_run(&call, &output, NULL));
    assert_string_equal(output, "/usr\na b\n0\n1\n2\n3\n");
}

static void assert_fails(const char *const *argv, const char *message)
{
    g_autoptr(GError) error = NULL;
    assert_false(rts_tool_run(&(RtsToolCall){.argv = argv}, NULL, &error));
    assert_string_equal(error->message, message);
}

static void failures_name_their_cause(G_GNUC_UNUSED void **state)
{
    assert_fails(RTS_WORDS("sh", "-c", "echo out; echo why >&2; exit 1"), "sh failed:\nwhy");
    assert_fails(RTS_WORDS("sh", "-c", "echo out; exit 1"), "sh failed:\nout");
    assert_fails(RTS_WORDS("sh", "-c", "kill -s KILL $$"), "sh failed (Killed):\n");
    assert_fails(RTS_WORDS("no-such-tool"), "cannot run no-such-tool: No such file or directory");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(output_folder_and_environment),
        cmocka_unit_test(failures_name_their_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
