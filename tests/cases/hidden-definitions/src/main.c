#include <stdio.h>
#include <stdlib.h>

const char *where(void);
static char padding[sizeof(enum { HIDDEN = 1 })];
struct __attribute__((aligned(4))) marked { char c[4]; };

static int later(int n)
{
    struct outer { struct inner *in; } outer;
    struct inner { unsigned char value; };
    outer.in = malloc(8);
    outer.in->value = n;
    return outer.in->value;
}

static int attributed(void) { return sizeof(struct __attribute__((unused)) marked); }

static int packed(void) { return sizeof(struct { char c; int i; }); }

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 1)
        printf("%d\n", later(300));
    if (n == 2)
        printf("%d\n", packed());
    if (n == 3)
        printf("%d\n", HIDDEN);
    if (n == 4)
        printf("%d\n", attributed());
    if (n == 5)
        puts(where());
    return 0;
}
