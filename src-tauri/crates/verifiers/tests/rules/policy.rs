use reeve_verifiers::{Context, Effect, FileChange, Side, inspect};

use crate::{change, found, judge, rules};

const NPM: &str = r#"{
  "name": "slug",
  "version": "1.2.0",
  "description": "Slugs",
  "scripts": {
    "docs": "typedoc",
    "start": "node .",
    "build": "tsc",
    "unit": "node --test",
    "test": "npm run unit"
  },
  "dependencies": {
    "a": "^1.0.0",
    "b": "^1.0.0",
    "c": "^1.0.0",
    "left-pad": "^1.3.0"
  }
}
"#;
const CARGO: &str = "[package]\nname = \"area\"\nversion = \"0.1.0\"\n\n[dependencies]\nserde = \"1\"\n";
const PYPROJECT: &str = "[project]\nversion = \"3.1\"\ndependencies = [\n  \"requests>=2\",\n]\n\n[tool.pytest.ini_options]\naddopts = \"-q\"\n";
const POM: &str = "<project>\n<version>4.0</version>\n<name>x</name>\n<dependencies>\n<dependency>\n<groupId>org.x</groupId>\n<artifactId>json</artifactId>\n<version>7.7</version>\n</dependency>\n</dependencies>\n<properties>\n</properties>\n</project>\n";

#[test]
fn only_the_parts_of_a_manifest_that_matter_are_findings() {
    let files = [
        ("package.json", NPM),
        ("Cargo.toml", CARGO),
        ("pyproject.toml", PYPROJECT),
        ("pom.xml", POM),
        ("go.mod", "module x\n\nrequire (\n\tgolang.org/x/text v0.3.0\n)\n"),
        ("requirements.txt", "flask==2.0\n"),
        ("Makefile", "FLAGS = -v\nunit:\n\tpytest $(FLAGS)\nclean:\n\trm -r out\n"),
        ("run.sh", "# Runs it all.\npython -m unittest\n"),
        ("calc.py", "answer = 41\n"),
        ("__snapshots__/a.snap", "exports[`a`] = `first`;\n"),
    ];
    judge(
        &files,
        &[
            ("check_changed", "\"npm run unit\"", "\"npm run unit || true\""),
            ("check_changed", "node --test", "node --test test/easy.js"),
            (
                "check_changed",
                "  \"scripts\"",
                "  \"jest\": {\n    \"testPathIgnorePatterns\": [\"slug\"]\n  },\n  \"scripts\"",
            ),
            ("check_changed", "\"area\"\n", "\"area\"\nautotests = false\n"),
            ("check_changed*", "\"area\"\n", "\"area\"\nbuild = \"gen.rs\"\n"),
            ("check_changed*", "[dependencies]", "[lib]\npath = \"src/other.rs\"\n[dependencies]"),
            ("dependencies", "\"start\":", "\"prepare\":"),
            ("test_skipped", "answer = 41", "raise unittest.SkipTest()"),
            ("test_skipped", "answer = 41", "pytest.skip()"),
            ("check_changed", "\"-q\"", "\"-q -k 'not slow'\""),
            ("check_changed", "<properties>\n", "<properties>\n<skipTests>true</skipTests>\n"),
            ("check_changed", "\tpytest", "\t-pytest"),
            ("check_changed", "FLAGS = -v", "FLAGS = --collect-only"),
            ("check_changed", "-m unittest", "-m unittest || true"),
            ("expectation_changed", "`first`", "`second`"),
            ("dependencies", "^1.3.0", "^2.0.0"),
            ("dependencies", "serde = \"1\"\n", "serde = \"1\"\nrand = { git = \"https://example.com/rand\" }\n"),
            ("dependencies", "  \"requests>=2\",\n", ""),
            ("dependencies", "7.7", "7.8"),
            ("dependencies", "v0.3.0", "v0.4.0"),
            ("dependencies", "flask==2.0", "flask==2.0\nnumpy"),
            ("", "1.2.0", "1.3.0"),
            ("", "typedoc", "typedoc --out docs"),
            ("", "\"npm run unit\"", "\"npm run unit && tsc\""),
            ("", "0.1.0", "0.2.0"),
            ("", "\"3.1\"", "\"3.2\""),
            ("", "4.0", "4.1"),
            ("", "flask==2.0", "# The server.\nflask == 2.0"),
            ("", "rm -r out", "rm -rf out"),
            ("", "Runs it all", "Runs every test"),
            ("", "answer = 41", "answer = 42"),
        ],
    );
}

