int sign(void) { return (char)200 > 0; }
