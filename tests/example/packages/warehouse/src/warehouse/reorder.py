"""Decides what to order, and when."""

from warehouse.stock import Item
from warehouse.suppliers import Supplier, request_quote


class ReorderError(Exception):
    """The order cannot be placed."""


def urgency(item: Item) -> str:
    if item.discontinued:
        return "never"
    if item.on_hand == 0:
        return "now"
    return "soon" if item.on_hand < 7 * item.daily_sales else "later"


def round_to_packs(quantity: int, pack_size: int = 6) -> int:
    if pack_size < 1:
        raise ValueError("pack size must be at least 1")
    spare = quantity % pack_size
    return quantity + pack_size - spare if spare else quantity


class PurchaseOrder:
    def __init__(self, supplier: Supplier) -> None:
        self._supplier = supplier
        self._units = 0

    def add(self, item: Item, quantity: int) -> None:
        if item.discontinued:
            raise ReorderError(f"{item.sku} is discontinued")
        self._units += quantity

    def total(self) -> int:
        return self._units * self._supplier.unit_cost

    def status(self) -> str:
        if self._units == 0:
            return "empty"
        return "ready" if self._units >= self._supplier.minimum_order else "below minimum"


async def restock_cost(item: Item, supplier: Supplier) -> int:
    """What it costs to last until a week after the next delivery."""
    if item.discontinued:
        raise ReorderError(f"{item.sku} is discontinued")
    missing = item.daily_sales * (supplier.lead_days + 7) - item.on_hand
    if missing <= 0:
        return 0
    return await request_quote(supplier, max(missing, supplier.minimum_order))
