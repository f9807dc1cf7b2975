"""Prices, in whole cents."""


def subtotal(items):
    return sum(item["cents"] * item["count"] for item in items)


def discounted(cents, percent):
    """The price after a discount, where 15 means 15% off."""
    return cents - cents * percent // 100
