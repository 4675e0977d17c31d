// Runs when the driver finds nothing, which is also how every count ends.

layout(location = 0) rayPayloadInEXT Payload found;

void main() {
    if (!COUNTING) found.hit = NO_HIT;
}
