#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 1)
        puts("one");
    if (n >= 3) {
        puts("many");
        if (n == 4)
            puts("four");
    }
    return 0;
}
