//! Where a conformance check plays: a throwaway repository in the sandbox, with a record of what the agent did.

use std::path::{Path, PathBuf};
use std::time::Duration;

use reeve_contracts::{Answer, ApiError, EntryBody, ErrorCode, Halt, Permissions, ProfileSpec, Result, Usage};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};
use tokio::sync::mpsc;
use tokio::time::{Instant, interval, sleep};

use crate::basics::{new_id, tail};
use crate::folders::{Folders, TempFolder, read_regular};
use crate::process::{self, Env, GRACE, Spec};
use crate::runtime::cli::PROBE_LIMIT;
use crate::runtime::converse::UNHEEDED;
use crate::runtime::{Control, Launch, Prompt, Report, Runtime, login_files};
use crate::sandbox::{Sandbox, Support};
use crate::terminal::Terminals;
use crate::{handoff, secrets};

/// Both as seen from the worktree. The second appears a moment after the agent has been sent a message.
pub const HANDOFF: &str = "../handoff/handoff.json";
pub const GO: &str = "go";
const TURN_LIMIT: Duration = Duration::from_secs(3 * 60);
const LOOK: Duration = Duration::from_millis(50);
/// For a message to take effect.
const SETTLE: Duration = Duration::from_millis(500);
const MAX_REQUESTS: usize = 64;
const LAST_WORDS: usize = 300;

pub struct Stage {
    pub agent: &'static dyn Runtime,
    pub model: Option<String>,
    pub env: Env,
    pub support: Support,
    pub folders: Folders,
    pub terminals: Terminals,
    pub folder: Option<TempFolder>,
}

/// One turn.
#[derive(Default)]
pub struct Cue {
    pub prompt: String,
    pub session: Option<String>,
    pub permissions: Permissions,
    /// Given what a request is about. Without it, all is allowed.
    pub answer: Option<fn(&str) -> Answer>,
    /// Once this file exists, the driver is told this.
    pub then: Option<(String, Control)>,
}

/// What happened in one.
#[derive(Default)]
pub struct Take {
    failure: Option<ApiError>,
    said: String,
    pub ready: bool,
    pub usage: Usage,
    pub session: Option<String>,
    /// What each request was about, and the files that were there before it was answered.
    pub asked: Vec<(String, Vec<String>)>,
    pub cued: bool,
    pub unheeding: bool,
}

impl Take {
    pub fn ended(&self) -> Result<(), (String, String)> {
        self.failure.clone().map_or(Ok(()), |error| Err((error.message, error.hint.unwrap_or_default())))
    }

    pub fn last_words(&self) -> String {
        if self.said.is_empty() { "It said nothing.".into() } else { format!("It last said: {}", self.said.trim()) }
    }

    fn note(&mut self, entry: EntryBody) {
        match entry {
            EntryBody::Notice { text, .. } => self.unheeding |= text == UNHEEDED,
            EntryBody::Message { text, .. } | EntryBody::Output { text, .. } => {
                let said = std::mem::take(&mut self.said) + &text;
                self.said = said[said.ceil_char_boundary(said.len().saturating_sub(LAST_WORDS))..].into();
            }
            _ => {}
        }
    }
}

impl Stage {
    fn path(&self, name: &str) -> PathBuf {
        self.folder.as_deref().unwrap_or(Path::new("/nonexistent")).join(name)
    }

    pub fn read(&self, name: &str) -> Option<String> {
        read_regular(&self.path("work").join(name))
    }

    async fn set_up(&mut self) -> Result<()> {
        self.folder = Some(TempFolder::within(&self.folders.temp())?);
        ["work", "state", "handoff"].iter().try_for_each(|name| std::fs::create_dir(self.path(name)))?;
        std::fs::write(self.path("work/README.md"), "# A throwaway repository\n")?;
        let env = self.env.clone().with("GIT_CONFIG_GLOBAL", "/dev/null").with("GIT_CONFIG_NOSYSTEM", "1");
        let identity = ["-c", "user.name=Reeve", "-c", "user.email=reeve@localhost"];
        for args in [&["init", "--template="][..], &["add", "README.md"], &["commit", "--message=Begin"]] {
            let git = Spec::new("git", &self.path("work"), &env).args(identity).args(args);
            let output = process::output(git, Vec::new(), PROBE_LIMIT).await?;
            if output.code != 0 {
                let message = format!("Could not make a repository to test in: {}", tail(&output.stderr, 500));
                return Err(ApiError::new(ErrorCode::GitFailed, message).hint("See `reeve doctor`."));
            }
        }
        Ok(())
    }

