/* The ordering `focused`, on a program where it can be worked out by hand. */
#include "techniques/orderings/ordering.h"
#include "tests/support/selection.h"
#include "tests/support/subjects.h"

#define PROGRAM(statement)                                                                      \
    "int atoi(const char *);\nint main(int argc, char **argv)\n{\n    int n = atoi(argv[1]);\n" \
    "    if (n < 0)\n        return 0;\n    " statement "\n}\n"

/* The tests come in the order 1, 0, and then from the last to the third. */
static void assert_order(const char *pool, const char *wanted, const char *wanted_revealing)
{
    g_autoptr(RtsScratch) folder =
        scratch_with(RTS_WORDS("src/main.c", PROGRAM("return n > 0 ? n % 4 : 0;"), "versions/v1/main.c",
                               PROGRAM("return n > 0 ? n % 8 : 0;"), "pool.txt", pool));
    g_autoptr(RtsRecord) record = record_of(folder);
    const RtsVersion *version = version_named(record, "v1");
    const RtsOrderingInput input = {.change = {record->base, version->program, record->profile, record->pool_size}};
    const guint count = record->pool_size;
    guint tests[10] = {1, 0};
    for (guint i = 2; i < count; i++)
        tests[i] = count + 1 - i;
    assert_int_equal(rts_ordering_find("focused")->order(&input, NULL, tests, count), count);
    char order[11] = "";
    for (guint i = 0; i < count; i++)
        order[i] = (char)('0' + tests[i]);
    assert_string_equal(order, wanted);
    g_autofree char *revealing = describe_tests(version->revealing);
    assert_string_equal(revealing, wanted_revealing);
}

/* The first test does not reach the change, and the second cannot feel it. Of the others, one alone has its value. */
static void the_rarest_candidate_comes_first(G_GNUC_UNUSED void **state)
{
    assert_order("-1\n0\n2\n2\n6\n2\n", "453210", "5");
}

/* The two tests with the value 2 are rarer than the three with 6, but not by a factor of the root of 2. */
static void alike_tests_take_turns_with_others(G_GNUC_UNUSED void **state)
{
    assert_order("-1\n0\n2\n2\n6\n6\n6\n", "3625410", "5 6 7");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_rarest_candidate_comes_first),
                                       cmocka_unit_test(alike_tests_take_turns_with_others)};
    return cmocka_run_group_tests_name("focused", tests, NULL, NULL);
}
