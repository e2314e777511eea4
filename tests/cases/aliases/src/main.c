#include <stdio.h>
#include <stdlib.h>

int first(void) { return 1; }
int second(void) { return 2; }
int pick(void) __attribute__((alias("first")));
int value = 3;
extern int same __attribute__((alias("value")));

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 1)
        printf("%d\n", pick());
    if (n == 2)
        printf("%d\n", same);
    if (n == 3) {
        value = 5;
        printf("%d\n", same);
    }
    return 0;
}
