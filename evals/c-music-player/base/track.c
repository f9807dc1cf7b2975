#include "player.h"

const char *track_time(const struct track *track, unsigned long frame)
{
    if (track->rate == 0)
        return "--:--";
    if (frame > track->frames)
        frame = track->frames;
    return clock_text(frame / track->rate);
}
