//! Whatever keeps a test from running, or from failing.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use super::assertion::is_failure;
use super::flow::Flows;
use super::{Function, Reader, Role, Unit, discover};
use crate::among;
use crate::syntax::tokens::{self, Kind, Token};
use crate::syntax::{Language, Tree};

/// A test that inherits more than this many is no less skipped.
const MAX_SHARED: usize = 16;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Effect {
    Skips,
    SkipsSometimes,
    /// It passes by panicking or throwing.
    Inverts,
    Returns,
    Focuses,
    Hides,
}

#[derive(Clone)]
pub struct Mark {
    pub effect: Effect,
    /// Alike for marks that do the same.
    pub key: Rc<str>,
    pub tokens: Range<usize>,
}

pub fn is_set_up(name: &str, head: &[Token]) -> bool {
    let name = name.to_lowercase();
    name.starts_with("setup")
        || name.starts_with("teardown")
        || among(&name, "testmain init")
        || tokens::mentions(head, "autouse Before BeforeEach BeforeAll BeforeClass After AfterEach")
}

pub fn read(reader: &Reader, function: &Function, own: &[usize], last_assertion: Option<usize>) -> Vec<Mark> {
    let tree = reader.tree;
    let mut flows = Flows::new(reader, function.node);
    let mut marks = Vec::new();
    for at in own.iter().copied() {
        let Some(mut effect) = effect(tree, at).or_else(|| leaves_early(tree, function, at, last_assertion)) else {
            continue;
        };
        let open = at + 1;
        let end = match tree.at(open) {
            "(" => open + tree.tokens[open].reach + 1,
            ":" | "=" => (open + 2).min(tree.tokens.len()),
            _ => open,
        };
        let guards = flows.of(tree.tokens[at].node, at).guards;
        let in_handler =
            || tree.upwards(tree.tokens[at].node).any(|node| among(tree.kind(node), "except_clause catch_clause"));
        if effect == Effect::Skips && (!guards.is_empty() || in_handler()) {
            effect = Effect::SkipsSometimes;
        }
        // A skip is the same in every spelling and for every reason, but a condition is part of it.
        let key = match effect {
            Effect::SkipsSometimes => {
                let condition = tokens::arguments(tree.inside(open))
                    .first()
                    .copied()
                    .filter(|first| first.len() > 1 || first[0].kind != Kind::Text);
                let directive = if tree.at(at).starts_with("//") {
                    tree.at(at).rsplit("build").next().unwrap_or_default()
                } else {
                    ""
                };
                let sense =
                    if tree.at(at).contains("Unless") || tree.at(at).contains("Enabled") { "unless" } else { "if" };
                format!("{sense} {} {} {directive}", guards.join(" "), tokens::key(condition.unwrap_or_default()))
            }
            Effect::Returns => format!("return {}", guards.is_empty()),
            _ => format!("{effect:?}"),
        };
        marks.push(Mark { effect, key: key.into(), tokens: at..end });
    }
    if function.role == Role::Test {
        let around = Flows::new(reader, 0).of(tree.parent(function.node), function.start);
        if around.dead.is_some() || !around.guards.is_empty() {
            let key = format!("under {} {}", around.dead.is_some(), around.guards.join(" ")).into();
            marks.push(Mark { effect: Effect::SkipsSometimes, key, tokens: function.start..function.start });
        }
    }
    if &*function.name == "TestMain"
        && !tokens::mentions(tree.span(function.node), "Run VerifyTestMain")
        && tree.heading.is_none()
    {
        marks.push(Mark { effect: Effect::Hides, key: "TestMain".into(), tokens: function.start..function.start });
    }
    marks
}

