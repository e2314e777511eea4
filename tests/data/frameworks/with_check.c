#include <check.h>

int add(int a, int b), half(int n);

START_TEST(adds)
{
    ck_assert_int_eq(add(1, 2), 3); /* EDIT */
}
END_TEST

START_TEST(halves) { ck_assert_int_eq(half(8), 4); }
END_TEST

int main(void)
{
    Suite *suite = suite_create("numbers");
    TCase *core = tcase_create("core");
    tcase_add_test(core, adds);
    tcase_add_test(core, halves);
    suite_add_tcase(suite, core);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_NORMAL);
    return srunner_ntests_failed(runner);
}
