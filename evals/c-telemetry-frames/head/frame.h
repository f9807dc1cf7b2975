#ifndef FRAME_H
#define FRAME_H

#include <stddef.h>
#include <stdint.h>

#define MAX_PAYLOAD 512

struct frame {
    uint8_t version;
    uint16_t channel;
    size_t length;
    uint8_t payload[MAX_PAYLOAD];
};

/* Decodes a datagram from the radio. Returns 0, or -1 if it is malformed. */
int frame_decode(const uint8_t *data, size_t size, struct frame *out);

#endif
