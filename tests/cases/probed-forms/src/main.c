#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct bits { unsigned low : 3, high : 5; struct { int deep : 4; }; int row[2]; };
typedef int quad __attribute__((vector_size(16)));
void missing(void);
static struct bits make(void) { return (struct bits){.low = 1, .row = {[1] = 2}}; }
static int add(int count, ...)
{
    va_list list;
    va_start(list, count);
    int total = 0;
    while (count-- > 0)
        total += va_arg(list, int);
    va_end(list);
    return total;
}
static int first(int row[], int pick(int, ...)) { row++; return pick(1, row[-1]); }

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    struct bits b = make(), *p = &b;
    int *kept = (int[]){4, 5}, r[2] = {0};
    register int fast = n;
    quad q = {1, 2, 3, 4};
    _Complex double z = 1;
    long double big = 2;
    p->low++, --b.high, b.deep -= 1, (b.low) = b.low + 1;
    q[1] = 1[r] = ++(fast);
    __real__ z += 2;
    if (0 && n)
        missing();
    do
        r[0]++;
    while (0);
    for (;;)
        if (big > 1 || z != 0)
            break;
    printf("%d %d %d %d %d %g\n", b.low + b.high + b.deep, make().row[1], kept[1], q[1], first(r, add), __real__ z);
    if (n == 1)
        puts("one");
    return 0;
}
