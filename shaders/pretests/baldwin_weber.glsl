// The pre-test of `baldwin-weber` in `tuned`: the kernel's own u and v.

struct Outline { Record record; };
struct Aim { vec3 origin; vec3 direction; };

Outline outline_of(vec3 a, vec3 b, vec3 c) {
    return Outline(prepare(a, b, c));
}

Aim aim_of(Ray ray) {
    return Aim(ray.origin, ray.direction);
}

// Where neither weight is negative and their sum is at most 1, each is within ½ of ½.
// The margin is for a driver that fuses this copy of the arithmetic differently.
float pretest(Outline outline, Aim aim) {
    Ray ray = Ray(aim.origin, 0.0, aim.direction, 0.0);
    Search x = begin_search(ray);
    transform(outline.record, set_up(ray), ray, x);
    return 0.515625 - max(abs(x.u - 0.5), abs(x.v - 0.5));
}
