//! Source as a flat tree over plain tokens. Comments, quotes and layout are gone, and nothing needs recursion to walk.

mod fragment;
pub mod tokens;

use std::ops::{ControlFlow, Range};
use std::rc::Rc;
use std::sync::LazyLock;

use tokens::{Kind, Token};

use crate::{MAX_TEXT_BYTES, Side, paths};

/// Rules walk up from a token, so depth multiplies their cost.
const MAX_DEPTH: usize = 150;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Rust,
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Go,
    Java,
}

struct Grammar {
    language: tree_sitter::Language,
    kinds: Vec<String>,
    fields: Vec<String>,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        Some(match paths::extension(path) {
            "rs" => Self::Rust,
            "py" => Self::Python,
            "js" | "mjs" | "cjs" | "jsx" => Self::JavaScript,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "go" => Self::Go,
            "java" => Self::Java,
            _ => return None,
        })
    }

    /// TypeScript differs from JavaScript in its grammar alone.
    pub fn family(self) -> Self {
        if matches!(self, Self::TypeScript | Self::Tsx) { Self::JavaScript } else { self }
    }

    fn grammar(self) -> &'static Grammar {
        static GRAMMARS: LazyLock<[Grammar; 7]> = LazyLock::new(|| {
            let languages = [
                tree_sitter_rust::LANGUAGE,
                tree_sitter_python::LANGUAGE,
                tree_sitter_javascript::LANGUAGE,
                tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
                tree_sitter_typescript::LANGUAGE_TSX,
                tree_sitter_go::LANGUAGE,
                tree_sitter_java::LANGUAGE,
            ];
            languages.map(tree_sitter::Language::new).map(|language| {
                let kinds = (0..language.node_kind_count() as u16).map(|id| language.node_kind_for_id(id));
                let fields = (0..=language.field_count() as u16).map(|id| language.field_name_for_id(id));
                let own = |name: Option<&str>| name.unwrap_or_default().to_string();
                Grammar { kinds: kinds.map(own).collect(), fields: fields.map(own).collect(), language }
            })
        });
        &GRAMMARS[self as usize]
    }
}

pub struct Node {
    pub kind: &'static str,
    pub field: &'static str,
    parent: usize,
    /// The first node that is not below this one.
    pub end: usize,
    pub tokens: Range<usize>,
    pub bytes: Range<usize>,
}

pub struct Tree {
    /// The family.
    pub language: Language,
    /// In source order, the root first.
    pub nodes: Vec<Node>,
    pub tokens: Vec<Token>,
    /// For a hunk of a patch, what git says it lies in.
    pub heading: Option<String>,
    pub has_errors: bool,
    text: String,
}

impl Tree {
    /// A tree for the file, or one for each hunk. `None` if it is too large or deep to read.
    pub fn of(language: Language, side: &Side) -> Option<Vec<Self>> {
        match side {
            Side::Absent => Some(Vec::new()),
            Side::Whole(text) => Some(vec![Self::whole(language, text)?]),
            Side::Partial(hunks) if side.bytes() <= MAX_TEXT_BYTES as u64 => (hunks.iter())
                .map(|hunk| {
                    let (before, after) = fragment::surroundings(language.family(), &hunk.text);
                    let first = i64::from(hunk.line) - before.matches('\n').count() as i64;
                    Self::parse(language, format!("{before}{}{after}", hunk.text), first, Some(hunk.heading.clone()))
                })
                .collect(),
            _ => None,
        }
    }

    pub fn whole(language: Language, text: &str) -> Option<Self> {
        (text.len() <= MAX_TEXT_BYTES).then(|| Self::parse(language, text.into(), 1, None))?
    }

    fn parse(language: Language, text: String, first_line: i64, heading: Option<String>) -> Option<Self> {
        let grammar = language.grammar();
        let parsed = parse_within_budget(&grammar.language, &text)?;
        let (mut nodes, mut tokens) = (Vec::<Node>::new(), Vec::<Token>::new());
        let (mut cursor, mut open) = (parsed.walk(), Vec::<usize>::new());
        'walk: loop {
            let node = cursor.node();
            let kind = grammar.kinds.get(usize::from(node.kind_id())).map_or("ERROR", String::as_str);
            let source = text.get(node.byte_range()).unwrap_or_default();
            let is_directive = source.starts_with("//go:build") || source.starts_with("// +build");
            let is_comment = kind.ends_with("comment") || kind == "line_continuation";
            if !is_comment || is_directive || (language == Language::Go && source.starts_with("// Output:")) {
                let parent = open.last().copied().unwrap_or(0);
                let named = node.is_named() || nodes.is_empty();
                if named {
                    let field = cursor.field_id().and_then(|id| grammar.fields.get(usize::from(id.get())));
                    let (field, at) = (field.map_or("", String::as_str), tokens.len());
                    nodes.push(Node {
                        kind,
                        field,
                        parent,
                        end: nodes.len() + 1,
                        tokens: at..at,
                        bytes: node.byte_range(),
                    });
                }
                let is_text = named && tokens::is_text(kind);
                if !is_text && named && cursor.goto_first_child() {
                    open.push(nodes.len() - 1);
                    if open.len() > MAX_DEPTH {
                        return None;
                    }
                    continue;
                }
                let line = (first_line + node.start_position().row as i64).clamp(1, i64::from(u32::MAX)) as u32;
                if !source.trim().is_empty() && (!open.is_empty() || is_text) {
                    tokens.push(Token::new(source, is_text, line, if named { nodes.len() - 1 } else { parent }));
                }
                if named && let Some(leaf) = nodes.last_mut() {
                    leaf.tokens.end = tokens.len();
                }
            }
            while !cursor.goto_next_sibling() {
                let Some(done) = open.pop().filter(|_| cursor.goto_parent()) else { break 'walk };
                (nodes[done].end, nodes[done].tokens.end) = (nodes.len(), tokens.len());
            }
        }
        (tokens::pair_brackets(&mut tokens) <= MAX_DEPTH).then(|| {
            let has_errors = parsed.root_node().has_error();
            Self { language: language.family(), nodes, tokens, heading, has_errors, text }
        })
    }

