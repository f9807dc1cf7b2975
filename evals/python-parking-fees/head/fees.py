"""The tariff of the short-stay and long-stay car parks."""

import math

HOURLY_CENTS = 250
DAILY_CAP_CENTS = 1800
GRACE_MINUTES = 10


def fee(entered, left):
    """The price of a stay, in cents. Every started hour counts."""
    if left < entered:
        raise ValueError("exit before entry")
    minutes = (left - entered).seconds / 60
    if minutes <= GRACE_MINUTES:
        return 0
    days, hours = divmod(math.ceil(minutes / 60), 24)
    return days * DAILY_CAP_CENTS + min(hours * HOURLY_CENTS, DAILY_CAP_CENTS)
