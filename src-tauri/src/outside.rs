//! Hands addresses and files to other programs. Both may come from an agent, so neither is ever run.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use futures_util::FutureExt;
use reeve_contracts::commands::{FollowState, GetOperation};
use reeve_contracts::{ApiError, ErrorCode, OperationId, Result, Update};
use tauri::{Manager, Url, WebviewWindow};

use crate::environment::Environment;
use crate::relay::Link;
use crate::waiting::plain;

const SET_EDITOR: &str = "Name your editor in Settings, such as `code` or `zed`.";

#[tauri::command]
pub async fn open_link(window: WebviewWindow, url: String) -> Result<()> {
    let url = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
        ApiError::new(ErrorCode::InvalidRequest, "Only http and https addresses are opened.")
            .hint("Copy the address if you trust it.")
    })?;
    let private = &window.state::<Environment>().inner().private;
    start_first(open::commands(url.as_str()), private).await.map_err(|error| error.hint("Set a default browser."))
}

#[tauri::command]
pub async fn open_in_editor(window: WebviewWindow, operation: OperationId, path: Option<String>) -> Result<()> {
    let link = Link::of(&window)?;
    let client = link.client().await?;
    let worktree = client.call(GetOperation { operation }).await?.worktree;
    // Another machine's paths mean nothing here, and its `editor` setting must never run here.
    if let Some(host) = link.supervisor.host() {
        let place = plain(&path.map_or(worktree.clone(), |path| format!("{worktree}/{path}")));
        return Err(ApiError::new(ErrorCode::WrongState, format!("This is on {host}, at `{place}`."))
            .hint("Open it with your editor's own SSH support, or in a terminal of the run."));
    }
    let target = inside(Path::new(&worktree), path.as_deref().unwrap_or_default())?;
    // The editor is read from the supervisor, since a page may not name a command line.
    let editor = match client.stream(FollowState {}).next().await? {
        Some(Update::Snapshot(snapshot)) => snapshot.settings.editor,
        _ => String::new(),
    };
    let words = shell_words::split(&editor).map_err(|error| {
        ApiError::new(ErrorCode::InvalidConfig, format!("The editor's command line is malformed: {error}."))
            .hint(SET_EDITOR)
    })?;
    let private = &window.state::<Environment>().inner().private;
    let opened = match words.split_first() {
        Some((program, arguments)) => {
            let mut command = Command::new(program);
            command.args(arguments).arg(&target);
            start_first(vec![command], private).await
        }
        None if path.is_none() => start_first(open::commands(&target), private).await,
        None => open_as_text(target, private).await,
    };
    opened.map_err(|error| error.hint(SET_EDITOR))
}

/// The real place of a path in a worktree, links followed. It is absolute, so no program takes it for an option.
fn inside(worktree: &Path, path: &str) -> Result<PathBuf> {
    let root = worktree.canonicalize().map_err(|_| {
        ApiError::new(ErrorCode::WorktreeMissing, "This run has no worktree on disk.")
            .hint("If it has landed, its work is in your checkout.")
    })?;
    let missing = || ApiError::new(ErrorCode::NotFound, format!("The worktree has no file {path}."));
    let target = root.join(path).canonicalize().map_err(|_| missing())?;
    if !target.starts_with(&root) {
        return Err(ApiError::new(ErrorCode::Forbidden, format!("{path} leads outside the worktree.")));
    }
    if target.is_file() || target.is_dir() { Ok(target) } else { Err(missing()) }
}

/// The handler for the file's own type might run it, so the one for plain text is used whatever the file is.
#[cfg(target_os = "linux")]
async fn open_as_text(file: PathBuf, private: &[&str]) -> Result<()> {
    use webkit2gtk::gio::prelude::{AppInfoExt, AppLaunchContextExt};
    use webkit2gtk::gio::{AppInfo, AppLaunchContext, File};

    let editor = AppInfo::default_for_type("text/plain", false)
        .ok_or_else(|| ApiError::new(ErrorCode::NotFound, "This desktop has no default text editor."))?;
    let context = AppLaunchContext::new();
    private.iter().for_each(|name| context.unsetenv(name));
    editor.launch(&[File::for_path(file)], Some(&context)).map_err(crate::internal)
}

#[cfg(not(target_os = "linux"))]
async fn open_as_text(file: PathBuf, private: &[&str]) -> Result<()> {
    let mut command = Command::new("open");
    command.arg("-t").arg(file);
    start_first(vec![command], private).await
}

/// Starts the first of these programs that exists, and reports it if it fails at once.
async fn start_first(commands: Vec<Command>, private: &[&str]) -> Result<()> {
    let failed = |message: String| ApiError::new(ErrorCode::NotFound, message);
    let mut failure = None;
    for command in commands {
        let program = command.get_program().display().to_string();
        let mut command = tokio::process::Command::from(command);
        for name in private {
            command.env_remove(name);
        }
        match command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn() {
            Ok(mut child) => {
                let exit = tokio::spawn(async move { child.wait().await.ok() }).map(|status| status.ok().flatten());
                return match tokio::time::timeout(Duration::from_secs(1), exit).await {
                    Ok(Some(status)) if !status.success() => Err(failed(format!("`{program}` failed ({status})."))),
                    _ => Ok(()),
                };
            }
            Err(error) => failure = failure.or(Some(failed(format!("Could not start `{program}`: {error}")))),
        }
    }
    failure.map_or(Ok(()), Err)
}
