from dataclasses import dataclass
from enum import Enum


class Facet(Enum):
    MONTH = "month"
    BRANCH = "branch"
    GENRE = "genre"


@dataclass(frozen=True)
class Params:
    year: int
    facet: Facet


def parse(query):
    year = int(query.get("year", ""))
    if not 1990 <= year <= 2100:
        raise ValueError("year out of range")
    return Params(year, Facet(query.get("by", "month")))
