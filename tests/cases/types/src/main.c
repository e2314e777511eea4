#include <stdio.h>
#include <stdlib.h>

typedef int count;
struct inner { int a; };
struct outer { struct inner in; int b; };
struct flags { unsigned mode : 3; };
static struct outer *get(void);

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 1)
        printf("%d\n", (int)(count)70000);
    if (n == 2)
        printf("%d\n", (int)sizeof *get());
    if (n == 3) {
        struct flags f;
        f.mode = 6;
        printf("%d\n", f.mode);
    }
    return 0;
}
