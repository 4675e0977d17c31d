// Exact arithmetic for any pair at all. It is slow, and seldom needed.
//
// Multiplied out, each of Cramer's products is a sum of terms with three f32 factors. An integer
// of about 1,200 bits has room for every such term, also after a multiplication by t.

const int EXACT_WIDE_DIGITS = 76;  // of 16 bits each
// The lowest digit counts in units of 2^(−3 × EXACT_BIAS − EXACT_ROOM_FOR_T).
const int EXACT_ROOM_FOR_T = 192;

// Carries wait until all terms are added.
int exact_sum[EXACT_WIDE_DIGITS];

// The product must fit 128 bits.
uvec4 exact_times(uvec4 words, uint factor) {
    uvec4 high, low;
    umulExtended(words, uvec4(factor), high, low);
    uint carry;
    low.y = uaddCarry(low.y, high.x, carry);
    low.z = uaddCarry(low.z, high.y + carry, carry);
    low.w += high.z + carry;
    return low;
}

// Adds the product of three f32 values and of factor × 2^exponent, to eight digits from the one that it returns.
int exact_add_term(vec3 values, int factor, int exponent) {
    ivec3 significands = exact_significands(values), exponents = exact_exponents(values);
    int place = exponents.x + exponents.y + exponents.z + exponent + EXACT_ROOM_FOR_T;
    int direction = (significands.x ^ significands.y ^ significands.z ^ factor) < 0 ? -1 : 1;
    uvec3 sizes = uvec3(abs(significands));
    uvec4 words = exact_times(uvec4(abs(factor), 0, 0, 0), 1u << (place & 15));
    words = exact_times(exact_times(exact_times(words, sizes.x), sizes.y), sizes.z);
    for (int word = 0; word < 4; word++) {
        exact_sum[(place >> 4) + 2 * word] += direction * int(words[word] & 0xffffu);
        exact_sum[(place >> 4) + 2 * word + 1] += direction * int(words[word] >> 16);
    }
    return place >> 4;
}

// The sum, which has only the digits from `first` to `last`.
ExactNumber exact_read_sum(int first, int last) {
    // Carry upwards, leaving digits within ±2¹⁵, and keep the size in units of the highest so far.
    float size = 0.0;
    int carry = 0, highest = 0;
    for (int place = first; place <= last; place++) {
        int column = exact_sum[place] + carry;
        carry = (column + 0x8000) >> 16;
        int digit = column - (carry << 16);
        if (digit != 0) {
            size = exact_shift(size, 16 * (highest - place)) + float(digit);
            highest = place;
        }
    }
    return exact_number(size, 16 * highest - 3 * EXACT_BIAS - EXACT_ROOM_FOR_T);
}

// The numerator of t, if `with_t`, less the determinant × factor × 2^exponent.
//
// With [p q r] for p · (q × r), the first is [o a b] + [o b c] + [o c a] − [a b c], and the
// determinant is −[d a b] − [d b c] − [d c a].
ExactNumber exact_wide_sum(ExactPair pair, bool with_t, int factor, int exponent) {
    for (int place = 0; place < EXACT_WIDE_DIGITS; place++) exact_sum[place] = 0;
    int first = EXACT_WIDE_DIGITS, last = 0;

    // There are seven brackets of six terms. One loop takes them all, which keeps the code short.
    vec3 p, q, r;
    for (int term = with_t ? 0 : 24; term < (factor == 0 ? 24 : 42); term++) {
        bool of_t = term < 24, is_first = term < 6, is_added = (term & 1) == 0;
        if (term % 6 == 0) {
            // Each bracket takes the next edge. The first is [c a b], which equals [a b c].
            p = is_first ? pair.c : of_t ? pair.origin : pair.direction, q = pair.a, r = pair.b;
            pair = ExactPair(pair.origin, pair.direction, pair.b, pair.c, pair.a);
        }
        vec3 values = is_added ? vec3(p.x, q.y, r.z) : vec3(p.x, q.z, r.y);
        int of_bracket = is_first ? -1 : of_t ? 1 : factor;
        int place = exact_add_term(values, is_added ? of_bracket : -of_bracket, of_t ? 0 : exponent);
        first = min(first, place), last = max(last, place + 7);
        p = p.yzx, q = q.yzx, r = r.yzx;
    }
    return exact_read_sum(first, last);
}

// The size of x, as a multiple of the power of two in `other`.
float exact_size_in(ExactNumber x, ExactNumber other) {
    return exact_shift(abs(x.value), x.exponent - other.exponent);
}

ExactProducts exact_wide_products(ExactPair pair) {
    // With the origin in a vertex's place, the determinant becomes its product with that vertex's weight.
    ExactNumber found[5];
    for (int which = 0; which < 5; which++) {
        ExactPair changed = ExactPair(pair.origin, pair.direction, which == 4 ? pair.origin : pair.a,
                                      which == 1 ? pair.origin : pair.b, which == 2 ? pair.origin : pair.c);
        found[which] = exact_wide_sum(changed, which == 3, which == 3 ? 0 : -1, 0);
        // Of a's weight only the sign is used, and that is plain if the other two are small enough.
        if (which == 3 && exact_size_in(found[1], found[0]) + exact_size_in(found[2], found[0]) < 0.999 * abs(found[0].value)) {
            found[4] = found[0];
            break;
        }
    }
    return ExactProducts(found[0], found[4], found[1], found[2], found[3]);
}

// (The true t − this t) × det.
ExactNumber exact_wide_remainder(ExactPair pair, ExactDistance t) {
    return exact_wide_sum(pair, true, t.units, t.exponent);
}
