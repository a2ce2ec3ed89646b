//! The commands: admitting a request, and handing it to the code that serves it.

/// Hands each command of a table to its handler: those with a reply, then streams, then whole areas.
/// The compiler holds each handler's reply to the type that the table promises.
macro_rules! serve {
    (
        $call:ident;
        $($command:ident($params:pat) => $reply:expr,)*;
        $($stream:ident($stream_params:pat) => $items:expr,)*
        $(; $($area:ident($inner:pat) => $served:expr,)*)?
    ) => {
        match $call {
            $(Call::$command($params) => {
                let reply: <commands::$command as reeve_contracts::commands::Command>::Reply = $reply;
                Ok(serde_json::to_value(reply)?)
            })*
            $(Call::$stream($stream_params) => Box::pin($items).await.map(|()| serde_json::Value::Null),)*
            $($(Call::$area($inner) => Box::pin($served).await,)*)?
        }
    };
}

mod budgets;
mod cases;
mod cast;
mod chores;
mod connection;
mod decisions;
mod diffs;
mod drafts;
mod equipment;
mod evidence;
mod factories;
mod flows;
mod improvements;
mod installation;
mod memory;
mod models;
mod operations;
mod payers;
mod profiles;
mod reviews;
mod runtimes;
mod schedules;
mod secrets;
mod start;
mod streams;
mod system;
mod teams;
mod terminals;
mod upstream;
mod warnings;
mod webhooks;
mod workspaces;

use std::sync::Arc;

use connection::Replies;
pub(crate) use connection::serve;
pub use drafts::attend_to_drafts;
pub use improvements::work::resume as resume_improvements;
use improvements::{promote, reruns};
use reeve_contracts::commands::{self, Call, Content, Kind};
use reeve_contracts::{ApiError, Authority, Chore, ErrorCode, PROTOCOL, Request, Result, TerminalId};
pub(crate) use schedules::keep_time;
use serde_json::Value;
use start::Custom;

use crate::basics::{digest_json, from_base64, to_base64};
use crate::process::Env;
use crate::store::Mutation;
use crate::supervisor::Supervisor;
use crate::upkeep;

/// These work between any two releases, so that a new client can replace an old supervisor.
const EVERY_VERSION: [&str; 2] = ["status", "stop"];
const MAX_KEY_BYTES: usize = 128;

/// Who is asking, as the handshake fixed it.
struct Caller {
    supervisor: Arc<Supervisor>,
    protocol: u32,
    client: String,
    authority: Vec<Authority>,
    terminal: Option<TerminalId>,
    env: Option<Env>,
}

impl Caller {
    /// The supervisor itself, doing what a person has asked for earlier.
    fn own(supervisor: &Arc<Supervisor>, client: &str) -> Self {
        let (supervisor, client, authority) = (supervisor.clone(), client.into(), Authority::ALL.into());
        Self { supervisor, protocol: PROTOCOL, client, authority, terminal: None, env: None }
    }

    fn require(&self, authority: Authority, what: &str) -> Result<()> {
        if self.authority.contains(&authority) {
            return Ok(());
        }
        Err(ApiError::new(
            ErrorCode::Forbidden,
            format!("{what} needs {authority} authority, which this connection lacks"),
        )
        .hint("Do it from the main window or the command line."))
    }

    async fn env(&self) -> Env {
        match &self.env {
            Some(env) => env.clone(),
            None => self.supervisor.own_env().await,
        }
    }
}

struct Admitted {
    call: Call,
    kind: Kind,
    mutation: Mutation,
}

fn invalid(message: impl Into<String>, hint: &str) -> ApiError {
    ApiError::new(ErrorCode::InvalidRequest, message).hint(hint)
}

