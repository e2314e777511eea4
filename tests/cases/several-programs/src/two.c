#include <stdio.h>

int limit = 20;
int scale(int);

int main(int argc, char **argv)
{
    printf("%d\n", argc > 1 ? scale(limit) : 2);
    return 0;
}