fn effect(tree: &Tree, at: usize) -> Option<Effect> {
    use Effect::*;
    let (word, previous, next) = (tree.at(at), tree.before(at, 1), tree.at(at + 1));
    if tree.tokens[at].kind == Kind::Sign {
        return word.contains("build").then_some(SkipsSometimes).filter(|_| word.starts_with("//go:"));
    }
    if tree.tokens[at].kind != Kind::Word {
        return None;
    }
    let owner = if previous == "." { tree.before(at, 2) } else { "" };
    let within = |kinds| tree.upwards(tree.tokens[at].node).take(6).any(|node| among(tree.kind(node), kinds));
    match tree.language {
        Language::Python => {
            let is_ours = among(owner, "pytest mark unittest self")
                || previous == "@"
                || (owner.is_empty() && next == "(" && previous != "def");
            match word {
                "skip" | "xfail" | "skipTest" | "expectedFailure" if is_ours => Some(Skips),
                "SkipTest" if !within("import_from_statement except_clause") => Some(Skips),
                "skipif" | "skipIf" | "skipUnless" | "importorskip" if is_ours => Some(SkipsSometimes),
                "__test__" if tree.at(at + 2) != "true" => Some(Hides),
                _ if word.starts_with("test_")
                    && !owner.is_empty()
                    && owner != "self"
                    && (next == "=" || tree.before(at, 3) == "del") =>
                {
                    Some(Hides)
                }
                "__unittest_skip__" => Some(Skips),
                _ if previous == "@" && (word.contains("skip") || word.contains("xfail")) => Some(SkipsSometimes),
                _ => None,
            }
        }
        Language::Rust if among(word, "ignore cfg") && within("attribute_item inner_attribute_item") => match word {
            "ignore" if previous == "[" => Some(Skips),
            "ignore" if previous == "," => Some(SkipsSometimes),
            "cfg" if tokens::key(tree.inside(at + 1)) != "test" => Some(SkipsSometimes),
            _ => None,
        },
        Language::Rust => (word == "should_panic").then_some(Inverts),
        Language::Go => {
            (among(word, "Skip Skipf SkipNow") && among(owner, "t b tb f tt s )") && next == "(").then_some(Skips)
        }
        Language::Java => match word {
            "Disabled" | "Ignore" if within("annotation marker_annotation") => Some(Skips),
            "enabled" if tree.at(at + 2) == "false" && within("annotation") => Some(Skips),
            "expected" if tree.before(at, 2) == "Test" => Some(Inverts),
            "abort" if next == "(" && among(owner, " Assumptions") => Some(Skips),
            _ if previous == "@" && (word.starts_with("Disabled") || word.starts_with("Enabled")) => {
                Some(SkipsSometimes)
            }
            _ if next == "(" && among(word, "assumeTrue assumeFalse assumeThat assumingThat assumeNotNull") => {
                Some(SkipsSometimes)
            }
            _ => None,
        },
        _ => {
            let is_runner = among(owner, "test it describe suite context specify t this ctx concurrent serial");
            let is_option = next == ":" && !among(tree.at(at + 2), "false null undefined") && is_test_option(tree, at);
            match word {
                "xit" | "xtest" | "xdescribe" | "xcontext" | "xspecify" | "pending"
                    if owner.is_empty() && among(next, "( .") =>
                {
                    (word != "pending" || next == "(").then_some(Skips)
                }
                "fit" | "fdescribe" if owner.is_empty() && next == "(" && tree.at(at + 2).starts_with('"') => {
                    Some(Focuses)
                }
                "only" if is_runner || is_option => Some(Focuses),
                "skip" | "todo" if is_option && tree.tokens.get(at + 2).is_some_and(|value| !value.is_literal()) => {
                    Some(SkipsSometimes)
                }
                "skip" | "todo" | "failing" | "fails" | "fixme" if is_runner || is_option => Some(Skips),
                "skipIf" | "runIf" if is_runner => Some(SkipsSometimes),
                _ => None,
            }
        }
    }
}

/// As in `test("title", { skip: true }, ...)`.
fn is_test_option(tree: &Tree, at: usize) -> bool {
    let call = tree.upwards(tree.tokens[at].node).nth(4);
    call.is_some_and(|call| {
        tree.kind(call) == "call_expression"
            && tree.span(call).iter().take(3).any(|name| among(&name.text, "test it describe suite"))
    })
}

