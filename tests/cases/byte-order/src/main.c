#pragma scalar_storage_order big-endian
#pragma scalar_storage_order default
union word {
    int whole;
    char bytes[4];
};

int main(int argc, char **argv)
{
    static union word word;
    if (argc > 1)
        word.whole = 1;
    return word.bytes[0];
}
