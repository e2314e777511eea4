#include <stdio.h>
#include <stdlib.h>

int twice(int number);

int main(int argc, char **argv)
{
    return argc > 1 && printf("%d\n", twice(atoi(argv[1]))) < 0;
}
