import unittest

from tally.split import balances, shares


class Splitting(unittest.TestCase):
    def test_an_even_bill(self):
        self.assertEqual(shares(900, 3), [300, 300, 300])

    def test_who_paid_more_gets_it_back(self):
        self.assertEqual(balances([("Noor", 3000), ("Zoe", 1000)]), {"Noor": 1000, "Zoe": -1000})
