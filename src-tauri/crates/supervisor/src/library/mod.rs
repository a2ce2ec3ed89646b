//! Where factories are kept: the user's library, a repository's target branch, and those that come with Reeve.
//!
//! Invariant: a repository's factories are read from a commit of the target, never from a worktree, so a change
//! cannot alter the way of working that produces it.

pub mod describe;
pub mod exchange;
mod parse;
mod render;
pub mod versions;

use reeve_contracts::{
    ApiError, ErrorCode, Factory, FactoryFile, FactorySource, FactorySummary, Oid, Problem, Profile, Result, Validation,
};
use reeve_core::factory::ALL_TOOLS;

pub use self::parse::{check, normal, parse};
pub use self::render::{rename, render};
pub use self::versions::{New, save};
use crate::basics::digest;
use crate::config::MAX_BYTES;
use crate::git::Repo;
use crate::supervisor::Supervisor;

const FOLDER: &str = ".reeve/factories";
/// In the library, and in one repository.
pub const MAX_FACTORIES: usize = 256;
const SHIPPED: [(&str, &str); 4] = [
    ("standard", include_str!("shipped/standard.toml")),
    ("quick", include_str!("shipped/quick.toml")),
    ("bugfix", include_str!("shipped/bugfix.toml")),
    ("split", include_str!("shipped/split.toml")),
];

/// A repository, and the branch to read.
pub type Target<'a> = Option<(&'a Repo, &'a str)>;

/// A factory's file, before it is parsed.
pub struct Kept {
    pub name: String,
    pub source: FactorySource,
    pub version: u64,
    pub path: Option<String>,
    pub text: Result<String, Problem>,
}

impl Kept {
    pub fn read(self, profiles: &[Profile]) -> FactoryFile {
        let Self { name, source, version, path, text } = self;
        // It is found by its file's name, so a copy of a file is a factory of its own.
        let parsed = text.clone().and_then(|text| parse(&name, &text)).map(|it| Factory { name: name.clone(), ..it });
        let text = text.unwrap_or_default();
        let Validation { factory, problems } = parse::judge(parsed, &text, profiles, &ALL_TOOLS);
        let summary = FactorySummary {
            name,
            description: factory.as_ref().map(|it| it.description.clone()).unwrap_or_default(),
            source,
            version,
            digest: digest(&text),
            path,
            roles: factory.iter().flat_map(|it| &it.roles).map(|role| role.name.clone()).collect(),
            steps: factory.as_ref().map_or(0, |it| it.steps.len() as u32),
            problems,
            shadowed: false,
        };
        FactoryFile { summary, factory, text }
    }
}

/// The factory that a run of this name would use, if it is valid.
pub async fn find(supervisor: &Supervisor, repo: &Repo, target: &str, name: &str) -> Result<Factory> {
    let FactoryFile { summary, factory, .. } = get(supervisor, name, Some((repo, target))).await?;
    let what = summary.path.unwrap_or(format!("Factory {}", summary.name));
    require_valid(&what, Validation { factory, problems: summary.problems })
}

/// As [`find`], valid or not.
pub async fn get(supervisor: &Supervisor, name: &str, target: Target<'_>) -> Result<FactoryFile> {
    get_from(supervisor, name, target, None).await
}

pub async fn get_from(
    supervisor: &Supervisor,
    name: &str,
    target: Target<'_>,
    source: Option<FactorySource>,
) -> Result<FactoryFile> {
    let files = files(supervisor, target, Some(&normal(name))).await?;
    if let Some(file) = files.into_iter().find(|file| source.is_none_or(|source| source == file.summary.source)) {
        return Ok(file);
    }
    let place = source.map(|source| format!(" whose source is `{source}`")).unwrap_or_default();
    let mut names: Vec<_> = list(supervisor, target).await?.into_iter().map(|it| it.name).collect();
    names.dedup();
    Err(ApiError::new(ErrorCode::NotFound, format!("There is no factory named {name:?}{place}")).hint(format!(
        "The factories are {}. One in {FOLDER} counts once it is committed to the target branch.",
        names.join(", ")
    )))
}

