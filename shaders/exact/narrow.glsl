// Exact arithmetic for the usual pair, whose coordinates are all of a similar size.
//
// Each coordinate then becomes an integer under 2⁴⁰, in three digits of 14 bits. Digits are signed,
// and so short that a column of their products fits 32 bits. Carries can thus wait until the end.

const int EXACT_DIGIT_BITS = 14;
// How far below the largest exponent another may be.
const int EXACT_SPREAD = 16;

// What a remainder needs to know of the products.
struct ExactDigits {
    bool fits;
    int det[9];
    int t[9];
    int det_exponent;  // those of their lowest digits
    int t_exponent;
};

// The digits of value × 2^shift, for a shift under 28.
ivec3[3] exact_split(ivec3 value, ivec3 shift) {
    const int LOW = (1 << EXACT_DIGIT_BITS) - 1;
    return ivec3[3]((value << shift) & LOW, ((value << shift) >> EXACT_DIGIT_BITS) & LOW,
                    value >> (2 * EXACT_DIGIT_BITS - shift));
}

ivec3[3] exact_digits(vec3 x, int top_exponent, inout bool fits) {
    ivec3 significands = exact_significands(x), shift = exact_exponents(x) - top_exponent + EXACT_SPREAD;
    fits = fits && ((shift >> 31) & significands) == ivec3(0);
    return exact_split(significands, max(shift, 0));
}

ivec3[3] exact_difference(ivec3 p[3], ivec3 q[3]) {
    return ivec3[3](p[0] - q[0], p[1] - q[1], p[2] - q[2]);
}

// Leaves a digit within ±2¹³, and the rest in `carry`. The highest digit that is not zero then
// outweighs all below it, and so has the number's sign.
int exact_carry(int column, inout int carry) {
    column += carry;
    carry = (column + (1 << (EXACT_DIGIT_BITS - 1))) >> EXACT_DIGIT_BITS;
    return column - (carry << EXACT_DIGIT_BITS);
}

ivec3[6] exact_cross(ivec3 p[3], ivec3 q[3]) {
    ivec3 digits[6], carry = ivec3(0);
    for (int place = 0; place < 6; place++) digits[place] = ivec3(0);
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) digits[i + j] += p[i].yzx * q[j].zxy - p[i].zxy * q[j].yzx;
    }
    for (int place = 0; place < 5; place++) {
        ivec3 column = digits[place];
        digits[place] = ivec3(exact_carry(column.x, carry.x), exact_carry(column.y, carry.y), exact_carry(column.z, carry.z));
    }
    digits[5] = carry;
    return digits;
}

int[9] exact_carried(int columns[9]) {
    int carry = 0;
    for (int place = 0; place < 9; place++) columns[place] = exact_carry(columns[place], carry);
    return columns;
}

int[9] exact_dot(ivec3 p[3], ivec3 q[6]) {
    int columns[9] = int[9](0, 0, 0, 0, 0, 0, 0, 0, 0);
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 6; j++) columns[i + j] += p[i].x * q[j].x + p[i].y * q[j].y + p[i].z * q[j].z;
    }
    return exact_carried(columns);
}

ExactNumber exact_read(int digits[9], int exponent) {
    float sum = 0.0;
    for (int place = 0; place < 9; place++) sum += float(digits[place]) * exact_power_of_two(EXACT_DIGIT_BITS * place);
    return exact_number(sum, exponent);
}

// False if the coordinates differ too much in size.
bool exact_narrow_products(ExactPair pair, out ExactDigits digits, out ExactProducts products) {
    int of_points = exact_top_exponent(pair), of_direction = exact_greatest(exact_exponents(pair.direction));
    bool fits = true;
    ivec3 d[3] = exact_digits(pair.direction, of_direction, fits), a[3] = exact_digits(pair.a, of_points, fits);
    ivec3 e1[3] = exact_difference(exact_digits(pair.b, of_points, fits), a);
    ivec3 minus_e2[3] = exact_difference(a, exact_digits(pair.c, of_points, fits));
    ivec3 s[3] = exact_difference(exact_digits(pair.origin, of_points, fits), a);

    // The course's p and q, and its four dot products.
    ivec3 p[6] = exact_cross(minus_e2, d);
    int det[9] = exact_dot(e1, p), u[9] = exact_dot(s, p);
    ivec3 minus_q[6] = exact_cross(e1, s);
    int minus_v[9] = exact_dot(d, minus_q), t[9] = exact_dot(minus_e2, minus_q), rest[9];
    for (int place = 0; place < 9; place++) rest[place] = det[place] - u[place] + minus_v[place];

    int unit = of_points - EXACT_SPREAD - EXACT_BIAS, of_det = 2 * unit + of_direction - EXACT_SPREAD - EXACT_BIAS;
    digits = ExactDigits(fits, det, t, of_det, 3 * unit);
    products = ExactProducts(exact_read(det, of_det), exact_read(exact_carried(rest), of_det), exact_read(u, of_det),
                             exact_read(minus_v, of_det), exact_read(t, 3 * unit));
    products.c.value = -products.c.value;
    return fits;
}

// (The true t − this t) × det. False if this t does not fit three more digits.
bool exact_narrow_remainder(ExactDigits digits, ExactDistance t, out ExactNumber remainder) {
    int shift = t.exponent + digits.det_exponent - digits.t_exponent + 3 * EXACT_DIGIT_BITS;
    ivec3 units[3] = exact_split(ivec3(t.units), ivec3(clamp(shift, 0, 19)));
    int columns[12];
    for (int place = 0; place < 12; place++) columns[place] = place < 3 ? 0 : digits.t[max(place - 3, 0)];
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 9; j++) columns[i + j] -= units[i].x * digits.det[j];
    }
    float sum = 0.0;
    int carry = 0;
    for (int place = 0; place < 12; place++) {
        sum += float(exact_carry(columns[place], carry)) * exact_power_of_two(EXACT_DIGIT_BITS * (place - 3));
    }
    remainder = exact_number(sum, digits.t_exponent);
    return digits.fits && shift >= 0 && shift <= 19;
}
