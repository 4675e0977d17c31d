// The spawn methods, for you to copy. docs/bias.md compares them, and a test holds them to src/rays/spawn.rs.
//
// `n` is the unit geometric normal, on the side that the new ray leaves. A smooth shading normal will
// not do. Every ray's direction has unit length.

// normalize(cross(b - a, c - a)) gives NaN for a very small or very large triangle, and for a needle.
// These functions give a unit vector for any triangle whose edges are under 1e37 long.

// The least f32 that no device flushes to zero.
const float TINY = 1.17549435e-38;

float largest(vec3 v) {
    return max(max(abs(v.x), abs(v.y)), abs(v.z));
}

// The same direction, at a length whose products stay in range.
vec3 shrunk(vec3 v) {
    return v * (1.0 / max(largest(v), TINY));
}

vec3 unit_or(vec3 v, vec3 otherwise) {
    return largest(v) >= TINY ? normalize(shrunk(v)) : otherwise;
}

// For a hit on the front. Where there is no normal, the way back along the arriving ray will do.
vec3 triangle_normal(vec3 a, vec3 b, vec3 c, vec3 direction) {
    return unit_or(cross(shrunk(b - a), shrunk(c - a)), -direction);
}

// `none` and `t-min` start here, and count hits from t = 0 and from t = bias. At an angle to the normal,
// `t-min` lifts a ray by only bias * cos(angle). So some acne remains, which falls with the bias squared.
vec3 hit_point(vec3 origin, vec3 direction, float t) {
    return origin + direction * t;
}

// `normal`. A bias under half a ULP is lost in the sum, so it does nothing once the coordinates pass
// 2^23 to 2^24 times the bias.
vec3 spawn_normal(vec3 p, vec3 n, float bias) {
    return p + n * bias;
}

// `ulps`, after Wachter and Binder (Ray Tracing Gems, 2019, chapter 6), whose constants were found by
// experiment. They start from a point rebuilt from the weights. We start from `hit_point`, as most
// renderers do. It knows only the size of p, so it can fail where a large scene passes through zero.

// So many floats further up, in each coordinate.
vec3 stepped(vec3 p, ivec3 steps) {
    return intBitsToFloat(floatBitsToInt(p) + steps * ivec3(sign(p)));
}

vec3 spawn_ulps(vec3 p, vec3 n) {
    // Near zero the ULPs shrink to nothing but the error does not, so a fixed step takes over.
    bvec3 is_small = lessThan(abs(p), vec3(1.0 / 32.0));
    return mix(stepped(p, ivec3(256.0 * n)), p + n / 65536.0, is_small);
}

// `bound`, after pbrt (Pharr, Jakob and Humphreys, 4th edition, section 6.8). It rebuilds the point from
// the primitive, so the error in t no longer matters, and starts outside a box that holds the true point.
//
// pbrt needs no `margin`, because its tests reject any t that is within their error of zero. Without one,
// a ray from a floor at y = 0 would not move at all, and a large triangle's test could still hit a ray
// that starts above it. docs/proofs.md derives the margins for the kernel `watertight`. They are more than
// `exact` needs, and for other kernels only measured. The test's products must stay in the range of f32,
// which needs triangles above about 1e-10 across.

// A bound on the relative error of k roundings.
float gamma(float k) {
    return k * exp2(-24.0) / (1.0 - k * exp2(-24.0));
}

vec3 out_of_box(vec3 p, vec3 error, float margin, vec3 n) {
    vec3 moved = p + n * (dot(abs(n), error) + max(margin, TINY));
    // That sum may have rounded back towards the surface.
    return stepped(moved, ivec3(sign(n)));
}

// u and v are the weights of b and c.
vec3 spawn_bound_triangle(vec3 a, vec3 b, vec3 c, float u, float v, vec3 n) {
    vec3 from_a = a * (1.0 - u - v), from_b = b * u, from_c = c * v;
    vec3 error = (abs(from_a) + abs(from_b) + abs(from_c)) * gamma(7.0);

    // The margin is gamma(40) L^3 / (2 area). Dividing by `size` keeps the cube in range.
    float size = max(max(largest(b - a), largest(c - a)), TINY);
    vec3 e1 = (b - a) / size, e2 = (c - a) / size;
    float L = max(max(length(e1), length(e2)), max(distance(e1, e2), 1.0));
    // A needle's area may round to 0. A margin of 2 L is enough for any triangle.
    float twice_area = max(length(cross(e1, e2)), gamma(20.0) * L * L);
    float margin = gamma(40.0) * L * L * L / twice_area * size;
    return out_of_box(from_a + from_b + from_c, error, margin, n);
}

// p is the hit point, here and below.
vec3 spawn_bound_sphere(vec3 centre, float radius, vec3 p, vec3 n) {
    vec3 rebuilt = centre + unit_or(p - centre, n) * radius;
    return out_of_box(rebuilt, abs(rebuilt) * gamma(1.0), gamma(32.0) * radius, n);
}

vec3 spawn_bound_plane(vec3 anchor, vec3 p, vec3 n) {
    vec3 rebuilt = p - n * dot(n, p - anchor);
    float margin = max(gamma(16.0) * largest(p - anchor), 1e-30);
    return out_of_box(rebuilt, abs(rebuilt) * gamma(1.0), margin, n);
}
