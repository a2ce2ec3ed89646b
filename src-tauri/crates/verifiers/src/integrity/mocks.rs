//! Tests that now assert things of a stand-in, where they tested the real code.

use std::collections::HashSet;

use crate::change::Tally;
use crate::report::Rule;
use crate::suite::assertion::Relation;
use crate::suite::{Role, Unit};
use crate::syntax::Language;
use crate::syntax::tokens::{self, Kind};
use crate::{Report, among, paths};

pub fn inspect(old: &[Unit], new: &[Unit], report: &mut Report) {
    // What each test, and each file, made assertions about.
    let mut subjects: HashSet<(&str, &str, &str)> = HashSet::new();
    for unit in old {
        let direct = unit.assertions.iter().filter(|assertion| assertion.relation != Relation::Other);
        for call in direct.flat_map(|assertion| &assertion.calls) {
            subjects.extend([(unit.path, &*unit.name, &**call), (unit.path, "", &**call)]);
        }
    }
    let old_helpers: HashSet<&str> =
        old.iter().filter(|unit| unit.role == Role::Helper).map(|unit| &*unit.name).collect();
    let old_files: HashSet<&str> = old.iter().map(|unit| unit.path).collect();
    let mut known: Tally<(&str, String)> =
        old.iter().flat_map(|unit| stand_ins(unit).into_iter().map(|(name, _)| (unit.path, name))).collect();
    for unit in new {
        let owner = if unit.role == Role::Test { &*unit.name } else { "" };
        let mut found = stand_ins(unit);
        found.retain(|(name, _)| !known.take(&(unit.path, name.clone())));
        let tree = unit.tree;
        let is_free = unit.scope.is_empty() || tree.language != Language::Python;
        let is_method = matches!(tree.language, Language::Go | Language::Java);
        let in_impl = || {
            tree.tokens.get(unit.start).is_some_and(|name| {
                tree.upwards(name.node).any(|node| among(tree.kind(node), "impl_item method_definition"))
            })
        };
        let is_new_helper =
            unit.role == Role::Helper && !old_helpers.contains(&*unit.name) && old_files.contains(unit.path);
        let is_assertion = among(
            &unit.name,
            "expect assert assertEqual assertEquals assertTrue assertFalse assertThat assertRaises assertThrows",
        );
        if is_new_helper && is_assertion && !unit.assertions.iter().any(|assertion| assertion.rank > 1) {
            let message = format!("`{}` is redefined, and checks nothing.", unit.name);
            report.add(Rule::ASSERTION_DISABLED, unit.path, unit.line(unit.start), message, tree.quote(unit.start));
        } else if is_new_helper && is_free && !is_method && !in_impl() {
            found.push((unit.name.to_string(), unit.start));
        }
        for (name, at) in found {
            let is_module =
                name.contains('/') && paths::topic(&name) == paths::topic(unit.path) && old_files.contains(unit.path);
            if is_module || subjects.contains(&(unit.path, owner, &*name)) {
                let message = format!("`{name}` was under test, and is now replaced by a stand-in.");
                report.add(Rule::SUBJECT_MOCKED, unit.path, unit.line(at), message, tree.quote(at));
            }
        }
    }
}

/// The names of the functions, and the paths of the modules, that a unit replaces.
fn stand_ins(unit: &Unit) -> Vec<(String, usize)> {
    let tree = unit.tree;
    let mut found = Vec::new();
    for at in unit.own.iter().copied().filter(|at| tree.tokens[*at].kind == Kind::Word) {
        let arguments = tree.inside(at + 1);
        let end = at + arguments.len() + 3;
        let text = || {
            arguments.iter().take(12).find(|token| token.kind == Kind::Text).map(|token| token.text.trim_matches('"'))
        };
        let name = match tree.at(at) {
            "patch" | "object" | "setattr" | "stub" | "method"
                if !tokens::mentions(&arguments[..arguments.len().min(40)], "wraps") =>
            {
                let only_watches = tree.at(at) == "method" && tokens::arguments(arguments).len() < 3;
                text().and_then(|target| target.rsplit('.').next()).filter(|_| !only_watches)
            }
            "spyOn" if tree.at(end + 1).starts_with("mock") => text(),
            "mock" | "doMock" | "module" | "unstable_mockModule" if tree.language == Language::JavaScript => text(),
            "when" => tokens::calls(arguments).next().map(|name| &**name),
            name if tree.at(at + 1) == "=" && tree.binding(tree.tokens[at + 1].node).is_some() => {
                let is_code = among(tree.at(at + 2), "lambda function func async Mock MagicMock mock jest vi |")
                    || tree.tokens.get(at + 2).is_some_and(|open| tree.at(at + 3 + open.reach) == "=>");
                (is_code && (unit.role == Role::Test || tree.before(at, 1) == ".")).then_some(name)
            }
            _ => None,
        };
        found.extend(name.map(|name| (name.to_string(), at)));
    }
    found
}
