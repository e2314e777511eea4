#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static atomic_int hits;
static int bump(void) { return atomic_fetch_add(&hits, 1) + 1; }

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 1)
        printf("%d\n", bump());
    if (n == 2)
        puts("two");
    return 0;
}
