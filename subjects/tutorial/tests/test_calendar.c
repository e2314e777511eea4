#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "../dates.h"

static void ordinary_years(void **state)
{
    assert_true(is_leap_year(2024));
    assert_false(is_leap_year(2023));
}

static void centuries(void **state)
{
    assert_true(is_leap_year(2000));
    assert_false(is_leap_year(1900));
}

static void short_months(void **state)
{
    assert_int_equal(days_in_month(2023, 4), 30);
    assert_int_equal(days_in_month(2023, 11), 30);
}

static void february(void **state)
{
    assert_int_equal(days_in_month(2024, 2), 29);
    assert_int_equal(days_in_month(2023, 2), 28);
}

static void tomorrow(void **state)
{
    assert_int_equal(next_day((Date){2023, 5, 30}).day, 31);
}

static void end_of_month(void **state)
{
    assert_int_equal(next_day((Date){2023, 6, 30}).month, 7);
}

static void end_of_year(void **state)
{
    assert_int_equal(next_day((Date){2023, 12, 31}).year, 2024);
}

static void days_so_far(void **state)
{
    assert_int_equal(day_of_year((Date){2024, 12, 31}), 366);
}

static void weekdays(void **state)
{
    assert_int_equal(weekday((Date){2024, 1, 1}), 0);
    assert_int_equal(weekday((Date){2000, 3, 1}), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ordinary_years),
        cmocka_unit_test(centuries),
        cmocka_unit_test(short_months),
        cmocka_unit_test(february),
        cmocka_unit_test(tomorrow),
        cmocka_unit_test(end_of_month),
        cmocka_unit_test(end_of_year),
        cmocka_unit_test(days_so_far),
        cmocka_unit_test(weekdays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
