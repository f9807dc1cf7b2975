"""The nightly report."""

from shop.orders import count_orders


def nightly_report(db):
    return f"{count_orders(db)} orders so far"
