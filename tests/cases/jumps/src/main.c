#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    for (int i = 0; i < 3; i++) {
        if (n == 1 && i == 1)
            continue;
        if (n == 2)
            goto out;
        putchar('x');
    }
    puts("end");
    out:
    puts("out");
    return 0;
}
