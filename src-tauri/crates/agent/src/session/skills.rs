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
    let fields = fields(front).map_err(|error| format!("its front matter is not YAML: {error}"))?;
    let field = |name: &str| {
        let value = fields.as_chunks::<2>().0.iter().find(|[key, _]| key == name)?.last()?;
        Some(value.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|value| !value.is_empty())
    };
    let folder = file.parent().unwrap_or(file);
    Ok(Skill {
        name: field("name").unwrap_or_else(|| folder.file_name().unwrap_or_default().to_string_lossy().into()),
        description: head(&field("description").ok_or("it has no description")?, MAX_DESCRIPTION).into(),
        folder: folder.into(),
        file: file.into(),
    })
}

/// The front matter and the body.
fn split(text: &str) -> Option<(&str, &str)> {
    text.trim_start().strip_prefix("---")?.split_once("\n---")
}

/// Keys and values in turn; a value that is not text is empty. Loading it as a document would expand its
/// aliases, of which a few lines can make gigabytes.
fn fields(yaml: &str) -> Result<Vec<String>, yaml_rust2::ScanError> {
    let (mut parser, mut depth, mut fields) = (Parser::new_from_str(yaml), 0, Vec::new());
    loop {
        match parser.next_token()?.0 {
            Event::StreamEnd => return Ok(fields),
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                fields.extend((depth == 1).then(String::new));
                depth += 1;
            }
            Event::MappingEnd | Event::SequenceEnd => depth -= 1,
            Event::Scalar(text, ..) if depth == 1 => fields.push(text),
            Event::Alias(_) if depth == 1 => fields.push(String::new()),
            _ => {}
        }
    }
}
