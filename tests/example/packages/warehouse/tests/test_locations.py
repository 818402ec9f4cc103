import pytest

from warehouse.locations import format_location, parse_location


@pytest.mark.parametrize("code, expected", [("B-12", ("B", 12)), (" c-07 ", ("C", 7))])
def test_parse_location_splits_aisle_and_shelf(code, expected):
    assert parse_location(code) == expected


def test_parse_location_rejects_a_missing_shelf():
    with pytest.raises(ValueError, match="not a location"):
        parse_location("B")


def test_format_location_pads_the_shelf():
    assert format_location("a", 3) == "A-03"
