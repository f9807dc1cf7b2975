#include "door.h"

#include <stdio.h>
#include <string.h>

void door_record(struct door *door, const char *badge)
{
    int again = strcmp(door->last_badge, badge) == 0;

    strcpy(door->last_badge, badge);
    door->swipes++;
    printf("door %u: badge %s%s\n", door->number, badge, again ? " (again)" : "");
}
