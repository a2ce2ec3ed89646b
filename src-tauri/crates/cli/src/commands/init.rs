//! Proposes a repository's settings, tries them as the gate would, and saves them.

use std::path::{Path, PathBuf};

use reeve_contracts::commands::{ConfigureWorkspace, InspectWorkspace, ProposeSettings, TrySettings};
use reeve_contracts::{ApiError, CheckKind, CheckRun, CheckStatus, ErrorCode, Result, WorkspaceId};

use super::inspect::CheckOutput;
use crate::args::Init;
use crate::exit::Exit;
use crate::progress::Progress;
use crate::prompt::Prompt;
use crate::session::{Session, only_here};
use crate::view::text::{block, bold, dim, indent, line, tail, yellow};
use crate::{input, view};

const SHARED: &str = ".reeve/config.toml";

pub async fn init(session: &Session, Init { shared, file, force }: Init) -> Result<Exit> {
    if shared {
        only_here(&session.machine, "init --shared")?;
    }
    let given = file.as_deref().map(input::text).transpose()?;
    let workspace = session.add_workspace().await?.id;
    let details = session.client.call(InspectWorkspace { workspace: workspace.clone() }).await?;
    let private_path = PathBuf::from(&details.private_path);
    let shared_path = input::rev_parse(&["--show-toplevel"]).map(|top| Path::new(&top).join(SHARED));
    let has_private = !details.private_text.trim().is_empty();
    let path = match &shared_path {
        _ if !shared => private_path.clone(),
        Some(path) => path.clone(),
        None => {
            let error =
                ApiError::new(ErrorCode::WrongState, format!("There is no checkout here to write {SHARED} in."));
            return Err(error.hint("Run it in a worktree, or without --shared."));
        }
    };

    let mut prompt = Prompt::default();
    let mut allowed =
        async |question: &str| force || Prompt::possible(session) && prompt.confirm(question, false).await;
    // Another machine's file shows only in the checks that it gives.
    let shared_there = (session.machine.host.is_some() && !details.policy.checks.is_empty()).then(|| SHARED.into());
    let shared_settings = shared_path.filter(|it| it.exists()).or(shared_there);
    // Private settings win, so new ones take the place of shared ones too.
    let existing = if has_private && !shared { Some(&private_path) } else { shared_settings.as_ref() };
    if let Some(existing) = existing {
        let fact = format!("This repository already has settings, in {}.", existing.display());
        if !allowed(&format!("{} Use new ones instead?", line(&fact))).await {
            return Err(ApiError::new(ErrorCode::AlreadyExists, fact).hint("Edit that file, or pass --force."));
        }
    }

    let text = match given {
        Some(text) => text,
        None => session.client.call(ProposeSettings { workspace: workspace.clone() }).await?.text,
    };
    session.note(&format!("{}\n{}\n", bold("Settings"), indent(&block(&text), "  ")));
    let checks = trial(session, &workspace, &text).await?;
    let failed = |kind| checks.iter().any(|it| it.kind == kind && it.status != CheckStatus::Passed);
    if failed(CheckKind::Setup) && !allowed("The set-up failed, and would in every run. Save anyway?").await {
        return Err(ApiError::new(ErrorCode::SetupFailed, "The set-up failed, so nothing was saved.")
            .hint("Give settings of your own with --file, or pass --force and edit the saved file."));
    }

    if shared {
        write_shared(&path, &text)?;
    } else {
        session.client.call(ConfigureWorkspace { workspace: workspace.clone(), text: text.clone() }).await?;
    }
    let untrusted = view::needs_trust(&session.client.call(InspectWorkspace { workspace }).await?.needs_trust);
    let remarks = [
        (
            checks.iter().all(|it| it.kind != CheckKind::Check),
            "There are no checks, so every change will need your approval. Add a [[check]] to that file.",
        ),
        (failed(CheckKind::Check), "A check fails already. Until it passes, changes will need your approval."),
        (failed(CheckKind::Teardown), "The teardown fails, so what the set-up makes would be left behind."),
        (shared, "Commit it: Reeve reads it from the branch that a run lands on."),
        (shared && has_private, "You also have private settings here, and they win."),
    ];
    let path = path.to_string_lossy();
    session.print(&serde_json::json!({ "path": path, "text": text, "checks": checks }), |_| {
        let saved = format!("Saved {} {}", if shared { "to" } else { "for you alone, in" }, line(&path));
        let remarks = remarks.iter().filter(|(applies, _)| *applies).map(|(_, remark)| yellow(remark));
        let report = [saved].into_iter().chain(remarks).collect::<Vec<_>>().join("\n");
        view::sections([report, untrusted, view::next(&[("run OBJECTIVE".into(), "put an agent to work")])])
    })
}

async fn trial(session: &Session, workspace: &WorkspaceId, text: &str) -> Result<Vec<CheckRun>> {
    let mut trials = session.stream(TrySettings { workspace: workspace.clone(), text: text.into() }).await?;
    let mut progress = Progress::new(session);
    let mut checks = Vec::new();
    progress.now("Preparing a clean checkout".into());
    while let Some(trial) = trials.next().await? {
        if checks.is_empty() && !trial.checks.is_empty() {
            progress.lines(&[bold("Trying them in a clean checkout")]);
        }
        checks = trial.checks;
        let ended = progress.ended(&checks);
        progress.lines(&ended);
        if let Some(running) = checks.iter().find(|it| it.status == CheckStatus::Running) {
            progress.now(line(&running.run));
        }
    }
    progress.clear();
    for check in checks.iter().filter(|it| it.status != CheckStatus::Passed && it.log.is_some()) {
        let output = tail(&CheckOutput::fetch(session, check.clone()).await?.printed(), 15);
        session.note(&format!("\n  $ {}\n{}", line(&check.run), dim(indent(&output, "  "))));
        check.hint.iter().for_each(|hint| session.note(&indent(&view::hint(hint), "  ")));
    }
    if !checks.is_empty() {
        session.note("");
    }
    Ok(checks)
}

fn write_shared(path: &Path, text: &str) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    // A repository could point either at any file of the user's.
    if path.is_symlink() || folder.is_symlink() {
        let error = ApiError::new(ErrorCode::InvalidConfig, format!("{SHARED} is behind a symbolic link."));
        return Err(error.hint("Remove the link, or run `reeve init` without --shared."));
    }
    std::fs::create_dir_all(folder).and_then(|()| std::fs::write(path, text)).map_err(|error| {
        ApiError::new(ErrorCode::ReadOnlyWorkspace, format!("Cannot write {}: {error}", path.display()))
            .hint("Without --shared, the settings are kept outside the repository.")
    })
}
