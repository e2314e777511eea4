#include "unity.h"

#include <setjmp.h>
#include <stdio.h>

static jmp_buf *escape;
static int failed, failures;

void UnityDefaultTestRun(void (*Func)(void), const char *FuncName, const int FuncLineNum)
{
    printf("with_unity.c:%d:%s\n", FuncLineNum, FuncName);
    jmp_buf own, *outer = escape;
    escape = &own;
    if (setjmp(own) == 0)
        Func();
    escape = outer;
    UnityConcludeTest();
}

void UnityAssertEqualNumber(long expected, long actual, const unsigned lineNumber)
{
    if (expected != actual) {
        failed = 1;
        longjmp(*escape, 1);
    }
}

void UnityConcludeTest(void) { failures += failed, failed = 0; }
int UnityEnd(void) { return failures; }
