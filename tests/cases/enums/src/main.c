#include <stdio.h>
#include <stdlib.h>

enum colour { RED, GREEN, BLUE };
enum { LAST = BLUE + 1 };

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    enum colour c = RED;
    if (n == 1)
        printf("%d\n", c);
    if (n == 2)
        printf("%d\n", GREEN);
    if (n == 3)
        printf("%d\n", LAST);
    return 0;
}
