/* A stand-in for Unity, which Debian does not package: the names that rtslab knows it by, and no more. */
void UnityDefaultTestRun(void (*Func)(void), const char *FuncName, const int FuncLineNum);
void UnityAssertEqualNumber(long expected, long actual, const unsigned lineNumber);
void UnityConcludeTest(void);
int UnityEnd(void);

#define RUN_TEST(function) UnityDefaultTestRun(function, #function, __LINE__)
#define TEST_ASSERT_EQUAL(expected, actual) UnityAssertEqualNumber((expected), (actual), (unsigned)(__LINE__))
