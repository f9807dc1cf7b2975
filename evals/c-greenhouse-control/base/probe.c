#include "probe.h"

#include <errno.h>
#include <stdio.h>

int probe_read(const char *path, long *value)
{
    FILE *file = fopen(path, "r");
    if (!file)
        return -1;

    long raw;
    if (fscanf(file, "%9ld", &raw) != 1) {
        fclose(file);
        errno = EIO;
        return -1;
    }

    fclose(file);
    *value = raw;
    return 0;
}
