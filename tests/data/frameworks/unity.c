#include "unity.h"

#include <setjmp.h>
#include <stdio.h>

static jmp_buf escape;
static int failed, failures;

void UnityDefaultTestRun(void (*Func)(void), const char *FuncName, const int FuncLineNum)
{
    printf("%d:%s\n", FuncLineNum, FuncName);
    if (setjmp(escape) == 0)
        Func();
    UnityConcludeTest();
}

void UnityAssertEqualNumber(long expected, long actual, const unsigned lineNumber)
{
    if ((failed = expected != actual))
        longjmp(escape, 1);
}

void UnityConcludeTest(void) { failures += failed; }
int UnityEnd(void) { return failures; }
