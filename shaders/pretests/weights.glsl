// The pre-test that most kernels use in `tuned`: whether u and v can both be in [0, 1].
//
// It computes the course's det, (u − ½) det and (v − ½) det, multiplied out so that each is a sum of
// products of a triangle's value and a ray's. Its margin covers its own rounding and the kernel's.
// docs/proofs.md derives that, and the two constants that the host sets for each kernel:
//
//   PRETEST_RANGE       every pair passes where the scene's size or the direction's, or its inverse, is above this
//   PRETEST_LEAST_EDGE  is added to the longest edge, with which the margin grows

// For each of two edges, its Plücker coordinates through the middle of BC. The w are half the normal.
struct Outline { vec4 e1; vec4 e1_moment; vec4 e2; vec4 e2_moment; };

// The ray's Plücker coordinates, divided by the direction's z, which saves a step in each sum.
struct Aim { vec2 direction; vec3 moment; float margin; };

const float PRETEST_MARGIN = 1.0 / 32768.0;
const float PRETEST_FARTHEST = 1048576.0;
const float PRETEST_LEAST_Z = 1.0 / 16777216.0;

bool is_in_pretest_range(float size) {
    return size < PRETEST_RANGE && size > 1.0 / PRETEST_RANGE;
}

Outline outline_of(vec3 a, vec3 b, vec3 c) {
    if (!is_in_pretest_range(control.frame_scale)) return Outline(vec4(0), vec4(0), vec4(0), vec4(0));
    vec3 e1 = (b - a) * control.frame_scale, e2 = (c - a) * control.frame_scale;
    vec3 middle = (to_frame(b) + to_frame(c)) * 0.5;
    float shrink = 1.0 / (max(largest(e1), largest(e2)) + PRETEST_LEAST_EDGE);
    vec3 half_normal = cross(e1, e2) * (0.5 * shrink);
    e1 *= shrink, e2 *= shrink;
    return Outline(vec4(e1, half_normal.x), vec4(cross(middle, e1), half_normal.y),
                   vec4(e2, half_normal.z), vec4(cross(middle, e2), 0.0));
}

Aim aim_of(Ray ray) {
    vec3 origin = to_frame(ray.origin);
    float far = largest(origin) + 1.0, size = largest(ray.direction);
    bool is_in_range = is_in_pretest_range(size) && is_in_pretest_range(control.frame_scale);
    // No sum is then as large as this margin.
    if (!is_in_range || !is_finite(far) || far > PRETEST_FARTHEST) return Aim(vec2(0), vec3(0), 16.0);

    vec3 direction = ray.direction * (1.0 / size);
    if (abs(direction.z) < PRETEST_LEAST_Z) direction.z = PRETEST_LEAST_Z;
    vec3 moment = cross(origin, direction);
    float margin = PRETEST_MARGIN * far * (1.0 + 0.5 * largest(moment)), stretch = 1.0 / direction.z;
    return Aim(direction.xy * stretch, moment * stretch, margin * abs(stretch));
}

float along_direction(vec3 v, Aim aim) {
    return fma(v.x, aim.direction.x, fma(v.y, aim.direction.y, v.z));
}

float weight_from_middle(vec3 edge, vec3 edge_moment, Aim aim) {
    float sum = along_direction(edge_moment, aim);
    return fma(edge.x, aim.moment.x, fma(edge.y, aim.moment.y, fma(edge.z, aim.moment.z, sum)));
}

float pretest(Outline o, Aim aim) {
    float half_det = along_direction(vec3(o.e1.w, o.e1_moment.w, o.e2.w), aim);
    float u = weight_from_middle(o.e2.xyz, o.e2_moment.xyz, aim);
    float v = weight_from_middle(o.e1.xyz, o.e1_moment.xyz, aim);
    return (abs(half_det) + aim.margin) - max(abs(u), abs(v));
}
