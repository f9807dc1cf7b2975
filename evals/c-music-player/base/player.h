#ifndef PLAYER_H
#define PLAYER_H

#include <stdio.h>

struct track {
    const char *title;
    unsigned long frames;
    unsigned rate;
};

const char *clock_text(unsigned long seconds);
const char *track_time(const struct track *track, unsigned long frame);
void status_print(FILE *out, const struct track *track, unsigned long frame, int paused);

#endif
