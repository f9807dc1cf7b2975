#ifndef RING_H
#define RING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RING_CAPACITY 1024

/* A queue of samples for one thread. All zeroes is an empty queue. */
struct ring {
    int16_t samples[RING_CAPACITY];
    size_t first;
    size_t count;
};

bool ring_push(struct ring *ring, int16_t sample);
bool ring_pop(struct ring *ring, int16_t *sample);

#endif
