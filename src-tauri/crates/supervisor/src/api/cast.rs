//! Who plays each role of a factory.

use reeve_contracts::commands::RunSpec;
use reeve_contracts::{ApiError, ErrorCode, Factory, Member, Profile, Readiness, Result, Role, Tool};

use super::{invalid, teams};
use crate::engine::Agent;
use crate::process::Env;
use crate::runtime;
use crate::supervisor::Supervisor;

/// The run's own choice comes first, then its team's, then the factory's. Only roles that a step uses are cast.
pub(crate) async fn choose(
    supervisor: &Supervisor,
    env: &Env,
    factory: &Factory,
    run: &RunSpec,
    has_command: bool,
) -> Result<Vec<Member>> {
    let (given, team, profiles) = supervisor.store.read(|tx| {
        let team = run.team.as_ref().map(|name| tx.team(name)).transpose()?.unwrap_or_default();
        Ok((teams::members(tx, run.cast.clone().unwrap_or_default())?, team, tx.profiles()?))
    })?;
    if let Some(stray) = given.iter().find(|member| factory.roles.iter().all(|role| role.name != member.role)) {
        let roles: Vec<_> = factory.roles.iter().map(|role| role.name.as_str()).collect();
        let message = format!("Factory {} has no role {}", factory.name, stray.role);
        return Err(invalid(message, &format!("Its roles are {}.", roles.join(", "))));
    }
    let for_all = run.profile.clone().or(has_command.then(|| runtime::COMMAND.into()));
    let mut roles: Vec<_> = factory
        .roles
        .iter()
        .filter(|role| factory.steps.iter().any(|step| step.role.as_ref() == Some(&role.name)))
        .collect();
    // One that depends on another's vendor is cast after it.
    let avoided =
        |role: &&Role| factory.roles.iter().find(|other| Some(&other.name) == role.other_vendor_than.as_ref());
    roles.sort_by_key(|role| std::iter::successors(Some(*role), avoided).take(factory.roles.len()).count());
    let (mut cast, mut ready) =
        (Vec::<Member>::new(), Ready { supervisor, env, profiles: &profiles, known: Vec::new() });
    for role in roles {
        let [own, member] = [&given, &team.members].map(|members| members.iter().find(|it| it.role == role.name));
        let profile_of = |member: Option<&Member>| member.map(|member| member.profile.clone());
        let profile = match profile_of(own).or(for_all.clone()).or(profile_of(member)).or(role.profile.clone()) {
            Some(profile) => profile,
            None => {
                let other = cast.iter().find(|it| Some(&it.role) == role.other_vendor_than.as_ref());
                ready.choose(other.map(|other| other.profile.as_str())).await
            }
        };
        profiles.iter().filter(|it| it.name == profile).try_for_each(|profile| suits(role, profile))?;
        let approve = [own, member].iter().flatten().any(|member| member.approve);
        cast.push(Member { role: role.name.clone(), profile, approve });
    }
    cast.sort_by_key(|member| factory.roles.iter().position(|role| role.name == member.role));
    Ok(cast)
}

pub fn suits(role: &Role, profile: &Profile) -> Result<()> {
    let name = &profile.name;
    if runtime::named(&profile.spec.runtime)?.capabilities().terminal {
        let message = format!("Profile {name} works in a terminal, so it cannot hand off as {}", role.name);
        return Err(invalid(message, "Choose another profile for the role."));
    }
    if role.tools.contains(&Tool::Subtask) && !profile.spec.subtasks {
        let message = format!("Role {} has the tool subtask, which profile {name} is not granted", role.name);
        return Err(ApiError::new(ErrorCode::InvalidConfig, message)
            .hint(format!("Grant it with `reeve profile edit {name} --subtasks on`.")));
    }
    Ok(())
}

/// Finds out which of the shipped profiles could start, asking each at most once.
struct Ready<'a> {
    supervisor: &'a Supervisor,
    env: &'a Env,
    profiles: &'a [Profile],
    known: Vec<(String, bool)>,
}

impl Ready<'_> {
    fn vendor(&self, name: &str) -> Option<String> {
        let profile = self.profiles.iter().find(|profile| profile.name == name)?;
        let runtime = runtime::named(&profile.spec.runtime).ok().filter(|it| !it.capabilities().terminal)?;
        runtime.cli().map(|cli| cli.program.to_string())
    }

    async fn is_ready(&mut self, profile: &Profile) -> bool {
        if let Some((_, ready)) = self.known.iter().find(|(name, _)| *name == profile.name) {
            return *ready;
        }
        let ready = match Agent::playing(self.supervisor, profile.clone(), self.env).await {
            Ok(agent) => agent.runtime.discover(&agent.env).await.readiness == Readiness::Ready,
            Err(_) => false,
        };
        self.known.push((profile.name.clone(), ready));
        ready
    }

    /// The first that is ready, of another vendor than `other` if there is one.
    async fn choose(&mut self, other: Option<&str>) -> String {
        let avoided = other.and_then(|name| self.vendor(name));
        let mut all: Vec<_> = self.profiles.iter().filter(|it| it.shipped && self.vendor(&it.name).is_some()).collect();
        all.sort_by_key(|it| {
            (it.name == runtime::builtin::NAME, self.vendor(&it.name) == avoided, it.name != runtime::DEFAULT_PROFILE)
        });
        for profile in all {
            if self.is_ready(profile).await {
                return profile.name.clone();
            }
        }
        other.unwrap_or(runtime::DEFAULT_PROFILE).into()
    }
}
