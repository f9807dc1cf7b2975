#include "player.h"

void status_print(FILE *out, const struct track *track, unsigned long frame, int paused)
{
    const char *state = paused ? "paused" : "playing";
    const char *elapsed = track_time(track, frame);
    const char *total = track_time(track, track->frames);

    fprintf(out, "[%s] %s  %s / %s\n", state, track->title, elapsed, total);
    fflush(out);
}