    fn launch(&self, cue: &Cue) -> Launch {
        let (work, data) = (self.path("work"), &self.folders.root);
        let sandbox = Sandbox::new(self.support.clone(), &work).hide(data).read_only(&work.join(".git"));
        let sandbox = login_files(&self.env, Some(self.agent)).iter().fold(sandbox, |it, file| it.hide(file));
        Launch {
            workspace: new_id(),
            operation: new_id(),
            spec: ProfileSpec {
                runtime: self.agent.name().into(),
                model: self.model.clone(),
                instructions: "You are working in a throwaway repository, inside a sandbox. Do not commit.".into(),
                ..ProfileSpec::default()
            },
            permissions: cue.permissions,
            prompt: Prompt::plain(&cue.prompt),
            session: cue.session.clone(),
            sandbox: sandbox.scratch(self.path("scratch")).writable(&self.path("handoff")),
            checkout: work,
            state: self.path("state"),
            env: self.env.clone().with(handoff::VARIABLE, self.path("handoff/handoff.json").to_string_lossy()),
            terminals: self.terminals.clone(),
            trusted: false,
            kit: Default::default(),
            withheld: secrets::withheld(&self.env, &Default::default()),
        }
    }

    pub async fn play(&mut self, mut cue: Cue) -> Result<Take> {
        if self.folder.is_none() {
            self.set_up().await?;
        }
        let ((controls, controlled), (reporter, mut reports)) = (mpsc::unbounded_channel(), mpsc::channel(64));
        // If the client goes away, the controls close, and that ends the agent.
        let (agent, launch, work) = (self.agent, self.launch(&cue), self.path("work"));
        let driver = tokio::spawn(async move { agent.run(launch, controlled, reporter).await });
        let (mut take, mut looks, began, mut go) = (Take::default(), interval(LOOK), Instant::now(), None);
        loop {
            let report = tokio::select! {
                report = reports.recv() => report,
                now = looks.tick() => {
                    let is_due = |(file, _): &mut (String, _)| self.read(file).is_some_and(|text| !text.is_empty() || !file.ends_with(".json"));
                    if let Some((_, control)) = cue.then.take_if(is_due) {
                        take.cued = true;
                        go = matches!(control, Control::Say { .. }).then(|| now + SETTLE);
                        let _ = controls.send(control);
                    }
                    if go.take_if(|at| *at <= now).is_some() {
                        // The agent may have put a link there.
                        let _ = std::fs::File::create_new(work.join(GO));
                    }
                    if began.elapsed() > TURN_LIMIT && take.failure.is_none() {
                        take.failure = Some(too_long(&take));
                        let _ = controls.send(Control::Halt(Halt::Kill));
                    }
                    continue;
                }
            };
            match report {
                None => break,
                Some(Report::Ready { .. }) => take.ready = true,
                Some(Report::Progress { usage, session }) => (take.usage, take.session) = (usage, session),
                Some(Report::Entry(entry)) => take.note(entry),
                Some(Report::Ask { request, subject, .. }) => {
                    let about = serde_json::to_string(&subject)?;
                    let answer = cue.answer.map_or(Answer::Allow, |answer| answer(&about));
                    let files = std::fs::read_dir(&work)?.flatten().map(|it| it.file_name().to_string_lossy().into());
                    take.asked.extend((take.asked.len() < MAX_REQUESTS).then(|| (about, files.collect())));
                    let _ = controls.send(Control::Answer { request, answer });
                }
                Some(_) => {}
            }
        }
        let ended = driver.await.map_err(std::io::Error::other)?;
        take.failure = take.failure.or(ended.err());
        Ok(take)
    }
}

fn too_long(take: &Take) -> ApiError {
    let message = format!("Its turn did not end in {}. {}", humantime::format_duration(TURN_LIMIT), take.last_words());
    ApiError::new(ErrorCode::AgentFailed, message).hint("Check that it can reach its model, and waits for no input.")
}

/// Whether a process with this argument is still there after a while.
pub(crate) async fn outlives(argument: &str) -> bool {
    let began = Instant::now();
    loop {
        let Ok(mut system) = System::new() else { return false };
        let lines = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, lines);
        let is_there = system.processes().values().any(|process| process.cmd().iter().any(|word| word == argument));
        if !is_there || began.elapsed() > GRACE * 3 {
            return is_there;
        }
        sleep(LOOK * 4).await;
    }
}
