#include <stdio.h>

int limit = 10;
int scale(int);

int main(int argc, char **argv)
{
    printf("%d\n", argc > 1 ? scale(limit) : 1);
    return 0;
}
