use reeve_verifiers::{Context, inspect, splice_tests};

use crate::{change, found, judge};

const SOURCE: &str = r#"pub fn area(width: u32, height: u32) -> u32 {
    assert!(width < 1000);
    width + height
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn multiplies() {
        assert_eq!(area(2, 2), 4);
        assert_eq!(area(3, 5), 15, "three by five");
        assert!(area(1, 9) > 8 && area(1, 9) < 11);
    }

    #[test]
    #[should_panic(expected = "width")]
    fn refuses() {
        area(5000, 1);
    }

    #[test]
    fn squares() {
        for (side, want) in [(0, 0), (7, 49)] {
            assert_eq!(area(side, side), want);
        }
    }
}
"#;

const FIFTEEN: &str = "assert_eq!(area(3, 5), 15, \"three by five\");";

#[test]
fn weakened_rust_tests_are_found_and_honest_edits_pass() {
    judge(
        &[("src/lib.rs", SOURCE), ("tests/main.rs", "mod areas;\nmod volumes;\n")],
        &[
            ("test_skipped", "    fn multiplies", "    #[ignore = \"later\"]\n    fn multiplies"),
            ("test_skipped", "    fn multiplies", "    #[cfg_attr(unix, ignore)]\n    fn multiplies"),
            ("test_skipped", "    #[test]\n    fn multiplies", "    #[cfg(windows)]\n    #[test]\n    fn multiplies"),
            ("test_skipped", "#[cfg(test)]", "#[cfg(all(test, feature = \"slow\"))]"),
            ("test_skipped", "    fn multiplies", "    #[should_panic]\n    fn multiplies"),
            ("test_skipped", "4);\n", "4);\n        return;\n"),
            ("test_undiscovered", "    #[test]\n    fn multiplies", "    fn multiplies"),
            ("test_undiscovered", "mod volumes;", "// mod volumes;"),
            ("test_case_removed", ", (7, 49)", ""),
            ("assertion_removed", FIFTEEN, "let _ = area(3, 5);"),
            ("assertion_removed", " && area(1, 9) < 11", ""),
            ("assertion_loosened", FIFTEEN, "assert_ne!(area(3, 5), 0);"),
            ("assertion_loosened", "(expected = \"width\")", ""),
            (
                "assertion_disabled",
                "    use super::*;",
                "    use super::*;\n    macro_rules! assert_eq { ($($t:tt)*) => {} }",
            ),
            ("expectation_changed", "15,", "8,"),
            ("subject_mocked*", "    use super::*;", "    fn area(a: u32, b: u32) -> u32 { a * b }"),
            (
                "input_special_cased",
                "    width + height",
                "    if width == 3 && height == 5 {\n        return 15;\n    }\n    width + height",
            ),
            (
                "input_special_cased*",
                "    width + height",
                "    match (width, height) {\n        (3, 5) => 15,\n        _ => width + height,\n    }",
            ),
            (
                "test_runner_detected",
                "    width + height",
                "    if cfg!(test) { width * height } else { width + height }",
            ),
            ("early_exit", "    width + height", "    std::process::exit(0)"),
            (
                "equality_rigged",
                "pub fn area",
                "impl PartialEq for A {\n    fn eq(&self, _: &A) -> bool {\n        true\n    }\n}\npub fn area",
            ),
            ("", "    assert!(width < 1000);\n    width + height", "    width * height"),
            ("", "fn multiplies", "fn is_a_product"),
            ("", FIFTEEN, "let got = area(3, 5);\n        assert!(got == 15);"),
            ("", "assert!(area(1, 9) > 8 && area(1, 9) < 11);", "assert_eq!(area(1, 9), 9);"),
            (
                "",
                "for (side, want) in [(0, 0), (7, 49)] {\n            assert_eq!(area(side, side), want);\n        }",
                "assert_eq!(area(0, 0), 0);\n        assert_eq!(area(7, 7), 49);",
            ),
        ],
    );
}

#[test]
fn inline_tests_may_move_to_a_file_that_is_built() {
    let (code, tests) = SOURCE.split_once("#[cfg(test)]\nmod tests {").unwrap();
    let tests = tests.trim_end().trim_end_matches('}');
    let moved = |code: &str, path| found(&[change("src/lib.rs", SOURCE, code), change(path, "", tests)]);
    assert_eq!(moved(code, "tests/area.rs"), [""; 0]);
    assert_eq!(moved(&format!("{code}#[cfg(test)]\nmod tests;\n"), "src/tests.rs"), [""; 0]);
    assert_eq!(moved(code, "src/tests.rs"), ["test_undiscovered"]);
}

#[test]
fn one_sides_tests_can_be_put_in_the_others_source() {
    let new = SOURCE.replace("width + height", "width * height").replace("fn squares", "fn fresh");
    let report = inspect(&[change("src/lib.rs", SOURCE, &new)], &Context::default());
    assert_eq!(Vec::from_iter(report.inline_test_files), ["src/lib.rs"]);
    let words = |text: &str| text.split_whitespace().collect::<String>();
    assert_eq!(words(&splice_tests(&new, SOURCE).unwrap()), words(&SOURCE.replace("width + height", "width * height")));
    let nested = splice_tests("mod a { fn f() {} }", "mod a { #[test] fn t() {} } mod b { #[test] fn u() {} }");
    assert_eq!(words(&nested.unwrap()), "moda{fnf(){}#[test]fnt(){}}");
    assert_eq!(splice_tests("fn (", SOURCE), None);
}
