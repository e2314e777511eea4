#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

static jmp_buf back;
static void fail(int code) { longjmp(back, code); }

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    switch (setjmp(back)) {
    case 0:
        if (n <= 2)
            fail(n);
        puts("fine");
        break;
    case 1:
        puts("first");
        break;
    default:
        puts("second");
    }
    return 0;
}
