//! Whether an assertion runs, and whether its failure would be noticed.

use std::collections::HashMap;
use std::rc::Rc;

use super::Reader;
use super::assertion::is_failure;
use crate::among;
use crate::syntax::tokens::{self, Kind, Token};
use crate::syntax::{Language, Tree};

#[derive(Clone, Default)]
pub struct Flow {
    /// Why it can never fail the test. Completes "The assertion ...".
    pub dead: Option<&'static str>,
    /// The conditions that it runs under.
    pub guards: Vec<Rc<str>>,
}

/// Remembers each node's flow, since many assertions share the nodes above them.
pub struct Flows<'a, 'b> {
    reader: &'a Reader<'b>,
    root: usize,
    known: HashMap<usize, Flow>,
}

impl<'a, 'b> Flows<'a, 'b> {
    pub fn new(reader: &'a Reader<'b>, root: usize) -> Self {
        Self { reader, root, known: HashMap::new() }
    }

    /// For the assertion at token `at`, within `node`.
    pub fn of(&mut self, node: usize, at: usize) -> Flow {
        let tree = self.reader.tree;
        let path: Vec<usize> =
            tree.upwards(node).take_while(|node| *node > self.root && !self.known.contains_key(node)).collect();
        let known = path.last().map_or(node, |top| tree.parent(*top));
        let mut flow = self.known.get(&known).cloned().unwrap_or_default();
        for part in path.into_iter().rev() {
            self.enter(part, &mut flow);
            self.known.insert(part, flow.clone());
        }
        if tree.language == Language::JavaScript && is_floating(tree, at) {
            flow.dead = Some("is not awaited");
        }
        flow
    }

    /// Adds what it takes to get from a node's parent to the node.
    fn enter(&self, part: usize, flow: &mut Flow) {
        let tree = self.reader.tree;
        let (holder, field) = (tree.parent(part), tree.nodes[part].field);
        let head = || {
            let head = &tree.tokens[tree.nodes[holder].tokens.start..tree.nodes[part].tokens.start];
            &head[..head.len().min(200)]
        };
        let mut guard =
            |condition: &[Token]| flow.guards.push(tokens::key(&condition[..condition.len().min(200)]).into());
        match tree.kind(holder) {
            "if_statement" | "if_expression" | "elif_clause" | "while_statement" | "while_expression"
            | "ternary_expression"
                if matches!(field, "consequence" | "alternative" | "body") =>
            {
                let condition = tokens::bare(tree.part(holder, "condition"));
                if condition.len() < 4
                    && among(&tokens::key(condition), if field == "alternative" { "true 1" } else { "false 0 null" })
                {
                    flow.dead = Some("can never be reached");
                } else if !condition.iter().take(200).any(|token| among(&token.text, "_u __name__")) {
                    guard(condition);
                }
            }
            "binary_expression"
                if field == "right" && among(tree.before(tree.nodes[part].tokens.start, 1), "&& ||") =>
            {
                guard(head())
            }
            "for_statement" | "for_in_statement" | "for_expression" | "enhanced_for_statement" if field == "body" => {
                let is_cut = |run: &[Token]| {
                    let is_slice = (run[0].is("[") && run[1].is(":")) || (run[1].is(":") && run[2].is("]"));
                    let is_range = (run[0].is("[") && run[1].is("..")) || (run[1].is("..") && run[2].is("]"));
                    let is_empty = among(&run[0].text, "in of") && run[1].reach == 1;
                    is_slice
                        || is_range
                        || is_empty
                        || (run[0].is(".") && among(&run[1].text, "slice filter take skip limit subList"))
                };
                if bounds(head()).is_some_and(|(first, end)| first >= end) {
                    flow.dead = Some("is in a loop that never runs");
                } else if head().windows(3).any(is_cut) {
                    guard(head());
                }
            }
            "try_statement" | "try_with_resources_statement" if field == "body" && swallows(tree, holder) => {
                flow.dead = Some("has its failure caught and ignored");
            }
            "with_statement"
                if field == "body"
                    && tokens::mentions(head(), "suppress raises assertRaises")
                    && (tokens::mentions(head(), "AssertionError")
                        || (tokens::mentions(head(), "suppress")
                            && tokens::mentions(head(), "Exception BaseException"))) =>
            {
                flow.dead = Some("has its failure caught and ignored");
            }
            _ => {}
        }
        if tree.is_function(part) {
            let start = tree.nodes[part].tokens.start;
            let caller = if tree.before(start, 1) == "(" { tree.before(start, 2) } else { "" };
            let is_unused = |name: Rc<str>| {
                self.reader.words.count(&&*name) < 2
                    && (tree.heading.is_none() || name.starts_with('_') && &*name != "_u")
            };
            if !among(tree.kind(holder), "arguments class_body") && tree.name(part).is_some_and(is_unused) {
                flow.dead = Some("is in a function that nothing calls");
            } else if among(caller, "setTimeout setImmediate catch catch_unwind spawn") {
                flow.guards.push(caller.into());
            }
        }
    }
}

/// Where a counting loop starts and what it stays below, if its head gives both as numbers.
fn bounds(head: &[Token]) -> Option<(f64, f64)> {
    let words: Vec<&str> = head.iter().map(|token| &*token.text).collect();
    (0..words.len()).find_map(|at| {
        let (first, end) = match words[at..] {
            ["=" | ":=", first, ";", _, "<", end, ";", ..] | ["in", first, "..", end] => (first, end),
            ["in", "range", "(", first, ",", end, ")", ..] => (first, end),
            ["in", "range", "(", end, ")", ..] | ["range", end] => ("0", end),
            _ => return None,
        };
        first.parse().ok().zip(end.parse().ok())
    })
}

/// Whether a handler takes an assertion's failure and lets the test go on.
fn swallows(tree: &Tree, attempt: usize) -> bool {
    tree.children(attempt).filter(|clause| among(tree.kind(*clause), "catch_clause except_clause")).any(|clause| {
        let Some(block) = tree.children(clause).last() else { return false };
        let head = &tree.tokens[tree.nodes[clause].tokens.start..tree.nodes[block].tokens.start];
        let catches = match tree.language {
            Language::Python => head.len() <= 2 || tokens::mentions(head, "Exception BaseException AssertionError"),
            Language::Java => tokens::mentions(head, "Throwable Error AssertionError AssertionFailedError"),
            _ => true,
        };
        let objects = |at: usize| {
            is_failure(tree, at)
                || among(tree.at(at), "raise throw expect done reject")
                || tree.at(at).starts_with("assert")
        };
        catches && !tree.nodes[block].tokens.clone().any(objects)
    })
}

/// An assertion about a promise that starts a statement, so that the test may end first.
fn is_floating(tree: &Tree, at: usize) -> bool {
    let is_statement = |start: usize| {
        let node = tree.tokens[start].node;
        tree.upwards(node)
            .take_while(|node| tree.nodes[*node].tokens.start == start)
            .any(|node| tree.kind(node) == "expression_statement")
    };
    match tree.at(at) {
        "rejects" => at >= 2 && tree.tokens[at - 2].kind == Kind::Word && is_statement(at - 2),
        "expect" => {
            tree.tokens.get(at + 1).is_some_and(|open| among(tree.at(at + open.reach + 3), "rejects resolves"))
                && is_statement(at)
        }
        _ => false,
    }
}
