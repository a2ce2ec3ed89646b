mod acp;
mod attach;
mod budget;
mod cron;
mod decide;
mod demo;
mod equipment;
mod factory;
mod gate;
mod improve;
mod init;
mod inspect;
mod installation;
mod list;
mod memory;
mod models;
mod profile;
mod receipt;
mod run;
mod runtime;
mod secret;
mod supervisor;
mod team;
mod upkeep;
mod upstream;
mod wait;
mod workspace;
mod worktree;

use reeve_client::{Home, Machine};
use reeve_contracts::{ApiError, ErrorCode, Halt, Result};

pub use self::installation::version::offer_restart;
pub use self::run::current_branch;
use crate::args::{Cli, Command, InstallationCommands, JournalCommand, ReceiptCommand};
use crate::elsewhere::Elsewhere;
use crate::exit::Exit;
use crate::session::{Session, only_here};

pub async fn dispatch(Cli { json, host, directory, command }: Cli) -> Result<Exit> {
    match (&host, directory) {
        (Some(host), directory) => Elsewhere::enter(host.clone(), directory),
        (None, Some(folder)) => std::env::set_current_dir(&folder).map_err(|error| {
            ApiError::new(ErrorCode::NotFound, format!("Cannot enter {folder}: {error}")).hint("Check the path.")
        })?,
        (None, None) => {}
    }
    // These need no data folder, and neither an agent's sandbox nor a package's build has one.
    let command = match command {
        Command::Acp if host.is_none() => return acp::serve().await,
        Command::Installation(InstallationCommands::Completions { shell }) => {
            return installation::manual::completions(shell);
        }
        Command::Installation(InstallationCommands::Manual(command)) => return installation::manual::write(command),
        command => command,
    };
    let machine = Machine { host, may_ask: true, ..Machine::local(Home::locate()?) };
    let session = async || Session::start(machine.clone(), json).await;
    match command {
        Command::Run(arguments) => run::run(session, *arguments).await,
        Command::List(arguments) => list::list(&session().await?, arguments).await,
        Command::Show(run) => inspect::show(&session().await?, &run.id).await,
        Command::Wait { run, merged } => wait::wait(&session().await?, &run.id, merged).await,
        Command::Diff { run, stat: false } => inspect::diff(&session().await?, &run.id).await,
        Command::Diff { run, stat: true } => inspect::stat(&session().await?, &run.id).await,
        Command::Logs { run, follow } => inspect::logs(&session().await?, &run.id, follow).await,
        Command::Checks(run) => inspect::checks(&session().await?, &run.id).await,
        Command::Say { run, text, interrupt, attach } => {
            run::say(&session().await?, &run.id, text, interrupt, &attach).await
        }
        Command::Interrupt(run) => run::halt(&session().await?, &run.id, Halt::Interrupt).await,
        Command::Pause(run) => run::pause(&session().await?, &run.id).await,
        Command::Resume(run) => run::resume(&session().await?, &run.id, false).await,
        Command::Retry { run, fresh, step: None } => run::resume(&session().await?, &run.id, fresh).await,
        Command::Retry { run, step: Some(step), .. } => run::retry_step(&session().await?, &run.id, step).await,
        Command::Hand { run, profile, note } => run::hand(&session().await?, &run.id, profile, note).await,
        Command::Handoffs(run) => inspect::handoffs(&session().await?, &run.id).await,
        Command::Cancel(run) => run::halt(&session().await?, &run.id, Halt::Cancel).await,
        Command::Kill(run) => run::halt(&session().await?, &run.id, Halt::Kill).await,
        Command::Schedule { run, priority, now } => run::schedule(&session().await?, &run.id, priority, now).await,
        Command::Budget(arguments) => budget::budget(&session().await?, arguments).await,
        Command::Checkpoints(run) => worktree::checkpoints(&session().await?, &run.id).await,
        Command::Rewind { run, checkpoint } => worktree::rewind(&session().await?, &run.id, &checkpoint).await,
        Command::Archive { ids } => worktree::archive(&session().await?, &ids).await,
        Command::Restore(run) => worktree::restore(&session().await?, &run.id).await,
        Command::Recover { resume_all } => upkeep::recover(&session().await?, resume_all).await,
        Command::Inbox { all } => list::inbox(&session().await?, all).await,
        Command::Verify(run) => decide::verify(&session().await?, &run.id).await,
        Command::Approve(arguments) => decide::approve(&session().await?, arguments).await,
        Command::Reject { id, reason } => decide::reject(&session().await?, &id, reason).await,
        Command::Answer { id, text } => decide::answer(&session().await?, &id, text).await,
        Command::Promote { id, override_reason } => improve::promote(&session().await?, &id, override_reason).await,
        Command::Improve(arguments) => improve::improve(&session().await?, *arguments).await,
        Command::Improvement(command) => improve::dispatch(&session().await?, command).await,
        Command::Case(command) => improve::case(&session().await?, command).await,
        Command::Cron(command) => cron::dispatch(&session().await?, command).await,
        Command::Webhook(command) => cron::webhook(&session().await?, command).await,
        Command::Choose { run, entrant } => decide::choose(&session().await?, &run.id, &entrant).await,
        Command::Gate(arguments) => gate::gate(session, arguments, json).await,
        Command::Receipt(ReceiptCommand::Show(run)) => receipt::show(&session().await?, &run.id).await,
        Command::Receipt(ReceiptCommand::Verify { file, key }) => {
            receipt::verify(&machine.home, &file, key.as_deref(), json)
        }
        Command::Receipt(ReceiptCommand::Key) => receipt::key(only_here(&machine, "receipt key")?, json),
        Command::Land { ids, message, draft } => {
            decide::land(&session().await?, &ids, message, draft.then_some(true)).await
        }
        Command::Message { run, text } => decide::message(&session().await?, &run.id, text).await,
        Command::Attach { run, shell, preview } => attach::attach(&session().await?, &run.id, shell, preview).await,
        Command::Preview { run, stop } => attach::preview(&session().await?, &run.id, stop).await,
        Command::Init(arguments) => init::init(&session().await?, arguments).await,
        Command::Workspace(command) => workspace::dispatch(&session().await?, command).await,
        Command::Factory(command) => factory::dispatch(&session().await?, command).await,
        Command::Profile(command) => profile::dispatch(&session().await?, command).await,
        Command::Team(command) => team::dispatch(&session().await?, command).await,
        Command::Runtime(command) => runtime::dispatch(&session().await?, command).await,
        Command::Secret(command) => secret::dispatch(&session().await?, command).await,
        Command::Spend { days } => budget::spend(&session().await?, days).await,
        Command::Disk => upkeep::disk(&session().await?).await,
        Command::Clean => upkeep::clean(&session().await?).await,
        Command::Journal(JournalCommand::Verify) => upkeep::verify_journal(&session().await?).await,
        Command::Equipment(command) => equipment::dispatch(machine, json, command).await,
        Command::Memory(command) => memory::dispatch(machine, json, command).await,
        Command::Models(command) => models::dispatch(machine, json, command).await,
        Command::Upstream(command) => upstream::dispatch(machine, json, command).await,
        Command::Tui => crate::tui::show(session().await?).await,
        Command::Acp => Err(crate::session::not_elsewhere("acp")),
        Command::Demo => demo::demo(&session().await?).await,
        Command::Doctor { bundle: None } => supervisor::doctor(&session().await?).await,
        Command::Doctor { bundle: Some(file) } => installation::diagnostics::bundle(machine, json, file).await,
        Command::Installation(command) => installation::dispatch(machine, json, command).await,
        Command::Status => supervisor::status(&Session::join(machine, json).await?).await,
        Command::Serve => supervisor::serve(only_here(&machine, "serve")?.clone(), json).await,
        Command::Stop => supervisor::stop(machine, json).await,
    }
}
