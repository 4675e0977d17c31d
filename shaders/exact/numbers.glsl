// What the parts of the exact test hand to each other, and how they take an f32 apart.
// Inputs are read by their bits, since a device may take a subnormal for zero.

struct ExactPair { vec3 origin; vec3 direction; vec3 a; vec3 b; vec3 c; };

// value × 2^exponent, where |value| is 0 or in [1, 2). Its sign is exact, and its size is within 2⁻²⁰.
struct ExactNumber { float value; int exponent; };

// The determinant, and its product with the weight of each vertex and with t. Only the sign of `a` counts.
struct ExactProducts { ExactNumber det; ExactNumber a; ExactNumber b; ExactNumber c; ExactNumber t; };

// units × 2^exponent. The true distance is a little above that, equal or below, as `side` is 1, 0 or −1.
struct ExactDistance { int units; int exponent; int side; };

// An f32 is its significand × 2^(its exponent − EXACT_BIAS).
const int EXACT_BIAS = 150;

ivec3 exact_exponents(vec3 x) {
    return max((floatBitsToInt(x) >> 23) & 0xff, 1);
}

ivec3 exact_significands(vec3 x) {
    ivec3 bits = floatBitsToInt(x), minus = bits >> 31;
    ivec3 size = (bits & 0x7fffffff) - ((exact_exponents(x) - 1) << 23);
    return (size ^ minus) - minus;
}

int exact_greatest(ivec3 v) {
    return max(max(v.x, v.y), v.z);
}

int exact_top_exponent(ExactPair pair) {
    vec3 sizes = max(max(abs(pair.origin), abs(pair.a)), max(abs(pair.b), abs(pair.c)));
    return exact_exponents(vec3(max(max(sizes.x, sizes.y), sizes.z))).x;
}

float exact_power_of_two(int exponent) {
    return intBitsToFloat((exponent + 127) << 23);
}

// x × 2^exponent, except that it stops short of vanishing, so that the sign survives.
float exact_shift(float x, int exponent) {
    return x * exact_power_of_two(clamp(exponent, -100, 100));
}

// x × 2^exponent, for an x that is not subnormal.
ExactNumber exact_number(float x, int exponent) {
    int bits = floatBitsToInt(x), own = ((bits >> 23) & 0xff) - 127;
    return x == 0.0 ? ExactNumber(0.0, 0) : ExactNumber(intBitsToFloat(bits - (own << 23)), exponent + own);
}
