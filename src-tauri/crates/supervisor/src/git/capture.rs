//! Reading a folder that an agent's code can write, as a tree.
//!
//! `git add` there can run that code, through a nested repository's filter for one. So it runs confined,
//! with an index and an object folder of its own, and hands back a pack whose ids the outer git works out anew.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};

use reeve_contracts::{DiffStat, Oid, Result};

use super::diff::{self, RawChange};
use super::{Git, QUIET, Repo, TIMEOUT, checked, failure, line};
use crate::basics::tail;
use crate::folders::TempFolder;
use crate::process::{self, Output, Spec};
use crate::sandbox::Sandbox;

/// `add` exits with 1 when it skipped what it could not read, and says what.
const STAGE: &str = r#"git() { command git $QUIET -c core.splitIndex=false -c core.safecrlf=false \
    -c advice.addEmbeddedRepo=false -c advice.updateSparsePath=false "$@"; }
git add "$WHICH" --ignore-errors; [ $? -le 1 ] || exit 1
[ -z "$KEEP" ] || git diff-index --cached -z --name-only --diff-filter=D "$KNOWN" |
    git update-index -z --add --remove --stdin 2>/dev/null"#;
/// Git passes in silence over files in the empty folder of a submodule.
const PACK: &str = r#"[ ! -f .gitmodules ] || git -c core.quotePath=false ls-files -s | sed -n 's/^160000 [^\t]*\t//p' |
while IFS= read -r folder; do
    [ -e "$folder/.git" ] || [ -z "$(ls -A -- "$folder")" ] || echo "error: $folder is a submodule, and has files in it" >&2
done
tree=$(git write-tree) && echo "$tree" && known=$(git rev-parse "$KNOWN^{tree}") &&
printf '%s\n^%s\n' "$tree" "$known" | git pack-objects --quiet --revs "$OUT/new" >/dev/null"#;
const COUNT: &str = r#"git diff-index --cached --raw --numstat -z -M "$KNOWN""#;

pub struct Source<'a> {
    pub repo: &'a Repo,
    /// Its working folder is the one to read.
    pub sandbox: Sandbox,
    pub git_dir: PathBuf,
    pub temp: PathBuf,
    /// New files count too, unless git ignores them.
    pub untracked: bool,
    /// Files of the known tree count even if git has come to ignore them.
    pub keep_known: bool,
}

pub struct Captured {
    pub tree: Oid,
    /// What git could not take in, in its words.
    pub skipped: Option<String>,
}

