// Rounds a distance to f32, in integers.
//
// The rank of an f32 is its place among all of them, counted from zero. Ranks compare as the values
// do, even on a device that takes subnormals for zero.

const int EXACT_INFINITY = 0x7f800000;

// The f32 values on either side of a distance, and the nearer of them. They are one if it is an f32.
struct ExactRanks { int below; int nearest; int above; };

int exact_rank(float x) {
    int bits = floatBitsToInt(x);
    return bits < 0 ? -(bits & 0x7fffffff) : bits;
}

float exact_of_rank(int rank) {
    return uintBitsToFloat(uint(abs(rank)) | (uint(rank) & 0x80000000u));
}

// The quotient in about 2²⁵ to 2²⁶ units, so that each f32 and each midpoint is a whole number of them.
ExactDistance exact_estimate(ExactNumber dividend, ExactNumber divisor) {
    ExactNumber quotient = exact_number(dividend.value / divisor.value, dividend.exponent - divisor.exponent);
    return ExactDistance(int(quotient.value * 33554432.0), quotient.exponent - 25, 0);
}

// Otherwise it is zero, or so far outside the range of f32 that an estimate rounds as the true value does.
bool exact_is_near_f32(ExactDistance t) {
    return t.units != 0 && t.exponent >= -180 && t.exponent <= 104;
}

ExactRanks exact_round(ExactDistance t) {
    // Half a unit stands for the side. It is too little to reach the next f32 or midpoint.
    int halves = 2 * t.units + t.side, size = abs(halves), top = findMSB(size);
    if (size == 0) return ExactRanks(0, 0, 0);
    int exponent = top + t.exponent - 1 + 127;
    int dropped = min(top - 23 + max(1 - exponent, 0), 30);
    int rest = size & ((1 << dropped) - 1), middle = 1 << (dropped - 1);

    int inner = exponent > 254 ? EXACT_INFINITY : ((max(exponent, 1) - 1) << 23) + (size >> dropped);
    int outer = min(inner + (rest == 0 ? 0 : 1), EXACT_INFINITY);
    int nearest = rest > middle || (rest == middle && (inner & 1) == 1) ? outer : inner;
    return halves < 0 ? ExactRanks(-outer, -nearest, -inner) : ExactRanks(inner, nearest, outer);
}
