#ifndef DOOR_H
#define DOOR_H

#define BADGE_LENGTH 10

struct door {
    unsigned number;
    unsigned long swipes;
};

void door_record(struct door *door, const char *badge);

#endif
