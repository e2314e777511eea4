/* Loops, branches, calls and recursion, and no input or output to speak of. The argument is the number of rounds. */
#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 50000 };

static unsigned numbers[SIZE];

static void swap(unsigned *a, unsigned *b)
{
    const unsigned held = *a;
    *a = *b;
    *b = held;
}

static void sort(unsigned *items, int count)
{
    if (count < 2)
        return;
    int smaller = 0;
    for (int i = 1; i < count; i++)
        if (items[i] < items[0])
            swap(&items[++smaller], &items[i]);
    swap(&items[0], &items[smaller]);
    sort(items, smaller);
    sort(items + smaller + 1, count - smaller - 1);
}

static int count_primes(void)
{
    static char is_multiple[SIZE * 4];
    int count = 0;
    for (int i = 2; i < SIZE * 4; i++) {
        if (is_multiple[i])
            continue;
        count++;
        for (int multiple = 2 * i; multiple < SIZE * 4; multiple += i)
            is_multiple[multiple] = 1;
    }
    return count;
}

static unsigned interpret(void)
{
    unsigned value = 1;
    for (int i = 0; i < SIZE * 8; i++) {
        switch (numbers[i % SIZE] % 4) {
        case 0:
            value += 7;
            break;
        case 1:
            value *= 3;
            break;
        default:
            value = value % 2 == 0 && value > 9 ? value / 2 : value + 1;
        }
    }
    return value;
}

int main(int argc, char **argv)
{
    unsigned seed = 1, sum = 0;
    for (int round = atoi(argv[argc - 1]); round > 0; round--) {
        for (int i = 0; i < SIZE; i++)
            numbers[i] = (seed = seed * 1103515245 + 12345) >> 8;
        sort(numbers, SIZE);
        sum += count_primes() + interpret();
    }
    printf("%u\n", sum);
    return 0;
}
