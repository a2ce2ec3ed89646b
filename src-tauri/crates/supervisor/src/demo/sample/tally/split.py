"""Shares costs equally."""


def shares(cents, people):
    """One share of a bill for each person."""
    return [cents // people] * people


def balances(payments):
    """What each payer gets back; negative if they owe."""
    paid = {}
    for name, cents in payments:
        paid[name] = paid.get(name, 0) + cents
    owed = shares(sum(paid.values()), len(paid))
    return {name: paid[name] - share for name, share in zip(paid, owed)}
