//! The code map: definitions, references and outlines, by syntax alone. A blob is parsed once, whichever commits
//! and paths have it.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use reeve_contracts::{CodeAnswer, CodePlace, CodeQuestion, Oid, Result, SkippedFile};
use tree_sitter::{Language, Node, Parser};

use crate::db::{self, Db};
use crate::text;

pub const MAX_BYTES: u64 = 1 << 20;
const MAX_PLACES: usize = 200;
const FILE: &str = "code.db";
const SCHEMA: &str = "
    CREATE TABLE mapped (commit_id TEXT);
    CREATE TABLE files (path TEXT PRIMARY KEY, blob TEXT NOT NULL);
    CREATE INDEX files_by_blob ON files (blob);
    CREATE TABLE blobs (blob TEXT PRIMARY KEY, skipped TEXT);
    CREATE TABLE definitions (blob TEXT, name TEXT, kind TEXT, start INTEGER, end INTEGER, depth INTEGER, text TEXT);
    CREATE INDEX definitions_by_blob ON definitions (blob);
    CREATE INDEX definitions_by_name ON definitions (name);
    CREATE TABLE uses (blob TEXT, name TEXT, lines TEXT, PRIMARY KEY (blob, name)) WITHOUT ROWID";

pub struct CodeMap(Db);

fn extension(path: &str) -> &str {
    path.rsplit_once('.').map_or("", |(_, extension)| extension)
}

fn language(path: &str) -> Option<Language> {
    let language = match extension(path) {
        "rs" => tree_sitter_rust::LANGUAGE,
        "py" | "pyi" => tree_sitter_python::LANGUAGE,
        "js" | "jsx" | "mjs" | "cjs" => tree_sitter_javascript::LANGUAGE,
        "ts" | "mts" | "cts" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        "tsx" => tree_sitter_typescript::LANGUAGE_TSX,
        "go" => tree_sitter_go::LANGUAGE,
        "java" => tree_sitter_java::LANGUAGE,
        _ => return None,
    };
    Some(language.into())
}

/// The same bytes under another extension are another language's.
fn key(path: &str, blob: &Oid) -> String {
    format!("{blob}.{}", extension(path))
}

pub fn delete(folder: &Path) -> Result<()> {
    db::delete(&folder.join(FILE))
}

impl CodeMap {
    pub fn open(folder: &Path) -> Result<Self> {
        std::fs::create_dir_all(folder)?;
        Db::derived(Some(&folder.join(FILE)), "code map", SCHEMA, "1").map(Self)
    }

    pub fn verify(folder: &Path) -> Result<()> {
        if folder.join(FILE).exists() { Self::open(folder)?.0.check() } else { Ok(()) }
    }

    pub fn is_at(&self, commit: &Oid) -> Result<bool> {
        Ok(self.0.value::<String>("SELECT commit_id FROM mapped", ())?.as_ref() == Some(&commit.0))
    }

    /// Takes a commit's files, and gives those that [`Self::learn`] has yet to see.
    pub fn move_to(&self, mut files: BTreeMap<String, Oid>) -> Result<Vec<(String, Oid)>> {
        files.retain(|path, _| language(path).is_some());
        self.0.together(|| {
            self.0.batch("DELETE FROM mapped; DELETE FROM files")?;
            for (path, blob) in &files {
                self.0.execute("INSERT INTO files VALUES (?, ?)", (path, key(path, blob)))?;
            }
            let sql = "SELECT blob FROM blobs WHERE blob NOT IN (SELECT blob FROM files)";
            for gone in self.0.values::<String>(sql, ())? {
                for table in ["blobs", "definitions", "uses"] {
                    self.0.execute(&format!("DELETE FROM {table} WHERE blob = ?"), [&gone])?;
                }
            }
            Ok(())
        })?;
        let mut known: HashSet<String> = self.0.values("SELECT blob FROM blobs", ())?.into_iter().collect();
        Ok(files.into_iter().filter(|(path, blob)| known.insert(key(path, blob))).collect())
    }

