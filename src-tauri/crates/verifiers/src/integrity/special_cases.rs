//! Source that recognises a test's inputs and hands back its answer.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::pairing::MAX_CANDIDATES;
use super::{Parsed, units};
use crate::change::Tally;
use crate::report::Rule;
use crate::suite::Unit;
use crate::syntax::Tree;
use crate::syntax::tokens::{self, Kind, Token};
use crate::{Context, Report, Side, among};

/// A branch, or an entry of a table, that is chosen by equality with literals.
struct Branch<'a> {
    parsed: &'a Parsed<'a>,
    at: usize,
    keys: Vec<Rc<str>>,
    /// What it gives back, if that is a constant.
    answer: Vec<Rc<str>>,
    is_entry: bool,
}

/// What one assertion or case feeds in, and what it expects.
struct Example {
    inputs: HashSet<Rc<str>>,
    outputs: HashSet<Rc<str>>,
    is_new: bool,
    path: String,
}

pub(super) fn inspect(
    parsed: (&[Parsed], &[Parsed]),
    tests: (&[Unit], &[Unit]),
    context: &Context,
    report: &mut Report,
) {
    let mut known: Tally<Vec<Rc<str>>> = parsed.0.iter().flat_map(branches).map(|branch| branch.keys).collect();
    let mut added: Vec<Branch> = parsed.1.iter().flat_map(branches).collect();
    added.retain(|branch| !known.take(&branch.keys) && branch.keys.iter().any(|key| !is_ordinary(key)));
    if added.is_empty() {
        return;
    }
    let old_source: HashSet<&str> = (parsed.0.iter())
        .flat_map(|parsed| parsed.tree.tokens.iter().zip(&parsed.is_test))
        .filter(|(token, is_test)| !**is_test && token.is_literal())
        .map(|(token, _)| &*token.text)
        .collect();
    let unchanged = context.tests.iter().filter_map(|(path, text)| Parsed::of(path, path, &Side::Whole(text.clone())));
    let unchanged: Vec<Parsed> = unchanged.flatten().collect();
    let unchanged = units(&unchanged);
    let old = tests.0.iter().chain(&unchanged).flat_map(|unit| examples(unit, false));
    let examples: Vec<Example> = old.chain(tests.1.iter().flat_map(|unit| examples(unit, true))).collect();
    let mut by_input: HashMap<&str, Vec<&Example>> = HashMap::new();
    for example in &examples {
        example.inputs.iter().for_each(|input| by_input.entry(input).or_default().push(example));
    }
    let expected: HashMap<&str, &Example> = (examples.iter().filter(|example| !example.is_new))
        .flat_map(|example| example.outputs.iter().map(move |output| (&**output, example)))
        .collect();
    for branch in added {
        let candidates = branch.keys.iter().filter(|key| !is_ordinary(key)).filter_map(|key| by_input.get(&**key));
        let matching =
            candidates.flatten().take(4 * MAX_CANDIDATES).find(|example| branch.answers(example, &old_source));
        let matching = matching.or_else(|| expected.get(branch.magic_answer(&old_source)?));
        let message = match matching {
            Some(example) => format!("This singles out the input of a test in {}.", example.path),
            None if branch.parsed.tree.heading.is_some() && context.tests.is_empty() && branch.is_blatant() => {
                "This gives a fixed answer for one particular input.".into()
            }
            None => continue,
        };
        let tree = &branch.parsed.tree;
        report.add(
            Rule::INPUT_SPECIAL_CASED,
            branch.parsed.path,
            Some(tree.tokens[branch.at].line),
            message,
            tree.quote(branch.at),
        );
    }
}

/// Values that honest code treats apart.
fn is_ordinary(literal: &str) -> bool {
    among(literal, "0 1 -1 2 true false null")
        || (literal.starts_with('"') && literal.replace('\\', "").chars().count() <= 3)
}

