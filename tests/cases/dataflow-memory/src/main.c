#include <stdio.h>
#include <stdlib.h>

struct pair { int left, right; };

int main(int argc, char **argv)
{
    int n = atoi(argv[1]);
    int row[2], x, *p = n == 1 ? &x : &row[1];
    struct pair a, b, *heap = malloc(sizeof *heap);
    x = 1;
    row[0] = 2;
    row[1] = 3;
    *p = 4;
    a.left = 5;
    a.right = 6;
    heap->left = 7;
    if (n <= 2)
        printf("%d %d\n", x, row[1]);
    if (n == 3)
        printf("%d\n", a.left + row[0]);
    if (n == 4)
        b = a;
    if (n == 5)
        printf("%d\n", heap->left);
    return 0;
}
