use reeve_contracts::commands::{ListTeams, RemoveTeam, SaveTeam};
use reeve_contracts::{ApiError, ErrorCode, Member, Result, Team};

use crate::args::{TeamCommand, TeamFields, overlay};
use crate::exit::Exit;
use crate::session::Session;
use crate::view;
use crate::view::text::{bold, dim, fields, line, table};

pub async fn dispatch(session: &Session, command: TeamCommand) -> Result<Exit> {
    let teams = session.client.call(ListTeams {}).await?;
    let find = |name: &str| {
        teams.iter().find(|team| team.name == name).ok_or_else(|| {
            ApiError::new(ErrorCode::NotFound, format!("There is no team named {name}."))
                .hint("`reeve team list` shows them.")
        })
    };
    match command {
        TeamCommand::List => session.print(&teams, |teams| list(teams)),
        TeamCommand::Show { name } => session.print(find(&name)?, show),
        TeamCommand::Create(given) => save(session, Team::default(), given).await,
        TeamCommand::Edit(given) => save(session, find(&given.name)?.clone(), given).await,
        TeamCommand::Remove { name } => {
            let team = find(&name)?;
            session.client.call(RemoveTeam { name }).await?;
            session.print(team, |it| format!("Removed {}.", bold(line(&it.name))))
        }
    }
}

async fn save(session: &Session, old: Team, given: TeamFields) -> Result<Exit> {
    let mut members = old.members;
    for (role, profile) in given.role {
        match members.iter_mut().find(|member| member.role == role) {
            Some(member) => member.profile = profile,
            None => members.push(Member { role, profile, approve: false }),
        }
    }
    members.retain(|member| !member.profile.is_empty());
    if let Some(roles) = given.approve {
        let roles: Vec<_> =
            roles.iter().map(|role| role.trim().to_lowercase()).filter(|role| !role.is_empty()).collect();
        if let Some(stray) = roles.iter().find(|role| members.iter().all(|member| member.role != **role)) {
            return Err(ApiError::new(ErrorCode::InvalidRequest, format!("The team has no role {stray}."))
                .hint(format!("Give it one with `--role {stray}=PROFILE`.")));
        }
        members.iter_mut().for_each(|member| member.approve = roles.contains(&member.role));
    }
    let command = SaveTeam {
        name: given.name,
        members,
        budget: Some(overlay(old.budget, given.spending.given())),
        max_parallel: given.max_parallel.map_or(old.max_parallel, |count| count.0),
    };
    session.print(&session.client.call_at(command, old.revision).await?, show)
}

fn list(teams: &[Team]) -> String {
    if teams.is_empty() {
        let create = ("team create NAME --role mason=claude --role sentinel=codex".into(), "make one");
        return view::sections(["No teams yet.".into(), view::next(&[create])]);
    }
    let row = |team: &Team| {
        let members: Vec<_> = team.members.iter().map(|it| line(&format!("{}={}", it.role, it.profile))).collect();
        vec![bold(line(&team.name)), members.join(" "), view::budget::limits(team.budget)]
    };
    table(
        &[["NAME", "MEMBERS", "EACH DAY"].map(dim).into()].into_iter().chain(teams.iter().map(row)).collect::<Vec<_>>(),
    )
}

fn show(team: &Team) -> String {
    let member = |it: &Member| {
        vec![
            line(&it.role),
            line(&it.profile),
            if it.approve { dim("you approve its handoffs") } else { String::new() },
        ]
    };
    let facts = [
        ("members", table(&team.members.iter().map(member).collect::<Vec<_>>())),
        ("each day", view::budget::limits(team.budget)),
        ("at once", team.max_parallel.map(|limit| limit.to_string()).unwrap_or_default()),
    ];
    format!("{}\n{}", bold(line(&team.name)), fields(&facts))
}
