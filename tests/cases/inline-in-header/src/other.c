#include "clamp.h"
int far(int x) { return clamp(x); }
