#include <stdio.h>
#include <stdlib.h>

static int classify(int n)
{
    switch (n % 5) {
    case 0:
        puts("zero");
    case 1:
        puts("low");
        break;
    case 3:
        return 3;
    }
    switch (n) {
    case 7:
        puts("seven");
        break;
    default:
        puts("other");
    }
    return n;
}

static void stop_at(int n)
{
    if (n == 8)
        exit(1);
    puts("going on");
}

int main(int argc, char **argv)
{
    int n = atoi(argv[1]), left = n;
    while (left > 4) {
        left -= 2;
        if (left == 5)
            break;
        puts("again");
    }
    for (int i = 0; i < n; i++) {
        if (i % 2 == 0)
            continue;
        if (i == 5)
            goto done;
        printf("%d\n", i);
    }
    do
        left--;
    while (left > 1);
done:
    stop_at(n);
    if (classify(n) == 3)
        puts("three");
    else
        puts("not three");
    return 0;
}
