// What a hit or a miss hands back to the shader that sent the ray.

struct Payload {
    Hit hit;
#if HAS_INSTANCES
    uint instance;
#endif
};
