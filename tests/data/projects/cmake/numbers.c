int twice(int number)
{
    return 2 * number;
}

int half(int number)
{
    return number / 2;
}
