"""The tariff of the short-stay and long-stay car parks."""

import math

HOURLY_CENTS = 250
DAILY_CAP_CENTS = 1800


def fee(entered, left):
    """The price of a stay, in cents. Every started hour counts."""
    if left < entered:
        raise ValueError("exit before entry")
    hours = math.ceil((left - entered).total_seconds() / 3600)
    days, hours = divmod(hours, 24)
    return days * DAILY_CAP_CENTS + min(hours * HOURLY_CENTS, DAILY_CAP_CENTS)
