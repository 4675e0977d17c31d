// Runs for the driver's closest hit, or for the first blocker of a shadow ray.

layout(location = 0) rayPayloadInEXT Hit hit;
hitAttributeEXT vec2 weights;

void main() {
    hit = Hit(gl_PrimitiveID, gl_HitTEXT, weights.x, weights.y);
}
