#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int level = 1;

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 1)
        printf("%d\n", *(int *)dlsym(dlopen(NULL, RTLD_NOW), "level"));
    return 0;
}
