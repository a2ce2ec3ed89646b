//! The library's skills: folders with a `SKILL.md`, whose front matter gives a name and says when to use it.

use std::path::{Path, PathBuf};

use reeve_contracts::{ApiError, ErrorCode, Result, Skill, SkillFile};
use walkdir::WalkDir;
use yaml_rust2::{ScanError, YamlLoader};

use super::{decode, invalid, is_plain_name, taken, too_many};
use crate::config;
use crate::folders::{self, Folders, TempFolder, write_atomically};

const FILE: &str = "SKILL.md";
const MAX_SKILLS: usize = 200;
const MAX_FILES: usize = 500;
const MAX_BYTES: u64 = 16 << 20;
const MAX_DESCRIPTION_CHARS: usize = 1024;
const SHAPE: &str = "It begins with a line `---`, then `name:` and `description:`, then another `---`.";

fn library(folders: &Folders) -> PathBuf {
    folders.root.join("skills")
}

/// Its name and its description. `place` is how the user knows the file.
fn understand(place: &str, text: &str) -> Result<(String, String)> {
    let flaw = |cause: &str| invalid(format!("{place} {cause}"), SHAPE);
    if text.len() as u64 > config::MAX_BYTES {
        return Err(invalid(format!("{place} is larger than 256 KiB"), "Move details into files beside it."));
    }
    let lines: Vec<_> = text.trim_start().lines().collect();
    let mut parts = lines.splitn(3, |line| line.trim_end() == "---");
    let (Some([]), Some(head), Some(_)) = (parts.next(), parts.next(), parts.next()) else {
        return Err(flaw("has no front matter"));
    };
    let field = |key: &str| match value_of(key, head) {
        Ok(value) if value.is_empty() => Err(flaw(&format!("has no `{key}`"))),
        read => read.map_err(|error| flaw(&format!("has a `{key}` that is not YAML: {error}"))),
    };
    let (name, description) = (field("name")?, field("description")?);
    if !is_plain_name(&name) || name.contains(|letter: char| letter.is_ascii_uppercase() || letter == '_') {
        return Err(invalid(format!("{place} has the name {name:?}"), "Use up to 64 small letters, digits or dashes."));
    }
    if description.chars().count() > MAX_DESCRIPTION_CHARS {
        return Err(invalid(format!("{place} has too long a `description`"), "Keep it to 1,024 characters."));
    }
    Ok((name, description))
}

/// On one line. Each key is read by itself, since other agents take front matter that is not YAML as a whole, such as
/// `description: Use when: asked`.
fn value_of(key: &str, head: &[&str]) -> Result<String, ScanError> {
    let mut lines = head.iter().skip_while(|line| !line.starts_with(&format!("{key}:")));
    let first = lines.next().and_then(|line| line.split_once(':')).map_or("", |(_, value)| value);
    let rest = lines.take_while(|line| line.is_empty() || line.starts_with([' ', '\t']));
    let mut value = rest.fold(first.to_owned(), |value, line| format!("{value}\n{line}"));
    if value.trim_start().starts_with(['"', '\'', '|', '>']) {
        let read = YamlLoader::load_from_str(&format!("{key}:{value}"))?;
        value = read.first().and_then(|read| read[key].as_str()).unwrap_or_default().into();
    }
    Ok(value.split_whitespace().collect::<Vec<_>>().join(" "))
}

fn text_in(folder: &Path) -> Result<String> {
    let file = folder.join(FILE);
    match file.is_file() {
        true => Ok(decode(&config::read(&file)?)),
        false => Err(invalid(format!("{} has no {FILE}", folder.display()), "A skill is a folder with that file.")),
    }
}

fn describe(folder: &Path) -> Skill {
    let (name, place) = (folder.file_name().unwrap_or_default().to_string_lossy(), folder.join(FILE));
    let read = text_in(folder).and_then(|text| understand(&place.to_string_lossy(), &text));
    let read = read.and_then(|(own, description)| match own == name {
        true => Ok(description),
        false => Err(invalid(format!("{} has the name {own}, unlike its folder", place.display()), "Rename either.")),
    });
    let (description, problem) = (read.clone().unwrap_or_default(), read.err());
    Skill { name: name.into(), description, folder: folder.to_string_lossy().into(), problem }
}

fn folders_in(parent: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(parent).into_iter().flatten().flatten();
    let shown = entries.filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
    let mut found: Vec<_> = shown.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    found.sort();
    found
}

pub fn list(folders: &Folders) -> Vec<Skill> {
    folders_in(&library(folders)).iter().take(MAX_SKILLS).map(|folder| describe(folder)).collect()
}

fn find(folders: &Folders, name: &str) -> Result<PathBuf> {
    folders_in(&library(folders)).into_iter().find(|folder| folder.file_name() == Some(name.as_ref())).ok_or_else(
        || {
            ApiError::new(ErrorCode::NotFound, format!("There is no skill named {name:?}"))
                .hint("`reeve skill list` shows them, and `reeve skill add` adds one.")
        },
    )
}

