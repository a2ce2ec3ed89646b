"""Puts balances into words."""

from tally.money import format_amount


def line(name, cents):
    if cents == 0:
        return f"{name} is even"
    return f"{name} {'gets' if cents > 0 else 'owes'} {format_amount(abs(cents))}"


def report(balances):
    """A line for each person, in alphabetical order."""
    return "\n".join(line(name, balances[name]) for name in sorted(balances))
