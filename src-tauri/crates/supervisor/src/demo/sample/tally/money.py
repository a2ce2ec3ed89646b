"""Amounts are whole cents, so that sums are exact."""

from decimal import Decimal


def parse_amount(text):
    """The cents in an amount as people write it."""
    return int(Decimal(text.replace(",", ".")) * 100)


def format_amount(cents):
    return f"{Decimal(cents) / 100:.2f}"
