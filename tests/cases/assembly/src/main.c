#include <stdio.h>
#include <stdlib.h>

int counter = 1;
__asm__(".data\nmagic: .long 5\n.text");
extern int magic;

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 1)
        printf("%d\n", magic);
    if (n == 2) {
        register int copy;
        __asm__ volatile("" : "=r"(copy) : "0"(counter));
        printf("%d\n", copy);
    }
    return 0;
}
