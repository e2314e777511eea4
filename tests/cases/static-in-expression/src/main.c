#include <stdio.h>

#define COUNT() ({ static int calls; printf("%d\n", ++calls); })

int main(int argc, char **argv)
{
    for (int i = 0; i < argc; i++) {
        if (i == 1)
            COUNT();
        else
            COUNT();
    }
    return 0;
}
