// Tests of a sphere and of a plane with no wrong answer. docs/kernels.md explains them.
//
// Whether a root lies before or after some t is the sign of a sum of products, which integers settle.
// So the root is found by halving the f32 values of the interval, and no square root is taken.
// Include this file in place of intersect.glsl, which it includes.

#include "intersect.glsl"

// A sphere around `point`, whose `normal` must be the ray's direction, or a plane through it.
struct ExactSurface { vec3 origin; vec3 direction; vec3 point; vec3 normal; float radius; };

// The sum of four products x × y × sign.
struct ExactTerms { vec4 x; vec4 y; ivec4 signs; };

// With p = origin + t × direction − point, these are |p|² − radius², p · normal, and b² − a c.
const int EXACT_HEIGHT = 0, EXACT_SLOPE = 1, EXACT_DISCRIMINANT = 2;
// Which root is sought. A plane has one, and the value says whether its p · normal rises or falls.
const int EXACT_NEAR = 1, EXACT_FAR = -1, EXACT_RISING = 2, EXACT_FALLING = -2;

ExactTerms exact_one_term(float x, float y) {
    return ExactTerms(vec4(x, 0.0, 0.0, 0.0), vec4(y, 0.0, 0.0, 0.0), ivec4(1, 0, 0, 0));
}

// Adds p × q × sign to `exact_sum`, and widens the range of digits that are `used`.
void exact_add_product(ExactTerms p, ExactTerms q, int sign, inout ivec2 used) {
    for (int i = 0; i < 4 && p.signs.x != 0; i++) {
        ExactTerms rest = q;
        for (int j = 0; j < 4 && rest.signs.x != 0; j++) {
            int factor = sign * p.signs.x * rest.signs.x * exact_significands(rest.y.xxx).x;
            int place = exact_add_term(vec3(p.x.x, p.y.x, rest.x.x), factor, exact_exponents(rest.y.xxx).x - EXACT_BIAS);
            used = ivec2(min(used.x, place), max(used.y, place + 7));
            rest = ExactTerms(rest.x.yzwx, rest.y.yzwx, rest.signs.yzwx);
        }
        p = ExactTerms(p.x.yzwx, p.y.yzwx, p.signs.yzwx);
    }
}

// The sign of one of the three sums, at a t that is t.x + t.y.
int exact_sign_of(int sum, ExactSurface s, vec2 t) {
    for (int place = 0; place < EXACT_WIDE_DIGITS; place++) exact_sum[place] = 0;
    ivec2 used = ivec2(EXACT_WIDE_DIGITS, 0);
    // One loop takes the three axes, and then the terms of the radius, which keeps the code short.
    for (int turn = 0; turn < (sum == EXACT_SLOPE ? 3 : sum == EXACT_HEIGHT ? 4 : 6); turn++) {
        vec3 o = s.origin, d = s.direction, c = s.point;
        ExactTerms p = ExactTerms(vec4(o.x, c.x, d.x, d.x), vec4(1.0, 1.0, t), ivec4(1, -1, 1, floatBitsToInt(t.y) != 0));
        // b² − a c is |radius × direction|² − |(origin − point) × direction|².
        if (sum == EXACT_DISCRIMINANT) p = ExactTerms(vec4(o.y, c.z, o.z, c.y), d.zyyz, ivec4(1, 1, -1, -1));
        if (turn >= 3) p = exact_one_term(s.radius, sum == EXACT_HEIGHT ? 1.0 : d.x);
        ExactTerms q = p;
        if (sum == EXACT_SLOPE) q = exact_one_term(s.normal.x, 1.0);
        exact_add_product(p, q, (turn < 3) == (sum == EXACT_DISCRIMINANT) ? -1 : 1, used);
        s = ExactSurface(o.yzx, d.yzx, c.yzx, s.normal.yzx, s.radius);
    }
    return int(sign(exact_read_sum(used.x, used.y).value));
}

// The sign of t − the root.
int exact_side_of_root(ExactSurface s, int root, vec2 t) {
    bool is_plane = abs(root) == EXACT_RISING;
    int height = 1, slope = 0;
    for (int sum = is_plane ? EXACT_SLOPE : EXACT_HEIGHT; sum <= EXACT_SLOPE; sum++) {
        slope = exact_sign_of(sum, s, t);
        if (sum == EXACT_HEIGHT) height = slope;
        // Inside the sphere, t is between the roots.
        if (height < 0) return root;
    }
    if (is_plane) return slope * sign(root);
    return height > 0 || slope == root ? slope : 0;
}

