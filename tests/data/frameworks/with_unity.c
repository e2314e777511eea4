#include "unity.h"

int add(int a, int b), half(int n);
static int eight;

static void adds(void)
{
    TEST_ASSERT_EQUAL(3, add(1, 2)); /* EDIT */
}
static void halves(void) { TEST_ASSERT_EQUAL(4, half(eight)); }
static void nothing(void) {}
static void wrong(void) { TEST_ASSERT_EQUAL(0, 1); }
static void doubles(void)
{
    RUN_TEST(nothing);
    TEST_ASSERT_EQUAL(16, add(eight, eight));
}

int main(void)
{
    RUN_TEST(adds);
    eight = 8;
    RUN_TEST(halves);
    RUN_TEST(doubles);
    return UnityEnd();
}
