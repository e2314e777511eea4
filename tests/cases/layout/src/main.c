#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

struct first { char c; int i; };
struct second { char c; int i; };
typedef struct { char c; long l; } third;
enum { BOUND = 8 };
static _Alignas(BOUND) char buffer[3];

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 1)
        printf("%d\n", (int)sizeof(struct first));
    if (n == 2)
        printf("%d\n", (int)offsetof(struct second, i));
    if (n == 3)
        printf("%d\n", (int)sizeof(third));
    if (n == 4)
        printf("%d\n", (int)__alignof__(buffer));
    return 0;
}
