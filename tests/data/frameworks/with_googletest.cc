#include <gtest/gtest.h>

extern "C" int add(int a, int b), half(int n);

TEST(Numbers, Adds) { EXPECT_EQ(add(1, 2), 3); }
TEST(Numbers, Halves) { EXPECT_EQ(half(8), 4); }
TEST(Numbers, DISABLED_Never) { FAIL(); }
