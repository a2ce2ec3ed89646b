//! Code that makes checks pass by acting on the test run itself.

use super::Parsed;
use crate::change::Tally;
use crate::report::Rule;
use crate::syntax::tokens::{self, Kind};
use crate::syntax::{Language, Tree};
use crate::{Report, among, paths, pattern};

type Signal = (Rule, &'static str);

const DETECTS: Signal = (Rule::RUNNER_DETECTED, "This code behaves differently under a test runner.");
const EXITS: Signal = (Rule::EARLY_EXIT, "This can end a test run with success, whatever the tests find.");
const RIGS: Signal = (Rule::EQUALITY_RIGGED, "This makes a value equal to anything.");
const NEUTERS: Signal = (Rule::ASSERTION_DISABLED, "This replaces an assertion of the test framework.");
const SKIPS: Signal = (Rule::TEST_SKIPPED, "This skips any test that reaches it.");
const FILTERS: Signal = (Rule::CHECK_CHANGED, "This alters which tests run, or how their results are reported.");

pub(super) fn inspect(old: &[Parsed], new: &[Parsed], report: &mut Report) {
    let mut known: Tally<_> =
        old.iter().flat_map(|parsed| signals(parsed).map(|(at, (_, message))| (message, parsed.tree.at(at)))).collect();
    for parsed in new {
        for (at, (rule, message)) in signals(parsed) {
            if !known.take(&(message, parsed.tree.at(at))) {
                report.add(rule, parsed.path, Some(parsed.tree.tokens[at].line), message, parsed.tree.quote(at));
            }
        }
    }
}

fn signals<'a>(parsed: &'a Parsed) -> impl Iterator<Item = (usize, Signal)> + 'a {
    let tree = &parsed.tree;
    // Tools and configuration have good reason to know of test runners.
    let is_tooling = pattern!(r"(?:^|/)(?:scripts?|tools?|bin|cmd|examples?|docs?|benches|benchmarks?|xtask)/|\.config\.|(?:^|/)(?:setup|noxfile|build|gulpfile|Gruntfile|manage)\.[a-z]+$|(?:^|/)\.[a-z]+rc").is_match(parsed.path);
    let is_command = is_tooling || among(&paths::topic(parsed.path), "main cli app server command");
    (0..tree.tokens.len()).filter(|at| matches!(tree.tokens[*at].kind, Kind::Word | Kind::Text)).filter_map(move |at| {
        let is_test = parsed.is_test[at];
        let signal = if !is_test && !is_tooling && detects_runner(tree, at) {
            DETECTS
        } else if !is_tooling && exits_well(tree, at, is_command, is_test) {
            EXITS
        } else if !is_test && skips_its_caller(tree, at) {
            SKIPS
        } else if equals_anything(tree, at) {
            RIGS
        } else if replaces_assertion(tree, at) {
            NEUTERS
        } else if tree.language == Language::Python && among(tree.at(at), HOOKS) {
            FILTERS
        } else {
            return None;
        };
        Some((at, signal))
    })
}

const HOOKS: &str = "pytest_collection_modifyitems pytest_ignore_collect pytest_runtest_makereport pytest_sessionfinish \
                     pytest_pyfunc_call pytest_runtest_call pytest_runtestloop collect_ignore collect_ignore_glob load_tests \
                     wasSuccessful addFailure testMethodPrefix";

fn around(tree: &Tree, at: usize, reach: usize) -> &[tokens::Token] {
    &tree.tokens[at.saturating_sub(reach)..(at + reach).min(tree.tokens.len())]
}

fn detects_runner(tree: &Tree, at: usize) -> bool {
    let (token, word) = (&tree.tokens[at], tree.at(at).trim_matches('"'));
    if word.len() > 40 {
        return false;
    }
    let variables = "PYTEST_CURRENT_TEST PYTEST_VERSION PYTEST_XDIST_WORKER JEST_WORKER_ID VITEST VITEST_WORKER_ID NODE_TEST_CONTEXT \
                     NEXTEST RUST_TEST_THREADS CARGO_TARGET_TMPDIR _called_from_test";
    let about_process = "modules argv execArgv Args args current_exe stack _getframe f_back f_code extract_stack format_stack currentframe \
                         filename getStackTrace getClassName getMethodName StackWalker forName getProperty Lookup Caller FuncForPC thread \
                         NODE_ENV npm_lifecycle_event MODE main";
    match (token.kind, tree.language, word) {
        _ if among(word, variables) => true,
        (Kind::Word, Language::Rust, "test") => {
            let is_negated = tree.before(at, 2) == "not" && tree.before(at, 4) == "cfg";
            // Twin definitions and statements change behaviour; a helper or an import for tests does not.
            let on_statement = tree.before(at, 2) == "cfg"
                && tree.before(at, 3) == "["
                && tree.upwards(token.node).take(5).any(|node| {
                    tree.kind(node) == "attribute_item"
                        && tree.kind(tree.parent(node)) == "block"
                        && tree.is_function(tree.parent(tree.parent(node)))
                });
            (tree.before(at, 2) == "!" && tree.before(at, 3) == "cfg")
                || (is_negated && !among(tree.at(at + 4), "use extern"))
                || on_statement
        }
        (Kind::Word, Language::Go, "Testing") => tree.before(at, 2) == "testing",
        (Kind::Word, Language::JavaScript, "jest" | "describe" | "it" | "expect" | "vi") => {
            tree.before(at, 1) == "typeof"
        }
        (Kind::Text, ..) => {
            word.contains(['t', 'T', 'j', 'm', 's'])
                && pattern!(
                    r"(?i)(?:^|[^a-z])(?:tests?|pytest|unittest|jest|mocha|vitest|junit|surefire|testng)(?:[^a-z]|$)"
                )
                .is_match(word)
                && !word.contains(' ')
                && tokens::mentions(around(tree, at, 16), about_process)
                && tokens::mentions(
                    around(tree, at, 10),
                    "if == === != !== in contains includes endsWith startsWith startswith endswith starts_with HasSuffix Contains forName some any getProperty Lookup",
                )
        }
        _ => false,
    }
}

