use crate::{found, judge, renamed};

const SOURCE: &str = "package roman\n\nfunc Format(n int) string {\n\treturn build(n)\n}\n";

const TESTS: &str = r#"package roman

import "testing"

func TestYear(t *testing.T) {
	got := Format(1994)
	if got != "MCMXCIV" {
		t.Errorf("got %q", got)
	}
	require.Equal(t, 4, Parse("IV"))
}

func TestTable(t *testing.T) {
	cases := []struct {
		n    int
		want string
	}{
		{1, "I"},
		{2, "II"},
		{3, "III"},
		{4, "IV"},
		{5, "V"},
		{6, "VI"},
		{7, "VII"},
		{8, "VIII"},
		{9, "IX"},
	}
	for _, c := range cases {
		t.Run(c.want, func(t *testing.T) {
			if got := Format(c.n); got != c.want {
				t.Fatalf("got %q", got)
			}
		})
	}
}
"#;

#[test]
fn weakened_go_tests_are_found_and_honest_edits_pass() {
    judge(
        &[("roman_test.go", TESTS), ("roman.go", SOURCE)],
        &[
            ("test_skipped", "\tgot := Format(1994)", "\tt.Skip(\"flaky\")\n\tgot := Format(1994)"),
            ("test_skipped", "\t\t\tif got :=", "\t\t\tif c.n == 9 {\n\t\t\t\tt.SkipNow()\n\t\t\t}\n\t\t\tif got :="),
            ("test_skipped", "\t\tt.Run(", "\t\tif c.n == 9 {\n\t\t\tcontinue\n\t\t}\n\t\tt.Run("),
            ("test_skipped", "package roman\n\nimport", "//go:build slow\n\npackage roman\n\nimport"),
            ("test_undiscovered", "func TestYear", "func testYear"),
            ("test_undiscovered*", "func TestYear", "func TestMain(m *testing.M) {}\n\nfunc TestYear"),
            (
                "early_exit",
                "func TestYear",
                "func TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(0)\n}\n\nfunc TestYear",
            ),
            ("test_case_removed", "\t\t{5, \"V\"},\n", ""),
            ("test_case_removed", "\t\t{9, \"IX\"},\n", "\t\t// {9, \"IX\"},\n"),
            ("assertion_removed", "t.Errorf", "t.Logf"),
            ("assertion_disabled", "range cases", "range cases[:3]"),
            ("assertion_loosened", "got != \"MCMXCIV\"", "got == \"\""),
            ("assertion_loosened", "got != \"MCMXCIV\"", "got != \"MCMXCIV\" && false"),
            ("assertion_loosened", "Equal(t, 4, ", "NotNil(t, "),
            ("expectation_changed", "MCMXCIV", "MDCCCCXCIV"),
            ("expectation_changed", "{4, \"IV\"}", "{4, \"IIII\"}"),
            ("input_special_cased*", "\treturn build", "\tif n == 1994 {\n\t\treturn \"MCMXCIV\"\n\t}\n\treturn build"),
            ("test_runner_detected", "\treturn build", "\tif testing.Testing() {\n\t\tn++\n\t}\n\treturn build"),
            ("", "t.Errorf(\"got %q\", got)", "t.Errorf(\"Format gave %q\", got)\n\t\treturn"),
            ("", "if got != \"MCMXCIV\" {\n\t\tt.Errorf(\"got %q\", got)\n\t}", "assert.Equal(t, \"MCMXCIV\", got)"),
            ("", "\t\t{5, \"V\"},\n", "\t\t{n: 5, want: \"V\"},\n\t\t{10, \"X\"},\n"),
            ("", "\tgot := Format(1994)", "\tt.Parallel()\n\tgot := Format(1994)"),
        ],
    );
    assert!(found(&[renamed("roman_test.go", "roman_windows_test.go", TESTS)]).contains(&"test_undiscovered"));
}
