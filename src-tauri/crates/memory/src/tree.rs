//! The pages as a folder of Markdown, for people. It is only ever written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use reeve_contracts::MemoryPage;
use serde_json::json;

/// A link to the latest generation, so that one rename replaces the whole.
const LINK: &str = "tree";
const GENERATIONS: &str = "trees";

type Files = BTreeMap<String, String>;

pub fn path(folder: &Path) -> PathBuf {
    folder.join(LINK)
}

fn render(pages: &[MemoryPage]) -> Files {
    let mark = |page: &MemoryPage| match page {
        MemoryPage { stale: true, .. } => " (stale)",
        MemoryPage { expired: true, .. } => " (expired)",
        _ => "",
    };
    let list: String = pages.iter().map(|page| format!("- [[{}]] {}{}\n", page.name, page.title, mark(page))).collect();
    let index = format!("# Memory\n\nReeve generates this folder, and edits here are lost.\n\n{list}");
    let file = |page: &MemoryPage| {
        // JSON is YAML too, and its strings cannot run on.
        let fields = [
            ("title", json!(page.title)),
            ("kind", json!(page.kind)),
            ("tags", json!(page.tags)),
            ("author", json!(page.provenance.author)),
            ("run", json!(page.provenance.operation)),
            ("pinned", json!(page.pinned)),
            ("stale", json!(page.stale)),
        ];
        let fields = fields.map(|(name, value)| format!("{name}: {value}\n")).concat();
        let mut text = format!("---\n{fields}---\n# {}{}\n\n{}", page.title, mark(page), page.body);
        text += if page.citations.is_empty() { "" } else { "\n## Citations\n\n" };
        for citation in &page.citations {
            text += &format!("- `{}`{}\n", citation.span(), if citation.stale { " has changed" } else { "" });
        }
        (format!("{}.md", page.name), text)
    };
    pages.iter().map(file).chain([("_index.md".into(), index)]).collect()
}

/// Equal pages give the same generation.
fn generation(files: &Files) -> PathBuf {
    Path::new(GENERATIONS).join(&crate::digest(&json!(files).to_string())[..16])
}

/// Does nothing if the tree shows these pages already.
pub fn publish(folder: &Path, pages: &[MemoryPage]) -> io::Result<()> {
    let (files, link) = (render(pages), path(folder));
    let (fresh, last) = (generation(&files), fs::read_link(&link).ok());
    if last.as_ref() == Some(&fresh) && link.exists() {
        return Ok(());
    }
    fs::create_dir_all(folder.join(&fresh))?;
    files.iter().try_for_each(|(name, text)| fs::write(folder.join(&fresh).join(name), text))?;
    let next = link.with_extension("next");
    let _ = fs::remove_file(&next);
    std::os::unix::fs::symlink(&fresh, &next)?;
    fs::rename(next, link)?;
    // The one before stays, for whoever is reading it.
    let kept = [Some(fresh), last].map(|generation| generation.map(|it| folder.join(it)));
    let all = fs::read_dir(folder.join(GENERATIONS))?.flatten().map(|entry| entry.path());
    all.filter(|path| !kept.iter().flatten().any(|it| it == path)).try_for_each(fs::remove_dir_all)
}

/// The first file that is not as [`publish`] wrote it.
pub fn difference(folder: &Path, pages: &[MemoryPage]) -> Option<PathBuf> {
    let mut files = render(pages).into_iter().map(|(name, text)| (path(folder).join(name), text));
    files.find(|(path, text)| fs::read_to_string(path).ok().as_ref() != Some(text)).map(|(path, _)| path)
}

pub fn delete(folder: &Path) -> io::Result<()> {
    for path in [path(folder), folder.join(GENERATIONS)] {
        match path.symlink_metadata() {
            Ok(found) if found.is_dir() => fs::remove_dir_all(path)?,
            Ok(_) => fs::remove_file(path)?,
            Err(_) => {}
        }
    }
    Ok(())
}
