import unittest

from tally.money import format_amount, parse_amount


class Amounts(unittest.TestCase):
    def test_decimal_point(self):
        self.assertEqual(parse_amount("12.50"), 1250)

    def test_decimal_comma(self):
        self.assertEqual(parse_amount("12,50"), 1250)

    def test_two_decimals_are_shown(self):
        self.assertEqual(format_amount(1200), "12.00")
