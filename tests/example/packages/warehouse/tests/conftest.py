import pytest

from warehouse.stock import Item
from warehouse.suppliers import Supplier


@pytest.fixture
def make_item():
    def make(sku="TEA-01", on_hand=40, daily_sales=4, discontinued=False):
        return Item(sku, on_hand, daily_sales, discontinued)

    return make


@pytest.fixture
def supplier():
    return Supplier(name="Leaf Traders", lead_days=5, minimum_order=10, unit_cost=300)
