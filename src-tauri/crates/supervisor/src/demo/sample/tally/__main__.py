import csv
import sys

from tally.money import parse_amount
from tally.report import report
from tally.split import balances

with open(sys.argv[1], newline="", encoding="utf-8") as file:
    payments = [(row["payer"], parse_amount(row["amount"])) for row in csv.DictReader(file)]
print(report(balances(payments)))
