// The screen: whether a ray's line comes within a sphere around a triangle. docs/proofs.md derives
// the margins, which cover all rounding here.

shared vec4 bounds[WORKGROUP_SIZE];  // centre and squared radius

// Two axes across the ray, with the ray at their zero. The first has no z, which saves a step.
struct Sight { vec3 across; vec4 up; };

const float RELATIVE_MARGIN = 1.0 + 1.0 / 1024.0;
const float ABSOLUTE_MARGIN = 1.0 / 32768.0;
// Rounding grows with the origin's distance. Beyond this the axes shrink to hold it in the margin.
const float NEAR = 8.0;
const float HUGE = 1e18;
// Below this, a device that flushes subnormals would lose squares that the direction's length needs.
const float SHORTEST = 1e-12;

// The centre and the radius.
vec4 sphere_around(vec3 a, vec3 b, vec3 c) {
    a = to_frame(a), b = to_frame(b), c = to_frame(c);
    vec3 centre = (min(min(a, b), c) + max(max(a, b), c)) * 0.5;
    a -= centre, b -= centre, c -= centre;
    float radius = square_root(max(max(dot(a, a), dot(b, b)), dot(c, c)));
    return vec4(centre, radius * RELATIVE_MARGIN + ABSOLUTE_MARGIN);
}

void stage_bound(uint slot, vec4 sphere) {
    bounds[slot] = vec4(sphere.xyz, sphere.w * sphere.w);
}

vec3 unit(vec3 v) {
    return v * divide(1.0, norm(v));
}

Sight take_sight(Ray ray) {
    vec3 origin = to_frame(ray.origin);
    float far = largest(origin), size = largest(ray.direction);
    // Axes of zero pass every triangle.
    bool finite = is_finite(origin.x) && is_finite(origin.y) && is_finite(origin.z);
    if (!finite || far > HUGE || size > HUGE || size < SHORTEST) return Sight(vec3(0), vec4(0));

    vec3 forward = unit(ray.direction), across = vec3(-forward.y, forward.x, 0.0);
    across = largest(across) < 1e-9 ? vec3(1, 0, 0) : unit(across);
    across *= divide(NEAR, max(far, NEAR));
    vec3 up = cross(forward, across);
    return Sight(vec3(across.xy, -dot(across, origin)), vec4(up, -dot(up, origin)));
}

float screen(Sight sight, uint slot) {
    vec4 bound = bounds[slot];
    float x = (sight.across.z + sight.across.x * bound.x) + sight.across.y * bound.y;
    float y = ((sight.up.w + sight.up.x * bound.x) + sight.up.y * bound.y) + sight.up.z * bound.z;
    return (bound.w - x * x) - y * y;
}
