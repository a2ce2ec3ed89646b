//! What `smart` mode would remember of a shell command.

use reeve_verifiers::command_patterns;

fn patterns(line: &str) -> String {
    command_patterns(line).map_or("none".into(), |patterns| patterns.join(" + "))
}

#[test]
fn every_part_of_a_line_has_a_pattern_of_its_own() {
    for (line, expected) in [
        ("cargo test -p core --release", "shell:cargo test *"),
        ("npm run lint -- --fix", "shell:npm run lint *"),
        ("python3 -m pytest tests/test_a.py::one", "shell:python3 -m pytest *"),
        ("go test ./...", "shell:go test *"),
        ("touch 'a b' \"c; d\"", "shell:touch *"),
        ("cd web && npm test 2>&1 | tail -n 5", "shell:cd * + shell:npm test * + shell:tail *"),
        ("ls; rm -rf src", "shell:ls * + command:rm -rf src"),
        ("ls & rm a\nrm b || rm c", "shell:ls * + command:rm a + command:rm b + command:rm c"),
        ("echo hi > a.txt 2>/dev/null", "shell:echo * + redirect:> a.txt"),
        ("cat < ../key", "shell:cat * + redirect:< ../key"),
    ] {
        assert_eq!(patterns(line), expected);
    }
}

#[test]
fn what_could_run_or_reach_something_else_is_remembered_only_word_for_word() {
    for line in [
        "bash -c 'ls'",
        "env ls",
        "timeout 5 ls",
        "xargs ls",
        "./ls a",
        "git -c core.pager=x log",
        "git grep -nOx word",
        "git push",
        "rg --pre x word",
        "go test -exec x",
        "python3 -m pip install x",
        "cat .env",
        "cat src/../../key",
        "cat '/etc'/passwd",
        "cat ~/key",
        "grep --file=/etc/passwd a",
        "cd",
        "cd --",
        "git branch -D main",
        "git diff --output=src/a.rs",
    ] {
        assert_eq!(patterns(line), format!("command:{line}"));
    }
}

#[test]
fn a_line_that_is_more_than_plain_words_has_no_pattern() {
    for line in [
        "",
        "echo $(rm a)",
        "echo \"`rm a`\"",
        "echo $KEY",
        "echo a$'\\x41'",
        "cat <(rm a)",
        "cat {a,/etc/passwd}",
        "PATH=. ls",
        "export PATH=.; ls",
        "(rm a)",
        "ls() { rm a; }; ls",
        "for a in b; do rm a; done",
        "cat <<E\n$(rm a)\nE",
        "cat >/dev/null /etc/passwd",
        "echo > $(rm a)",
        "ls \\\n; rm a",
        "echo 'open",
        "echo ls | sh",
        "ls 2>&1 |\n xargs rm",
        "cd build && rm -rf *",
        "cd build; echo > a",
    ] {
        assert_eq!(patterns(line), "none", "{line}");
    }
}
