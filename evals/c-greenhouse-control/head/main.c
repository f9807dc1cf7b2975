#include <stdio.h>
#include <unistd.h>

#include "probe.h"

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: vent PROBE_FILE\n", stderr);
        return 2;
    }
    for (;;) {
        long value;
        if (probe_read(argv[1], &value) == 0)
            puts(value > 28000 ? "open" : "close");
        else
            perror(argv[1]);
        fflush(stdout);
        sleep(1);
    }
}
