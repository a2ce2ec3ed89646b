//! Shell commands, in the foreground and the background.

use std::path::Path;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use super::{Need, Outcome, Use};
use crate::conversation::Content;
use crate::session::jobs::{End, Job};

pub const USUAL_TIMEOUT: Duration = Duration::from_secs(120);
const LONGEST_TIMEOUT: Duration = Duration::from_secs(3600);

#[derive(Deserialize)]
struct Command {
    command: String,
    timeout: Option<f64>,
    background: Option<bool>,
}

pub async fn run(tool: &Use<'_>) -> Outcome {
    let Command { command, timeout, background } = tool.arguments()?;
    tool.permit(Need::Command(&command), sensitive_word(tool, &command)).await?;
    // Models write for bash.
    let shell = ["/bin/bash", "/usr/bin/bash"].into_iter().find(|it| Path::new(it).exists()).unwrap_or("/bin/sh");
    let words = [shell, "-c", &command];
    if background == Some(true) {
        let number = tool.session.jobs.add(|| start(tool, &words))?;
        return Ok(format!("Started as job {number}.").into());
    }
    finish(tool, &words, seconds(timeout).unwrap_or(USUAL_TIMEOUT)).await
}

/// Runs a program to its end.
pub async fn finish(tool: &Use<'_>, words: &[&str], timeout: Duration) -> Outcome {
    let job = start(tool, words)?;
    let end = job.wait(timeout).await;
    if end.is_none() {
        job.stop().await;
    }
    let (output, is_all) = tool.news_of(&job).map_err(|error| format!("Cannot read its output: {error}"))?;
    if is_all {
        let _ = std::fs::remove_file(&job.output);
    }
    if let Some(End::Exited(code)) = end {
        tool.show_at_end("rawOutput", json!({"exitCode": code}));
    }
    let note = match end {
        Some(End::Exited(0)) if !output.is_empty() => return Ok(output.into()),
        Some(end) => ending(end),
        None => format!("Killed at its timeout of {} s.", timeout.as_secs_f64()),
    };
    Ok(Content { failed: !matches!(end, Some(End::Exited(0))), ..noted(&output, &note) })
}

#[derive(Deserialize)]
struct Look {
    id: usize,
    wait: Option<f64>,
    stop: Option<bool>,
}

pub async fn job(tool: &Use<'_>) -> Outcome {
    let Look { id, wait, stop } = tool.arguments()?;
    let job = tool.session.jobs.get(id)?;
    tool.show_running();
    let end = if stop == Some(true) { job.stop().await } else { job.wait(seconds(wait).unwrap_or_default()).await };
    let (output, _) = tool.news_of(&job).map_err(|error| format!("Cannot read its output: {error}"))?;
    Ok(noted(&output, &end.map_or("Still running.".into(), ending)))
}

fn start(tool: &Use<'_>, words: &[&str]) -> Result<Job, String> {
    let session = tool.session;
    Job::start(&session.agent.environment, words, &session.worktree.root, tool.output_file())
        .map_err(|error| format!("Cannot start it: {error}"))
}

fn seconds(given: Option<f64>) -> Option<Duration> {
    Some(Duration::try_from_secs_f64(given.filter(|it| *it > 0.0)?).ok()?.min(LONGEST_TIMEOUT))
}

fn ending(end: End) -> String {
    match end {
        End::Exited(code) => format!("Exit code {code}."),
        End::Stopped => "Stopped.".into(),
        End::Flooded => "Killed: it printed more than can be kept.".into(),
    }
}

fn noted(output: &str, note: &str) -> Content {
    format!("{}\n[{note}]", output.trim_end()).trim_start_matches('\n').to_owned().into()
}

/// A sensitive file that the command names outright. This catches slips, and is no wall: the sandbox is.
fn sensitive_word<'a>(tool: &Use<'_>, command: &'a str) -> Option<&'a str> {
    let (worktree, home) = (&tool.session.worktree, tool.session.agent.environment.get("HOME").unwrap_or_default());
    let mut words = command.split(|letter: char| letter.is_whitespace() || "'\";&|<>()=`".contains(letter));
    words.find(|word| {
        let path = word.strip_prefix("~/").map_or_else(|| worktree.root.join(word), |rest| Path::new(home).join(rest));
        // In a linked worktree it is a file, which commands name in order to skip it.
        !word.ends_with(".git") && path.is_file() && worktree.is_sensitive(&path)
    })
}
