//! Which code is test code, and which functions in it a runner would call.

use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use super::{Function, Reader, Role};
use crate::syntax::tokens::{self, Kind, Token};
use crate::syntax::{Language, Tree};
use crate::{among, paths};

const TESTS: &str = "test it specify xit xtest fit xspecify";
pub const SUITES: &str = "describe suite context xdescribe fdescribe xcontext";

/// For each token, whether it is test code.
pub fn test_code(path: &str, tree: &Tree) -> Vec<bool> {
    let mut mask = vec![paths::is_test_file(path); tree.tokens.len()];
    if tree.language == Language::Rust {
        if let Some(heading) = &tree.heading {
            // With no heading to go by, these macros are seldom used outside tests.
            let within =
                heading.contains("mod test") || (heading.is_empty() && tokens::mentions(&tree.tokens, "assert_eq"));
            let opens_here = tree.tokens.windows(2).any(|pair| pair[0].is("mod") && pair[1].text.starts_with("test"));
            if within && !opens_here {
                mask.fill(true);
            }
        }
        rust_test_items(tree).into_iter().for_each(|(first, item)| mask[span(tree, first, item)].fill(true));
    }
    mask
}

fn span(tree: &Tree, first: usize, last: usize) -> Range<usize> {
    tree.nodes[first].tokens.start..tree.nodes[last].tokens.end
}

/// The first attribute of a Rust item, or the item if it has none.
pub fn first_attribute(tree: &Tree, item: usize) -> usize {
    let mut first = item;
    while let Some(previous) = first.checked_sub(1)
        && let Some(sibling) = tree.upwards(previous).find(|node| *node > 0 && tree.parent(*node) == tree.parent(item))
        && tree.kind(sibling) == "attribute_item"
    {
        first = sibling;
    }
    first
}

/// The outermost items that exist only for tests, each with its first attribute.
pub fn rust_test_items(tree: &Tree) -> Vec<(usize, usize)> {
    let (mut items, mut node) = (Vec::new(), 1);
    while node < tree.nodes.len() {
        let kind = tree.kind(node);
        let is_item = (kind.ends_with("_item") && !kind.ends_with("attribute_item")) || kind == "use_declaration";
        let first = if is_item { first_attribute(tree, node) } else { node };
        let attributes = &tree.tokens[tree.nodes[first].tokens.start..tree.nodes[node].tokens.start];
        let is_for_tests = match kind {
            "mod_item" if tree.name(node).is_some_and(|name| among(&name, "test tests")) => true,
            "mod_item" | "use_declaration" => {
                tokens::mentions(attributes, "test") && !tokens::mentions(attributes, "not")
            }
            "function_item" => has_test_attribute(attributes),
            _ => false,
        };
        if is_for_tests {
            items.push((first, node));
        }
        node = if is_for_tests || kind == "function_item" { tree.nodes[node].end } else { node + 1 };
    }
    items
}

fn has_test_attribute(head: &[Token]) -> bool {
    let names =
        "test rstest test_case quickcheck wasm_bindgen_test Test ParameterizedTest RepeatedTest TestFactory Property";
    head.windows(2).any(|pair| among(&pair[0].text, "[ :: @ .") && among(&pair[1].text, names))
}

/// The title's token, if the node is a JavaScript call such as `it.each(rows)("title", ...)` of one of `names`.
pub fn titled_call(tree: &Tree, node: usize, names: &str) -> Option<usize> {
    if tree.language != Language::JavaScript
        || tree.kind(node) != "call_expression"
        || tree.nodes[node].field == "function"
    {
        return None;
    }
    let callee = tree.part(node, "function");
    let modifiers = "skip only todo each concurrent serial failing fails skipIf runIf if for fixme sequential";
    let mut words = tokens::outer(callee).map(|at| &callee[at]).filter(|token| token.kind == Kind::Word);
    let first = words.next()?;
    let named = among(&first.text, names)
        || (among(&first.text, "test Deno") && words.next().is_some_and(|second| among(&second.text, names)));
    let is_plain = words.all(|word| among(&word.text, modifiers));
    let arguments = tree.field(node, "arguments").filter(|list| tree.span(*list).len() > 2)?;
    (named && is_plain).then(|| tree.nodes[arguments].tokens.start + 1)
}

fn title(tree: &Tree, token: usize) -> Rc<str> {
    tree.at(token).trim_matches('"').into()
}

pub fn is_suite(tree: &Tree, node: usize) -> bool {
    matches!(tree.kind(node), "class_definition" | "class_declaration" | "mod_item")
        || titled_call(tree, node, SUITES).is_some()
}

