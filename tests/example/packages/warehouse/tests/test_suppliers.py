import pytest

from warehouse.suppliers import request_quote


async def test_request_quote_charges_by_the_unit(supplier):
    assert await request_quote(supplier, 20) == 6000


async def test_request_quote_discounts_large_orders(supplier):
    assert await request_quote(supplier, 100) == 27000


async def test_request_quote_rejects_small_orders(supplier):
    with pytest.raises(ValueError, match="no fewer than 10"):
        await request_quote(supplier, 9)