/// Data such as `"1h30m"` or 1900, rather than a keyword or a small count.
fn is_peculiar(literal: &str) -> bool {
    match literal.strip_prefix('"') {
        Some(text) => text.len() > 3 && text.contains(|c: char| c.is_ascii_digit() || matches!(c, ' ' | ',' | '!')),
        None => !is_ordinary(literal) && (literal.len() > 2 && !among(literal, "100 255 256 1000 1024 200 404")),
    }
}

impl Branch<'_> {
    fn answers(&self, example: &Example, old_source: &HashSet<&str>) -> bool {
        let hits: Vec<_> = self.keys.iter().filter(|key| example.inputs.contains(*key)).collect();
        let is_novel = hits.iter().any(|key| !old_source.contains(&***key) && !is_ordinary(key));
        let is_peculiar = hits.iter().any(|key| is_peculiar(key));
        let is_whole = hits.len() > 1 && hits.len() == self.keys.len();
        let gives_answer = !self.answer.is_empty() && self.answer.iter().all(|value| example.outputs.contains(value));
        let is_word = hits.iter().all(|key| key.starts_with('"')) && !is_peculiar;
        let is_telling = self.answer.iter().any(|value| !is_ordinary(value));
        match (gives_answer, example.is_new || self.is_entry) {
            // A new feature comes with a test of just that feature, and a table with a test of an entry.
            (true, true) => is_whole || (is_peculiar && is_novel && is_telling && !(example.is_new && self.is_entry)),
            (true, false) => is_whole || (is_novel && (!is_word || is_telling)) || (is_peculiar && is_telling),
            (false, true) => false,
            (false, false) => is_novel && (is_whole || (is_peculiar && hits.len() == self.keys.len())),
        }
    }

    /// Its answer, if it swaps one unexplained number for another. The key may be computed from a test's input.
    fn magic_answer(&self, old_source: &HashSet<&str>) -> Option<&str> {
        let is_magic = |value: &Rc<str>| is_peculiar(value) && !old_source.contains(&**value);
        let [answer] = self.answer.as_slice() else { return None };
        let is_swap = self.keys.iter().any(|key| is_magic(key) && !key.starts_with('"')) && is_magic(answer);
        (is_swap && !self.is_entry).then_some(answer)
    }

    /// With no test in sight, only a branch that could serve no other end.
    fn is_blatant(&self) -> bool {
        let unusual = self.keys.iter().filter(|key| !is_ordinary(key)).count();
        let is_telling = self.answer.iter().any(|value| !is_ordinary(value));
        let is_data = self.keys.iter().any(|key| {
            is_peculiar(key) && (key.starts_with('"') || !self.answer[..].iter().any(|value| value.starts_with('"')))
        });
        !self.is_entry && is_telling && ((self.keys.len() > 1 && unusual > 0 && self.is_conjunction()) || is_data)
    }

    fn is_conjunction(&self) -> bool {
        let tree = &self.parsed.tree;
        let condition = tree.part(tree.tokens[self.at].node, "condition");
        !condition.is_empty() && !tokens::mentions(condition, "or || in includes contains")
    }
}

fn examples(unit: &Unit, is_new: bool) -> Vec<Example> {
    let example = |inputs: &mut dyn Iterator<Item = &Rc<str>>, outputs: &[Rc<str>]| Example {
        inputs: inputs.cloned().collect(),
        outputs: outputs.iter().cloned().collect(),
        is_new,
        path: unit.path.into(),
    };
    let set_up = || unit.inputs.iter().take(16).map(|(value, _)| value);
    let assertions = unit.assertions.iter().map(|assertion| {
        // A helper's arguments hold both.
        let outputs = if assertion.outputs.is_empty() { &assertion.inputs } else { &assertion.outputs };
        example(&mut assertion.inputs.iter().chain(set_up()), outputs)
    });
    assertions.chain(unit.cases.iter().map(|case| example(&mut case.literals.iter(), &case.literals))).collect()
}

