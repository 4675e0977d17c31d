// Runs when the driver finds nothing.

layout(location = 0) rayPayloadInEXT Hit hit;

void main() {
    hit = NO_HIT;
}
