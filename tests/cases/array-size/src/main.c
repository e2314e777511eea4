#include <stdio.h>
#include <stdlib.h>

static const int table[] = {1, 2, 3};

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    if (n == 1)
        printf("%d\n", (int)sizeof table);
    if (n == 2) {
        char word[] = "abc";
        printf("%d\n", (int)sizeof word);
    }
    if (n == 3) {
        int length = n;
        char line[length];
        length++;
        printf("%d\n", (int)sizeof line);
    }
    return 0;
}
