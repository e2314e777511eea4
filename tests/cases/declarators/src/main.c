#include <stdio.h>
#include <stdlib.h>

typedef int (*handler)(int), number;
static int one(int x) { return 1; }
static int two(int x) { return 2; }
static int (*(pick)(int which))(int) { return which ? one : two; }
static int (*const current)(int) = one, (plain) = 3, *const through = &plain;
static struct cell { enum { EMPTY, FULL } state; } *const none = NULL;
static const int size = sizeof(struct hidden { int inside; });
static __typeof__(struct typed { int a; }) sample;
static int shape(enum { ROUND = 7 } kind) { return ROUND; }
static int skipping(int x)
{
    int unused = sizeof(enum { SKIPPED = 8 });
    return SKIPPED;
}

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 1)
        printf("%d %d\n", pick(1)(0), current(0));
    if (n == 2)
        printf("%d\n", *through);
    if (n == 3)
        printf("%d\n", FULL);
    if (n == 4)
        printf("%d\n", (int)sizeof(struct hidden));
    if (n == 5)
        printf("%d\n", (int)sizeof(struct typed));
    if (n == 6)
        printf("%d\n", shape(0));
    if (n == 7)
        printf("%d\n", (int)sizeof(number));
    if (n == 8)
        printf("%d\n", skipping(n));
    return 0;
}
