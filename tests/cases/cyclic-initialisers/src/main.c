#include <stdio.h>
#include <stdlib.h>

struct ring { const struct ring *next; int value; };
extern const struct ring b;
const struct ring a = {&b, 1};
const struct ring b = {&a, 2};

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 1)
        printf("%d\n", a.next->value);
    if (n == 2)
        printf("%d\n", b.next->value);
    return 0;
}
