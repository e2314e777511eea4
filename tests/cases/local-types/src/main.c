#include <stdio.h>
#include <stdlib.h>

static int g = 5;

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 1) {
        int c;
        c = 300;
        printf("%d\n", c);
    }
    if (n == 2) {
        int x;
        x = 1;
        { x = 2; }
        printf("%d\n", x);
    }
    if (n == 3) {
        { g = 6; }
        printf("%d\n", g);
    }
    return 0;
}