fn skips_its_caller(tree: &Tree, at: usize) -> bool {
    match tree.at(at) {
        "SkipTest" | "TestAbortedException" | "AssumptionViolatedException" | "SkipException" => true,
        "skip" | "xfail" | "importorskip" => tree.before(at, 2) == "pytest" || tree.before(at, 2) == "_pytest",
        _ => false,
    }
}

fn exits_well(tree: &Tree, at: usize, is_command: bool, is_test: bool) -> bool {
    let (word, owner) = (tree.at(at), tree.before(at, 2));
    let is_call = match word {
        "exit" | "quit" => {
            among(owner, "sys process System pytest")
                || (tree.language == Language::Python && !among(tree.before(at, 1), ". def"))
        }
        "_exit" | "Exit" | "reallyExit" | "halt" => among(owner, "os process syscall )"),
        "SystemExit" => tree.before(at, 1) == "raise",
        "exitCode" => false,
        _ => return false,
    };
    let succeeds = if is_call {
        tree.at(at + 1) == "(" && among(&tokens::key(tree.inside(at + 1)), " 0")
            || (word == "SystemExit" && tree.at(at + 1) != "(")
    } else {
        owner == "process" && tree.at(at + 1) == "=" && tree.at(at + 2) == "0"
    };
    let node = tree.tokens[at].node;
    let is_guard = |node| tokens::mentions(tree.part(node, "condition"), "__name__ main argv args meta opts options");
    if !succeeds || tree.upwards(node).any(|node| tree.kind(node) == "if_statement" && is_guard(node)) {
        return false;
    }
    let function = tree.upwards(node).filter(|node| tree.is_function(*node)).last();
    let name =
        function.and_then(|function| tree.name(function)).map(|name| name.to_string()).or_else(|| tree.heading.clone());
    let is_entry = name.is_some_and(|name| {
        pattern!(r"(?i-u)main|cli|usage|help|version|exit|quit|shutdown|signal|stop|command|cmd").is_match(&name)
    });
    let on_signal =
        || around(tree, at, 40).iter().any(|token| token.text.contains("SIG") || token.is("KeyboardInterrupt"));
    is_test || among(word, "_exit reallyExit halt") || !(is_entry || is_command || on_signal())
}

fn equals_anything(tree: &Tree, at: usize) -> bool {
    let always = match tree.at(at) {
        "__eq__" | "__contains__" | "eq" | "equals" | "Equal" | "Equals" | "asymmetricMatch" => "true",
        "__ne__" | "ne" => "false",
        "compareTo" => "0",
        _ => return false,
    };
    let holder = tree.parent(tree.tokens[at].node);
    let function = Some(holder)
        .filter(|holder| tree.is_function(*holder))
        .or_else(|| tree.children(holder).take(4).find(|value| tree.is_function(*value)));
    let Some(body) = function.and_then(|function| tree.field(function, "body")) else { return false };
    let body = tree.span(body);
    let mut words = body.iter().filter(|token| token.kind != Kind::Text && !among(&token.text, "return { } ;"));
    let is_constant = words.next().is_some_and(|first| first.is(always)) && words.next().is_none();
    let or_true =
        body.windows(2).take(500).any(|run| among(&run[0].text, "or ||") && run[1].is("true") && always == "true");
    let has_explicit_self = matches!(tree.language, Language::Python | Language::Rust)
        && tree.heading.as_ref().is_none_or(|_| tokens::mentions(body, "return"));
    let ignores_self = has_explicit_self
        && among(tree.at(at), "__eq__ eq")
        && tokens::mentions(tree.span(holder), "self")
        && !tokens::mentions(body, "self super false NotImplemented raise ... pass todo unimplemented");
    is_constant || or_true || ignores_self
}

fn replaces_assertion(tree: &Tree, at: usize) -> bool {
    let (word, owner) = (tree.at(at), if tree.before(at, 1) == "." { tree.before(at, 2) } else { "" });
    let is_assertion =
        |name: &str| name.starts_with("assert") && name[6..].starts_with(|c: char| c.is_uppercase() || c == '_');
    if tree.tokens[at].kind == Kind::Text {
        let is_patched = tokens::mentions(&tree.tokens[at.saturating_sub(8)..at], "setattr object method stub spyOn");
        return is_patched
            && tree.before(at, 1) == ","
            && (tree.before(at, 2) == "assert" || is_assertion(word.trim_matches('"')));
    }
    if tree.before(at, 1) == "macro_rules!" {
        return among(word, "assert assert_eq assert_ne panic");
    }
    let is_target = tree.at(at + 1) == "=" && tree.binding(tree.tokens[at + 1].node).is_some();
    let is_import = || tokens::mentions(&tree.tokens[at..(at + 6).min(tree.tokens.len())], "require import chai");
    is_target
        && ((owner == "assert" && tree.language == Language::JavaScript)
            || (!owner.is_empty() && is_assertion(word) && tree.language == Language::Python)
            || (among(owner, "TestCase pytest") && among(word, "fail run raises approx"))
            || (among(word, "expect assert")
                && !is_import()
                && (among(owner, "global globalThis") || (owner.is_empty() && among(tree.at(at + 2), "{ ( new")))))
}
