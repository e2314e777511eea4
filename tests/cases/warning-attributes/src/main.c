#include <stdio.h>

int asks(void);
int twice(int n);

struct pair {
    char tag;
    int value;
};

int twice(int n)
{
    return 2 * n;
}

int main(int argc, char **argv)
{
    int count = argc;
    if (argc == 1)
        printf("%d\n", twice(count));
    else if (argc == 2)
        printf("%zu\n", sizeof(struct pair));
    else
        printf("%d\n", asks());
    return 0;
}
