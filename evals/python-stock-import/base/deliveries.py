from dataclasses import dataclass

from sheets import read_sheet


@dataclass(frozen=True)
class Line:
    sku: str
    quantity: int


def to_line(row):
    return Line(row["sku"].strip().upper(), int(row["quantity"]))


def load_delivery(path):
    return read_sheet(path, to_line)
