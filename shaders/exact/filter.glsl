// The f32 filter. It settles every pair whose ray passes clearly beside the triangle, and bounds t for the rest.

// The most by which a vertex can be off in the ray's view, where every input is under 1.
const float EXACT_VIEW_ERROR = 20.0 / 8388608.0;
const float EXACT_LARGEST = 3.4028234e38;

// A triangle as its ray sees it. The ray is at (0, 0).
struct ExactView {
    vec3 x;
    vec3 y;
    vec3 weights;   // those of the vertices, before they are divided by their sum
    float bound;    // on the error in each weight
    vec3 depths;    // of the vertices, along the axis on which the direction is longest
    float forward;  // the direction along that axis
    int of_points;  // the largest exponents, before scaling
    int of_direction;
};

// A power of two that brings a value with this exponent under 1. It stops at 2⁶⁴, so that a
// subnormal which the device takes for zero still counts for next to nothing.
float exact_shrink(int exponent) {
    return exact_power_of_two(min(126 - exponent, 64));
}

float exact_least(vec3 v) {
    return min(min(v.x, v.y), v.z);
}

float exact_most(vec3 v) {
    return max(max(v.x, v.y), v.z);
}

// Whether all three values are above the bound, or all below its negative.
bool exact_on_one_side(vec3 v, float bound) {
    return exact_least(v) > bound || exact_most(v) < -bound;
}

ExactView exact_view(ExactPair pair) {
    // 1. Scale by powers of two, so that nothing overflows and one bound suits every size.
    int of_points = exact_top_exponent(pair), of_direction = exact_exponents(vec3(exact_most(abs(pair.direction)))).x;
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
    vec4 along = x_is_longest ? vec4(a.x, b.x, c.x, d.x) : z_is_longest ? vec4(a.z, b.z, c.z, d.z) : vec4(a.y, b.y, c.y, d.y);

    float bound = 5.0 * EXACT_VIEW_ERROR * (exact_most(max(abs(x), abs(y))) + EXACT_VIEW_ERROR);
    return ExactView(x, y, x.yzx * y.zxy - y.yzx * x.zxy, bound, along.xyz, along.w, of_points, of_direction);
}

bool exact_clearly_misses(ExactView view) {
    // No normal f32 can scale such large values down.
    if (max(view.of_points, view.of_direction) > 252) return false;
    // The ray misses if it is inside one edge and outside another.
    if (exact_least(view.weights) < -view.bound && exact_most(view.weights) > view.bound) return true;
    // A triangle that is seen edge on has no weights to go by, but it may lie wholly to one side.
    return exact_on_one_side(view.x, EXACT_VIEW_ERROR) || exact_on_one_side(view.y, EXACT_VIEW_ERROR);
}

// Whether the ray's line passes clearly through the triangle, and meets its front if it must.
bool exact_clearly_crosses(ExactView view, bool cull_back) {
    return exact_on_one_side(view.weights, view.bound) && !(cull_back && (view.weights.x > 0.0) == (view.forward > 0.0));
}

// If the line crosses the triangle, its t is between these two, by many ULPs. Where t might
// leave the range of f32, they are the ends of that range, and tell nothing.
vec2 exact_span(ExactView view) {
    int stretch = view.of_points - view.of_direction;
    ivec2 exponents = ivec2(view.of_points, view.of_direction);
    if (abs(stretch) > 64 || exponents != clamp(exponents, 62, 252)) return vec2(-EXACT_LARGEST, EXACT_LARGEST);
    vec3 shares = abs(view.weights) + view.bound;
    float whole = shares.x + shares.y + shares.z, depth = dot(shares, view.depths) / whole;
    float error = 8.0 * view.bound / whole * (exact_most(view.depths) - exact_least(view.depths)) + 4.0 * EXACT_VIEW_ERROR;
    float unit = exact_power_of_two(stretch) / view.forward;
    return depth * unit + vec2(-error, error) * abs(unit);
}

// Whether the filter alone shows a hit, within the edges and within the interval.
bool exact_surely_hits(ExactView view, float t_min, float t_max, bool cull_back) {
    vec2 span = exact_span(view);
    bool is_inside = span.x > max(t_min, -EXACT_LARGEST) && span.y < min(t_max, EXACT_LARGEST);
    return is_inside && exact_clearly_crosses(view, cull_back);
}
