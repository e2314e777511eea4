#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int opterr = 1;
int gamma = 1;

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    printf("hello\n");
    if (n == 1)
        getopt(2, (char *[]){"x", "-z", NULL}, "a");
    return 0;
}
