#include "frame.h"

#include <string.h>

#define HEADER_SIZE 3

static uint16_t read_u16(const uint8_t *p)
{
    return (uint16_t)(p[0] << 8 | p[1]);
}

int frame_decode(const uint8_t *data, size_t size, struct frame *out)
{
    if (size < HEADER_SIZE || (data[0] != 1 && data[0] != 2))
        return -1;

    size_t offset = HEADER_SIZE;
    uint16_t channel = 0;
    if (data[0] == 2) {
        if (size < offset + 2)
            return -1;
        channel = read_u16(data + offset);
        offset += 2;
    }

    size_t length = read_u16(data + 1);
    if (length > MAX_PAYLOAD)
        return -1;
    if (length > size - HEADER_SIZE)
        return -1;

    out->version = data[0];
    out->channel = channel;
    out->length = length;
    memcpy(out->payload, data + offset, length);
    return 0;
}
