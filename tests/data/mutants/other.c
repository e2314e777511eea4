#define LIMITED
#include "forms.h"

int other(int n)
{
    return is_odd(n >> 1);
}
