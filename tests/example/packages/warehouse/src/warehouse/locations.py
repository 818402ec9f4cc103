"""Shelf locations, such as B-12."""


def parse_location(code: str) -> tuple[str, int]:
    aisle, _, shelf = code.strip().upper().partition("-")
    if not aisle.isalpha() or not shelf.isdecimal():
        raise ValueError(f"not a location: {code!r}")
    return aisle, int(shelf)


def format_location(aisle: str, shelf: int) -> str:
    return f"{aisle.upper()}-{shelf:02}"
