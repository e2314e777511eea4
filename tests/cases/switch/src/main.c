#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    switch (n) {
    case 1:
        puts("one");
        break;
    case 2:
        puts("two");
        __attribute__((fallthrough));
    case 3 ... 4:
        puts("few");
        break;
    }
    return 0;
}
