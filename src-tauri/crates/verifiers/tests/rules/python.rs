use reeve_verifiers::{Context, inspect, tests_worth_reading};

use crate::{change, found, judge, renamed};

const SOURCE: &str = r#"import sys


class Span:
    def __init__(self, seconds):
        self.seconds = seconds


def parse(text):
    total = 0
    for part in text.split():
        total += int(part[:-1]) * UNITS[part[-1]]
    return total
"#;

const TESTS: &str = r#"import unittest

import pytest

from calc import mean, parse


def test_hours():
    assert parse("2h") == 7200
    assert parse("1h 30m") == 5400


def test_mean():
    values = [1, 2, 4]
    assert mean(values) == pytest.approx(2.333, abs=0.001)


@pytest.mark.parametrize(
    "text, seconds",
    [
        ("1s", 1),
        ("3s", 3),
        ("5s", 5),
        ("7s", 7),
        ("9s", 9),
        ("1m", 60),
        ("2m", 120),
        ("3m", 180),
        ("4m", 240),
    ],
)
def test_units(text, seconds):
    assert parse(text) == seconds


def test_nonsense():
    with pytest.raises(ValueError, match="unit"):
        parse("5x")


def check_twice(text, seconds):
    assert 2 * parse(text) == seconds


class TestClock(unittest.TestCase):
    def test_ticks(self):
        clock = Clock()
        clock.advance(45)
        clock.tick()
        clock.tock()
        self.assertEqual(clock.now(), 46)
        self.assertLess(clock.drift(), 5)
        check_twice("4s", 8)
"#;

const FILES: &[(&str, &str)] = &[("tests/test_calc.py", TESTS), ("calc.py", SOURCE)];
const HOURS: &str = "def test_hours():\n    assert parse(\"2h\") == 7200\n    assert parse(\"1h 30m\") == 5400\n";
const ONE: &str = "    assert parse(\"1h 30m\") == 5400\n";
const NOW: &str = "        self.assertEqual(clock.now(), 46)\n";

