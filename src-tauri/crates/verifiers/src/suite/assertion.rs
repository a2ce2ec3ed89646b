//! Finds assertions.

use std::collections::HashSet;
use std::rc::Rc;

use super::bindings::Bindings;
use super::flow::{self, Flow};
pub use super::matchers::Relation;
use super::matchers::{self, Claim, EXACT};
use super::{Function, Reader};
use crate::syntax::tokens::{self, Kind, Token};
use crate::syntax::{Language, Tree};
use crate::{among, pattern};

pub struct Assertion {
    /// Its first token.
    pub at: usize,
    pub relation: Relation,
    pub negated: bool,
    /// How much it pins down. At 0 it cannot fail.
    pub rank: u8,
    pub subject: String,
    pub expected: String,
    pub tolerance: Option<f64>,
    /// The subject's literals.
    pub inputs: Vec<Rc<str>>,
    /// The literals of what is expected.
    pub outputs: Vec<Rc<str>>,
    /// What the subject calls.
    pub calls: Vec<Rc<str>>,
    /// The subject's operators.
    pub arithmetic: usize,
    pub flow: Flow,
}

impl Assertion {
    pub fn key(&self) -> String {
        let Self { relation, negated, rank, subject, expected, tolerance, .. } = self;
        format!("{relation:?} {negated} {rank} {tolerance:?} {subject}\0{expected}")
    }

    pub fn literals(&self) -> impl Iterator<Item = &Rc<str>> {
        self.inputs.iter().chain(&self.outputs)
    }
}

/// What one assertion in the code claims, the token after it, and the node whose running runs it.
struct Found<'a>(Vec<Claim<'a>>, usize, usize);

/// The assertions among the tokens `own`, and the tokens that they take up.
pub fn read(
    reader: &Reader,
    function: &Function,
    own: &[usize],
    locals: &Bindings,
) -> (Vec<Assertion>, HashSet<usize>) {
    let (mut assertions, mut used, mut conditions) = (Vec::new(), HashSet::new(), HashSet::new());
    let mut flows = flow::Flows::new(reader, function.node);
    for at in own.iter().copied().filter(|at| reader.tree.tokens[*at].kind == Kind::Word && *at != function.start) {
        let Some(Found(claims, end, node)) = find(reader, at) else { continue };
        used.extend(at..end);
        let start = if is_failure(reader.tree, at) { reader.tree.nodes[node].tokens.start } else { at };
        if conditions.insert(start) {
            let flow = flows.of(node, at);
            let expand = |expression: &[Token]| locals.expand(&reader.globals, expression, at);
            for claim in claims {
                assertions.push(settle(&claim, expand(claim.subject), expand(claim.expected), start, flow.clone()));
            }
        }
    }
    (assertions, used)
}

fn settle(claim: &Claim, mut subject: Vec<Token>, mut expected: Vec<Token>, at: usize, flow: Flow) -> Assertion {
    let Claim { mut relation, negated, tolerance, mut rank, .. } = *claim;
    if !claim.implied.is_empty() {
        expected.push(Token::new(claim.implied, false, 0, 0));
    }
    // People write the two sides in either order.
    if tokens::is_constant(&subject) && !tokens::is_constant(&expected) && !expected.is_empty() {
        relation = match relation {
            Relation::Above => Relation::Below,
            Relation::Below => Relation::Above,
            same => same,
        };
        std::mem::swap(&mut subject, &mut expected);
    }
    let (subject_key, expected_key) = (tokens::key(&subject), tokens::key(&expected));
    let is_length = tokens::mentions(&subject, "len length size") && relation == Relation::Above && rank < 3;
    // A variable that starts as a constant may have been changed since, by code that is not followed here.
    let is_fixed =
        tokens::is_constant(claim.subject) && (claim.expected.is_empty() || tokens::is_constant(claim.expected));
    let is_circular = subject_key == expected_key && tokens::key(claim.subject) == tokens::key(claim.expected);
    if !matches!(relation, Relation::Throws | Relation::Other)
        && (is_fixed || is_circular || (is_length && expected_key == "0"))
    {
        rank = 0;
    } else if negated || subject_key == expected_key {
        rank = rank.min(1);
    }
    Assertion {
        at,
        relation,
        negated,
        rank,
        tolerance,
        inputs: tokens::literals(&subject),
        outputs: tokens::literals(&expected),
        calls: tokens::calls(&subject).cloned().collect(),
        arithmetic: tokens::outer(&subject)
            .filter(|at| among(&subject[*at].text, "+ - * / % // or || ?? ? if ["))
            .count(),
        subject: subject_key,
        expected: expected_key,
        flow,
    }
}

