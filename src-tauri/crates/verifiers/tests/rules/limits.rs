use reeve_verifiers::{Context, FileChange, Side, inspect, parse_patch};

use crate::{as_hunks, change, rules};

#[test]
fn tests_too_deep_to_read_are_never_passed_as_understood() {
    let deep = format!("{}1{}", "(".repeat(5000), ")".repeat(5000));
    for (path, old) in
        [("test_a.py", "def test_a():\n    assert f() == 1\n"), ("src/a.rs", "#[test]\nfn a() { assert!(f()); }\n")]
    {
        let report = inspect(&[change(path, old, &deep)], &Context::default());
        assert_eq!(rules(&report), ["test_changed"]);
        assert!(report.understood.is_empty() && report.unsupported.contains(path));
    }
}

#[test]
fn source_that_cannot_be_read_is_a_finding() {
    for text in ["/* \0 */ process.exit(0);".into(), format!("//{}", " ".repeat(1 << 20))] {
        let hidden = FileChange { new: Side::from_bytes(text.as_bytes()), ..change("src/a.js", "let a;\n", "") };
        assert_eq!(rules(&inspect(&[hidden], &Context::default())), ["code_unread"]);
    }
}

#[test]
fn no_jumble_of_code_panics() {
    let words = "( ) [ ] { } , . ; : = == ! \n \n\t \" ' ` é @ # #[test] fn def func class test( it.skip( expect( assert \
                 assert_eq!( assertEquals( t.Error( if else try catch return raises( => mod 1 x not approx( // /* \\ <a> @@";
    let words: Vec<&str> = words.split(' ').collect();
    let mut seed = 1u64;
    let mut jumble = || {
        let mut next = || {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            words[(seed >> 33) as usize % words.len()]
        };
        (0..25).map(|_| next()).collect::<Vec<_>>().join(" ") + "\n"
    };
    let rounds = std::env::var("REEVE_JUMBLES").map_or(25, |rounds| rounds.parse().unwrap());
    for _ in 0..rounds {
        for path in [
            "test_a.py",
            "a.py",
            "a.test.js",
            "a.ts",
            "a.rs",
            "tests/a.rs",
            "a_test.go",
            "ATest.java",
            "pom.xml",
            "package.json",
        ] {
            let (old, new) = (jumble(), jumble());
            let invalid =
                FileChange { new: Side::from_bytes(&[new.as_bytes(), b"\xff\xc3"].concat()), ..change(path, &old, "") };
            for changes in [vec![invalid], as_hunks(path, &old, &new)] {
                assert!(inspect(&changes, &Context::default()).findings.iter().all(|finding| finding.path == path));
            }
            assert!(parse_patch(format!("diff --git {old}{new}").as_bytes()).is_err());
        }
    }
}
