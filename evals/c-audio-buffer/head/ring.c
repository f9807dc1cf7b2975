#include "ring.h"

bool ring_push(struct ring *ring, int16_t sample)
{
    if (ring->count == RING_CAPACITY)
        return false;
    ring->samples[(ring->first + ring->count) % RING_CAPACITY] = sample;
    ring->count++;
    return true;
}

bool ring_peek(const struct ring *ring, int16_t *sample)
{
    if (ring->count == 0)
        return false;
    *sample = ring->samples[ring->first];
    return true;
}

bool ring_pop(struct ring *ring, int16_t *sample)
{
    if (!ring_peek(ring, sample))
        return false;
    ring->first = (ring->first + 1) % RING_CAPACITY;
    ring->count--;
    return true;
}
