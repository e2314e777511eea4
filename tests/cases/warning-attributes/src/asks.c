int old(void);

int asks(void)
{
    return __builtin_has_attribute(old, deprecated);
}
