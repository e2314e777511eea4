#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

static int count;

static void first(void **state) { count++; }
static void second(void **state) { assert_int_equal(count, 1); }

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(first),
        cmocka_unit_test(second),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
