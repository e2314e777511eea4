#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    char word[3];
    int x;
    word[0] = 'a';
    word[1] = 0;
    word[2] = 'z';
    x = 1;
    if (n == 1)
        puts(word);
    if (n == 2)
        sscanf("5", "%d", &x);
    if (n >= 2 && n <= 3)
        printf("%d\n", x);
    return 0;
}
