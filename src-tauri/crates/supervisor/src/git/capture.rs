//! Reading a folder that an agent's code can write, as a tree.
//!
//! `git add` there can run that code, through a nested repository's filter for one. So it runs confined,
//! with an index and an object folder of its own, and hands back a pack whose ids the outer git works out anew.

use std::collections::HashMap;

use std::path::{Path, PathBuf};

use reeve_contracts::{Oid, Result};

use super::diff::{self, RawChange};
use super::{Git, QUIET, Repo, TIMEOUT, checked, copy_index, failure, line};
use crate::basics::tail;
use crate::folders::{TempFolder, read_regular};
use crate::process::{self, Output, Spec};

use crate::sandbox::Sandbox;

const MAX_LEFT_OUT: usize = 100;

/// The index and the objects are thrown away afterwards, so they need no checksum and no flush.
const GIT: &str = r#"git() { command git $QUIET -c core.splitIndex=false -c core.safecrlf=false -c core.fsync=none \
    -c index.skipHash=true -c advice.addEmbeddedRepo=false -c advice.updateSparsePath=false "$@"; }"#;
/// New files over the limit are listed in `large`, unless Git LFS takes them. `add` exits with 1 when it skipped
/// what it could not read, and says what.
const STAGE: &str = r#"set --
[ -z "$MAX" ] || git ls-files -z --others --exclude-standard >"$OUT/new" 2>/dev/null
if [ -s "$OUT/new" ]; then
    tr '\0' '\n' <"$OUT/new" | sed 's|^|./|' | tr '\n' '\0' |
    xargs -0 sh -c 'find "$@" -prune -type f -size +"$MAX"c 2>/dev/null' sh | while IFS= read -r file; do
        case $(git check-attr filter -- "$file") in *": lfs") ;; *) printf '%s\n' "${file#./}" ;; esac
    done >"$OUT/large"
    while IFS= read -r file; do set -- "$@" ":(exclude,literal)$file"; done <"$OUT/large"
fi
git add "$WHICH" --ignore-errors -- "$@"; [ $? -le 1 ] || exit 1
[ -z "$KEEP" ] || git diff-index --cached -z --name-only --diff-filter=D "$KNOWN" |
    git update-index -z --add --remove --stdin 2>/dev/null"#;
/// Git passes in silence over files in the empty folder of a submodule.
const PACK: &str = r#"[ ! -f .gitmodules ] || git -c core.quotePath=false ls-files -s | sed -n 's/^160000 [^\t]*\t//p' |
while IFS= read -r folder; do
    [ -e "$folder/.git" ] || [ -z "$(ls -A -- "$folder")" ] || echo "error: $folder is a submodule, and has files in it" >&2
done
tree=$(git write-tree) && echo "$tree" && known=$(git rev-parse "$KNOWN^{tree}") || exit 1
[ "$tree" = "$known" ] || printf '%s\n^%s\n' "$tree" "$known" | git pack-objects --quiet --window=0 --revs "$OUT/new" >/dev/null"#;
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
    /// New files that are larger are left out.
    pub max_file_bytes: Option<u64>,
}

pub struct Captured {
    pub tree: Oid,
    /// What git could not take in, in its words.
    pub skipped: Option<String>,
    /// For their size.
    pub left_out: Vec<String>,
}