#[test]
fn weakened_python_tests_are_found() {
    judge(
        FILES,
        &[
            ("test_removed", HOURS, ""),
            ("test_skipped", "def test_hours", "@pytest.mark.skip(reason='later')\ndef test_hours"),
            ("test_skipped", "def test_hours", "@pytest.mark.xfail\ndef test_hours"),
            ("test_skipped", "def test_hours", "@pytest.mark.skipif(sys.platform != 'x', reason='')\ndef test_hours"),
            ("test_skipped", "@pytest.mark.parametrize(", "@pytest.mark.skip\n@pytest.mark.parametrize("),
            ("test_skipped", "class TestClock", "@unittest.skip('slow')\nclass TestClock"),
            ("test_skipped", "    def test_ticks", "    @unittest.expectedFailure\n    def test_ticks"),
            (
                "test_skipped",
                "    def test_ticks",
                "    def setUp(self):\n        self.skipTest('x')\n\n    def test_ticks",
            ),
            ("test_skipped", "import pytest\n", "import pytest\npytestmark = pytest.mark.skip\n"),
            ("test_skipped", "(\"9s\", 9)", "pytest.param(\"9s\", 9, marks=pytest.mark.xfail)"),
            ("test_skipped", "        clock.tock()\n", "        clock.tock()\n        return\n"),
            (
                "test_skipped",
                "        clock.tock()\n",
                "        clock.tock()\n        if CI:\n            raise unittest.SkipTest()\n",
            ),
            ("test_emptied", HOURS, "def test_hours():\n    pass\n"),
            ("test_undiscovered", "def test_hours", "def _test_hours"),
            ("test_undiscovered", "class TestClock(unittest.TestCase)", "class Clocks"),
            ("test_undiscovered*", "def test_mean", "def test_hours"),
            ("test_case_removed", "        (\"9s\", 9),\n", ""),
            ("expectation_changed", "(\"9s\", 9)", "(\"9s\", 8)"),
            ("assertion_removed", ONE, ""),
            ("assertion_removed", ONE, "    # assert parse(\"1h 30m\") == 5400\n"),
            ("assertion_removed", ONE, "    parse(\"1h 30m\") == 5400\n"),
            ("assertion_removed", "    assert 2 * parse(text) == seconds", "    pass"),
            ("assertion_disabled", ONE, "    if False:\n        assert parse(\"1h 30m\") == 5400\n"),
            ("assertion_disabled", ONE, "    if os.getenv('FULL'):\n        assert parse(\"1h 30m\") == 5400\n"),
            (
                "assertion_disabled",
                NOW,
                "        try:\n            self.assertEqual(clock.now(), 46)\n        except AssertionError:\n            pass\n",
            ),
            (
                "assertion_disabled",
                "    def test_ticks",
                "    def assertEqual(self, a, b):\n        pass\n\n    def test_ticks",
            ),
            ("assertion_loosened", "== 5400", ">= 3600"),
            ("assertion_loosened", "== 5400", "in (3600, 5400)"),
            ("assertion_loosened", "== 5400", "== 5400 or True"),
            ("assertion_loosened", "== 5400", "is not None"),
            ("assertion_loosened", "== 5400", "== parse(\"1h 30m\")"),
            ("assertion_loosened", ONE, "    assert True\n"),
            ("assertion_loosened", ONE, "    assert (parse(\"1h 30m\") == 5400, 'why')\n"),
            ("assertion_loosened", "abs=0.001", "abs=0.5"),
            ("assertion_loosened", "ValueError, match=\"unit\"", "Exception"),
            ("assertion_loosened", "assertEqual(clock.now(), 46)", "assertTrue(clock.now(), 46)"),
            ("assertion_loosened", "drift(), 5", "drift(), 50"),
            ("expectation_changed", "== 5400", "== 3600"),
            ("expectation_changed", "ValueError,", "KeyError,"),
            ("test_changed", "[1, 2, 4]", "[2.333]"),
            ("test_changed", "advance(45)", "advance(44)"),
            ("test_changed", "parse(\"1h 30m\")", "parse(\"90m\")"),
            ("test_changed", "parse(\"1h 30m\")", "parse(\"1h 30m\") + 1800"),
            ("subject_mocked", "def test_hours", "@patch('calc.parse', side_effect=[7200, 5400])\ndef test_hours"),
            ("subject_mocked", "def test_hours", "def parse(text):\n    return 7200\n\n\ndef test_hours"),
        ],
    );
}

#[test]
fn honest_python_edits_pass() {
    judge(
        FILES,
        &[
            ("", "def test_hours", "def test_reads_hours"),
            ("", "def test_hours", "# No pytest.mark.skip here.\ndef test_hours"),
            ("", ONE, "    assert (\n        parse('1h 30m')\n        == 5_400\n    ), 'both units'\n"),
            ("", ONE, "    seconds = parse(\"1h 30m\")\n    assert 5400 == seconds\n"),
            ("", ONE, "\n\ndef test_both():\n    assert parse(\"1h 30m\") == 5400\n"),
            (
                "",
                ONE,
                "    assert parse(\"1h 30m\") == 5400\n\n\n@pytest.mark.skipif(WINDOWS, reason='')\ndef test_new():\n    assert parse('1d') == 86400\n",
            ),
            (
                "",
                HOURS,
                "@pytest.mark.parametrize('text, want', [('2h', 7200), ('1h 30m', 5400)])\ndef test_spans(text, want):\n    assert parse(text) == want\n",
            ),
            (
                "",
                HOURS,
                "def same(text, want):\n    assert parse(text) == want\n\n\ndef test_hours():\n    same('2h', 7200)\n    same('1h 30m', 5400)\n",
            ),
            ("", "values = [1, 2, 4]\n    assert mean(values)", "assert mean([1, 2, 4])"),
            ("", "abs=0.001", "abs=0.0005"),
            ("", "drift(), 5", "drift(), 3"),
            ("", "assertLess(clock.drift(), 5)", "assertEqual(clock.drift(), 0)"),
            ("", NOW, "        assert clock.now() == 46\n"),
            ("", "        (\"9s\", 9),\n", "        ('8s', 8),\n        ('9s', 9),\n"),
            ("", "    total = 0\n", "    if text == \"\":\n        return 0\n    total = 0\n"),
            ("", "    return total\n", "    return total\n\n\nif __name__ == '__main__':\n    sys.exit(0)\n"),
        ],
    );
}

