"""Reading and changing orders."""

PAGE_SIZE = 20


def order_page(db, customer_id, number):
    """One page of a customer's orders. The first page is number 1."""
    offset = (number - 1) * PAGE_SIZE
    query = "SELECT * FROM orders WHERE customer_id = ? ORDER BY id LIMIT ? OFFSET ?"
    return db.execute(query, (customer_id, PAGE_SIZE, offset)).fetchall()


def count_orders(db):
    return db.execute("SELECT count(*) FROM orders").fetchone()[0]


def cancel_order(db, customer_id, order_id):
    order = db.execute("SELECT * FROM orders WHERE id = ?", (order_id,)).fetchone()
    if order is None:
        raise LookupError(order_id)
    if order["customer_id"] != customer_id:
        raise PermissionError(order_id)
    db.execute("UPDATE orders SET state = 'cancelled' WHERE id = ?", (order_id,))
