#include "door.h"

#include <stdio.h>

void door_record(struct door *door, const char *badge)
{
    door->swipes++;
    printf("door %u: badge %s\n", door->number, badge);
}
