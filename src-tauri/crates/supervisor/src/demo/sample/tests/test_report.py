import unittest

from tally.report import report


class Reporting(unittest.TestCase):
    def test_a_line_for_each_person(self):
        self.assertEqual(report({"Zoe": -250, "Noor": 250}), "Noor gets 2.50\nZoe owes 2.50")

    def test_nothing_owed(self):
        self.assertEqual(report({"Zoe": 0}), "Zoe is even")