fn admit(caller: &Caller, request: Request) -> Result<Admitted> {
    let Request { v, command, params, key, revision, .. } = request;
    let other_version = [v, caller.protocol].into_iter().find(|version| *version != PROTOCOL);
    if let Some(version) = other_version.filter(|_| !EVERY_VERSION.contains(&command.as_str())) {
        let message =
            format!("The request is for protocol {version}, and supervisor {} speaks {PROTOCOL}", crate::VERSION);
        return Err(ApiError::new(ErrorCode::UnsupportedVersion, message)
            .hint("Quit the app and run `reeve stop`; the next command starts a supervisor of its own version."));
    }
    let schema = "contracts/generated/schema.json describes every command.";
    let unknown = || ApiError::new(ErrorCode::UnknownCommand, format!("There is no command {command:?}")).hint(schema);
    let (authority, kind) = commands::describe(&command).ok_or_else(unknown)?;
    if command != <commands::CancelStream as commands::Command>::NAME {
        caller.require(authority, &format!("`{command}`"))?;
    }
    let mutation = match key.filter(|key| (1..=MAX_KEY_BYTES).contains(&key.len())) {
        Some(key) if kind == Kind::Mutation => {
            Mutation { key, digest: digest_json(&(&command, &params, revision))?, revision }
        }
        None if kind == Kind::Mutation => {
            return Err(invalid(
                format!("`{command}` needs an idempotency key"),
                "Add a `key` of 1 to 128 bytes, such as a UUID.",
            ));
        }
        _ => Mutation::default(),
    };
    let call = Call::parse(&command, params.into()).ok_or_else(unknown)?;
    let call =
        call.map_err(|error| invalid(format!("The parameters of `{command}` are not valid: {error}"), schema))?;
    Ok(Admitted { call, kind, mutation })
}

async fn dispatch(caller: &Caller, Admitted { call, kind, mutation }: Admitted, replies: &Replies) -> Result<Value> {
    if kind != Kind::Mutation {
        return handle(caller, call, &mutation, replies).await;
    }
    // A repeat that arrives while the first is still being served waits for its reply.
    let _turn = caller.supervisor.requests.turn(&mutation.key).await;
    if let Some(reply) = caller.supervisor.store.earlier_reply(&mutation)? {
        return Ok(reply);
    }
    if caller.supervisor.stopping.is_cancelled() {
        return Err(ApiError::new(ErrorCode::Unavailable, "The supervisor is stopping").hint("Try again in a moment."));
    }
    handle(caller, call, &mutation, replies).await
}

