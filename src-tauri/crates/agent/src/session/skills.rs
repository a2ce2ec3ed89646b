//! Skills in the SKILL.md convention. The prompt has only their names and descriptions, until one is asked for.

use std::path::{Path, PathBuf};

use yaml_rust2::parser::{Event, Parser};

use super::worktree::Worktree;
use crate::client::View;
use crate::text::{head, text_of};

const FILE: &str = "SKILL.md";
const OF_REPOSITORY: [&str; 3] = [".reeve/skills", ".agents/skills", ".claude/skills"];
const MAX_SKILLS: usize = 200;
const MAX_DESCRIPTION: usize = 1024;

pub struct Skill {
    pub name: String,
    pub description: String,
    pub folder: PathBuf,
    file: PathBuf,
}

impl Skill {
    pub fn load(&self) -> Result<String, String> {
        let text = text_of(&self.file).map_err(|error| format!("Cannot read {}: {error}", self.file.display()))?;
        let body = split(&text).map_or(text.as_str(), |(_, body)| body).trim();
        Ok(format!("The files of this skill are in {}.\n\n{body}", self.folder.display()))
    }
}

/// Each of `given` is a skill, or a folder of them. Of two with one name, the first counts.
pub fn find(given: &[PathBuf], worktree: &Worktree, view: &View) -> Vec<Skill> {
    let own = given.iter().flat_map(|folder| files_in(folder)).filter_map(|file| file.canonicalize().ok());
    let theirs = OF_REPOSITORY.iter().flat_map(|folder| files_in(&worktree.root.join(folder)));
    let mut skills: Vec<Skill> = Vec::new();
    for file in own.chain(theirs.filter_map(|file| worktree.harmless(&file))).take(MAX_SKILLS) {
        match read(&file) {
            Ok(skill) if skills.iter().any(|known| known.name == skill.name) => {}
            Ok(skill) => skills.push(skill),
            Err(cause) => view.notice(&format!("The skill {} is left out: {cause}.", worktree.name(&file))),
        }
    }
    skills
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    if folder.join(FILE).exists() {
        return vec![folder.join(FILE)];
    }
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path().join(FILE)).filter(|file| file.exists()).collect();
    files.sort();
    files
}

fn read(file: &Path) -> Result<Skill, String> {
    let text = text_of(file).map_err(|error| error.to_string())?;
    let (front, _) = split(&text).ok_or("it does not begin with a name and a description between lines of ---")?;
    let folder = file.parent().unwrap_or(file);
    Ok(Skill {
        name: field(front, "name").unwrap_or_else(|| folder.file_name().unwrap_or_default().to_string_lossy().into()),
        description: head(&field(front, "description").ok_or("it has no description")?, MAX_DESCRIPTION).into(),
        folder: folder.into(),
        file: file.into(),
    })
}

/// The front matter and the body.
fn split(text: &str) -> Option<(&str, &str)> {
    text.trim_start().strip_prefix("---")?.split_once("\n---")
}

/// Each field is read by itself, since much front matter is not quite YAML: `argument-hint: [from] [to]`, or a
/// description with a colon in it. What is not counts as it is written.
fn field(front: &str, name: &str) -> Option<String> {
    let is_it = |line: &str| line.split_once(':').is_some_and(|(key, _)| key.trim_end().trim_matches('"') == name);
    let mut lines = front.lines().skip_while(|line| !is_it(line));
    let first = lines.next()?;
    let more = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t']));
    let entry = [first].into_iter().chain(more).collect::<Vec<_>>().join("\n");
    let value = scalar(&entry).or_else(|| Some(entry.split_once(':')?.1.into()))?;
    Some(value.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|value| !value.is_empty())
}

/// The value of `key: text`. Loading it as a document would expand aliases, of which a few lines can make gigabytes.
fn scalar(entry: &str) -> Option<String> {
    let (mut parser, mut scalars) = (Parser::new_from_str(entry), Vec::new());
    loop {
        match parser.next_token().ok()?.0 {
            Event::StreamEnd => return scalars.pop().filter(|_| scalars.len() == 1),
            Event::Scalar(text, ..) => scalars.push(text),
            _ => {}
        }
    }
}