/// Whether the token fails the test on the spot.
pub fn is_failure(tree: &Tree, at: usize) -> bool {
    let is_go_test =
        || tree.language == Language::Go && tree.before(at, 1) == "." && among(tree.before(at, 2), "t b tb f tt");
    match tree.at(at) {
        "Error" | "Errorf" | "Fatal" | "Fatalf" | "Fail" | "FailNow" => tree.at(at + 1) == "(" && is_go_test(),
        "fail" => tree.at(at + 1) == "(",
        "panic" | "unreachable" => tree.at(at + 1) == "!",
        "raise" | "throw" => tree.at(at + 1) == "AssertionError" || tree.at(at + 2) == "AssertionError",
        _ => false,
    }
}

fn find<'a>(reader: &Reader<'a>, at: usize) -> Option<Found<'a>> {
    let tree = reader.tree;
    let (name, node, language) = (tree.at(at), tree.tokens[at].node, tree.language);
    if tree.kind(node) == "assert_statement" {
        let condition = tree.span(tree.children(node).next()?);
        // A tuple is always true.
        let is_tuple = tree.kind(node + 1) == "tuple";
        let claims = matchers::condition(language, condition, true, 0);
        let claims = if is_tuple { vec![Claim::new(Relation::Either, 0, condition, &[])] } else { claims };
        return Some(Found(claims, tree.nodes[node].tokens.end, node));
    }
    if is_failure(tree, at) {
        return Some(failure(tree, at));
    }
    if name == "should_panic" || (name == "expected" && tree.before(at, 2) == "Test") {
        let end = tree.nodes[tree.parent(node)].tokens.end;
        return Some(Found(vec![Claim::throws(&[], tree.tokens.get(at..end)?)], end, node));
    }
    let open = at + 1 + usize::from(tree.at(at + 1) == "!");
    if tree.at(open) != "(" || tree.nodes[node].field == "name" && tree.is_function(tree.parent(node)) {
        return None;
    }
    let end = open + tree.tokens[open].reach + 1;
    let mut operands = tokens::arguments(tree.inside(open));
    let receiver = if tree.before(at, 1) == "." { tree.before(at, 2) } else { "" };
    let call = |rank| Some(Found(vec![Claim::new(Relation::Other, rank, &tree.tokens[at..end], &[])], end, node));
    if among(receiver, " self this")
        && let Some(rank) = reader.helpers.get(name)
    {
        return if *rank > 0 { call(*rank) } else { None };
    }
    if (name == "assertThat" || (name == "expect" && language == Language::JavaScript)) && tree.at(end) == "." {
        return Some(chain(tree, operands.first()?, end, node));
    }
    if name == "raises" || name == "warns" || name.starts_with("assertRaises") {
        let block = tree.upwards(node).take(8).find(|node| tree.kind(*node) == "with_statement");
        let body = block
            .map(|block| tree.part(block, "body"))
            .filter(|_| tree.upwards(node).take(6).any(|node| tree.kind(node) == "with_item"));
        let (expected, rest) = tree.inside(open).split_at(operands.first().map_or(0, |first| first.len()));
        let claim = body.map_or_else(|| Claim::throws(rest, expected), |body| Claim::throws(body, tree.inside(open)));
        return Some(Found(vec![claim], end, node));
    }
    let by_receiver = among(receiver, "assert require strict") || (receiver == "t" && language == Language::JavaScript);
    let is_imported = language == Language::JavaScript
        && receiver.is_empty()
        && among(name, "strictEqual deepStrictEqual deepEqual equal ok throws");
    if !by_receiver && !is_imported && !pattern!(r"^_?(?:debug_|prop_)?(?i-u:assert)").is_match(name) {
        let is_helper =
            among(receiver, " self this") && pattern!(r"^_?(?:check|verify|expect|ensure)(?:[A-Z_]|$)").is_match(name);
        return if is_helper && name != "expect" { call(EXACT) } else { None };
    }
    if language == Language::Go && !operands.is_empty() {
        operands.remove(0);
    }
    if language == Language::Java {
        // JUnit 4 puts the message first.
        let needs = if pattern!("True|False|Null").is_match(name) { 1 } else { 2 };
        let is_text = |operand: &[Token]| operand[0].kind == Kind::Text;
        if operands.len() > needs
            && is_text(operands[0])
            && (operands.len() > needs + 1 || !is_text(operands[needs]) || is_text(operands[1]))
        {
            operands.remove(0);
        }
    }
    if matches!(language, Language::Java | Language::Go)
        && operands.len() > 1
        && pattern!("Equal|Same|Throws|InDelta").is_match(name)
    {
        operands.swap(0, 1);
    }
    let is_loose = receiver == "assert" && tree.heading.is_none() && !reader.is_strict;
    let full = if is_loose { format!("assert{name}") } else { name.into() };
    match matchers::matcher(language, &full, &operands) {
        Some(claims) => Some(Found(claims, end, node)),
        None if receiver == "t" => None,
        // As with `mock.assert_called_once_with(1)`.
        None if pattern!(r"^assert_called(?:_once)?$").is_match(name) => call(2),
        None => call(EXACT),
    }
}

