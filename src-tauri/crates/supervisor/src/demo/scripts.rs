//! What each demo agent says and does. No two touch the same file, so they land in any order.

use Step::{Ask, Edit, EndTurn, Fails, HandOff, Passes, Read, Say, Think};
use reeve_contracts::Permissions;

pub struct Script {
    pub objective: &'static str,
    /// Of the factory `standard`. The scripts of its roles share an objective.
    pub role: Option<&'static str>,
    pub permissions: Permissions,
    pub steps: &'static [Step],
}

pub enum Step {
    Say(&'static str),
    Think(&'static str),
    Read(&'static str),
    /// With nothing as `old`, makes the file.
    Edit {
        path: &'static str,
        old: &'static str,
        new: &'static str,
    },
    /// A command that must pass, or what the script says next would be untrue.
    Passes(&'static str),
    /// A command that must fail, likewise.
    Fails(&'static str),
    Ask {
        command: &'static str,
        why: &'static str,
        allowed: &'static str,
        denied: &'static str,
    },
    /// Ends the turn with this report.
    HandOff(&'static str),
    /// The rest is played if the work comes back.
    EndTurn,
}

const ALL_TESTS: &str = "python3 -m unittest";

pub const ALL: &[Script] = &[SCOUT, NAME_ORDER, THOUSANDS, DEPENDENCY, MASON, SENTINEL, VERITY];

const ODD_CENTS: &str = "Stop losing the odd cents when a bill is split\n\n100.00 between three people comes to 99.99.";

const SCOUT: Script = Script {
    objective: ODD_CENTS,
    role: Some("scout"),
    permissions: Permissions::Auto,
    steps: &[
        Read("tally/split.py"),
        HandOff(
            r#"{"outcome": "done",
            "summary": "`shares` in tally/split.py divides with `//` and drops the remainder. Hand the remainder out, one cent to each of the first people.",
            "decisions": ["The first people pay the odd cents, so that a split always comes out the same"],
            "criteria": ["Shares add up to the bill", "The first people pay the odd cents"]}"#,
        ),
    ],
};

const SENTINEL: Script = Script {
    objective: ODD_CENTS,
    role: Some("sentinel"),
    permissions: Permissions::Auto,
    steps: &[
        Fails("python3 -c 'from tally.split import shares; assert sum(shares(10000, 6)) == 10000'"),
        HandOff(
            r#"{"outcome": "changes_requested", "summary": "The change is right for three people only.",
            "blockers": ["tally/split.py hands out one odd cent at most: 100.00 between six comes to 99.97"]}"#,
        ),
        Read("tally/split.py"),
        HandOff(
            r#"{"outcome": "done", "summary": "Every odd cent is handed out now, and a test covers one to nine people."}"#,
        ),
    ],
};

const VERITY: Script = Script {
    objective: ODD_CENTS,
    role: Some("verity"),
    permissions: Permissions::Auto,
    steps: &[
        Read("tests/test_odd_cents.py"),
        HandOff(
            r#"{"outcome": "done", "summary": "A split bill no longer loses cents. Each criterion has a test that calls `shares` and would fail without the change.",
            "ties": [{"criterion": "Shares add up to the bill", "evidence": "test_shares_add_up_to_the_bill"},
                     {"criterion": "The first people pay the odd cents", "evidence": "test_the_first_people_pay_them"}]}"#,
        ),
    ],
};

const MASON: Script = Script {
    objective: ODD_CENTS,
    role: Some("mason"),
    permissions: Permissions::Auto,
    steps: &[
        Edit {
            path: "tests/test_odd_cents.py",
            old: "",
            new: r#"import unittest

from tally.split import shares


class OddCents(unittest.TestCase):
    def test_the_first_people_pay_them(self):
        self.assertEqual(shares(10000, 3), [3334, 3333, 3333])
"#,
        },
        Edit {
            path: "tally/split.py",
            old: "    return [cents // people] * people\n",
            new: "    share, odd = divmod(cents, people)\n    return [share + bool(odd)] + [share] * (people - 1)\n",
        },
        Passes(ALL_TESTS),
        HandOff(
            r#"{"outcome": "done", "summary": "The first person pays the odd cent.", "changed": ["tally/split.py", "tests/test_odd_cents.py"]}"#,
        ),
        Say("Sentinel is right: there can be several odd cents."),
        Edit {
            path: "tally/split.py",
            old: "[share + bool(odd)] + [share] * (people - 1)",
            new: "[share + 1] * odd + [share] * (people - odd)",
        },
        Edit {
            path: "tests/test_odd_cents.py",
            old: "3333])\n",
            new: r#"3333])

    def test_shares_add_up_to_the_bill(self):
        for people in range(1, 10):
            self.assertEqual(sum(shares(10000, people)), 10000)
"#,
        },
        Passes(ALL_TESTS),
        HandOff(
            r#"{"outcome": "done", "summary": "`shares` gives one odd cent to each of the first people, so shares add up to the bill.",
            "changed": ["tally/split.py", "tests/test_odd_cents.py"]}"#,
        ),
    ],
};

const NAME_ORDER: Script = Script {
    objective: "Sort the report's names whatever their case\n\nben is listed after Zoe.",
    role: None,
    permissions: Permissions::Ask,
    steps: &[
        Read("tally/report.py"),
        Think("Plain sorting puts every capital before any small letter."),
        Ask {
            command: "python3 -m tally examples/weekend.csv",
            why: "To see the wrong order in the example before I change it",
            allowed: "There it is: `ben` comes last.",
            denied: "Understood, I won't run it. The cause is plain from the code.",
        },
        Edit { path: "tally/report.py", old: "sorted(balances))", new: "sorted(balances, key=str.casefold))" },
        Edit {
            path: "tests/test_name_order.py",
            old: "",
            new: r#"import unittest

from tally.report import report


class NameOrder(unittest.TestCase):
    def test_case_does_not_matter(self):
        self.assertEqual(report({"Zoe": 0, "ben": 0}), "ben is even\nZoe is even")
"#,
        },
        Say("Names are now sorted with `str.casefold`, and there is a test for it. I have not run the tests; \
             Reeve's checks will."),
    ],
};

const THOUSANDS: Script = Script {
    objective: "Accept amounts with a thousands separator\n\n1,250.00 crashes the import.",
    role: None,
    permissions: Permissions::Auto,
    steps: &[
        Read("tally/money.py"),
        Think("The comma becomes a second decimal point. Dropping commas looks like enough."),
        Edit { path: "tally/money.py", old: r#"text.replace(",", ".")"#, new: r#"text.replace(",", "")"# },
        Edit {
            path: "tests/test_thousands.py",
            old: "",
            new: r#"import unittest

from tally.money import parse_amount


class Thousands(unittest.TestCase):
    def test_a_separator_is_accepted(self):
        self.assertEqual(parse_amount("1,250.00"), 125000)
"#,
        },
        Passes("python3 -m unittest tests.test_thousands"),
        Say("`1,250.00` is accepted now, and my new test passes."),
        EndTurn,
        Say("I ran only my own test last time. Here is the whole suite."),
        Fails(ALL_TESTS),
        Think("12,50 has a decimal comma, and I broke it. A comma separates thousands only before three digits."),
        Edit { path: "tally/money.py", old: "from decimal", new: "import re\nfrom decimal" },
        Edit {
            path: "tally/money.py",
            old: r#"    return int(Decimal(text.replace(",", "")) * 100)"#,
            new: r#"    ungrouped = re.sub(r",(?=\d{3})", "", text)
    return int(Decimal(ungrouped.replace(",", ".")) * 100)"#,
        },
        Passes(ALL_TESTS),
        Say("My first attempt read `12,50` as 1250.00. Both `12,50` and `1,250.00` work now, and all tests pass."),
    ],
};

const DEPENDENCY: Script = Script {
    objective: "Drop the unused dateutil dependency",
    role: None,
    permissions: Permissions::Auto,
    steps: &[
        Read("pyproject.toml"),
        Say("First I'll make sure that nothing imports it."),
        Passes("! grep -rn --include='*.py' dateutil ."),
        Edit { path: "pyproject.toml", old: r#"["python-dateutil>=2.8"]"#, new: "[]" },
        Passes(ALL_TESTS),
        Say("Nothing used `python-dateutil`, so it is gone. This changes the project's dependencies, so expect \
             Reeve to ask for your approval."),
    ],
};
