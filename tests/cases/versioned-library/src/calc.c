const char *version(void)
{
    return VERSION;
}

int twice(int n)
{
    return 2 * n;
}
