mod attach;
mod decide;
mod demo;
mod init;
mod inspect;
mod list;
mod profile;
mod run;
mod supervisor;
mod wait;
mod workspace;

use reeve_client::Home;
use reeve_contracts::{Halt, Result};

use crate::args::{Cli, Command};
use crate::exit::Exit;
use crate::session::Session;

pub async fn dispatch(Cli { json, command }: Cli) -> Result<Exit> {
    let home = Home::locate()?;
    let session = async || Session::start(home.clone(), json).await;
    match command {
        Command::Run(arguments) => run::run(session, arguments).await,
        Command::List(arguments) => list::list(&session().await?, arguments).await,
        Command::Show(run) => inspect::show(&session().await?, &run.id).await,
        Command::Wait(run) => wait::wait(&session().await?, &run.id).await,
        Command::Diff { run, stat: false } => inspect::diff(&session().await?, &run.id).await,
        Command::Diff { run, stat: true } => inspect::stat(&session().await?, &run.id).await,
        Command::Logs { run, follow } => inspect::logs(&session().await?, &run.id, follow).await,
        Command::Checks(run) => inspect::checks(&session().await?, &run.id).await,
        Command::Say { run, text, interrupt, attach } => {
            run::say(&session().await?, &run.id, text, interrupt, &attach).await
        }
        Command::Interrupt(run) => run::halt(&session().await?, &run.id, Halt::Interrupt).await,
        Command::Resume(run) | Command::Retry(run) => run::resume(&session().await?, &run.id).await,
        Command::Cancel(run) => run::halt(&session().await?, &run.id, Halt::Cancel).await,
        Command::Kill(run) => run::halt(&session().await?, &run.id, Halt::Kill).await,
        Command::Inbox { all } => list::inbox(&session().await?, all).await,
        Command::Verify(run) => decide::verify(&session().await?, &run.id).await,
        Command::Approve(arguments) => decide::approve(&session().await?, arguments).await,
        Command::Reject { id, reason } => decide::reject(&session().await?, &id, reason).await,
        Command::Answer { id, text } => decide::answer(&session().await?, &id, text).await,
        Command::Promote(run) => decide::promote(&session().await?, &run.id).await,
        Command::Land { ids, message } => decide::land(&session().await?, &ids, message).await,
        Command::Message { run, text } => decide::message(&session().await?, &run.id, text).await,
        Command::Attach { run, shell, preview } => attach::attach(&session().await?, &run.id, shell, preview).await,
        Command::Preview { run, stop } => attach::preview(&session().await?, &run.id, stop).await,
        Command::Init(arguments) => init::init(&session().await?, arguments).await,
        Command::Workspace(command) => workspace::dispatch(&session().await?, command).await,
        Command::Profile(command) => profile::dispatch(&session().await?, command).await,
        Command::Demo => demo::demo(&session().await?).await,
        Command::Doctor => supervisor::doctor(&session().await?).await,
        Command::Status => supervisor::status(&Session::join(home, json).await?).await,
        Command::Serve => supervisor::serve(home, json).await,
        Command::Stop => supervisor::stop(home, json).await,
    }
}
