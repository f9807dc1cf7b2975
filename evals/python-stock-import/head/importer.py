import logging

from deliveries import load_delivery

log = logging.getLogger(__name__)


def receive(path, stock):
    """Add a delivery to the stock and return the SKUs seen for the first time."""
    lines = load_delivery(path)
    units = sum(line.quantity for line in lines)
    log.info("receiving %d units from %s", units, path)
    new_skus = []
    for line in lines:
        if line.sku not in stock:
            new_skus.append(line.sku)
        stock[line.sku] = stock.get(line.sku, 0) + line.quantity
    return sorted(new_skus)
