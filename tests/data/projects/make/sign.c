int NAME(void)
{
    return SIGN * 2;
}
