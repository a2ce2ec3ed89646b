//! What a file of tests checks, in terms that are the same for every language and framework.

pub mod assertion;
mod bindings;
mod cases;
pub mod discover;
mod flow;
pub mod marks;
mod matchers;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use assertion::Assertion;
use bindings::Bindings;
pub use cases::Case;
use marks::Mark;

use crate::change::Tally;
use crate::syntax::tokens::{self, Kind, Token};
use crate::syntax::{Language, Tree};

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Role {
    Test,
    Helper,
    /// The test code that lies in no function, or in one whose start a patch does not show.
    Rest,
}

/// A test, a helper, or the rest of a file.
pub struct Unit<'a> {
    pub path: &'a str,
    pub tree: &'a Tree,
    pub role: Role,
    pub name: Rc<str>,
    /// The classes, modules or suites around it.
    pub scope: String,
    /// The token to point at.
    pub start: usize,
    /// Nothing calls it, so its assertions prove nothing.
    pub idle: bool,
    pub body: String,
    pub assertions: Vec<Assertion>,
    pub cases: Vec<Case>,
    pub marks: Vec<Mark>,
    /// The places of its tokens.
    pub own: Vec<usize>,
    /// The literals that are in no assertion and no case, with their places.
    pub inputs: Vec<(Rc<str>, usize)>,
}

impl Unit<'_> {
    pub fn line(&self, token: usize) -> Option<u32> {
        self.tree.tokens.get(token).map(|token| token.line)
    }

    pub fn tokens(&self) -> impl Iterator<Item = &Token> {
        self.own.iter().map(|index| &self.tree.tokens[*index])
    }

    /// To start a sentence with.
    pub fn title(&self) -> String {
        match self.role {
            Role::Test => format!("Test `{}`", self.name),
            Role::Helper => format!("Helper `{}`", self.name),
            Role::Rest => "Test code".into(),
        }
    }
}

/// What reading one unit needs to know of the others.
pub struct Reader<'a> {
    tree: &'a Tree,
    /// How often each word occurs.
    words: Tally<&'a str>,
    /// `assert.equal` does not coerce.
    is_strict: bool,
    globals: Bindings,
    /// The rank of each function's strongest assertion; 0 if it has none.
    helpers: HashMap<Rc<str>, u8>,
    /// Names that something loops over.
    tables: HashSet<&'a str>,
}

/// The units in those tokens of a tree that are test code.
pub fn read<'a>(path: &'a str, tree: &'a Tree, is_test: &[bool]) -> Vec<Unit<'a>> {
    if !is_test.contains(&true) {
        return Vec::new();
    }
    let words = tree.tokens.iter().filter(|token| token.kind == Kind::Word).map(|token| &*token.text).collect();
    let is_strict = tree.tokens.iter().any(|token| token.is("strict") || token.text.ends_with("assert/strict\""));
    let mut reader = Reader {
        tree,
        words,
        is_strict,
        globals: Bindings::default(),
        helpers: HashMap::new(),
        tables: cases::looped_over(tree),
    };
    let found = discover::functions(&reader, is_test);
    let mut free = is_test.to_vec();
    found.iter().for_each(|function| free[function.tokens.clone()].fill(false));
    let rest: Vec<usize> = (0..free.len()).filter(|index| free[*index]).collect();
    reader.globals = Bindings::read(tree, &rest, &Bindings::default());

    // Helpers call helpers, so their ranks settle over a few rounds.
    for _ in 0..3 {
        let helpers = found.iter().filter(|function| function.role == Role::Helper);
        let ranks: Vec<_> = helpers.map(|helper| (helper.name.clone(), reader.rank(helper))).collect();
        reader.helpers.clear();
        for (name, rank) in ranks {
            let known = reader.helpers.entry(name).or_insert(0);
            *known = rank.max(*known);
        }
    }
    let mut units: Vec<Unit> = found.iter().map(|function| reader.unit(path, function, function.own())).collect();
    let file = Function {
        node: 0,
        tokens: 0..0,
        start: 0,
        role: Role::Rest,
        name: "".into(),
        scope: String::new(),
        idle: false,
    };
    units.push(reader.unit(path, &file, rest));
    marks::share(&mut units, &found);
    units
}

pub struct Function {
    node: usize,
    /// With its decorators and attributes.
    tokens: Range<usize>,
    start: usize,
    role: Role,
    name: Rc<str>,
    scope: String,
    idle: bool,
}

impl Function {
    fn own(&self) -> Vec<usize> {
        self.tokens.clone().collect()
    }
}

impl<'a> Reader<'a> {
    fn rank(&self, helper: &Function) -> u8 {
        let own = helper.own();
        let (assertions, _) = assertion::read(self, helper, &own, &Bindings::read(self.tree, &own, &self.globals));
        let live = assertions.iter().filter(|assertion| assertion.flow.dead.is_none());
        live.map(|assertion| assertion.rank).max().unwrap_or(0)
    }

    fn unit(&self, path: &'a str, function: &Function, own: Vec<usize>) -> Unit<'a> {
        let tree = self.tree;
        let locals = Bindings::read(tree, &own, &self.globals);
        let (assertions, mut used) = assertion::read(self, function, &own, &locals);
        let marks = marks::read(self, function, &own, assertions.last().map(|assertion| assertion.at));
        let cases = cases::read(self, function, &own, &mut used);
        used.extend(marks.iter().flat_map(|mark| mark.tokens.clone()));
        let is_input = |index: &&usize| {
            tree.tokens[**index].is_literal()
                && !used.contains(*index)
                && **index != function.start
                && !is_label(tree, **index)
        };
        let inputs = own.iter().filter(is_input).map(|index| (tree.tokens[*index].text.clone(), *index)).collect();
        let body = match function.role {
            Role::Rest => String::new(),
            _ if tree.kind(function.node) == "call_expression" => {
                tokens::key(tree.tokens.get(function.start + 1..function.tokens.end).unwrap_or_default())
            }
            _ => tokens::key(tree.part(function.node, "body")),
        };
        let Function { role, start, idle, .. } = *function;
        let (name, scope) = (function.name.clone(), function.scope.clone());
        Unit { path, tree, role, name, scope, start, idle, body, assertions, cases, marks, own, inputs }
    }
}

/// A literal that describes, logs or imports, and so feeds no test.
fn is_label(tree: &Tree, index: usize) -> bool {
    let node = tree.tokens[index].node;
    let is_docstring = tree.language == Language::Python
        && tree.span(tree.parent(node)).len() == 1
        && matches!(tree.kind(tree.parent(node)), "expression_statement" | "block" | "module");
    let talkers = "describe suite context test it Run subTest require import print println printf Println Printf log Log \
                   Logf expect DisplayName SuppressWarnings Error Errorf Fatal Fatalf";
    is_docstring
        || (tree.before(index, 1) == "(" && crate::among(tree.before(index, 2), talkers))
        || tree.at(index) == "\"use strict\""
        || tree
            .upwards(node)
            .take(5)
            .any(|node| tree.kind(node).starts_with("import") || tree.kind(node).ends_with("attribute_item"))
}
