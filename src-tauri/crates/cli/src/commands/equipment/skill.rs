use reeve_contracts::commands::equipment::{AddSkills, GetSkill, ListSkills, RemoveSkill, SaveSkill};
use reeve_contracts::{Result, Skill};

use crate::args::SkillCommand;
use crate::exit::Exit;
use crate::session::Session;
use crate::view::text::{block, bold, line, red, table};
use crate::{input, view};

pub async fn dispatch(session: &Session, command: SkillCommand) -> Result<Exit> {
    let client = &session.client;
    match command {
        SkillCommand::List => session.print(&client.call(ListSkills {}).await?, |skills| match skills.as_slice() {
            [] => "No skills yet. `reeve skill add FOLDER` adds one.".into(),
            skills => rows(skills),
        }),
        SkillCommand::Show { name } => {
            let file = client.call(GetSkill { name }).await?;
            file.skill.problem.iter().for_each(|problem| session.note(&view::error(problem)));
            session.print(&file, |file| block(file.text.trim_end()))
        }
        SkillCommand::Add { folder, force } => {
            let added = client.call(AddSkills { path: input::absolute(folder)?, replace: Some(force) }).await?;
            session.print(&added, |added| saved(added))
        }
        SkillCommand::Save { file, force } => {
            let file = client.call(SaveSkill { text: input::text(&file)?, replace: Some(force) }).await?;
            session.print(&file, |file| saved(std::slice::from_ref(&file.skill)))
        }
        SkillCommand::Remove { name } => {
            client.call(RemoveSkill { name: name.clone() }).await?;
            super::removed(session, &name)
        }
    }
}

fn saved(skills: &[Skill]) -> String {
    let give = format!("profile edit PROFILE --skill {}", skills.first().map_or("NAME", |first| &first.name));
    view::sections([rows(skills), view::next(&[(give, "give it to an agent")])])
}

fn rows(skills: &[Skill]) -> String {
    let about = |it: &Skill| it.problem.as_ref().map_or_else(|| line(&it.description), |it| red(line(&it.message)));
    table(&skills.iter().map(|it| vec![bold(line(&it.name)), about(it)]).collect::<Vec<_>>())
}
