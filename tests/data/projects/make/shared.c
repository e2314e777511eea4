int shared(void)
{
    return 5;
}
