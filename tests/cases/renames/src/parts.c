#include <stdio.h>

static int count;
struct pair { int left, right; };

static int twice(int n)
{
    static struct pair last;
    last.left += n;
    return 2 * last.left;
}

static const char *own_name(void) { return __func__; }

int bump(void) { return ++count; }
int double_of(int n) { return twice(n); }
const char *name(void) { return own_name(); }
