#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int half(int number);

int main(int argc, char **argv)
{
    if (argc != 2 || strcmp(argv[1], "it's; odd") != 0 || fopen("check_half.c", "r") == NULL)
        return 2;
    return half(atoi(getenv("NUMBER"))) != 4;
}