pub async fn list(supervisor: &Supervisor, target: Target<'_>) -> Result<Vec<FactorySummary>> {
    Ok(files(supervisor, target, None).await?.into_iter().map(|file| file.summary).collect())
}

/// By name, and of each name the one that is run first.
async fn files(supervisor: &Supervisor, target: Target<'_>, only: Option<&str>) -> Result<Vec<FactoryFile>> {
    let (mut kept, profiles) =
        supervisor.store.write(|tx| Ok((versions::notice(supervisor, tx, only)?, tx.profiles()?)))?;
    if let Some((repo, branch)) = target {
        kept.extend(committed(repo, &repo.target_tip(branch).await?, only).await?);
    }
    kept.extend(
        SHIPPED.iter().filter(|(name, _)| only.is_none_or(|only| only == *name)).filter_map(|(name, _)| shipped(name)),
    );
    kept.sort_by(|a, b| (&a.name, a.source).cmp(&(&b.name, b.source)));
    let mut files: Vec<FactoryFile> = Vec::new();
    for kept in kept {
        let mut file = kept.read(&profiles);
        file.summary.shadowed = files.last().is_some_and(|before| before.summary.name == file.summary.name);
        files.push(file);
    }
    Ok(files)
}

/// Whatever the library has by that name.
pub fn as_shipped(name: &str) -> Result<Factory> {
    let FactoryFile { summary, factory, .. } = shipped(name).ok_or_else(|| invalid(name, &[]))?.read(&[]);
    require_valid(name, Validation { factory, problems: summary.problems })
}

pub fn shipped(name: &str) -> Option<Kept> {
    let (_, text) = SHIPPED.into_iter().find(|(own, _)| *own == name)?;
    Some(Kept { name: name.into(), source: FactorySource::Shipped, version: 0, path: None, text: Ok(text.into()) })
}

pub async fn committed(repo: &Repo, commit: &Oid, only: Option<&str>) -> Result<Vec<Kept>> {
    let Some(folder) = repo.resolve(&format!("{commit}:{FOLDER}/")).await? else { return Ok(Vec::new()) };
    let entries = repo.entries(&folder).await?;
    let named = entries.iter().filter_map(|(file, blob)| Some((name_of(file, only)?, file, blob)));
    let named: Vec<_> = named.take(MAX_FACTORIES).collect();
    let blobs = repo.blobs(&named.iter().map(|(.., blob)| *blob).collect::<Vec<_>>(), MAX_BYTES, u64::MAX).await?;
    let kept = named.into_iter().map(|(name, file, blob)| {
        let bytes = blobs.get(blob).and_then(|content| content.as_ref().ok()).ok_or_else(parse::too_large);
        let text = bytes.and_then(|bytes| parse::text_of(bytes).map(String::from));
        Kept { name, source: FactorySource::Repository, version: 0, path: Some(format!("{FOLDER}/{file}")), text }
    });
    Ok(kept.collect())
}

/// Of the factory in a file, if it holds one that is wanted. Editors leave hidden files beside those that are open.
fn name_of(file: &str, only: Option<&str>) -> Option<String> {
    let name = normal(file).strip_suffix(".toml")?.to_owned();
    (!name.starts_with('.') && !name.contains('/') && only.is_none_or(|only| only == name)).then_some(name)
}

/// One a line.
pub fn explain(problems: &[Problem]) -> String {
    let line = |problem: &Problem| match problem.line {
        Some(line) => format!("Line {line}: {}", problem.message),
        None => problem.message.clone(),
    };
    problems.iter().map(line).collect::<Vec<_>>().join("\n")
}

pub fn require_valid(what: &str, Validation { factory, problems }: Validation) -> Result<Factory> {
    factory.filter(|_| problems.is_empty()).ok_or_else(|| invalid(what, &problems))
}

fn invalid(what: &str, problems: &[Problem]) -> ApiError {
    ApiError::new(ErrorCode::InvalidConfig, format!("{what} is not valid:\n{}", explain(problems)))
        .hint("docs/factory-files.md lists every key and rule.")
}
