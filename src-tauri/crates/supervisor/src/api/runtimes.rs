//! Listing, adding, removing and testing runtimes.

use futures_util::future::join_all;
use reeve_contracts::commands::{AddRuntime, CheckRuntime};
use reeve_contracts::{Access, ApiError, ErrorCode, Result, Runtime, RuntimeInfo, Runtimes};

use super::{Caller, Replies, invalid};
use crate::folders::write_atomically;
use crate::process::Env;
use crate::runtime::conformance::{Candidate, Suite};
use crate::runtime::manifest::registry::{self, MAX_FILES};
use crate::secrets::{self, Holder};
use crate::supervisor::Supervisor;
use crate::{config, runtime};

pub(super) async fn with_key(caller: &Caller, runtime: &dyn runtime::Runtime) -> Result<Env> {
    let (holder, access) =
        (Holder::Agent(runtime.credentials()), Access { secrets: runtime.named_keys(), ..Access::default() });
    secrets::environment(&caller.supervisor, &caller.env().await, holder, &access).await
}

async fn discover_one(caller: &Caller, runtime: &dyn runtime::Runtime) -> RuntimeInfo {
    match with_key(caller, runtime).await {
        Ok(env) => runtime.discover(&env).await,
        Err(_) => runtime.discover(&caller.env().await).await,
    }
}

pub(crate) async fn discover(caller: &Caller) -> Vec<RuntimeInfo> {
    // A full disk is for other probes to report.
    let _ = caller.supervisor.reload_runtimes();
    let (all, mut looks) = (runtime::all(), Vec::new());
    for (at, runtime) in all.iter().enumerate() {
        if same_cli(&all[..at], *runtime).is_none() {
            looks.push(discover_one(caller, *runtime));
        }
    }
    let mut found = join_all(looks).await;
    // A CLI with two interfaces has been asked once, for both.
    for (at, runtime) in all.iter().enumerate() {
        if let Some((first, cli)) = same_cli(&all[..at], *runtime).zip(runtime.cli()) {
            let (name, label, capabilities) = (runtime.name().into(), cli.label_as(*runtime), runtime.capabilities());
            found.insert(at, RuntimeInfo { name, label, capabilities, ..found[first].clone() });
        }
    }
    found
}

fn same_cli(among: &[&dyn runtime::Runtime], runtime: &dyn runtime::Runtime) -> Option<usize> {
    let cli = runtime.cli()?;
    among.iter().position(|other| other.cli().is_some_and(|other| std::ptr::eq(other, cli)))
}

pub fn broken() -> Vec<ApiError> {
    registry::current().broken.iter().map(|(_, problem)| problem.clone()).collect()
}

fn with_source(info: RuntimeInfo) -> Runtime {
    let registry = registry::current();
    let driver = registry.agents.get(info.name.as_str()).map(|(agent, _)| agent.manifest.driver);
    Runtime { driver, manifest: registry.file_of(&info.name).map(|file| file.to_string_lossy().into()), info }
}

pub(crate) async fn list(caller: &Caller) -> Runtimes {
    Runtimes { runtimes: discover(caller).await.into_iter().map(with_source).collect(), problems: broken() }
}

pub(crate) async fn add(caller: &Caller, AddRuntime { file, text, replace }: AddRuntime) -> Result<Runtime> {
    let (supervisor, agent) = (&caller.supervisor, registry::agent(&file, text.as_bytes())?);
    let (name, folder) = (agent.manifest.name.as_str(), supervisor.folders.runtimes());
    let registry = registry::reload(&folder);
    let path = registry.file_of(name).cloned().unwrap_or_else(|| folder.join(format!("{name}.toml")));
    let taken = |message: String, hint: &str| Err(ApiError::new(ErrorCode::AlreadyExists, message).hint(hint));
    if let Some(other) = registry.agents.keys().find(|other| **other != name && registry.file_of(other) == Some(&path))
    {
        return taken(format!("{} holds the runtime {other}", path.display()), "Rename that file.");
    }
    let namesake = supervisor.store.read(|tx| tx.profile(name)).ok().filter(|profile| profile.spec.runtime != name);
    if namesake.is_some() && !registry.agents.contains_key(name) {
        return taken(
            format!("There is a profile named {name} already"),
            "Remove it, or give the manifest another `name`.",
        );
    }
    let is_the_same = config::read(&path)? == text.as_bytes();
    if (registry.agents.contains_key(name) || path.exists()) && !is_the_same && replace != Some(true) {
        return taken(format!("There is a runtime named {name} already"), "`--force` replaces it.");
    }
    if !path.exists() && registry.agents.values().filter(|(_, file)| file.is_some()).count() >= MAX_FILES {
        let message = format!("There are {MAX_FILES} manifests already");
        return Err(ApiError::new(ErrorCode::LimitReached, message).hint("Remove one."));
    }
    std::fs::create_dir_all(&folder)?;
    write_atomically(&path, text.as_bytes())?;
    supervisor.reload_runtimes()?;
    Ok(with_source(discover_one(caller, agent).await))
}

pub fn remove(supervisor: &Supervisor, name: &str) -> Result<String> {
    let registry = registry::reload(&supervisor.folders.runtimes());
    let refuse = |message: String, hint: &str| ApiError::new(ErrorCode::WrongState, message).hint(hint);
    let Some(file) = registry.file_of(name).or(registry.broken_as(name).map(|(file, _)| file)) else {
        runtime::named(name)?;
        return Err(refuse(format!("Runtime {name} comes with Reeve"), "Only one that was added can be removed."));
    };
    let text = String::from_utf8_lossy(&config::read(file)?).into_owned();
    // Removing the user's version of a manifest that ships brings that one back.
    let stays = runtime::is_built_in(name) || registry::shipped().any(|agent| agent.manifest.name == name);
    supervisor.store.write(|tx| {
        let users: Vec<_> = tx.profiles()?.into_iter().filter(|it| it.spec.runtime == name && !stays).collect();
        if let Some(other) = users.iter().find(|profile| profile.name != name) {
            let message = format!("Profile {} uses runtime {name}", other.name);
            return Err(refuse(message, "Remove that profile first, or give it another runtime."));
        }
        let is_its = |run: &&reeve_contracts::Operation| run.profile == name && !users.is_empty();
        if let Some(run) = tx.unended_operations()?.iter().find(is_its) {
            return Err(refuse(format!("Run {} still uses runtime {name}", run.id), "Land or cancel that run first."));
        }
        users.iter().try_for_each(|profile| tx.remove_profile(&profile.name))?;
        Ok(std::fs::remove_file(file)?)
    })?;
    supervisor.reload_runtimes()?;
    Ok(text)
}

pub(crate) async fn check(
    caller: &Caller,
    CheckRuntime { file, text, model }: CheckRuntime,
    replies: &Replies,
) -> Result<()> {
    let supervisor = &caller.supervisor;
    let agent: Candidate = match text {
        Some(text) => registry::agent(&file, text.as_bytes())?.into(),
        None if file == runtime::builtin::NAME => Candidate::BUILT_IN,
        None => {
            runtime::named(&file)?;
            let known = registry::current().agents.get(file.as_str()).map(|(agent, _)| *agent);
            known.ok_or_else(|| invalid(format!("Runtime {file} has no manifest"), "Name a TOML file."))?.into()
        }
    };
    let env = with_key(caller, agent.runtime).await?;
    let support = supervisor.sandbox_support(&env).await?.clone();
    let mut suite = Suite::new(agent, model, env, support, &supervisor.folders, supervisor.terminals.clone());
    while let Some(results) = suite.advance().await? {
        replies.item(results).await?;
    }
    Ok(())
}
