use reeve_client::{Client, Home, Stream};
use reeve_contracts::commands::{AddWorkspace, Command, FindWorkspace, FollowState, GetOperation};
use reeve_contracts::{
    ApiError, Authority, ErrorCode, Hello, Operation, PROTOCOL, Result, Snapshot, Update, Workspace,
};
use serde::Serialize;

use crate::exit::Exit;
use crate::{input, output, view};

/// One invocation's connection to the supervisor, and its form of output.
#[derive(Clone)]
pub struct Session {
    pub home: Home,
    pub client: Client,
    pub json: bool,
}

impl Session {
    /// Starts the supervisor if none runs.
    pub async fn start(home: Home, json: bool) -> Result<Self> {
        let client = Client::connect_or_start(&home, std::env::current_exe()?, hello()).await?;
        Ok(Self { home, client, json })
    }

    /// Fails with `unavailable` if no supervisor runs.
    pub async fn join(home: Home, json: bool) -> Result<Self> {
        let client = Client::connect(&home, hello()).await?;
        Ok(Self { home, client, json })
    }

    /// On a connection of its own, so that leaving it unread holds up nothing else.
    pub async fn stream<C: Command>(&self, command: C) -> Result<Stream<C::Reply>> {
        Ok(Client::connect(&self.home, hello()).await?.stream(command))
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
