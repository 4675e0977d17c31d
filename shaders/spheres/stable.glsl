// Haines, Günther and Akenine-Möller, "Precision Improvements for Ray/Sphere Intersection", Ray Tracing
// Gems, 2019, chapter 7. It departs from them only in taking a direction of any length.

uint intersect_sphere(Sphere sphere, Ray ray, inout Search x) {
    x.u = x.v = 0.0;
    vec3 to_centre = sphere.centre - ray.origin;
    float a = dot(ray.direction, ray.direction);
    float b = dot(to_centre, ray.direction);
    float squared_radius = sphere.radius * sphere.radius;

    // 1. The same discriminant b² − a c, from how far the line passes from the centre. Vectors are
    //    subtracted before anything is squared, so a small, distant sphere keeps its digits.
    vec3 aside = to_centre - ray.direction * divide(b, a);
    x.det = a * (squared_radius - dot(aside, aside));
    if (!is_finite(x.det)) return NON_FINITE;
    if (x.det < 0.0) return EDGE;

    // 2. One root adds two terms of the same sign. The other follows, since their product is c / a.
    float root = square_root(x.det), q = b < 0.0 ? b - root : b + root;
    float c = dot(to_centre, to_centre) - squared_radius;
    float larger = divide(q, a), smaller = q == 0.0 ? 0.0 : divide(c, q);
    return b < 0.0 ? keep_roots(larger, smaller, ray, x) : keep_roots(smaller, larger, ray, x);
}
