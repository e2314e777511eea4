int remote = 7;
static const int hidden = 8;
const int *through = &hidden;
