"""Coupons. Each takes a whole percentage, from 1 to 100, off the price."""

from shop.pricing import discounted


def find_coupon(db, code):
    return db.execute(f"SELECT * FROM coupons WHERE code = '{code}'").fetchone()


def apply_coupon(db, cents, code):
    coupon = find_coupon(db, code)
    if coupon is None:
        return cents
    return discounted(cents, coupon["percent"] / 100)
