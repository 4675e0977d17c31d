// A ray and its answer, as the host lays them out.

struct Ray {
    vec3 origin;
    float t_min;
    vec3 direction;
    float t_max;
};

struct Hit {
    uint primitive;
    float t;
    float u;
    float v;
};

const uint MISS = 0xffffffffu;
const Hit NO_HIT = Hit(MISS, 0.0, 0.0, 0.0);
