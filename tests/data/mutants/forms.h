static inline int is_odd(int n)
{
    return n & 1;
}

int other(int n);
