#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    switch (n) {
        static int count = 1;
    case 1:
        printf("%d\n", count);
    }
    if (n == 2) {
        { static int x; x++; }
        { static int x; printf("%d\n", x); }
    }
    return 0;
}