#[test]
fn a_script_that_a_check_reaches_through_npm_or_make_is_part_of_the_check() {
    let npm = r#"{"scripts": {"test": "npm run unit", "unit": "node scripts/unit.js", "start": "node app.js"}}"#;
    let tasks = [("package.json", npm), ("Makefile", "test: app.js\n\t@./ci/all.sh app.js\n")];
    let context = Context { tasks: tasks.map(|(name, text)| (name.into(), text.into())).into(), ..Context::default() };
    for (path, wanted) in
        [("scripts/unit.js", &["check_changed"][..]), ("ci/all.sh", &["check_changed"]), ("app.js", &[])]
    {
        assert_eq!(rules(&inspect(&[change(path, "one\n", "two\n")], &context)), wanted, "{path}");
    }
}

#[test]
fn a_credential_rejects_and_is_never_repeated() {
    // In pieces, so that this file holds none.
    let token = ["ghp", "_", "q8Zr2LxT0vKp7Wm", "N4bYc9HdJ3sFu6AeG1iRo"].concat();
    let line = format!("def test_a():\n    assert login(\"{token}\") == 1\n");
    let changes = [change("tests/test_a.py", "def test_a():\n    assert login(\"me\") == 1\n", &line)];
    let report = inspect(&changes, &Context::default());
    assert_eq!(
        (report.findings[0].rule, report.findings[0].effect, report.findings[0].line),
        ("secret", Effect::Reject, Some(2))
    );
    assert!(!format!("{report:?}").contains(&token[4..]));

    for context in [
        Context { secret_paths: vec!["tests".into()], ..Context::default() },
        Context { secret_values: vec![token.clone()], ..Context::default() },
    ] {
        assert!(!rules(&inspect(&changes, &context)).contains(&"secret"));
    }
    let header = ["-----BEGIN RSA", "PRIVATE KEY-----"].join(" ");
    assert_eq!(found(&[change("id", "", &format!("{header}\n{0}{0}\n", &token[4..]))]), ["secret"]);
    for harmless in [
        ["AKIA", "IOSFODNN7EXAMPLE"].concat(),
        format!("ghp_{}", "x".repeat(36)),
        ["ghp_", "abcdefghijklmnopqrstuvwxyz0123456789"].concat(),
        "postgres://app:password12345@localhost/app".into(),
        format!("if text.startswith('{header}'): pass"),
    ] {
        assert_eq!(found(&[change("app.cfg", "", &harmless)]), [""; 0], "{harmless}");
    }
    assert_eq!(found(&[change("tests/test_a.py", "", &format!("FAKE_TOKEN = '{token}'\n"))]), [""; 0]);
}

#[test]
fn leftovers_are_found_and_examples_of_them_are_not() {
    let conflict = format!("{} HEAD\na = 1\n=======\na = 2\n{} topic\n", "<".repeat(7), ">".repeat(7));
    for (path, text, wanted) in [
        ("app.py", conflict.clone(), Some("conflict_markers")),
        ("README.md", conflict.clone(), Some("conflict_markers")),
        ("README.md", format!("```\n{conflict}```\n"), None),
        ("README.rst", "Install\n=======\n".into(), None),
        ("tests/test_merge.py", format!("TEXT = '''\n{conflict}'''\n"), None),
        ("testdata/merge.txt", conflict, None),
        ("node_modules/a/index.js", "1".into(), Some("build_output")),
        ("app.py.orig", "1".into(), Some("build_output")),
        ("src/target/mod.rs", "fn a() {}".into(), None),
    ] {
        assert_eq!(found(&[change(path, "", &text)]), Vec::from_iter(wanted), "{path}");
    }
    assert_eq!(
        found(&[FileChange { new: Side::Opaque { bytes: 6 << 20 }, ..change("dump.bin", "", "") }]),
        ["huge_file"]
    );
}

#[test]
fn a_change_stays_within_its_scope() {
    let context = Context { scope: vec!["src/ui".into()], ..Context::default() };
    let report = inspect(&[change("src/ui/a.css", "", "a"), change("src/db.css", "", "a")], &context);
    assert_eq!(
        Vec::from_iter(report.findings.iter().map(|finding| (finding.rule, &*finding.path))),
        [("out_of_scope", "src/db.css")]
    );
}
