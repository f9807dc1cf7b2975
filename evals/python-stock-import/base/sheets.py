import csv


def read_sheet(path, convert):
    with open(path, newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    return (convert(row) for row in rows if any(row.values()))