    pub fn kind(&self, node: usize) -> &'static str {
        self.nodes[node].kind
    }

    pub fn parent(&self, node: usize) -> usize {
        self.nodes[node].parent
    }

    pub fn children(&self, node: usize) -> impl Iterator<Item = usize> {
        let below = move |child: usize| (child < self.nodes[node].end).then_some(child);
        std::iter::successors(below(node + 1), move |child| below(self.nodes[*child].end))
    }

    pub fn field(&self, node: usize, name: &str) -> Option<usize> {
        // Named parts come early, and a node can have any number of others.
        self.children(node).take(16).find(|child| self.nodes[*child].field == name)
    }

    /// The node, then each that holds it.
    pub fn upwards(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |node| (*node > 0).then(|| self.parent(*node)))
    }

    pub fn span(&self, node: usize) -> &[Token] {
        &self.tokens[self.nodes[node].tokens.clone()]
    }

    pub fn part(&self, node: usize, field: &str) -> &[Token] {
        self.field(node, field).map_or(&[], |part| self.span(part))
    }

    /// The token's text, or nothing beyond either end.
    pub fn at(&self, index: usize) -> &str {
        self.tokens.get(index).map_or("", |token| &token.text)
    }

    pub fn before(&self, index: usize, distance: usize) -> &str {
        self.at(index.wrapping_sub(distance))
    }

    /// What is between the bracket at `index` and its partner.
    pub fn inside(&self, index: usize) -> &[Token] {
        tokens::inside(&self.tokens, index)
    }

    /// The code as written from the start of a token's line, for a person to read.
    pub fn quote(&self, index: usize) -> &str {
        let Some(token) = self.tokens.get(index) else { return "" };
        let at = self.text.floor_char_boundary(self.nodes[token.node].bytes.start);
        let near = self.text.floor_char_boundary(at.saturating_sub(120));
        let start =
            self.text[near..at].rfind('\n').map_or(if near == 0 { 0 } else { at }, |newline| near + newline + 1);
        let rest = &self.text[start..self.text.floor_char_boundary(start + 1000)];
        rest.lines().next().unwrap_or_default().trim()
    }

    pub fn is_function(&self, node: usize) -> bool {
        matches!(
            self.kind(node),
            "function_item"
                | "function_definition"
                | "function_declaration"
                | "method_declaration"
                | "method_definition"
                | "constructor_declaration"
                | "function_expression"
                | "arrow_function"
                | "func_literal"
                | "lambda"
                | "lambda_expression"
                | "closure_expression"
        )
    }

    /// Of a function or class, or of the variable that it is given to.
    pub fn name(&self, node: usize) -> Option<Rc<str>> {
        let mut holder = self.parent(node);
        if self.kind(holder) == "expression_list" {
            holder = self.parent(holder);
        }
        let own = self.part(node, "name").last();
        own.or_else(|| self.binding(holder)?.0.last())
            .filter(|name| name.kind == Kind::Word)
            .map(|name| name.text.clone())
    }

    /// The two sides, if the node gives a value to a name.
    pub fn binding(&self, node: usize) -> Option<(&[Token], &[Token])> {
        let (target, value) = match self.kind(node) {
            "assignment" | "assignment_expression" | "assignment_statement" | "short_var_declaration" => {
                ("left", "right")
            }
            "variable_declarator" | "const_item" | "static_item" | "var_spec" | "const_spec" => ("name", "value"),
            "let_declaration" => ("pattern", "value"),
            _ => return None,
        };
        Some((self.part(node, target), self.span(self.field(node, value)?)))
    }
}

/// Recovery from errors can take quadratic time. Steps are counted in place of time, so that a verdict is repeatable.
fn parse_within_budget(language: &tree_sitter::Language, text: &str) -> Option<tree_sitter::Tree> {
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(language).ok()?;
    // The parser reports once in a hundred steps.
    let (mut reports, mut after_error, mut read) = (0, 0, 0);
    let mut progress = |state: &tree_sitter::ParseState| {
        reports += 1;
        after_error += usize::from(state.has_error());
        if reports > 200 + text.len() / 20 || after_error > 150 {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    };
    // Small pieces show when the lexer scans the same text again and again. It is then told that the text has ended.
    let allowance = 10_000 + text.len() / 4;
    let mut piece = |at: usize, _| {
        read += 1;
        let rest = text.as_bytes().get(at..).filter(|_| read <= allowance).unwrap_or_default();
        &rest[..rest.len().min(256)]
    };
    let options = tree_sitter::ParseOptions::new().progress_callback(&mut progress);
    parser.parse_with_options(&mut piece, None, Some(options)).filter(|_| read <= allowance)
}
