#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    int rounds = (n + 1) / 2;
    switch (n % 2) {
    case 0:
        do {
            putchar('a');
    case 1:
            putchar('b');
        } while (--rounds > 0);
    }
    return 0;
}
