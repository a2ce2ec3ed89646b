use std::time::{Duration, Instant};

use reeve_client::{Client, Home, Machine, Stream};
use reeve_contracts::commands::{AddWorkspace, Command, FindWorkspace, FollowState, GetOperation};
use reeve_contracts::{
    ApiError, Authority, ErrorCode, Hello, Operation, PROTOCOL, Result, Snapshot, Update, Workspace,
};
use serde::Serialize;

use crate::elsewhere::Elsewhere;
use crate::exit::Exit;
use crate::{commands, input, output, view};

/// How long a command that follows something waits for a dropped link to come back.
const LINK_PATIENCE: Duration = Duration::from_secs(10 * 60);

/// One invocation's connection to the supervisor, and its form of output.
#[derive(Clone)]
pub struct Session {
    pub machine: Machine,
    pub client: Client,
    pub json: bool,
}

impl Session {
    /// Starts the supervisor if none runs, and offers to replace one of an earlier release.
    pub async fn start(machine: Machine, json: bool) -> Result<Self> {
        let session = Self::reach(machine, json).await?;
        if session.client.is_outdated() && !json {
            Box::pin(commands::offer_restart(session)).await
        } else {
            Ok(session)
        }
    }

    /// Starts the supervisor if none runs, and asks nothing.
    pub async fn reach(machine: Machine, json: bool) -> Result<Self> {
        let client = machine.connect_or_start(std::env::current_exe()?, hello()).await?;
        if let Some(elsewhere) = Elsewhere::get() {
            elsewhere.find_folder(&client).await;
        }
        Ok(Self { machine, client, json })
    }

    /// Fails with `unavailable` if no supervisor runs.
    pub async fn join(machine: Machine, json: bool) -> Result<Self> {
        let client = machine.connect(hello()).await?;
        Ok(Self { machine, client, json })
    }

    /// For connecting while the terminal shows something else.
    pub fn unattended(&self) -> Machine {
        Machine { may_ask: false, ..self.machine.clone() }
    }

    /// Does the work again, on a new connection, whenever the link to another machine has dropped under it.
    pub async fn persist<T>(&self, mut work: impl AsyncFnMut(&Self) -> Result<T>) -> Result<T> {
        let mut session = self.clone();
        loop {
            match work(&session).await {
                Err(error) if error.code == ErrorCode::Unreachable && self.machine.host.is_some() => {
                    self.note(&view::warning(&format!("{error} Reconnecting.")));
                    session = self.rejoin().await?;
                }
                outcome => return outcome,
            }
        }
    }

    async fn rejoin(&self) -> Result<Self> {
        let (lost_at, mut pause) = (Instant::now(), Duration::from_millis(250));
        loop {
            tokio::time::sleep(pause).await;
            match Self::join(self.machine.clone(), self.json).await {
                Err(error) if error.code == ErrorCode::Unreachable && lost_at.elapsed() < LINK_PATIENCE => {}
                outcome => return outcome,
            }
            pause = (pause * 2).min(Duration::from_secs(5));
        }
    }

    /// On a connection of its own, so that leaving it unread holds up nothing else.
    pub async fn stream<C: Command>(&self, command: C) -> Result<Stream<C::Reply>> {
        Ok(self.machine.connect(hello()).await?.stream(command))
    }

    pub async fn snapshot(&self) -> Result<Snapshot> {
        match self.client.stream(FollowState {}).next().await? {
            Some(Update::Snapshot(snapshot)) => Ok(*snapshot),
            _ => Err(ended_early()),
        }
    }

    pub async fn operation(&self, id: &str) -> Result<Operation> {
        self.client.call(GetOperation { operation: id.into() }).await
    }

    /// All of them or none, so that a mistyped id leaves the others alone too.
    pub async fn operations(&self, ids: &[String]) -> Result<Vec<Operation>> {
        let mut operations = Vec::new();
        for id in ids {
            operations.push(self.operation(id).await?);
        }
        Ok(operations)
    }

    /// Sends a command for each run, and keeps the reply in its place. One that fails does not stop the others.
    pub async fn each<C: Command<Reply = Operation>>(
        &self,
        operations: impl IntoIterator<Item = &mut Operation>,
        command: impl Fn(&Operation) -> C,
    ) -> Exit {
        let mut exit = Exit::Done;
        for operation in operations {
            match self.client.call(command(operation)).await {
                Ok(reply) => *operation = reply,
                Err(error) => {
                    let message = format!("{}: {}", view::short(operation.id.as_str()), error.message);
                    output::error(&ApiError { message, ..error }, self.json);
                    exit = Exit::Failed;
                }
            }
        }
        exit
    }

    /// The current directory's repository, which is added if it is new.
    pub async fn add_workspace(&self) -> Result<Workspace> {
        self.client.call(AddWorkspace { path: input::absolute(".")? }).await
    }

    pub async fn find_workspace(&self, path: &str) -> Result<Option<Workspace>> {
        self.client.call(FindWorkspace { path: input::absolute(path)? }).await
    }

    /// Prints a command's result, as JSON or for a person.
    pub fn print<T: Serialize>(&self, value: &T, for_person: impl FnOnce(&T) -> String) -> Result<Exit> {
        if self.json {
            output::json(value)?;
        } else {
            output::print(&for_person(value));
        }
        Ok(Exit::Done)
    }

    /// Tells a person what is going on. Scripts are told nothing.
    pub fn note(&self, text: &str) {
        if !self.json {
            output::note(text);
        }
    }
}

/// The data folder, for a command that works on its files.
pub fn only_here<'a>(machine: &'a Machine, command: &str) -> Result<&'a Home> {
    if machine.host.is_none() { Ok(&machine.home) } else { Err(not_elsewhere(command)) }
}

pub fn not_elsewhere(command: &str) -> ApiError {
    ApiError::new(ErrorCode::InvalidRequest, format!("`reeve {command}` works only on the machine that it runs on."))
        .hint(format!("Use `ssh HOST reeve {command}`."))
}

pub fn ended_early() -> ApiError {
    ApiError::new(ErrorCode::Unavailable, "The supervisor stopped.")
        .hint("Try again: it starts by itself, and runs that it interrupted can be resumed.")
}

fn hello() -> Hello {
    let env =
        std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    Hello {
        protocol: PROTOCOL,
        client: "cli".into(),
        authority: Authority::ALL.into(),
        terminal: None,
        env: Some(env.collect()),
    }
}
