static inline int is_odd(int n)
{
#ifdef LIMITED
    n = n < 3 ? n : 3;
#endif
    return n & 1;
}

int other(int n);
