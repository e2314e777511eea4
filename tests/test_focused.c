/* The ordering `focused`, on a program where it can be worked out by hand. */
#include "techniques/orderings/ordering.h"
#include "tests/support/selection.h"
#include "tests/support/subjects.h"

#define PROGRAM(statement)                                                                      \
    "int atoi(const char *);\nint main(int argc, char **argv)\n{\n    int n = atoi(argv[1]);\n" \
    "    if (n < 0)\n        return 0;\n    " statement "\n}\n"

/* Test 1 does not reach the change, and 2 cannot feel it. Of the others, 5 alone has its value, and the rest share one.
 */
static void the_rarest_candidate_comes_first(G_GNUC_UNUSED void **state)
{
    g_autoptr(RtsScratch) folder =
        scratch_with(RTS_WORDS("src/main.c", PROGRAM("return n > 0 ? n % 4 : 0;"), "versions/v1/main.c",
                               PROGRAM("return n > 0 ? n % 8 : 0;"), "pool.txt", "-1\n0\n2\n2\n6\n2\n"));
    g_autoptr(RtsRecord) record = record_of(folder);
    const RtsVersion *version = version_named(record, "v1");
    const RtsOrderingInput input = {.change = {record->base, version->program, record->profile, record->pool_size}};
    guint tests[] = {1, 0, 5, 4, 3, 2};
    assert_int_equal(rts_ordering_find("focused")->order(&input, NULL, tests, G_N_ELEMENTS(tests)),
                     G_N_ELEMENTS(tests));
    assert_memory_equal(tests, ((const guint[]){4, 5, 3, 2, 1, 0}), sizeof tests);
    g_autofree char *revealing = describe_tests(version->revealing);
    assert_string_equal(revealing, "5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_rarest_candidate_comes_first)};
    return cmocka_run_group_tests_name("focused", tests, NULL, NULL);
}
