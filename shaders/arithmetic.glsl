// The operations that differ between `native` and `strict` arithmetic.
//
// Under `strict` the host also marks every sum and product as `precise`, so none is fused or
// reordered. What is left to the driver is spelled out here.

// Drivers may assume that infinity and NaN never occur, so look at the bits.
bool is_finite(float x) {
    return (floatBitsToUint(x) & 0x7f800000u) != 0x7f800000u;
}

float largest(vec3 v) {
    return max(max(abs(v.x), abs(v.y)), abs(v.z));
}

// The biased exponent, and the significand as an integer in [2^23, 2^24).
int exponent_of(float x) { return int((floatBitsToUint(x) >> 23) & 0xffu); }
uint significand_of(float x) { return (floatBitsToUint(x) & 0x7fffffu) | 0x800000u; }
bool is_normal(float x) { return exponent_of(x) != 0 && exponent_of(x) != 255; }

// The device's own result is within a few units of the last place, so this many below it is
// certainly too low, and the exact remainder still fits in 32 bits.
const uint UNDERSHOOT = 8u;

float rounded_quotient(float a, float b) {
    uint above = significand_of(a), below = significand_of(b);
    int exponent = exponent_of(a) - exponent_of(b) + 127;
    if (above < below) {
        above *= 2u;
        exponent -= 1;
    }
    uint sign_bit = (floatBitsToUint(a) ^ floatBitsToUint(b)) & 0x80000000u;
    if (!is_normal(a) || !is_normal(b) || exponent < 1) return a / b;
    if (exponent > 254) return uintBitsToFloat(sign_bit | 0x7f800000u);

    uint quotient = uint(float(above) / float(below) * 8388608.0) - UNDERSHOOT;
    uint remainder = (above << 23) - quotient * below;
    quotient += (2u * remainder + below) / (2u * below);
    return uintBitsToFloat(sign_bit | ((uint(exponent - 1) << 23) + quotient));
}

float rounded_root(float x) {
    if (!is_normal(x) || x < 0.0) return sqrt(x);
    uint square = significand_of(x) << (~exponent_of(x) & 1);
    uint estimate = uint(sqrt(float(square) * 8388608.0)) - UNDERSHOOT;
    estimate += ((square << 23) - estimate * estimate) / (2u * estimate);
    // (estimate + 1/2)² is estimate² + estimate + 1/4.
    if (int((square << 23) - estimate * estimate) > int(estimate)) estimate += 1u;
    return uintBitsToFloat((uint((exponent_of(x) + 127) / 2 - 1) << 23) + estimate);
}

float divide(float a, float b) { return STRICT ? rounded_quotient(a, b) : a / b; }
float square_root(float x) { return STRICT ? rounded_root(x) : sqrt(x); }

#define SPELL_OUT(scalar, vector) \
    scalar spelled_dot(vector a, vector b) { return (a.x * b.x + a.y * b.y) + a.z * b.z; } \
    vector spelled_cross(vector a, vector b) { return a.yzx * b.zxy - a.zxy * b.yzx; }
SPELL_OUT(float, vec3)
SPELL_OUT(double, dvec3)
float spelled_dot(vec2 a, vec2 b) { return a.x * b.x + a.y * b.y; }
float spelled_dot(vec4 a, vec4 b) { return spelled_dot(a.xyz, b.xyz) + a.w * b.w; }

#if SPELLED_PRODUCTS
#define dot spelled_dot
#define cross spelled_cross
#endif

float norm(vec3 v) { return square_root(dot(v, v)); }
