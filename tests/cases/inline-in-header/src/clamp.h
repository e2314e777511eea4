static inline int clamp(int x) { return x > 5 ? 5 : x; }
