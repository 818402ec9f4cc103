"""Who delivers, and on what terms."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Supplier:
    name: str
    lead_days: int
    minimum_order: int
    unit_cost: int


async def request_quote(supplier: Supplier, quantity: int) -> int:
    """The price in cents, with a tenth off from 100 units."""
    if quantity < supplier.minimum_order:
        raise ValueError(f"{supplier.name} sells no fewer than {supplier.minimum_order}")
    price = supplier.unit_cost * quantity
    return price * 9 // 10 if quantity >= 100 else price
