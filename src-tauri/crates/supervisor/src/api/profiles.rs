//! Creating, editing and removing profiles.

use reeve_contracts::commands::SaveProfile;
use reeve_contracts::{ApiError, ErrorCode, Member, Operation, Profile, ProfileSpec, Result, Scope};

use super::invalid;
use crate::equipment::Kit;
use crate::runtime;
use crate::sandbox::grants;
use crate::store::Mutation;
use crate::supervisor::Supervisor;

const MAX_NAME_CHARS: usize = 48;
/// Runtimes take these as one argument, which the kernel limits to 128 KiB.
const MAX_FIELD_BYTES: usize = 64 << 10;

pub fn check_name(name: &str, what: &str) -> Result<()> {
    let well_formed = name.chars().all(|letter| letter.is_alphanumeric() || "-_.".contains(letter));
    if well_formed && name.starts_with(char::is_alphanumeric) && name.chars().count() <= MAX_NAME_CHARS {
        return Ok(());
    }
    Err(invalid(format!("{name:?} cannot name a {what}"), "Use up to 48 letters, digits, dashes, dots or underscores."))
}

pub fn save(supervisor: &Supervisor, mutation: &Mutation, params: SaveProfile) -> Result<Profile> {
    let SaveProfile {
        name,
        runtime,
        role,
        model,
        instructions,
        permissions,
        command,
        budget,
        access,
        subtasks,
        memory,
        mcp_servers,
        skills,
    } = params;
    budget
        .iter()
        .try_for_each(|budget| crate::budget::validate(Scope::Instance, reeve_core::budget::limits(*budget)))?;
    access.iter().try_for_each(grants::validate)?;
    check_name(&name, "profile")?;
    if [&role, &model, &instructions, &command]
        .into_iter()
        .flatten()
        .any(|text| text.len() > MAX_FIELD_BYTES || text.contains('\0'))
    {
        return Err(ApiError::new(ErrorCode::TooLarge, "Each part of a profile is text of at most 64 KiB")
            .hint("Keep longer instructions in the repository, and point to them."));
    }
    let filled = |text: Option<String>| text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
    let spec = ProfileSpec {
        role: filled(role).unwrap_or_default(),
        model: filled(model),
        instructions: filled(instructions).unwrap_or_default(),
        permissions: permissions.unwrap_or_default(),
        command: filled(command),
        runtime,
        ..ProfileSpec::default()
    };
    let given = ProfileSpec {
        mcp_servers: mcp_servers.clone().unwrap_or_default(),
        skills: skills.clone().unwrap_or_default(),
        ..spec.clone()
    };
    Kit::of(&supervisor.folders, &given)?;
    if runtime::named(&spec.runtime)?.capabilities().needs_command && spec.command.is_none() {
        return Err(invalid(
            format!("A profile on the {} runtime needs a command", spec.runtime),
            "Give the command line to run.",
        ));
    }
    supervisor.store.mutate(mutation, |tx| {
        let earlier = tx.profile(&name).ok();
        if earlier.is_some() && mutation.revision == Some(0) {
            return Err(ApiError::new(ErrorCode::AlreadyExists, format!("There is already a profile named {name}"))
                .hint("Edit that one, or choose another name."));
        }
        let earlier = earlier.unwrap_or_default();
        mutation.expect_revision(earlier.revision, &format!("Profile {name}"))?;
        let spec = ProfileSpec {
            budget: budget.unwrap_or(earlier.spec.budget),
            access: access.unwrap_or(earlier.spec.access.clone()),
            subtasks: subtasks.unwrap_or(earlier.spec.subtasks),
            memory: memory.unwrap_or(earlier.spec.memory),
            mcp_servers: mcp_servers.map_or(earlier.spec.mcp_servers.clone(), each_once),
            skills: skills.map_or(earlier.spec.skills.clone(), each_once),
            ..spec
        };
        tx.save_profile(Profile { name, spec, ..earlier })
    })
}

fn each_once(names: Vec<String>) -> Vec<String> {
    std::collections::BTreeSet::from_iter(names).into_iter().collect()
}

pub fn remove(supervisor: &Supervisor, mutation: &Mutation, name: &str) -> Result<()> {
    supervisor.store.mutate(mutation, |tx| {
        let profile = tx.profile(name)?;
        mutation.expect_revision(profile.revision, &format!("Profile {name}"))?;
        let refuse = |message: String, hint: &str| Err(ApiError::new(ErrorCode::WrongState, message).hint(hint));
        if profile.shipped {
            return refuse(format!("Profile {name} comes with Reeve, so it cannot be removed"), "It can be edited.");
        }
        if runtime::manifest::registry::current().file_of(name).is_some() {
            let hint = format!("`reeve runtime remove {name}` removes both.");
            return refuse(format!("Profile {name} comes with the runtime of that name"), &hint);
        }
        let plays = |members: &[Member]| members.iter().any(|member| member.profile == name);
        if let Some(team) = tx.teams()?.iter().find(|team| plays(&team.members)) {
            return refuse(format!("Profile {name} is a member of team {}", team.name), "Take it off the team first.");
        }
        let uses = |run: &&Operation| {
            run.flow.as_ref().map_or(run.profile == name && run.command.is_none(), |flow| plays(&flow.cast))
        };
        if let Some(user) = tx.unended_operations()?.iter().find(uses) {
            return refuse(format!("Run {} still uses profile {name}", user.id), "Land or cancel that run first.");
        }
        tx.remove_profile(name)
    })
}