async fn handle(caller: &Caller, call: Call, mutation: &Mutation, replies: &Replies) -> Result<Value> {
    let supervisor = &*caller.supervisor;
    let store = &supervisor.store;
    serve! { call;
        GetStatus(_) => system::status(supervisor)?,
        Stop(_) => supervisor.stopping.cancel(),
        Doctor(_) => Box::pin(system::doctor(caller)).await,
        CancelStream(_) => (),
        ListJournal(params) => system::journal(supervisor, params)?,
        VerifyJournal(_) => Box::pin(store.verify()).await?,
        GetRecovery(_) => system::recovery(supervisor)?,
        GetLimits(_) => budgets::limits(supervisor)?,
        SetLimits(params) => budgets::set_limits(caller, &params.limits)?,
        GetSpend(params) => budgets::spend(supervisor, params.days)?,
        GetDisk(_) => Box::pin(upkeep::disk(&caller.supervisor)).await?,
        CleanDisk(_) => Box::pin(upkeep::sweep(&caller.supervisor, Some(crate::basics::now()), true)).await?,
        ListSecrets(_) => store.read(|tx| tx.secrets())?,
        SetSecret(params) => Box::pin(secrets::set(caller, params)).await?,
        RemoveSecret(params) => Box::pin(secrets::remove(caller, params.name)).await?,
        SetSettings(params) => system::set_settings(supervisor, params.settings)?,
        StartDemo(_) => Box::pin(start::demo(caller, mutation)).await?,

        AddWorkspace(params) => Box::pin(workspaces::add(caller, mutation, &params.path)).await?,
        FindWorkspace(params) => Box::pin(workspaces::find(caller, &params.path)).await?,
        ListWorkspaces(_) => store.read(|tx| tx.workspaces())?,
        RemoveWorkspace(params) => workspaces::remove(supervisor, mutation, &params.workspace)?,
        TrustWorkspace(params) => workspaces::trust(supervisor, mutation, params)?,
        InspectWorkspace(params) => Box::pin(workspaces::inspect(caller, &params.workspace)).await?,
        FindFiles(params) => Box::pin(workspaces::files(caller, params)).await?,
        ProposeSettings(params) => Box::pin(workspaces::propose(caller, &params.workspace)).await?,
        ConfigureWorkspace(params) => Box::pin(workspaces::configure(caller, mutation, params)).await?,

        ListFactories(params) => Box::pin(factories::list(caller, params.workspace.as_ref())).await?,
        GetFactory(params) => Box::pin(factories::get(caller, params)).await?,
        ValidateFactory(params) => factories::validate(supervisor, params)?,
        RenderFactory(params) => factories::render(&params.factory, &params.base.unwrap_or_default())?,
        SaveFactory(params) => factories::save(supervisor, mutation, params)?,
        RemoveFactory(params) => factories::remove(supervisor, mutation, &params.name)?,
        GetFactoryHistory(params) => factories::history(supervisor, &params.name)?,
        DiffFactory(params) => factories::compare(supervisor, params)?,
        RollBackFactory(params) => factories::roll_back(supervisor, mutation, params)?,
        ExportFactory(params) => Box::pin(factories::export(caller, params)).await?,
        InspectImport(params) => factories::inspect(supervisor, params)?,
        ImportFactory(params) => factories::import(supervisor, mutation, params)?,
        DescribeFactory(params) => Box::pin(drafts::start(caller, mutation, params)).await?,
        ListDrafts(_) => store.read(|tx| tx.factory_drafts())?,
        DiscardDraft(params) => drafts::discard(&caller.supervisor, mutation, &params.draft)?,

        ListProfiles(_) => store.read(|tx| tx.profiles())?,
        SaveProfile(params) => profiles::save(supervisor, mutation, params)?,
        RemoveProfile(params) => profiles::remove(supervisor, mutation, &params.name)?,

        ListTeams(_) => store.read(|tx| tx.teams())?,
        SaveTeam(params) => teams::save(caller, mutation, params)?,
        RemoveTeam(params) => teams::remove(caller, mutation, &params.name)?,

        StartOperation(params) => Box::pin(start::operation(caller, mutation, params.run, Custom::default())).await?,
        ListRuntimes(_) => Box::pin(runtimes::list(caller)).await,
        AddRuntime(params) => Box::pin(runtimes::add(caller, params)).await?,
        RemoveRuntime(params) => runtimes::remove(supervisor, &params.name)?,

        StartCustomOperation(params) => {
            let custom = Custom { command: params.command, checks: params.checks.unwrap_or_default(), ..Custom::default() };
            Box::pin(start::operation(caller, mutation, params.run, custom)).await?
        },
        GetRunFactory(params) => store.read(|tx| tx.factory_of(&tx.operation(&params.operation)?))?,
        RetryStep(params) => Box::pin(flows::retry_step(caller, mutation, params)).await?,
        HandOver(params) => Box::pin(flows::hand_over(caller, mutation, params)).await?,
        GetOperation(params) => store.operation(&params.operation)?,
        ListOperations(params) => store.read(|tx| tx.operations(&params))?,
        Say(params) => operations::say(caller, mutation, params)?,
        HaltOperation(params) => operations::halt(caller, mutation, params).await?,
        Pause(params) => Box::pin(operations::pause(caller, mutation, &params.operation)).await?,
        Resume(params) => operations::resume(caller, mutation, params)?,
        Schedule(params) => operations::schedule(caller, mutation, params)?,
        GetWarnings(params) => Box::pin(budgets::warnings(caller, params)).await?,
        GetBudget(params) => Box::pin(budgets::gauges(supervisor, &params.operation)).await?,
        RaiseBudget(params) => budgets::raise(caller, mutation, params)?,
        Rewind(params) => {
            Box::pin(chores::request(caller, mutation, &params.operation, Chore::Rewind { checkpoint: params.checkpoint })).await?
        },
        ArchiveOperation(params) => Box::pin(chores::request(caller, mutation, &params.operation, Chore::Archive)).await?,
        RestoreOperation(params) => Box::pin(chores::request(caller, mutation, &params.operation, Chore::Restore)).await?,
        VerifyOperation(params) => operations::verify(caller, mutation, &params.operation)?,
        Choose(params) => decisions::choose(caller, mutation, params)?,
        GetReceipt(params) => evidence::receipt(supervisor, &params.operation)?,
        SetCommitMessage(params) => decisions::set_message(caller, mutation, params)?,
        ApproveOperation(params) => Box::pin(promote::approve(caller, mutation, params)).await?,
        Land(params) => decisions::land(caller, mutation, params)?,
        AnswerApproval(params) => decisions::answer(caller, mutation, params)?,

        ListSchedules(_) => store.read(|tx| tx.schedules())?,
        PreviewSchedule(params) => schedules::preview(params)?,
        SaveSchedule(params) => Box::pin(schedules::save(caller, mutation, params)).await?,
        PauseSchedule(params) => schedules::pause(supervisor, mutation, params)?,
        FireSchedule(params) => Box::pin(schedules::run_now(caller, mutation, &params.name)).await?,
        RemoveSchedule(params) => schedules::remove(supervisor, mutation, &params.name)?,
        ListWebhooks(_) => store.read(|tx| tx.webhooks())?,
        AddWebhook(params) => webhooks::add(supervisor, params)?,
        TestWebhook(params) => Box::pin(webhooks::test(supervisor, &params.name)).await?,
        RemoveWebhook(params) => webhooks::remove(supervisor, mutation, &params.name)?,

        ListCases(params) => cases::list(supervisor, &params.workspace)?,
        AddCase(params) => Box::pin(cases::add(caller, mutation, params)).await?,
        RemoveCase(params) => Box::pin(cases::remove(caller, mutation, &params.case)).await?,
        ListImprovements(params) => store.read(|tx| tx.improvements(&params))?,
        GetImprovement(params) => store.read(|tx| tx.improvement(&params.improvement))?,
        ProposeImprovement(params) => Box::pin(improvements::propose(caller, mutation, params)).await?,
        ReplayChange(params) => Box::pin(promote::of_change(caller, &params.operation)).await?,
        RerunImprovement(params) => Box::pin(reruns::start(caller, mutation, params)).await?,
        ReplayImprovement(params) => Box::pin(improvements::replay(caller, mutation, &params.improvement)).await?,
        PromoteImprovement(params) => Box::pin(promote::promote(caller, mutation, &params.improvement)).await?,
        RollBackImprovement(params) => Box::pin(promote::roll_back(caller, mutation, &params.improvement)).await?,
        DiscardImprovement(params) => improvements::discard(caller, mutation, &params.improvement)?,

        ReadTranscript(params) => supervisor.transcripts.before(&store.operation(&params.operation)?.id, params.before)?,
        PutArtifact(params) => supervisor.artifacts.put(&from_base64(&params.data)?)?,
        GetArtifact(params) => Content { data: to_base64(supervisor.artifacts.get(&params.artifact)?) },

        ListDiff(params) => Box::pin(diffs::list(supervisor, params)).await?,
        DiffFile(params) => Box::pin(diffs::file(supervisor, params)).await?,
        GetBlob(params) => Box::pin(diffs::blob(supervisor, params)).await?,
        GetPatch(params) => Box::pin(diffs::patch(supervisor, &params.operation)).await?,

        GetReview(params) => store.read(|tx| tx.review(&tx.operation(&params.operation)?.id))?,
        MarkViewed(params) => reviews::mark(supervisor, mutation, params)?,
        RecordLook(params) => reviews::look(supervisor, mutation, params)?,
        SaveComment(params) => reviews::comment(supervisor, mutation, params)?,
        RemoveComment(params) => reviews::uncomment(supervisor, mutation, params)?,
        SendBack(params) => reviews::send_back(caller, mutation, params)?,

        OpenTerminal(params) => Box::pin(terminals::open(caller, params)).await?,
        StartPreview(params) => Box::pin(terminals::preview(supervisor, &params.operation)).await?,
        StopPreview(params) => terminals::stop_preview(supervisor, &params.operation).await?,
        ListTerminals(_) => terminals::list(caller),
        AckTerminal(params) => terminals::of(caller, &params.terminal)?.ack(&params.terminal, params.attachment, params.items)?,
        WriteTerminal(params) => terminals::of(caller, &params.terminal)?.input(&params.terminal, from_base64(&params.data)?)?,
        ResizeTerminal(params) => terminals::of(caller, &params.terminal)?.resize(&params.terminal, params.cols, params.rows)?,
        CloseTerminal(params) => terminals::of(caller, &params.terminal)?.close(&params.terminal).await?,
        ;
        FollowState(_) => streams::state(supervisor, replies),
        FollowTranscript(params) => streams::transcript(supervisor, params, replies),
        FollowDraft(params) => drafts::follow(supervisor, &params.draft, replies),
        JudgeBranch(params) => evidence::judge(caller, params, replies),
        CheckRuntime(params) => runtimes::check(caller, params, replies),
        TrySettings(params) => workspaces::try_settings(caller, params, replies),
        AttachTerminal(params) => terminals::attach(caller, params.terminal, replies),
        ;
        Equipment(call) => equipment::handle(caller, call, mutation),
        Installation(call) => installation::handle(caller, call),
        Memory(call) => memory::handle(caller, call, mutation, replies),
        Models(call) => models::handle(caller, call, mutation, replies),
        Upstream(call) => upstream::handle(caller, call, mutation, replies),
    }
}
