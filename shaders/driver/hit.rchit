// Runs for the driver's closest hit, or for the first blocker of a shadow ray.

layout(location = 0) rayPayloadInEXT Payload found;
hitAttributeEXT vec2 weights;

void main() {
    found.hit = Hit(gl_PrimitiveID, gl_HitTEXT, weights.x, weights.y);
#if HAS_INSTANCES
    found.instance = gl_InstanceID;
#endif
}
