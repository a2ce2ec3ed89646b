//! Project memory.

mod pages;
mod runs;
mod sources;

use crate::harness::*;

fn memory(repo: &Repo, arguments: &[&str]) -> Run {
    repo.reeve(&[&["memory"], arguments].concat())
}

fn search(repo: &Repo, query: &str) -> Value {
    memory(repo, &["search", query]).json(0)
}

/// The page or the file's name of each hit.
fn found(repo: &Repo, query: &str) -> Vec<String> {
    let name = |hit: &Value| hit["page"].as_str().or_else(|| text(&hit["path"]).rsplit('/').next()).map(String::from);
    items(&search(repo, query)).iter().filter_map(name).collect()
}

/// The names of the pages that Reeve did not write itself.
fn written(repo: &Repo) -> Vec<String> {
    let pages = memory(repo, &["list"]).json(0);
    let others = items(&pages).iter().filter(|page| page["provenance"]["author"] != "reeve");
    others.map(|page| text(&page["name"]).into()).collect()
}

/// Where the repository's memory is kept.
fn shelf<'a>(repo: &Repo<'a>) -> Repo<'a> {
    Repo { world: repo.world, path: repo.world.data.join("memory").join(id(&repo.workspace())) }
}
