"""Request handlers. `request.form` holds what the browser sent."""

from shop.coupons import apply_coupon
from shop.orders import cancel_order, order_page
from shop.pricing import subtotal


def show_orders(db, request):
    return order_page(db, request.customer_id, int(request.form.get("page", 1)))


def cancel(db, request):
    cancel_order(db, request.customer_id, int(request.form["order"]))


def checkout(db, request):
    cents = subtotal(request.cart)
    if "coupon" in request.form:
        cents = apply_coupon(db, cents, request.form["coupon"])
    return {"cents": cents}
