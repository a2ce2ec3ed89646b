//! The gate's checkout: a repository of its own that borrows the workspace's objects, so that hooks and
//! checks can use git freely and still write nothing to the real one.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use reeve_contracts::{Oid, Result};

use super::{Git, QUIET, Repo, fields};
use crate::process::Spec;
use crate::sandbox::Sandbox;

/// The repository's own settings that decide a file's content, or that hooks commonly read.
const CARRIED_SETTINGS: &str = r"^(filter\.|lfs\.|user\.|hooks\.|core\.(autocrlf|eol|symlinks|whitespace)$)";
const COMMIT_HOOKS: [&str; 3] = ["pre-commit", "prepare-commit-msg", "commit-msg"];

/// The user's copy of the commit hooks, which a change cannot alter.
pub struct Hooks {
    pub folder: PathBuf,
    /// Those that exist, in the order that git runs them.
    pub names: Vec<&'static str>,
    /// What they need to see of the user's checkout.
    pub visible: Vec<PathBuf>,
    /// Paths of the checkout from which git runs any hook, so that a change to them would run as the user.
    pub sources: Vec<String>,
}

impl Repo {
    /// Makes an empty folder a repository whose branch `target` is at `onto`. It has no files yet.
    pub async fn init_checkout(&self, work: &Path, target: &str, onto: &Oid) -> Result<()> {
        let git_dir = work.join(".git");
        let format = self.git(&["rev-parse", "--show-object-format"]).text().await?;
        let init =
            Git::within(work, &self.env, &["init", "--quiet", "--template=", "--object-format", &format, "-b", target]);
        init.env("GIT_DEFAULT_REF_FORMAT", "files").run().await?;
        std::fs::write(
            git_dir.join("objects/info/alternates"),
            self.git_dir.join("objects").as_os_str().as_encoded_bytes(),
        )?;
        std::fs::create_dir_all(git_dir.join("info"))?;
        for name in
            ["shallow", "info/attributes", "info/exclude"].into_iter().filter(|name| self.git_dir.join(name).is_file())
        {
            std::fs::copy(self.git_dir.join(name), git_dir.join(name))?;
        }
        // Builds read their version from tags, and linters compare with the upstream branch.
        let refs = self.git(&["for-each-ref", "--format=%(objectname) %(refname)", "refs/remotes", "refs/tags"]);
        std::fs::write(git_dir.join("packed-refs"), refs.bytes().await?)?;

        let own = |args: &[&str]| self.git_at(&git_dir, work, args);
        let settings =
            self.git(&["config", "--local", "--includes", "-z", "--get-regexp", CARRIED_SETTINGS]).output().await?;
        for setting in fields(&settings.stdout).map(String::from_utf8_lossy) {
            let (key, value) = setting.split_once('\n').unwrap_or((&setting, "true"));
            own(&["config", "--add", "--", key, value]).run().await?;
        }
        own(&["update-ref", "HEAD", &onto.0]).run().await
    }

    /// Makes the tracked files of such a checkout those of `tree`, and leaves the others alone.
    pub async fn reset_to(&self, sandbox: &Sandbox, tree: &Oid) -> Result<()> {
        let lfs = format!("lfs.storage={}", self.git_dir.join("lfs").display());
        let confined =
            Spec::confined("git", &self.with_large_files(sandbox.clone()), &self.env).args(QUIET).args(["-c", &lfs]);
        // Under a layer, a file has another device and perhaps another inode.
        let confined = confined.args(["-c", "core.checkStat=minimal"]);
        Git::from_spec(confined, &["read-tree", "--reset", "-u", "--no-recurse-submodules", &tree.0]).run().await
    }

    pub async fn hooks(&self) -> Result<Hooks> {
        self.hooks_among(&COMMIT_HOOKS).await
    }

    pub async fn hooks_among(&self, wanted: &[&'static str]) -> Result<Hooks> {
        // Not through `Repo::git`, which turns hooks off.
        let unmuted = Spec::new("git", &self.path, &self.env).args(["--git-dir".as_ref(), self.git_dir.as_path()]);
        let folder = self.path.join(Git::from_spec(unmuted, &["rev-parse", "--git-path", "hooks"]).text().await?);
        let runnable =
            |file: &Path| file.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0);
        let names: Vec<_> = wanted.iter().copied().filter(|name| runnable(&folder.join(name))).collect();

        // A hook is often a link into the checkout, or calls the scripts around it, as husky's do.
        let places = names.iter().flat_map(|name| [folder.clone(), folder.join(name)]);
        let visible = places.filter_map(|place| std::fs::canonicalize(place).ok()).map(|place| {
            let top = place.strip_prefix(&self.path).ok().and_then(|inner| inner.iter().next());
            top.map_or_else(|| place.clone(), |top| self.path.join(top))
        });
        let visible = visible.filter(|place| *place != self.path).collect();
        let linked = std::fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
        let real = linked.filter(|hook| hook.is_symlink()).chain([folder.clone()]);
        let real = real.map(|place| std::fs::canonicalize(&place).unwrap_or(place));
        let sources = real.filter_map(|place| Some(place.strip_prefix(&self.path).ok()?.to_str()?.to_owned()));
        let sources = sources.filter(|source| !source.is_empty()).collect();
        Ok(Hooks { folder, names, visible, sources })
    }
}
