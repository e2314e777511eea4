#include <stdio.h>
#include <vendor.h>

int f(void);

int main(int argc, char **argv)
{
    if (argc == 2)
        printf("%d\n", f());
    if (argc == 3)
        printf("%d\n", from_vendor());
    return 0;
}
