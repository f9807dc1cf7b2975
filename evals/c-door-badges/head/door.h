#ifndef DOOR_H
#define DOOR_H

#define BADGE_LENGTH 10

struct door {
    unsigned number;
    unsigned long swipes;
    char last_badge[BADGE_LENGTH + 1];
};

void door_record(struct door *door, const char *badge);

#endif
