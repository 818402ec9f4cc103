"""What is on the shelves."""

from dataclasses import dataclass


class OutOfStockError(Exception):
    """More was asked for than the shelves hold."""


@dataclass(frozen=True)
class Item:
    sku: str
    on_hand: int
    daily_sales: int
    discontinued: bool = False


class Inventory:
    def __init__(self) -> None:
        self._units: dict[str, int] = {}

    def receive(self, item: Item) -> None:
        self._units[item.sku] = self.available(item.sku) + item.on_hand

    def reserve(self, sku: str, quantity: int) -> None:
        if quantity > self.available(sku):
            raise OutOfStockError(f"only {self.available(sku)} of {sku} left")
        self._units[sku] = self.available(sku) - quantity

    def available(self, sku: str) -> int:
        return self._units.get(sku, 0)


def is_sellable(item: Item) -> bool:
    return item.on_hand > 0 and not item.discontinued