impl Source<'_> {
    /// `known` is a tree or commit of the repository that is much like the folder.
    pub async fn capture(&self, known: &Oid) -> Result<Captured> {
        let folder = TempFolder::within(&self.temp)?;
        let output = self.run(&format!("{STAGE}\n{PACK}"), known, &folder).await?;
        let tree = Oid(line(&output.stdout));
        checked(&tree)?;
        for entry in std::fs::read_dir(&*folder)?.flatten() {
            if entry.path().extension().is_some_and(|end| end == "pack") && entry.file_type()?.is_file() {
                // Through the shell, so that a large pack never sits in the supervisor's memory.
                let unpack = Spec::new("/bin/sh", &self.repo.path, &self.repo.env)
                    .args(["-c", r#"pack=$1; shift; exec git "$@" unpack-objects -q <"$pack""#, "sh"])
                    .args([entry.path().as_path(), "--git-dir".as_ref(), &self.repo.git_dir])
                    .args(QUIET);
                Git { name: "unpack-objects".into(), ..Git::from_spec(unpack, &[]) }.run().await?;
            }
        }
        let said = tail(&output.stderr, 2000);
        let large = read_regular(&folder.join("large")).unwrap_or_default();
        Ok(Captured {
            tree,
            left_out: large.lines().take(MAX_LEFT_OUT).map(String::from).collect(),
            skipped: Some(said).filter(|said| said.contains("error:") || said.contains("could not open")),
        })
    }

    /// How the folder differs from `known`. Nothing is kept.
    pub async fn measure(&self, known: &Oid, leaving_out: &[String]) -> Result<Vec<RawChange>> {
        let folder = TempFolder::within(&self.temp)?;
        let changes = diff::parse(&self.run(&format!("{STAGE}\n{COUNT}"), known, &folder).await?.stdout);
        Ok(changes.into_iter().filter(|change| !leaving_out.contains(&change.path_text())).collect())
    }

    /// Runs a script in the sandbox, with `folder` for all that its git writes.
    pub(super) async fn run(&self, script: &str, known: &Oid, folder: &Path) -> Result<Output> {
        std::fs::create_dir_all(folder.join("objects/info"))?;
        let objects = if self.untracked { &self.repo.git_dir } else { &self.git_dir }.join("objects");
        std::fs::write(folder.join("objects/info/alternates"), objects.as_os_str().as_encoded_bytes())?;
        let index = self.git_dir.join("index");
        if index.symlink_metadata().is_ok_and(|found| found.is_file()) {
            copy_index(&index, &folder.join("index"))?;
        }
        let path = |path: &Path| path.to_string_lossy().into_owned();
        let variables = [
            ("GIT_DIR", path(&self.git_dir)),
            ("GIT_WORK_TREE", path(self.sandbox.work())),
            ("GIT_INDEX_FILE", path(&folder.join("index"))),
            ("GIT_OBJECT_DIRECTORY", path(&folder.join("objects"))),
            ("LANGUAGE", "en".into()),
            ("OUT", path(folder)),
            ("MAX", self.max_file_bytes.map(|bytes| bytes.to_string()).unwrap_or_default()),
            ("QUIET", QUIET.join(" ")),
            ("KNOWN", known.0.clone()),
            ("KEEP", if self.keep_known { "yes" } else { "" }.into()),
            ("WHICH", if self.untracked { "--all" } else { "--update" }.into()),
        ];
        let env = variables.into_iter().fold(self.repo.env.clone(), |env, (name, value)| env.with(name, value));
        let sandbox = self.repo.with_large_files(self.sandbox.clone().writable(folder));
        let output =
            process::output(Spec::shell(&format!("{GIT}\n{script}"), &sandbox, &env), Vec::new(), TIMEOUT).await?;
        if output.code == 0 { Ok(output) } else { Err(failure("add", &output)) }
    }
}

impl Repo {
    /// Git LFS keeps content beside the objects, and its filters must be able to write there.
    pub(super) fn with_large_files(&self, sandbox: Sandbox) -> Sandbox {
        let store = self.git_dir.join("lfs");
        if store.is_dir() { sandbox.writable(&store) } else { sandbox }
    }

    /// `tree`, without what preparing the folder did: what `setup` changed since `before` and nobody has touched
    /// since, and the files that were `copied` in.
    pub async fn without_preparation(
        &self,
        tree: Oid,
        (before, by_setup): (&Oid, &[RawChange]),
        copied: &[String],
        temp: &Path,
    ) -> Result<Oid> {
        if by_setup.is_empty() && copied.is_empty() {
            return Ok(tree);
        }
        let changes = self.changes(before, &tree, false).await?;
        let by_setup: HashMap<_, _> = by_setup.iter().map(|change| (&change.path, &change.new)).collect();
        let is_preparation = |change: &&RawChange| {
            by_setup.get(&change.path) == Some(&&change.new)
                || (change.old.is_none() && copied.contains(&change.path_text()))
        };
        let entries: Vec<_> =
            changes.iter().filter(is_preparation).map(|change| (change.path.clone(), change.old.clone())).collect();
        if entries.is_empty() { Ok(tree) } else { self.with_entries(&tree, entries, temp).await }
    }
}
