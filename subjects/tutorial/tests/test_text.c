#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "../dates.h"

static Date date;

static const char *ordinal(int day)
{
    static char text[8];
    write_ordinal(day, text, sizeof text);
    return text;
}

static void with_dashes(void **state)
{
    assert_true(parse_date("2023-07-31", &date));
    assert_int_equal(date.month, 7);
}

static void with_dots(void **state)
{
    assert_true(parse_date("1.12.2023", &date));
    assert_int_equal(date.day, 1);
}

static void no_such_month(void **state)
{
    assert_false(parse_date("2023-13-01", &date));
}

static void no_such_day(void **state)
{
    assert_false(parse_date("2023-02-29", &date));
}

static void no_date(void **state)
{
    assert_false(parse_date("tomorrow", &date));
}

static void first_days(void **state)
{
    assert_string_equal(ordinal(1), "1st");
    assert_string_equal(ordinal(22), "22nd");
    assert_string_equal(ordinal(3), "3rd");
}

static void teens(void **state)
{
    assert_string_equal(ordinal(12), "12th");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(with_dashes),
        cmocka_unit_test(with_dots),
        cmocka_unit_test(no_such_month),
        cmocka_unit_test(no_such_day),
        cmocka_unit_test(no_date),
        cmocka_unit_test(first_days),
        cmocka_unit_test(teens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