impl Source<'_> {
    /// `known` is a tree or commit of the repository that is much like the folder.
    pub async fn capture(&self, known: &Oid) -> Result<Captured> {
        let folder = TempFolder::within(&self.temp)?;
        let output = self.stage_then(PACK, known, &folder).await?;
        let tree = Oid(line(&output.stdout));
        checked(&tree)?;
        for entry in std::fs::read_dir(&*folder)?.flatten() {
            if entry.path().extension().is_some_and(|end| end == "pack") && entry.file_type()?.is_file() {
                // Through the shell, so that a large pack never sits in the supervisor's memory.
                let unpack = Spec::new("/bin/sh", &self.repo.path, &self.repo.env)
                    .args(["-c", r#"exec git --git-dir "$1" unpack-objects -q <"$2""#, "sh"])
                    .args([&self.repo.git_dir, &entry.path()]);
                Git { name: "unpack-objects".into(), ..Git::from_spec(unpack, &[]) }.run().await?;
            }
        }
        let said = tail(&output.stderr, 2000);
        Ok(Captured {
            tree,
            skipped: Some(said).filter(|said| said.contains("error:") || said.contains("could not open")),
        })
    }

    /// How the folder differs from `known`. Nothing is kept.
    pub async fn measure(&self, known: &Oid, leaving_out: &[String]) -> Result<DiffStat> {
        let folder = TempFolder::within(&self.temp)?;
        let changes = diff::parse(&self.stage_then(COUNT, known, &folder).await?.stdout);
        Ok(diff::stat(changes.iter().filter(|change| !leaving_out.contains(&change.path_text()))))
    }

    async fn stage_then(&self, script: &str, known: &Oid, folder: &Path) -> Result<Output> {
        std::fs::create_dir_all(folder.join("objects/info"))?;
        let objects = if self.untracked { &self.repo.git_dir } else { &self.git_dir }.join("objects");
        std::fs::write(folder.join("objects/info/alternates"), objects.as_os_str().as_encoded_bytes())?;
        let index = self.git_dir.join("index");
        if let Some(found) = index.symlink_metadata().ok().filter(|found| found.is_file()) {
            std::fs::copy(&index, folder.join("index"))?;
            // Git tells from the index's own age which files may have changed within the same instant.
            File::open(folder.join("index"))?.set_modified(found.modified()?)?;
        }
        let path = |path: &Path| path.to_string_lossy().into_owned();
        let variables = [
            ("GIT_DIR", path(&self.git_dir)),
            ("GIT_WORK_TREE", path(self.sandbox.work())),
            ("GIT_INDEX_FILE", path(&folder.join("index"))),
            ("GIT_OBJECT_DIRECTORY", path(&folder.join("objects"))),
            ("LANGUAGE", "en".into()),
            ("OUT", path(folder)),
            ("QUIET", QUIET.join(" ")),
            ("KNOWN", known.0.clone()),
            ("KEEP", if self.keep_known { "yes" } else { "" }.into()),
            ("WHICH", if self.untracked { "--all" } else { "--update" }.into()),
        ];
        let env = variables.into_iter().fold(self.repo.env.clone(), |env, (name, value)| env.with(name, value));
        let sandbox = self.repo.with_large_files(self.sandbox.clone().writable(folder));
        let output =
            process::output(Spec::shell(&format!("{STAGE}\n{script}"), &sandbox, &env), Vec::new(), TIMEOUT).await?;
        if output.code == 0 { Ok(output) } else { Err(failure("add", &output)) }
    }
}

impl Repo {
    /// Git LFS keeps content beside the objects, and its filters must be able to write there.
    pub(super) fn with_large_files(&self, sandbox: Sandbox) -> Sandbox {
        let store = self.git_dir.join("lfs");
        if store.is_dir() { sandbox.writable(&store) } else { sandbox }
    }

    /// `tree`, without what preparing the folder did: files that `setup` changed from `before` to `prepared`
    /// and nobody has touched since, and the files that were `copied` in.
    pub async fn without_preparation(
        &self,
        tree: Oid,
        (before, prepared): (&Oid, &Oid),
        copied: &[String],
        temp: &Path,
    ) -> Result<Oid> {
        let by_setup = self.changes(before, prepared, false).await?;
        if by_setup.is_empty() && copied.is_empty() {
            return Ok(tree);
        }
        let changes = self.changes(before, &tree, false).await?;
        let by_setup: HashMap<_, _> = by_setup.iter().map(|change| (&change.path, &change.new)).collect();
        let is_preparation = |change: &&RawChange| {
            by_setup.get(&change.path) == Some(&&change.new)
                || (change.old.is_none() && copied.contains(&change.path_text()))
        };
        let mut entries = Vec::new();
        for change in changes.iter().filter(is_preparation) {
            let (mode, id) = change.old.as_ref().map_or(("0", &tree), |blob| (&blob.mode, &blob.id));
            entries.extend([format!("{mode} {id}\t").as_bytes(), &change.path, b"\0"].concat());
        }
        if entries.is_empty() {
            return Ok(tree);
        }
        let folder = TempFolder::within(temp)?;
        let git = |args: &[&str]| self.git(args).env("GIT_INDEX_FILE", folder.join("index").to_string_lossy());
        git(&["read-tree", &tree.0]).run().await?;
        git(&["update-index", "-z", "--index-info"]).input(entries).run().await?;
        git(&["write-tree"]).text().await.map(Oid)
    }
}
