//! The rows of table-driven and parametrised tests.

use std::collections::HashSet;
use std::rc::Rc;

use super::{Function, Reader, Role};
use crate::syntax::tokens::{self, Kind, Token};
use crate::syntax::{Language, Tree};
use crate::{among, pattern};

pub struct Case {
    pub at: usize,
    pub key: String,
    pub literals: Vec<Rc<str>>,
}

pub fn looped_over(tree: &Tree) -> HashSet<&str> {
    let mut names = HashSet::new();
    for at in 0..tree.tokens.len() {
        match tree.at(at) {
            "in" | "of" | "range" | ":" if is_loop_header(tree, at) => names.extend([tree.at(at + 1), tree.at(at + 2)]),
            "forEach" => names.extend([tree.before(at, 2)]),
            "each" | "parametrize" => {
                names.extend(tokens::arguments(tree.inside(at + 1)).iter().map(|name| &*name[0].text))
            }
            _ => {}
        }
    }
    names
}

fn is_loop_header(tree: &Tree, at: usize) -> bool {
    let loops = "for_statement for_in_statement for_expression enhanced_for_statement range_clause";
    tree.tokens.get(at).is_some_and(|token| among(tree.kind(token.node), loops))
}

/// The cases among the tokens `own` that are not yet `used`.
pub fn read(reader: &Reader, function: &Function, own: &[usize], used: &mut HashSet<usize>) -> Vec<Case> {
    let tree = reader.tree;
    let mut cases = Vec::new();
    for open in own.iter().copied().filter(|at| tree.tokens[*at].reach > 1) {
        if used.contains(&open) {
            continue;
        }
        let rows = if is_row(tree, function, open) {
            vec![tree.inside(open)]
        } else if is_table(reader, open) {
            tokens::arguments(tree.inside(open))
        } else {
            continue;
        };
        let mut at = open + 1;
        for row in rows {
            cases.push(Case { at, key: tokens::key(row), literals: tokens::literals(&unlabelled(row)) });
            at += row.len() + 1;
        }
        used.extend(open..open + tree.tokens[open].reach);
    }
    cases
}

/// Without the name that is only for people.
fn unlabelled(row: &[Token]) -> Vec<Token> {
    let is_label = |at: usize| {
        at > 1
            && row[at].kind == Kind::Text
            && among(&row[at - 2].text, "name desc description title id")
            && among(&row[at - 1].text, ": =")
    };
    (0..row.len()).filter(|at| !is_label(*at)).map(|at| row[at].clone()).collect()
}

fn is_row(tree: &Tree, function: &Function, open: usize) -> bool {
    let (name, owner) = (tree.before(open, 1), tree.before(open, 3));
    let is_named = (among(name, "case test_case") && tree.before(open, 2) == "[")
        || name == "arguments"
        || (name == "of" && owner == "Arguments");
    // In a hunk the table's start may be out of sight, but rows still line up.
    let starts_line = open == 0
        || tree.tokens[open - 1].line < tree.tokens[open].line
        || among(tree.before(open, 2), "U _u")
        || open == 1;
    let close = open + tree.tokens[open].reach;
    is_named
        || (tree.heading.is_some()
            && function.role == Role::Rest
            && starts_line
            && tree.at(close + 1) == ","
            && !tree.inside(open).iter().take(2).any(|token| among(&token.text, "U _u")))
}

fn is_table(reader: &Reader, open: usize) -> bool {
    let tree = reader.tree;
    let list = tree.tokens[open].node;
    let lists =
        "list tuple dictionary array array_expression literal_value array_initializer element_value_array_initializer";
    let is_macro = tree.before(open, 2) == "vec";
    let is_java_list = tree.language == Language::Java && among(tree.before(open, 1), "of asList");
    if !among(tree.kind(list), lists) && !is_macro && !is_java_list {
        return false;
    }
    let wrappers = "composite_literal expression_list reference_expression macro_invocation array_creation_expression method_invocation";
    let Some(holder) = tree.upwards(list).skip(1).find(|node| !among(tree.kind(*node), wrappers)) else { return false };
    if let Some((targets, _)) = tree.binding(holder) {
        let is_named_so = |name: &str| pattern!(r"(?i-u)cases$|^tests$|table$|examples$|scenarios$").is_match(name);
        return targets.first().is_some_and(|name| reader.tables.contains(&*name.text) || is_named_so(&name.text));
    }
    let call = tree.span(tree.parent(holder));
    let is_source = |name: &Token| among(&name.text, "parametrize each expand CsvSource ValueSource");
    let is_names = tree.before(open, 2) == "parametrize";
    among(tree.kind(holder), "for_statement for_in_statement for_expression enhanced_for_statement range_clause")
        || tree.at(open + tree.tokens[open].reach + 2) == "forEach"
        || (!is_names && tree.kind(holder).contains("argument") && call.iter().take(6).any(is_source))
        || (tree.kind(holder) == "element_value_pair"
            && tree.span(tree.parent(tree.parent(holder))).iter().take(3).any(is_source))
}
