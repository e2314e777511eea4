#include <stdio.h>
#include <stdlib.h>

static int limit = 3, other = 5;
extern int remote;
extern const int *through;

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 1)
        printf("%d\n", limit);
    if (n == 2)
        printf("%d\n", other);
    if (n == 3)
        printf("%d\n", remote);
    if (n == 4)
        printf("%d\n", *through);
    return 0;
}
