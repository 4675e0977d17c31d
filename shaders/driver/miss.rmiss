// Runs when the driver finds nothing.

layout(location = 0) rayPayloadInEXT Payload found;

void main() {
    found.hit = NO_HIT;
}
