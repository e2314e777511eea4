#include <stdio.h>
#include <stdlib.h>

static int g;
static void change(void) { g = 7; }

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    int x = n;
    if (x == 9 || g == 9)
        puts("nine");
    if (n == 1)
        x = 7;
    if (n == 2)
        change();
    puts("end");
    return 0;
}
