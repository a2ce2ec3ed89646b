//! Variables replaced by their values, so that naming a value or renaming it changes no assertion.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use crate::among;
use crate::syntax::Tree;
use crate::syntax::tokens::{self, Kind, Token};

/// A longer value stands for itself by a digest. Values built from values would otherwise grow exponentially.
const MAX_TOKENS: usize = 150;

/// For each name, its values and the tokens from which they hold.
#[derive(Default)]
pub struct Bindings(HashMap<Rc<str>, Vec<(usize, Vec<Token>)>>);

impl Bindings {
    pub fn read(tree: &Tree, own: &[usize], outer: &Bindings) -> Self {
        let mut bindings = Self::default();
        for index in own.iter().copied().filter(|index| matches!(tree.at(*index), "=" | ":=")) {
            let node = tree.tokens[index].node;
            let Some((targets, value)) = tree.binding(node) else { continue };
            let is_code =
                tree.field(node, "value").or(tree.field(node, "right")).is_some_and(|value| tree.is_function(value));
            let is_import = value.iter().take(2).any(|token| among(&token.text, "require import"));
            if is_code || is_import || targets.iter().any(|token| among(&token.text, ". [ {")) {
                continue;
            }
            let value = shortened(bindings.expand(outer, value, index));
            let names = targets.iter().filter(|token| token.kind == Kind::Word && !token.is("mut"));
            for (nth, name) in names.take(8).enumerate() {
                let mut value = value.clone();
                value.extend((nth > 0).then(|| Token::new(&format!("#{nth}"), false, name.line, name.node)));
                bindings.0.entry(name.text.clone()).or_default().push((tree.nodes[node].tokens.end, value));
            }
        }
        bindings
    }

    fn value(&self, name: &str, at: usize) -> Option<&[Token]> {
        let values = self.0.get(name)?;
        values[..values.partition_point(|(from, _)| *from <= at)].last().map(|(_, value)| value.as_slice())
    }

    /// `expression` as it stands at token `at`.
    pub fn expand(&self, outer: &Bindings, expression: &[Token], at: usize) -> Vec<Token> {
        let mut expanded = Vec::with_capacity(expression.len());
        for (index, token) in expression.iter().enumerate() {
            let is_member = index > 0 && matches!(&*expression[index - 1].text, "." | "::");
            let is_label = expression.get(index + 1).is_some_and(|next| next.is("=") || next.is(":"));
            let is_variable = token.kind == Kind::Word && !is_member && !is_label && expanded.len() < 4 * MAX_TOKENS;
            let value =
                is_variable.then(|| self.value(&token.text, at).or_else(|| outer.value(&token.text, usize::MAX)));
            expanded.extend_from_slice(value.flatten().unwrap_or(std::slice::from_ref(token)));
        }
        tokens::pair_brackets(&mut expanded);
        expanded
    }
}

fn shortened(value: Vec<Token>) -> Vec<Token> {
    if value.len() <= MAX_TOKENS && value.iter().map(|token| token.text.len()).sum::<usize>() < 2000 {
        return value;
    }
    let mut digest = DefaultHasher::new();
    tokens::literals(&value).hash(&mut digest);
    let mut short: Vec<Token> = value.iter().take(1).filter(|token| token.kind == Kind::Word).cloned().collect();
    short.push(Token::new(&format!("{:x}", digest.finish()), true, 0, 0));
    short
}
