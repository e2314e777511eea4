#include <stdio.h>
#include <stdlib.h>

__attribute__((optimize("trapv"))) int main(int argc, char **argv)
{
    int n = atoi(argv[1]), unread;
    unread = n - 1;
    puts("done");
    return 0;
}