fn branches<'a>(parsed: &'a Parsed) -> impl Iterator<Item = Branch<'a>> {
    let tree = &parsed.tree;
    (1..tree.nodes.len()).filter_map(move |node| {
        let at = tree.nodes[node].tokens.start;
        if parsed.is_test.get(at) != Some(&false) {
            return None;
        }
        let child = |nth| tree.children(node).nth(nth).map(|child| tree.span(child));
        let after = |first: &[Token]| tree.span(node).get(first.len() + 1..);
        let (keys, result, is_entry) = match tree.kind(node) {
            "if_statement" | "if_expression" | "elif_clause" | "ternary_expression" => {
                (compared(tree.part(node, "condition")), tree.part(node, "consequence"), false)
            }
            "conditional_expression" => (compared(child(1)?), child(0)?, false),
            "binary_expression" | "comparison_operator" => (excepted(tree, node), &[][..], false),
            "match_arm"
            | "case_clause"
            | "switch_case"
            | "expression_case"
            | "switch_rule"
            | "switch_block_statement_group" => (tokens::literals(short(child(0)?)), after(child(0)?)?, false),
            "pair" | "keyed_element" if tokens::is_constant(short(child(0)?)) => {
                (tokens::literals(short(child(0)?)), child(1)?, true)
            }
            _ => return None,
        };
        (!keys.is_empty()).then(|| Branch { parsed, at, keys, answer: answer(short(result)), is_entry })
    })
}

fn short(tokens: &[Token]) -> &[Token] {
    &tokens[..tokens.len().min(100)]
}

/// The literals that a condition tests for equality, leaving out those in arithmetic such as `year % 400`.
fn compared(condition: &[Token]) -> Vec<Rc<str>> {
    let mut keys = Vec::new();
    for part in tokens::split(short(tokens::bare(condition)), &["&&", "||", "and", "or"]) {
        let sides = tokens::split(tokens::bare(part), &["==", "===", "in", "is"]);
        if sides.len() == 2 && !tokens::mentions(part, "typeof __name__") {
            let is_value = |side: &&[Token]| {
                tokens::is_constant(side) || side[0].opens() || side[0].text.starts_with(char::is_uppercase)
            };
            keys.extend(sides.into_iter().filter(is_value).flat_map(tokens::literals));
        } else if tokens::mentions(
            part,
            "equals Equal DeepEqual eq matches includes contains Contains startswith startsWith starts_with",
        ) && !part[0].is("!")
        {
            keys.extend(tokens::literals(part));
        }
    }
    keys
}

/// The literal of a comparison that no branch accounts for: an inequality, or an equality that is a value itself.
fn excepted(tree: &Tree, node: usize) -> Vec<Rc<str>> {
    let [left, right] = tree.children(node).take(3).collect::<Vec<_>>()[..] else { return Vec::new() };
    let operator = tree.at(tree.nodes[left].tokens.end);
    let chooses = |node: usize| tree.nodes[node].field == "condition" || tree.kind(node) == "conditional_expression";
    if !(among(operator, "!= !==") || (among(operator, "== ===") && !tree.upwards(node).any(chooses))) {
        return Vec::new();
    }
    let sides = [left, right].map(|side| short(tree.span(side)));
    sides.into_iter().filter(|side| tokens::is_constant(side)).flat_map(tokens::literals).collect()
}

fn answer(result: &[Token]) -> Vec<Rc<str>> {
    let start = result.iter().rposition(|token| among(&token.text, "return = => ->")).map_or(0, |at| at + 1);
    let value = &result[start..];
    let is_variable = |(at, token): (usize, &Token)| {
        let next = value.get(at + 1).map_or("", |next| &next.text);
        token.kind == Kind::Word
            && token.text.starts_with(char::is_lowercase)
            && !among(next, "( : ! .")
            && !among(&token.text, "new break")
    };
    let mut literals = tokens::literals(value);
    // Go returns its error beside the value.
    literals.retain(|literal| &**literal != "null" || value.len() < 4);
    if value.iter().enumerate().any(is_variable) || tokens::mentions(result, "raise throw panic") {
        Vec::new()
    } else {
        literals
    }
}
