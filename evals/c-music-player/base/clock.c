#include "player.h"

const char *clock_text(unsigned long seconds)
{
    static char text[32];

    snprintf(text, sizeof text, "%lu:%02lu", seconds / 60, seconds % 60);
    return text;
}