pub fn usable(folders: &Folders, name: &str) -> Result<Skill> {
    let skill = describe(&find(folders, name)?);
    skill.problem.clone().map_or(Ok(skill), Err)
}

/// From the folder, with no repository's metadata.
fn files_in(folder: &Path) -> impl Iterator<Item = walkdir::Result<walkdir::DirEntry>> {
    let all = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|entry| entry.file_name() != ".git");
    all.filter(|entry| {
        !entry.as_ref().is_ok_and(|entry| entry.path().is_dir() && (entry.depth() == 0 || !entry.path_is_symlink()))
    })
}

pub fn get(folders: &Folders, name: &str) -> Result<SkillFile> {
    let folder = find(folders, name)?;
    let within = |entry: walkdir::DirEntry| Some(entry.path().strip_prefix(&folder).ok()?.to_string_lossy().into());
    let files = files_in(&folder).flatten().filter_map(within).filter(|file: &String| file != FILE).take(MAX_FILES);
    Ok(SkillFile { files: files.collect(), skill: describe(&folder), text: text_in(&folder).unwrap_or_default() })
}

/// Where a skill of this name goes, if there is room for it.
fn place(folders: &Folders, name: &str, replace: bool, others: usize) -> Result<PathBuf> {
    let folder = library(folders).join(name);
    match folder.symlink_metadata().is_ok() {
        true if !replace => Err(taken("a skill", name)),
        false if folders_in(&library(folders)).len() + others >= MAX_SKILLS => Err(too_many(MAX_SKILLS, "skills")),
        _ => Ok(folder),
    }
}

/// Gives its name.
pub fn save(folders: &Folders, text: &str, replace: bool) -> Result<String> {
    let text = decode(text.as_bytes());
    let (name, _) = understand(FILE, &text)?;
    let folder = place(folders, &name, replace, 0)?;
    std::fs::create_dir_all(&folder)?;
    write_atomically(&folder.join(FILE), text.as_bytes())?;
    Ok(name)
}

/// Each is copied aside first, so a bad one adds nothing and replaces nothing.
pub fn add(folders: &Folders, source: &Path, replace: bool) -> Result<Vec<Skill>> {
    let source = source.parent().filter(|_| source.ends_with(FILE)).unwrap_or(source);
    let mut sources = folders_in(source);
    sources.retain(|folder| folder.join(FILE).is_file());
    if sources.is_empty() || source.join(FILE).is_file() {
        sources = vec![source.into()];
    }
    let (aside, mut staged) = (TempFolder::within(&folders.temp())?, Vec::new());
    for source in sources {
        let text = text_in(&source)?;
        let (name, _) = understand(&source.join(FILE).to_string_lossy(), &text)?;
        let (copy, target) = (aside.join(&name), place(folders, &name, replace, staged.len())?);
        if copy.exists() {
            return Err(invalid(format!("Two of these skills are named {name}"), "Rename one."));
        }
        copy_files(&source, &copy)?;
        write_atomically(&copy.join(FILE), text.as_bytes())?;
        staged.push((copy, target));
    }
    std::fs::create_dir_all(library(folders))?;
    for (copy, target) in &staged {
        if target.symlink_metadata().is_ok() {
            std::fs::rename(target, copy.with_extension("old"))?;
        }
        std::fs::rename(copy, target)?;
    }
    Ok(staged.iter().map(|(_, target)| describe(target)).collect())
}

/// A link is refused: it could bring a file of the user's within every agent's reach.
fn copy_files(source: &Path, target: &Path) -> Result<()> {
    let mut bytes = 0;
    for (count, entry) in files_in(source).enumerate() {
        let entry = entry.map_err(std::io::Error::from)?;
        if !entry.file_type().is_file() {
            return Err(invalid(format!("{} is not a plain file", entry.path().display()), "Put a copy in its place."));
        }
        bytes += entry.path().metadata()?.len();
        if count >= MAX_FILES || bytes > MAX_BYTES {
            let message = format!("{} holds more than {MAX_FILES} files or 16 MiB", source.display());
            return Err(ApiError::new(ErrorCode::TooLarge, message).hint("Name the skill's own folder."));
        }
        let copy = target.join(entry.path().strip_prefix(source).unwrap_or(Path::new(FILE)));
        std::fs::create_dir_all(copy.parent().unwrap_or(target))?;
        std::fs::copy(entry.path(), copy)?;
    }
    Ok(())
}

pub fn remove(folders: &Folders, name: &str) -> Result<()> {
    Ok(folders::remove(&find(folders, name)?)?)
}

/// What an agent with no loader of its own is told, so that it reads a skill only when it needs it.
pub fn guidance(skills: &[Skill]) -> String {
    let line = |it: &Skill| format!("\n- {}: {} ({}/{FILE})", it.name, it.description, it.folder);
    let head = "\n\nYou have these skills. When one fits your task, read its file first and follow it. Paths in it \
                start from its folder.\n";
    skills.first().map(|_| head.to_owned() + &skills.iter().map(line).collect::<String>()).unwrap_or_default()
}
