#include <stdio.h>
#include <stdlib.h>

static int table[3], shown, divisor = 1;
static char text[2];
static struct { unsigned a : 2, b : 2; } bits;

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    table[0] = 10;
    table[1] = 20;
    shown = 1;
    text[0] = 'a';
    bits.a = 1;
    bits.b = 1;
    if (n == 4)
        divisor = 0, shown = 2;
    table[2] = 5;
    if (n <= 2)
        printf("%d\n", table[n - 1]);
    if (n >= 3)
        printf("%d %s %d\n", shown, text, bits.a);
    return 0;
}
