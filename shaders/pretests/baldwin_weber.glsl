// The pre-test of `baldwin-weber` in `tuned`: the kernel's own u and v, each times det.
//
// The kernel's errors grow with its rows, which are huge for a needle, and a driver may round this
// copy of them differently. So each triangle has a margin of its own. docs/proofs.md derives it.

// A pair passes if u and v are within `span` of ½, or if moving the ray by a few ULPs of `reach` and
// of its origin could bring them there. `gain` turns such a move into a change of u or v.
struct Outline { Record record; float span; float gain; float reach; };

// The direction's largest component is 1.
struct Aim { vec3 origin; vec3 direction; float reach; };

const float PRETEST_MARGIN = 1.0 / 32768.0;

bool is_in_pretest_range(float size) {
    return size < PRETEST_RANGE && size > 1.0 / PRETEST_RANGE;
}

Outline outline_of(vec3 a, vec3 b, vec3 c) {
    float edge = max(largest(b - a), largest(c - a)), far = max(max(largest(a), largest(b)), largest(c));
    float inv = 1.0 / largest(cross(b - a, c - a)), slenderness = edge * edge * inv;
    float slack = PRETEST_MARGIN / 32.0 * (far * far * inv + slenderness);
    // Rows of zeros pass every ray.
    if (!is_in_pretest_range(control.frame_scale) || !is_finite(slack) || slack > 1048576.0) {
        return Outline(Record(vec4(0), vec4(0), vec4(0)), 0.0, 0.0, 0.0);
    }
    return Outline(prepare(a, b, c), 0.515625 + slack, PRETEST_MARGIN * edge * inv, far + edge * (slenderness + 2.0 * slack));
}

Aim aim_of(Ray ray) {
    float far = largest(ray.origin), size = largest(ray.direction);
    // Without a direction det is 0, and so are both products.
    if (!is_in_pretest_range(size) || !(far < PRETEST_RANGE * PRETEST_RANGE)) return Aim(vec3(0), vec3(0), 0.0);
    return Aim(ray.origin, ray.direction * (1.0 / size), far);
}

// Nothing is divided by det, so a ray along the triangle's plane gives no NaN.
float pretest(Outline o, Aim aim) {
    float det = -dot(o.record.height_row.xyz, aim.direction);
    float height = dot(o.record.height_row, vec4(aim.origin, 1.0));
    vec4 point = vec4(aim.origin * det + aim.direction * height, det);
    float u = dot(o.record.u_row, point) - 0.5 * det, v = dot(o.record.v_row, point) - 0.5 * det;
    return (o.span * abs(det) + o.gain * (o.reach + aim.reach)) - max(abs(u), abs(v));
}
