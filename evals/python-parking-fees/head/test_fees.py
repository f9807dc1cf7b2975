import unittest
from datetime import datetime, timedelta, timezone

from fees import DAILY_CAP_CENTS, fee

START = datetime(2024, 3, 4, 8, tzinfo=timezone.utc)


def fee_for(**stay):
    return fee(START, START + timedelta(**stay))


class FeeTest(unittest.TestCase):
    def test_grace(self):
        self.assertEqual(fee_for(minutes=10), 0)
        self.assertEqual(fee_for(minutes=11), 250)

    def test_started_hour(self):
        self.assertEqual(fee_for(minutes=61), 500)

    def test_cap(self):
        self.assertEqual(fee_for(hours=12), DAILY_CAP_CENTS)

    def test_long_stay(self):
        self.assertLessEqual(fee_for(hours=50), 3 * DAILY_CAP_CENTS)

    def test_exit_before_entry(self):
        with self.assertRaises(ValueError):
            fee_for(minutes=-1)
