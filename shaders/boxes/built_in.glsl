// The box tests `slab`, `fused` and `robust`. The host sets BOX_IS_FUSED and BOX_IS_ROBUST.
//
// Two planes on each axis bound a slab, which the ray enters at one t and leaves at another. It meets
// the box if its last entry comes no later than its first exit.
//
// `robust` follows Ize, "Robust BVH Ray Traversal", 2013. Departures, all for GPUs: the exit moves out
// further, since division may be inexact; the sides move out a little, so that a NaN comes only from a
// box that the ray misses; and an axis with extreme values is left out. docs/proofs.md has the bounds.

const float BOX_WIDENING = 1.0 / 524288.0;      // 2⁻¹⁹
const float BOX_PADDING = 9.403954806578300e-38;  // 2⁻¹²³
const float BOX_LARGEST = 3.4028234e38;

// What is computed once for each ray.
struct BoxRay {
    vec3 origin;
    vec3 inverse;
    vec3 padding;
    float t_min;
    float t_max;
};

BoxRay box_ray_of(Ray ray) {
    vec3 d = ray.direction, inverse = vec3(divide(1.0, d.x), divide(1.0, d.y), divide(1.0, d.z));
    if (!BOX_IS_ROBUST) return BoxRay(ray.origin, inverse, vec3(0.0), ray.t_min, ray.t_max);

    // The bits tell a zero from a subnormal, which a device may take for one.
    const uint ONE = 0x3f800000u, DOUBLING = 0x00800000u;
    uvec3 size = floatBitsToUint(d) & 0x7fffffffu, reach = floatBitsToUint(ray.origin) & 0x7fffffffu;
    vec3 infinity = vec3(uintBitsToFloat(0x7f800000u));
    bvec3 is_still = equal(size, uvec3(0u));
    bvec3 divides = equal(size, clamp(size, ONE - 125u * DOUBLING, ONE + 125u * DOUBLING));
    bvec3 is_near = lessThanEqual(reach, uvec3(ONE + 102u * DOUBLING));
    bvec3 is_usable = bvec3((uvec3(is_still) | uvec3(divides)) & uvec3(is_near));
    return BoxRay(mix(vec3(0.0), ray.origin, is_usable),
                  mix(vec3(1.0), mix(inverse, infinity, is_still), is_usable),
                  mix(infinity, vec3(BOX_PADDING), is_usable), ray.t_min, ray.t_max);
}

// The entry and the exit on each axis. `precise` keeps a driver from turning one test into another.
void box_spans(BoxRay ray, vec3 low, vec3 high, out vec3 entries, out vec3 exits) {
    precise vec3 to_low, to_high;
    if (BOX_IS_FUSED) {
        precise vec3 shift = -ray.origin * ray.inverse;
        to_low = fma(low, ray.inverse, shift);
        to_high = fma(high, ray.inverse, shift);
    } else if (BOX_IS_ROBUST) {
        to_low = (low - ray.origin - ray.padding) * ray.inverse;
        to_high = (high - ray.origin + ray.padding) * ray.inverse;
    } else {
        to_low = (low - ray.origin) * ray.inverse;
        to_high = (high - ray.origin) * ray.inverse;
    }
    entries = min(to_low, to_high);
    exits = max(to_low, to_high);
}

bool meets_box(BoxRay ray, vec3 low, vec3 high) {
    vec3 entries, exits;
    box_spans(ray, low, high, entries, exits);
    float entry = max(max(entries.x, entries.y), max(entries.z, ray.t_min));
    float exit = min(min(exits.x, exits.y), min(exits.z, ray.t_max));
    if (!BOX_IS_ROBUST) return entry <= exit;

    exit = max(exit, -BOX_LARGEST);
    precise float widened = exit + (abs(exit) * BOX_WIDENING + BOX_PADDING);
    return entry <= widened;
}
