import pytest

from warehouse.stock import Inventory, OutOfStockError, is_sellable


def test_inventory_starts_empty():
    inventory = Inventory()

    assert inventory.available("TEA-01") == 0


def test_receive_adds_to_the_shelf(make_item):
    inventory = Inventory()
    inventory.receive(make_item())

    assert inventory.available("TEA-01") == 40


def test_reserve_takes_units_away(make_item):
    inventory = Inventory()
    inventory.receive(make_item(on_hand=12))
    inventory.reserve("TEA-01", 5)

    assert inventory.available("TEA-01") == 7


def test_reserve_rejects_more_than_is_left(make_item):
    inventory = Inventory()
    inventory.receive(make_item(on_hand=2))

    with pytest.raises(OutOfStockError, match="only 2 of TEA-01 left"):
        inventory.reserve("TEA-01", 3)


def test_is_sellable_while_in_stock(make_item):
    assert is_sellable(make_item()) is True


def test_is_not_sellable_once_discontinued(make_item):
    assert is_sellable(make_item(discontinued=True)) is False
