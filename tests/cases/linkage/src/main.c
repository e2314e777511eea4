#include <stdio.h>
#include <stdlib.h>

int answer(void), fallback(void), other(void);
extern int shared;
extern int optional(void) __attribute__((weak));

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 1)
        printf("%d\n", answer());
    if (n == 2)
        printf("%d\n", fallback());
    if (n == 3)
        printf("%d\n", shared);
    if (n == 4)
        printf("%d\n", optional ? optional() : 0);
    return 0;
}
