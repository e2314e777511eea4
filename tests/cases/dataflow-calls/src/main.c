#include <stdio.h>
#include <stdlib.h>

static int total, wanted;
static int pick(int first, int second) { return wanted == 1 ? first + second : 0; }
static int seven(void) { return 7; }
static void set(void) { total = 1; }
static void reset(void) { total = 0; }
static void show(void) { printf("%d\n", total); }

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    wanted = n;
    set();
    pick(1, 2);
    if (n == 2)
        printf("%d\n", seven());
    else
        seven();
    if (n == 3)
        show();
    return 0;
}
