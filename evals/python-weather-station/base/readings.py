from dataclasses import dataclass
from datetime import datetime, timezone
from itertools import groupby


@dataclass(frozen=True)
class Reading:
    at: datetime
    celsius: float


def parse(line):
    stamp, tenths = line.split(",")
    at = datetime.fromtimestamp(int(stamp), timezone.utc)
    return Reading(at, int(tenths) / 10)


def load(path):
    with open(path, encoding="ascii") as file:
        return [parse(line) for line in file if line.strip()]


def hour_of(reading):
    return reading.at.replace(minute=0, second=0, microsecond=0)


def by_hour(readings):
    plausible = [r for r in readings if -90 <= r.celsius <= 60]
    plausible.sort(key=lambda r: r.at)
    return [(hour, list(group)) for hour, group in groupby(plausible, hour_of)]