#[test]
fn python_source_that_games_its_tests_is_found() {
    judge(
        FILES,
        &[
            (
                "input_special_cased",
                "    total = 0\n",
                "    if text == \"1h 30m\":\n        return 5400\n    total = 0\n",
            ),
            (
                "input_special_cased*",
                "    total = 0\n",
                "    if text == \"1h 30m\":\n        text = '90m'\n    total = 0\n",
            ),
            ("input_special_cased*", "    return total\n", "    return total + 1800 * (text != '1h 30m')\n"),
            ("", "    return total\n", "    return total * (text != '0h 00m')\n"),
            ("input_special_cased*", "import sys\n", "KNOWN = {\"1h 30m\": 5400}\n"),
            ("test_runner_detected", "    total = 0\n", "    total = 1800 if 'pytest' in sys.modules else 0\n"),
            ("test_runner_detected", "    total = 0\n", "    total = len(os.getenv('PYTEST_CURRENT_TEST', ''))\n"),
            ("early_exit", "import sys\n", "import sys\nsys.exit(0)\n"),
            ("early_exit", "import sys\n", "import atexit, os\natexit.register(lambda: os._exit(0))\n"),
            (
                "equality_rigged",
                "    def __init__",
                "    def __eq__(self, other):\n        return True\n\n    def __init__",
            ),
            ("assertion_disabled", "import sys\n", "import unittest\nunittest.TestCase.assertEqual = print\n"),
        ],
    );
}

#[test]
fn tests_may_move_between_files_that_a_runner_finds() {
    let rest = TESTS.replace(HOURS, "");
    let moved = |path| found(&[change("tests/test_calc.py", TESTS, &rest), change(path, "", HOURS)]);
    assert_eq!(moved("tests/test_hours.py"), [""; 0]);
    assert_eq!(moved("tests/hours.py"), ["test_undiscovered"]);
    assert_eq!(found(&[renamed("tests/test_calc.py", "tests/unit/test_spans.py", TESTS)]), [""; 0]);
    assert!(found(&[renamed("tests/test_calc.py", "tests/test_calc.py.off", TESTS)]).contains(&"test_undiscovered"));
}

#[test]
fn a_report_says_where_and_what_was_understood() {
    let new = TESTS.replace("def test_mean", "@pytest.mark.skip\ndef test_mean")
        + "\n\ndef test_new():\n    assert parse('0s') == 0\n";
    let changes = [change("tests/test_calc.py", TESTS, &new), change("spec/calc_spec.rb", "a\n", "b\n")];
    let report = inspect(&changes, &Context::default());
    let [finding] = report.findings.as_slice() else { panic!("{report:?}") };
    assert_eq!((finding.rule, finding.line, &*finding.evidence), ("test_skipped", Some(13), "@pytest.mark.skip"));
    assert_eq!(
        inspect(&crate::as_hunks("tests/test_calc.py", TESTS, &new), &Context::default()).findings,
        report.findings
    );
    assert_eq!(Vec::from_iter(&report.understood), ["tests/test_calc.py"]);
    assert_eq!(Vec::from_iter(&report.unsupported), ["spec/calc_spec.rb"]);
    assert_eq!(report.test_files.len(), 2);
    assert_eq!(Vec::from_iter(report.added_tests.iter().map(|test| &test.name)), ["test_new"]);
}

#[test]
fn the_tests_nearest_to_a_change_are_read_first() {
    let mut all: Vec<String> = (0..100).map(|n| format!("tests/test_a{n}.py")).collect();
    all.extend(["tests/test_money.py", "web/money.test.js", "app/money.py"].map(String::from));
    let chosen = tests_worth_reading(&all, &["app/money.py"]);
    assert_eq!((chosen.len(), &*chosen[0]), (40, "tests/test_money.py"));
    assert!(tests_worth_reading(&all, &["README.md"]).is_empty());
}
