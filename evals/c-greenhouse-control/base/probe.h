#ifndef PROBE_H
#define PROBE_H

/* Reads thousandths of a degree. Returns 0, or -1 with errno set. */
int probe_read(const char *path, long *value);

#endif