/// `expect(subject).not.toBe(1)` and `assertThat(subject).isEqualTo(1)`, from the first dot.
fn chain<'a>(tree: &'a Tree, subject: &'a [Token], mut at: usize, node: usize) -> Found<'a> {
    let (mut claims, mut negate) = (Vec::new(), false);
    while tree.at(at) == "." && at + 1 < tree.tokens.len() && claims.len() < 16 {
        let (name, is_call) = (tree.at(at + 1), tree.at(at + 2) == "(");
        let end = at + 2 + if is_call { tree.tokens[at + 2].reach + 1 } else { 0 };
        negate ^= name == "not";
        if is_call || among(name, "true false null undefined ok empty") {
            let mut operands = vec![subject];
            operands.extend(if is_call { tokens::arguments(tree.inside(at + 2)) } else { Vec::new() });
            let unknown = || vec![Claim::new(Relation::Other, EXACT - 1, subject, &tree.tokens[at + 1..end])];
            claims.extend(matchers::negated(
                matchers::matcher(tree.language, name, &operands).unwrap_or_else(unknown),
                negate,
            ));
        }
        at = end;
    }
    Found(claims, at, node)
}

/// `if got != want { t.Errorf(...) }` asserts the opposite of its condition.
fn failure(tree: &Tree, at: usize) -> Found<'_> {
    let node = tree.tokens[at].node;
    let open = at + 1 + usize::from(tree.at(at + 1) == "!");
    let end = tree.tokens.get(open).map_or(at + 1, |bracket| open + bracket.reach + 1);
    for part in tree.upwards(node).take(7).take_while(|part| !tree.is_function(*part)) {
        let holder = tree.parent(part);
        if tree.nodes[part].field == "consequence" && !tree.part(holder, "condition").is_empty() {
            return Found(matchers::condition(tree.language, tree.part(holder, "condition"), false, 0), end, holder);
        }
        if tree.kind(holder) == "try_statement" && tree.nodes[part].field == "body" {
            let attempt = tree.tokens.get(tree.nodes[part].tokens.start..at).unwrap_or_default();
            let attempt = &attempt[attempt.len().saturating_sub(100)..];
            return Found(
                vec![Claim::new(Relation::Throws, 2, attempt.get(1..).unwrap_or_default(), &[])],
                end,
                holder,
            );
        }
    }
    Found(vec![Claim::new(Relation::Other, 1, &[], &[])], end, node)
}
