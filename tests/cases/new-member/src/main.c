#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    int first;
    union {
        int second;
        unsigned char low;
    };
} Inner;

struct outer {
    int count;
    Inner *inner;
};

static int storage[16] = {1, 2, 3, 4, 5, 6, 7, 8};
static const size_t sizes[] = {sizeof(Inner)};

static int sum(Inner whole) { return whole.first; }

int main(int argc, char **argv)
{
    struct outer outer = {7, (Inner *)storage};
    switch (atoi(argv[1])) {
    case 1:
        return outer.count;
    case 2:
        return outer.inner->first;
    case 3:
        return outer.inner->low;
    case 4:
        return outer.inner[1].first;
    case 5:
        return sizeof *outer.inner;
    case 6:
        return sizes[0];
    case 7:
        *(Inner *)&storage[4] = *outer.inner;
        return storage[6];
    case 8:
        return sum(*outer.inner);
    case 9:
        return ({ char bytes[sizeof(Inner)]; (int)sizeof bytes; });
    }
    return 0;
}
