// A sphere test in the course's form. Try `raygauge grade --kernel examples/kernels/sphere.glsl`.

Hit intersectSphere(Ray ray, vec3 centre, float radius, float tMin, float tMax) {
    vec3 toCentre = centre - ray.origin;
    float a = dot(ray.direction, ray.direction);
    float b = dot(toCentre, ray.direction);

    // The same as b² − a c, but a small sphere keeps its digits from far away.
    vec3 aside = toCentre - ray.direction * (b / a);
    float discriminant = a * (radius * radius - dot(aside, aside));
    if (discriminant < 0.0) return noHit();

    float root = sqrt(discriminant);
    float t = (b - root) / a;
    if (t < tMin) t = (b + root) / a;
    if (t < tMin || t > tMax) return noHit();

    Hit hit = noHit();
    hit.found = true;
    hit.t = t;
    hit.position = ray.origin + t * ray.direction;
    hit.normal = (hit.position - centre) / radius;
    return hit;
}
