void work(double n)
{
    double unread;
    unread = 1 + n;
}
