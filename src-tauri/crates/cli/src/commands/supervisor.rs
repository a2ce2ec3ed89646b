//! The supervisor process itself, and the machine that it runs on.

use std::time::Duration;

use reeve_client::{Home, Machine};
use reeve_contracts::commands::{Doctor, GetStatus};
use reeve_contracts::{ApiError, Diagnosis, ErrorCode, Readiness, Result};
use rustix::process::Pid;

use crate::exit::Exit;
use crate::output;
use crate::session::Session;
use crate::view::text::{block, count, cyan, dim, fields, green, indent, line, red, yellow};
use crate::view::{self, age};

/// From the closing of its socket.
const EXIT_LIMIT: Duration = Duration::from_secs(60);

pub async fn serve(home: Home, json: bool) -> Result<Exit> {
    let Some((lock, listener)) = home.listen()? else {
        let message = format!("A supervisor is already running in {}.", home.path().display());
        return Err(ApiError::new(ErrorCode::AlreadyExists, message)
            .hint("`reeve stop` ends it, and an open window starts it again."));
    };
    // Held until the process has gone, so that no successor overlaps with its last moments.
    std::mem::forget(lock);
    if !json {
        output::note(&format!("Serving {}. Ctrl-C stops it.", line(&home.path().to_string_lossy())));
    }
    let folder = home.path().into();
    reeve_supervisor::serve(folder, listener, Box::new(move |port| Box::pin(reeve_gateway::serve(home.clone(), port))))
        .await?;
    Ok(Exit::Done)
}

pub async fn status(session: &Session) -> Result<Exit> {
    session.print(&session.client.call(GetStatus {}).await?, |it| {
        let facts = [
            ("pid", it.pid.to_string()),
            ("version", line(&it.version)),
            ("up for", age(it.started_at)),
            ("active", count(it.active as usize, "run")),
            ("data", line(&it.home)),
        ];
        format!("The supervisor is {}.\n{}", green("running"), fields(&facts))
    })
}

pub async fn stop(machine: Machine, json: bool) -> Result<Exit> {
    let pid = end_if_running(machine).await?;
    match pid {
        _ if json => output::json(&serde_json::json!({ "stopped": pid.is_some(), "pid": pid }))?,
        Some(_) => output::print("The supervisor has stopped."),
        None => output::print("No supervisor is running."),
    }
    Ok(Exit::Done)
}

/// Gives the pid that it had, once it has gone.
pub async fn end_if_running(machine: Machine) -> Result<Option<u32>> {
    let session = match Session::join(machine, false).await {
        Err(error) if error.code == ErrorCode::Unavailable => return Ok(None),
        session => session?,
    };
    let pid = session.client.welcome().pid;
    let exited = session.machine.host.is_none().then(|| exit_of(pid));
    session.client.stop().await?;
    if let Some(exited) = exited {
        tokio::time::timeout(EXIT_LIMIT, exited).await.map_err(|_| {
            ApiError::new(ErrorCode::LimitReached, "The supervisor has closed its socket, but has not gone.")
                .hint(format!("`kill -9 {pid}` ends it and its agents."))
        })?;
    }
    Ok(Some(pid))
}

/// The socket closes a moment before its process has gone. Call this while the process still runs.
#[cfg(target_os = "linux")]
fn exit_of(pid: u32) -> impl Future<Output = ()> {
    use rustix::event::{PollFd, PollFlags, poll};
    use rustix::process::{PidfdFlags, pidfd_open};
    let process = Pid::from_raw(pid as i32).and_then(|pid| pidfd_open(pid, PidfdFlags::empty()).ok());
    async {
        if let Some(process) = process {
            let _ = tokio::task::spawn_blocking(move || poll(&mut [PollFd::new(&process, PollFlags::IN)], None)).await;
        }
    }
}

#[cfg(not(target_os = "linux"))]
async fn exit_of(pid: u32) {
    while Pid::from_raw(pid as i32).is_some_and(|pid| rustix::process::test_kill_process(pid).is_ok()) {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

pub async fn doctor(session: &Session) -> Result<Exit> {
    let diagnosis = session.client.call(Doctor {}).await?;
    session.print(&diagnosis, describe)?;
    let unusable = diagnosis.probes.iter().any(|it| it.problem.is_some() && ["git", "sandbox"].contains(&&*it.name));
    Ok(if unusable { Exit::Failed } else { Exit::Done })
}

fn describe(diagnosis: &Diagnosis) -> String {
    let width = diagnosis.runtimes.iter().map(|it| it.name.len()).max().unwrap_or(0).max("settings".len());
    let row = |mark: String, name: &str, fact: String, fix: Option<&String>| {
        let fix = fix.map(|fix| format!("\n{}", indent(&cyan(block(fix)), &" ".repeat(width + 4))));
        format!("{mark} {:width$}  {fact}{}", line(name), fix.unwrap_or_default())
    };
    let probes = diagnosis.probes.iter().map(|it| match &it.problem {
        None => row(green("✓"), &it.name, dim(line(&it.detail)), None),
        // Everything but `reeve secret` works without one.
        Some(problem) if it.name == "keyring" => {
            row(yellow("!"), &it.name, block(&problem.message), problem.hint.as_ref())
        }
        Some(problem) => row(red("✗"), &it.name, block(&problem.message), problem.hint.as_ref()),
    });
    let runtimes = diagnosis.runtimes.iter().map(|it| {
        let (mark, state) = match it.readiness {
            Readiness::Ready => (green("✓"), None),
            Readiness::NotInstalled => (dim("-"), Some("not installed")),
            Readiness::NotLoggedIn => (yellow("!"), Some("not logged in")),
            Readiness::Broken => (red("✗"), Some("does not start")),
        };
        let facts = [Some(it.label.as_str()), it.version.as_deref(), it.account.as_deref(), state];
        let fact = line(&facts.into_iter().flatten().collect::<Vec<_>>().join(", "));
        row(mark, &it.name, if state.is_some() { fact } else { dim(fact) }, it.fix.as_ref())
    });
    let unconfined = diagnosis.probes.iter().any(|it| it.name == "sandbox" && it.problem.is_some()).then(|| {
        view::warning("With no sandbox, agents and checks can do all that you can, so runs default to `ask`.")
    });
    view::sections([
        probes.collect::<Vec<_>>().join("\n"),
        unconfined.unwrap_or_default(),
        runtimes.collect::<Vec<_>>().join("\n"),
        fields(&[("data", line(&diagnosis.home)), ("log", line(&diagnosis.log))]),
    ])
}
