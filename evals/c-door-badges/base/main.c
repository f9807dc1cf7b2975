#include <stdio.h>
#include <string.h>

#include "door.h"

static int well_formed(const char *text)
{
    return strspn(text, "0123456789") == BADGE_LENGTH && text[BADGE_LENGTH] == '\0';
}

int main(void)
{
    struct door door = { .number = 1 };
    char line[256];

    while (fgets(line, sizeof line, stdin)) {
        line[strcspn(line, "\r\n")] = '\0';
        if (well_formed(line))
            door_record(&door, line);
        else
            fputs("unreadable badge\n", stderr);
    }
    return ferror(stdin) ? 1 : 0;
}
