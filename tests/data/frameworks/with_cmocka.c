#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

int add(int a, int b), half(int n);
static int ready;

static int prepare(void **state) { return !(ready = 1); }
static void adds(void **state)
{
    assert_int_equal(add(1, 2), 3); /* EDIT */
}
static void halves(void **state) { assert_int_equal(half(8), 4); }
static void prepared(void **state) { assert_true(ready); }
static void broken(void **state) { fail(); }

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(adds),
        cmocka_unit_test(halves),
        cmocka_unit_test_setup(prepared, prepare),
        cmocka_unit_test(broken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