fn scope(tree: &Tree, node: usize) -> String {
    let name = |suite| titled_call(tree, suite, SUITES).map(|token| title(tree, token)).or_else(|| tree.name(suite));
    let suites = tree.upwards(node).skip(1).filter(|node| is_suite(tree, *node));
    suites.filter_map(name).map(|name| name.chars().take(200).collect::<String>()).collect::<Vec<_>>().join(" < ")
}

/// The tests and helpers, none within another.
pub fn functions(reader: &Reader, is_test: &[bool]) -> Vec<Function> {
    let tree = reader.tree;
    let test_calls: Vec<usize> =
        (0..tree.nodes.len()).filter(|node| titled_call(tree, *node, TESTS).is_some()).collect();
    let holds_test = |node: usize| {
        test_calls.get(test_calls.partition_point(|call| *call < node)).is_some_and(|call| *call < tree.nodes[node].end)
    };
    let (mut found, mut node) = (Vec::new(), 1);
    while node < tree.nodes.len() {
        let at = tree.nodes[node].tokens.start;
        let function = if is_test.get(at) != Some(&true) {
            None
        } else if let Some(start) = titled_call(tree, node, TESTS) {
            let tokens = tree.nodes[node].tokens.clone();
            Some(Function {
                node,
                tokens,
                start,
                role: Role::Test,
                name: title(tree, start),
                scope: scope(tree, node),
                idle: false,
            })
        } else if tree.is_function(node) && !holds_test(node) {
            // A name that starts so was made up to complete a hunk.
            tree.name(node).filter(|name| !among(name, "_ _u")).map(|name| named(reader, node, name))
        } else {
            None
        };
        node = if function.is_some() { tree.nodes[node].end } else { node + 1 };
        found.extend(function);
    }
    if tree.language == Language::Python && tree.heading.is_none() {
        // A later definition replaces an earlier one of the same name.
        let mut seen = HashSet::new();
        for test in found.iter_mut().rev().filter(|function| function.role == Role::Test) {
            if !seen.insert((test.scope.clone(), test.name.clone())) {
                (test.role, test.idle) = (Role::Helper, true);
            }
        }
    }
    found
}

fn named(reader: &Reader, node: usize, name: Rc<str>) -> Function {
    let tree = reader.tree;
    let first = match tree.language {
        Language::Rust => first_attribute(tree, node),
        _ if tree.kind(tree.parent(node)) == "decorated_definition" => tree.parent(node),
        _ => node,
    };
    let tokens = span(tree, first, node);
    let start = tree.nodes[tree.field(node, "name").unwrap_or(node)].tokens.start;
    let head = tree.tokens.get(tokens.start..start).unwrap_or_default();
    let class = tree.upwards(node).find(|node| tree.kind(*node).starts_with("class_de"));
    let is_test = match tree.language {
        Language::Rust => has_test_attribute(head),
        Language::Python => {
            name.starts_with("test")
                && !tokens::mentions(head, "fixture")
                && class.is_none_or(|class| collects(reader, class, node))
        }
        Language::Go => ["Test", "Fuzz", "Example"].iter().any(|prefix| {
            name.strip_prefix(prefix).is_some_and(|rest| !rest.starts_with(char::is_lowercase) && rest != "Main")
        }),
        Language::Java => {
            let is_junit3 = class.is_some_and(|class| tokens::mentions(tree.part(class, "superclass"), "TestCase"));
            (has_test_attribute(head) || (is_junit3 && name.starts_with("test")))
                && !tokens::mentions(head, "private static")
        }
        _ => false,
    };
    let is_entry = super::marks::is_set_up(&name, head) || &*name == "main";
    let idle = !is_test && !is_entry && reader.words.count(&&*name) < 2;
    Function {
        node,
        tokens,
        start,
        role: if is_test { Role::Test } else { Role::Helper },
        name,
        scope: scope(tree, node),
        idle,
    }
}

/// Whether pytest or unittest would run this method of a class.
fn collects(reader: &Reader, class: usize, method: usize) -> bool {
    let tree = reader.tree;
    let name = tree.name(class).unwrap_or_default();
    let has_base = tree.part(class, "superclasses").iter().any(|base| base.kind == Kind::Word && !base.is("object"));
    let needs_base =
        || tree.span(method).windows(3).any(|call| call[0].is("self") && call[2].text.starts_with("assert"));
    let is_mixin = reader.words.count(&&*name) > 1 || name.contains("Mixin");
    has_base || is_mixin || (name.starts_with("Test") && !needs_base())
}
