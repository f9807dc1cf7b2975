#include "player.h"

void status_print(FILE *out, const struct track *track, unsigned long frame, int paused)
{
    const char *elapsed = track_time(track, frame);

    fprintf(out, "[%s] ", paused ? "paused" : "playing");
    fprintf(out, "%s  %s\n", track->title, elapsed);
    fflush(out);
}
