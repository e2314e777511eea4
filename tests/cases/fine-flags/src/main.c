#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = atoi(argv[1]), unread;
    unread = n - 1;
    puts("done");
    return 0;
}
