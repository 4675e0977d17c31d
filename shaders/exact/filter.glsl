// The f32 filter, which settles every pair whose ray passes clearly beside the triangle.

// The most by which a vertex can be off in the ray's view, where every input is under 1.
const float EXACT_VIEW_ERROR = 20.0 / 8388608.0;

// A power of two that brings a value with this exponent under 1. It stops at 2⁶⁴, so that a
// subnormal which the device takes for zero still counts for next to nothing.
float exact_shrink(int exponent) {
    return exact_power_of_two(min(126 - exponent, 64));
}

// Whether all three values are above the bound, or all below its negative.
bool exact_on_one_side(vec3 v, float bound) {
    return min(min(v.x, v.y), v.z) > bound || max(max(v.x, v.y), v.z) < -bound;
}

bool exact_clearly_misses(ExactPair pair) {
    // 1. Scale by powers of two, so that nothing overflows and one bound suits every size.
    int of_points = exact_top_exponent(pair), of_direction = exact_greatest(exact_exponents(pair.direction));
    if (max(of_points, of_direction) > 252) return false;
    float shrink = exact_shrink(of_points);
    vec3 d = pair.direction * exact_shrink(of_direction), origin = pair.origin * shrink;
    vec3 a = pair.a * shrink - origin, b = pair.b * shrink - origin, c = pair.c * shrink - origin;

    // 2. Look along the ray. These two axes are at exactly right angles to it.
    vec3 size = abs(d);
    bool x_is_longest = size.x >= size.y && size.x >= size.z, z_is_longest = !x_is_longest && size.z >= size.y;
    vec3 across = z_is_longest ? vec3(d.z, 0.0, -d.x) : vec3(d.y, -d.x, 0.0);
    vec3 up = x_is_longest ? vec3(d.z, 0.0, -d.x) : vec3(0.0, d.z, -d.y);
    vec3 x = vec3(dot(across, a), dot(across, b), dot(across, c));
    vec3 y = vec3(dot(up, a), dot(up, b), dot(up, c));

    // 3. The ray is at (0, 0). It misses if it is inside one edge and outside another.
    vec3 weights = x.yzx * y.zxy - y.yzx * x.zxy, reaches = max(abs(x), abs(y));
    float bound = 5.0 * EXACT_VIEW_ERROR * (max(max(reaches.x, reaches.y), reaches.z) + EXACT_VIEW_ERROR);
    if (any(lessThan(weights, vec3(-bound))) && any(greaterThan(weights, vec3(bound)))) return true;

    // 4. A triangle that is seen edge on has no weights to go by, but it may lie wholly to one side.
    return exact_on_one_side(x, EXACT_VIEW_ERROR) || exact_on_one_side(y, EXACT_VIEW_ERROR);
}
