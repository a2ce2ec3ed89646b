//! Starts the supervisor on demand. Clients may race: the folder's lock lets one supervisor through.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use reeve_contracts::{ApiError, ErrorCode, Hello, Result};
use serde::Deserialize;
use tokio::process::{Child, Command};

use crate::client::{PATIENCE, silent};
use crate::home::VARIABLE;
use crate::{Client, Home};

impl Client {
    /// Connects, first starting `reeve serve` from the given binary if no supervisor runs.
    pub async fn connect_or_start(home: &Home, reeve: impl AsRef<Path>, hello: Hello) -> Result<Self> {
        Self::connect_or_start_without(home, reeve, &[], hello).await
    }

    /// As [`Self::connect_or_start`], keeping these variables from a supervisor that it starts.
    pub async fn connect_or_start_without(
        home: &Home,
        reeve: impl AsRef<Path>,
        variables: &[&str],
        hello: Hello,
    ) -> Result<Self> {
        let attempts = async {
            let mut started: Option<Child> = None;
            let mut pause = Duration::from_millis(5);
            loop {
                match Self::connect(home, hello.clone()).await {
                    Err(error) if error.code == ErrorCode::Unavailable => {}
                    outcome => return outcome,
                }
                if let Some(ended) = started.take_if(|child| !matches!(child.try_wait(), Ok(None))) {
                    check_exit(ended).await?;
                }
                if started.is_none() {
                    started = Some(spawn(home, reeve.as_ref(), variables).map_err(|error| {
                        let message = format!("Could not start {}: {error}", reeve.as_ref().display());
                        ApiError::new(ErrorCode::Unavailable, message).hint("Install Reeve again.")
                    })?);
                }
                tokio::time::sleep(pause).await;
                pause = (pause * 3 / 2).min(Duration::from_millis(200));
            }
        };
        tokio::time::timeout(PATIENCE, attempts).await.map_err(|_| silent(home))?
    }
}

#[allow(unsafe_code)]
fn spawn(home: &Home, reeve: &Path, without: &[&str]) -> io::Result<Child> {
    let mut command = Command::new(reeve);
    for variable in without {
        command.env_remove(variable);
    }
    command.args(["serve", "--json"]).env(VARIABLE, home.path()).current_dir("/");
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    // SAFETY: both calls are async-signal-safe, and neither allocates.
    unsafe {
        command.pre_exec(|| {
            // A pipe or a lock that the caller's shell passed down would be held for as long as the supervisor runs.
            close_fds::set_fds_cloexec(3, &[]);
            rustix::process::setsid()?;
            Ok(())
        });
    }
    command.spawn()
}

/// Fails unless the supervisor that we started merely gave way to another, or was stopped.
async fn check_exit(child: Child) -> Result<()> {
    #[derive(Deserialize)]
    struct Report {
        error: ApiError,
    }

    let output = child.wait_with_output().await?;
    let printed = String::from_utf8_lossy(&output.stderr);
    match printed.lines().rev().find_map(|line| serde_json::from_str::<Report>(line).ok()) {
        Some(Report { error }) if error.code == ErrorCode::AlreadyExists => Ok(()),
        Some(Report { error }) => Err(error),
        None if output.status.success() => Ok(()),
        None => {
            let message = format!("The supervisor ended as it started ({}). {}", output.status, printed.trim());
            Err(ApiError::new(ErrorCode::Unavailable, message.trim_end())
                .hint("`reeve serve` starts it in the foreground."))
        }
    }
}
