"""Reading and changing orders."""

PAGE_SIZE = 20


def order_page(db, customer_id, number):
    """One page of a customer's orders. The first page is number 1."""
    query = "SELECT * FROM orders WHERE customer_id = ? ORDER BY id LIMIT ? OFFSET ?"
    return db.execute(query, (customer_id, PAGE_SIZE, number * PAGE_SIZE)).fetchall()


def order_count(db):
    return db.execute("SELECT count(*) FROM orders").fetchone()[0]


def cancel_order(db, customer_id, order_id):
    cursor = db.execute("UPDATE orders SET state = 'cancelled' WHERE id = ?", (order_id,))
    if cursor.rowcount == 0:
        raise LookupError(order_id)