// Whether the ray's whole line meets the sphere. To touch it is enough.
bool exact_line_meets_sphere(ExactSurface s) {
    // Scaled so that every input is under 1, the filter's errors add up to less than its margins.
    int of_points = exact_top_exponent(ExactPair(s.origin, s.direction, s.point, s.point, vec3(s.radius)));
    int of_direction = exact_greatest(exact_exponents(s.direction));
    float shrink = exact_shrink(of_points);
    vec3 d = s.direction * exact_shrink(of_direction), moment = cross(s.point * shrink - s.origin * shrink, d);
    float reach = s.radius * shrink * length(d) * (1.0 + 1.0 / 1024.0) + 1.0 / 131072.0;
    if (max(of_points, of_direction) <= 252 && dot(moment, moment) > reach * reach) return false;
    return exact_sign_of(EXACT_DISCRIMINANT, s, vec2(0.0)) >= 0;
}

// It only saves steps, so it may be anything.
float exact_guess(ExactSurface s, int root) {
    vec3 to_point = s.point - s.origin;
    float along = dot(to_point, s.normal) / dot(s.direction, s.normal);
    if (abs(root) == EXACT_RISING) return along;
    vec3 aside = to_point - s.direction * along;
    return along - float(root) * sqrt(max(s.radius * s.radius - dot(aside, aside), 0.0) / dot(s.direction, s.direction));
}

// Whether a root, which must exist, is in the interval. If so, t is the f32 nearest to it.
bool exact_find_root(ExactSurface s, int root, float t_min, float t_max, out float t) {
    int low = max(exact_rank(t_min), 1 - EXACT_INFINITY), high = min(exact_rank(t_max), EXACT_INFINITY - 1);
    int guess = clamp(exact_rank(exact_guess(s, root)), -EXACT_INFINITY, EXACT_INFINITY);
    // The two ends come first, then two pairs around the guess, then middles, and last the half step that rounds.
    for (int turn = 0; turn < 40 && low <= high; turn++) {
        bool is_last = turn >= 2 && low + 1 >= high;
        int probe = guess + (turn < 4 ? 4 : 1024) * ((turn & 1) == 0 ? -1 : 1);
        if (turn >= 6 || probe <= low || probe >= high) probe = (low >> 1) + (high >> 1) + (low & high & 1);
        if (turn < 2 || is_last) probe = turn == 1 ? high : low;
        int half_step = is_last ? max((min(abs(low), abs(high)) >> 23) - 24, 0) << 23 : 0;

        int side = exact_side_of_root(s, root, vec2(exact_of_rank(probe), intBitsToFloat(half_step)));
        if (turn < 2 && side == (turn == 0 ? 1 : -1)) return false;
        if (is_last || side == 0) {
            t = exact_of_rank(is_last && side < (half_step == 0 ? 0 : low & 1) ? high : probe);
            return true;
        }
        if (side < 0) low = probe; else high = probe;
    }
    return false;
}

// The first hit in the interval, whose ends count. Every input must be finite, except t_min and t_max.
bool exact_intersect_sphere(vec3 origin, vec3 direction, float t_min, float t_max, vec3 centre, float radius, out float t) {
    ExactSurface sphere = ExactSurface(origin, direction, centre, direction, radius);
    if (!exact_line_meets_sphere(sphere)) return false;
    for (int root = EXACT_NEAR; root >= EXACT_FAR; root += EXACT_FAR - EXACT_NEAR) {
        if (exact_find_root(sphere, root, t_min, t_max, t)) return true;
    }
    return false;
}

// A ray that lies in the plane misses it.
bool exact_intersect_plane(vec3 origin, vec3 direction, float t_min, float t_max, vec3 point, vec3 normal, out float t) {
    int rise = exact_sign_of(EXACT_SLOPE, ExactSurface(vec3(0.0), direction, vec3(0.0), normal, 0.0), vec2(1.0, 0.0));
    return rise != 0 && exact_find_root(ExactSurface(origin, direction, point, normal, 0.0), rise * EXACT_RISING, t_min, t_max, t);
}
