#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    static void *const places[] = {&&one, &&two};
    if (n > 2)
        return 0;
    goto *places[n - 1];
    one:
    puts("one");
    return 0;
    two:
    puts("two");
    return 0;
}