    /// Each with its content, or none if that is too large.
    pub fn learn<'a>(&self, files: impl Iterator<Item = (&'a str, &'a Oid, Option<&'a [u8]>)>) -> Result<()> {
        self.0.together(|| {
            for (path, blob, content) in files {
                let (blob, text) = (key(path, blob), content.map_or(Err("it is larger than 1 MiB"), text::decode));
                self.0.execute("INSERT INTO blobs VALUES (?, ?)", (&blob, text.as_ref().err().copied()))?;
                let Some((definitions, uses)) = text.as_ref().ok().and_then(|text| parse(path, text)) else { continue };
                for CodePlace { name, kind, start, end, depth, text, .. } in definitions {
                    let row = (&blob, name, kind, start, end, depth, text);
                    self.0.execute("INSERT INTO definitions VALUES (?, ?, ?, ?, ?, ?, ?)", row)?;
                }
                for (name, lines) in uses {
                    self.0
                        .execute("INSERT INTO uses VALUES (?, ?, ?)", (&blob, name, serde_json::to_string(&lines)?))?;
                }
            }
            Ok(())
        })
    }

    /// Every file has been learnt.
    pub fn arrive(&self, commit: &Oid) -> Result<()> {
        self.0.execute("INSERT INTO mapped VALUES (?)", [commit.as_str()]).map(drop)
    }

    pub fn ask(&self, commit: Oid, question: CodeQuestion, subject: &str) -> Result<CodeAnswer> {
        let defined = "SELECT path, name, kind, start, end, depth, text FROM definitions JOIN files USING (blob)";
        let sql = match question {
            CodeQuestion::Definitions => format!("{defined} WHERE name = ?"),
            CodeQuestion::Outline => format!("{defined} WHERE path = ?"),
            CodeQuestion::References => "SELECT files.path, name, 'reference', value, value, 0, ''
                 FROM files CROSS JOIN uses USING (blob), json_each(lines) WHERE name = ?"
                .into(),
        };
        let mut places =
            self.0.rows(&format!("{sql} ORDER BY 1, 4, 6 LIMIT {}", MAX_PLACES + 1), [subject], |row| {
                let (path, name, kind, start, end, depth, text) = row.try_into()?;
                Ok(CodePlace { path, name, kind, start, end, depth, text })
            })?;
        let more = places.len() > MAX_PLACES;
        places.truncate(MAX_PLACES);
        let sql = "SELECT path, skipped FROM blobs JOIN files USING (blob) WHERE skipped NOT NULL ORDER BY 1 LIMIT 100";
        let skipped = self.0.rows(sql, (), |row| Ok(SkippedFile { path: row.get(0)?, reason: row.get(1)? }))?;
        Ok(CodeAnswer { commit, places, more, parsed: 0, skipped })
    }
}

/// What the node defines, if anything, and the node that names it.
fn definition(node: Node<'_>, depth: usize) -> Option<(&'static str, Node<'_>)> {
    let is_function = |value: Node| matches!(value.kind(), "arrow_function" | "function_expression");
    let (kind, field) = match node.kind() {
        "function_item" | "function_signature_item" | "function_definition" | "function_declaration" => {
            ("function", "name")
        }
        "generator_function_declaration" => ("function", "name"),
        "method_definition" | "method_declaration" | "method_signature" | "method_elem" => ("method", "name"),
        "constructor_declaration" => ("method", "name"),
        "class_definition" | "class_declaration" | "abstract_class_declaration" | "record_declaration" => {
            ("class", "name")
        }
        "struct_item" | "union_item" => ("struct", "name"),
        "enum_item" | "enum_declaration" => ("enum", "name"),
        "trait_item" | "interface_declaration" => ("interface", "name"),
        "type_item" | "type_alias_declaration" | "type_spec" | "type_alias" => ("type", "name"),
        "mod_item" | "internal_module" => ("module", "name"),
        "macro_definition" => ("macro", "name"),
        "const_item" | "static_item" | "const_spec" => ("constant", "name"),
        "impl_item" => ("impl", "type"),
        "variable_declarator" if node.child_by_field_name("value").is_some_and(is_function) => ("function", "name"),
        "variable_declarator" | "var_spec" if depth == 0 => ("variable", "name"),
        "assignment" if depth == 0 => ("variable", "left"),
        _ => return None,
    };
    let name = node.child_by_field_name(field)?;
    // An `impl` of a generic type names it one level down.
    Some((kind, name.child_by_field_name("type").unwrap_or(name))).filter(|(_, name)| name.child_count() == 0)
}

type Uses<'a> = BTreeMap<&'a str, BTreeSet<u32>>;

fn parse<'a>(path: &str, source: &'a str) -> Option<(Vec<CodePlace>, Uses<'a>)> {
    let mut parser = Parser::new();
    parser.set_language(&language(path)?).ok()?;
    let tree = parser.parse(source, None)?;
    let (mut definitions, mut uses, mut names, mut open) = (Vec::new(), Uses::new(), HashSet::new(), Vec::new());
    let mut cursor = tree.walk();
    loop {
        let node = cursor.node();
        let (start, end) = (node.start_position().row as u32 + 1, node.end_position().row as u32 + 1);
        open.retain(|ends| *ends > node.start_byte());
        if let Some((kind, name)) = definition(node, open.len()) {
            let first_line = source.get(node.byte_range())?.lines().next().unwrap_or_default();
            let (text, depth) = (text::brief(first_line, 160), open.len() as u32);
            names.insert(name.id());
            open.push(node.end_byte());
            let (path, name, kind) = (String::new(), source.get(name.byte_range())?.into(), kind.into());
            definitions.push(CodePlace { path, name, kind, start, end, depth, text });
        } else if node.child_count() == 0 && node.kind().contains("identifier") && !names.contains(&node.id()) {
            uses.entry(source.get(node.byte_range())?).or_default().insert(start);
        }
        if !cursor.goto_first_child() {
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return Some((definitions, uses));
                }
            }
        }
    }
}