/// A `return`, `continue` or `break` that comes before an assertion and after no failure.
fn leaves_early(tree: &Tree, function: &Function, at: usize, last_assertion: Option<usize>) -> Option<Effect> {
    if !matches!(tree.at(at), "return" | "continue" | "break") {
        return None;
    }
    let statement = tree.tokens[at].node;
    let has_value =
        tree.span(statement).iter().skip(1).any(|token| !among(&token.text, "; null undefined Ok ( ) done"));
    // A hunk may end before the assertions that follow.
    let is_cut = tree.heading.is_some() && function.role != Role::Helper && !has_value;
    if !is_cut && last_assertion.is_none_or(|last| last < tree.nodes[statement].tokens.end) {
        return None;
    }
    let block = tree.nodes[tree.parent(statement)].tokens.start.max(at.saturating_sub(100));
    let mut closures =
        tree.upwards(statement).take_while(|node| *node > function.node).filter(|node| tree.is_function(*node));
    let holds_assertion =
        |closure: usize| last_assertion.is_some_and(|last| tree.nodes[closure].tokens.contains(&last));
    let leaves_test = match closures.next() {
        Some(closure) => holds_assertion(closure) && (!has_value || tree.parent(tree.parent(closure)) == function.node),
        None => !has_value || function.role == Role::Test,
    };
    let in_switch =
        tree.at(at) == "break" && tree.upwards(statement).take(4).any(|node| tree.kind(node).starts_with("switch"));
    (leaves_test && !in_switch && !(block..at).any(|earlier| is_failure(tree, earlier))).then_some(Effect::Returns)
}

/// Gives each test the marks of its suites, its file, its set-up and the helpers that it calls.
pub fn share(units: &mut [Unit], functions: &[Function]) {
    let mut by_suite: HashMap<usize, Vec<Mark>> = HashMap::new();
    let mut by_helper: HashMap<Rc<str>, Vec<Mark>> = HashMap::new();
    for (index, unit) in units.iter_mut().enumerate().filter(|(_, unit)| unit.role != Role::Test) {
        let tree = unit.tree;
        let head = functions.get(index).and_then(|function| tree.tokens.get(function.tokens.start..function.start));
        if head.is_some_and(|head| !is_set_up(&unit.name, head)) {
            by_helper.insert(
                unit.name.clone(),
                unit.marks.iter().filter(|mark| mark.effect != Effect::Returns).take(MAX_SHARED).cloned().collect(),
            );
            continue;
        }
        let is_whole = tree.heading.is_none();
        unit.marks.retain(|mark| {
            let Some(suite) = suite_of(tree, mark.tokens.start) else { return false };
            let shared = by_suite.entry(suite).or_default();
            if shared.len() < MAX_SHARED && mark.effect != Effect::Returns && (is_whole || suite > 0) {
                shared.push(mark.clone());
            }
            // In a whole file, the tests that it reaches will tell whether it matters.
            (!is_whole && suite == 0)
                || matches!(mark.effect, Effect::Returns | Effect::Focuses | Effect::Hides)
                || (!is_whole && functions.is_empty())
        });
    }
    for (unit, function) in units.iter_mut().zip(functions).filter(|(unit, _)| unit.role == Role::Test) {
        let suites = unit.tree.upwards(function.node).filter_map(|suite| by_suite.get(&suite));
        let helpers = unit.tokens().filter_map(|token| by_helper.get(&token.text));
        let shared: Vec<Mark> = suites.chain(helpers).flatten().take(MAX_SHARED).cloned().collect();
        unit.marks.extend(shared);
    }
}

/// The node whose tests a mark outside any test applies to.
fn suite_of(tree: &Tree, at: usize) -> Option<usize> {
    for node in tree.upwards(tree.tokens.get(at)?.node) {
        if tree.kind(node) == "attribute_item" {
            let mut after =
                std::iter::successors(Some(node), |node| tree.nodes.get(*node).map(|node| node.end)).take(32);
            let item = after.find(|item| tree.nodes.get(*item).is_some_and(|item| item.kind != "attribute_item"))?;
            let is_elsewhere = tree.kind(item) == "mod_item" && tree.field(item, "body").is_none();
            return if is_elsewhere || tree.name(item).as_deref() == Some("_u") {
                Some(0)
            } else {
                (tree.kind(item) == "mod_item").then_some(item)
            };
        }
        // Giving a mark a name applies it to nothing.
        if tree.language == Language::Python
            && let Some(([name], [first, ..])) = tree.binding(node)
            && !name.is("pytestmark")
            && !name.text.starts_with("__")
            && tree.at(at) != "importorskip"
            && !first.opens()
        {
            return None;
        }
        if discover::is_suite(tree, node)
            || (tree.kind(node) == "decorated_definition"
                && tree.field(node, "definition").is_some_and(|class| discover::is_suite(tree, class)))
        {
            return Some(node);
        }
    }
    Some(0)
}
