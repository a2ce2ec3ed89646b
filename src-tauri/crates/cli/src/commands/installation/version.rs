//! Moves the supervisor to the installed version, and the data back to an earlier one.

use std::io::IsTerminal;

use reeve_client::{Home, Machine};
use reeve_contracts::{ApiError, ErrorCode, Restarted, Result};
use reeve_supervisor::Downgrade;

use crate::commands::supervisor;
use crate::exit::Exit;
use crate::output;
use crate::prompt::Prompt;
use crate::session::Session;
use crate::view::text::{count, dim, fields, hanging, line, yellow};
use crate::view::{self, age};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub async fn restart(machine: Machine, json: bool, now: bool) -> Result<Exit> {
    let session = Session::reach(machine, json).await?;
    let working = session.client.working().await?;
    if !now && working > 0 {
        session.note(&dim(format!("Waiting for {} at work. --now does not wait.", count(working, "run"))));
        session.client.idle().await?;
    }
    let restarted = replace(&session).await?;
    session.print(&restarted, describe)?;
    Ok(if restarted.left.is_empty() { Exit::Done } else { Exit::NeedsYou })
}

async fn replace(session: &Session) -> Result<Restarted> {
    let successor = async { Ok(Session::reach(session.machine.clone(), session.json).await?.client) };
    session.client.clone().restart(successor).await
}

fn describe(Restarted { from, to, resumed, left }: &Restarted) -> String {
    let was = if from == to { String::new() } else { format!(" in place of {}", line(from)) };
    let resumed = if resumed.is_empty() { String::new() } else { format!(" Resumed {}.", count(resumed.len(), "run")) };
    let fact = format!("The supervisor has restarted, as Reeve {}{was}.{resumed}", line(to));
    view::sections([fact].into_iter().chain(left.iter().map(|why| yellow(hanging(&why.message)))))
}

/// Tells a person that the supervisor is of an earlier release. If it is idle they may have it replaced at once.
pub async fn offer_restart(session: Session) -> Result<Session> {
    let fact =
        format!("This is Reeve {VERSION}, and the supervisor is still {}.", line(&session.client.welcome().version));
    // At the head of a pipe, a pager may be reading the same keys.
    let may_ask = Prompt::possible(&session) && std::io::stdout().is_terminal();
    if let Some(host) = &session.machine.host {
        session.note(&view::warning(&format!("{fact} Update Reeve on {host}, then `reeve --host {host} restart`.")));
    } else if !may_ask || session.client.working().await? > 0 {
        session.note(&view::warning(&format!("{fact} `reeve restart` replaces it once it is idle.")));
    } else if Prompt::confirm_once(&format!("{fact} It is idle. Restart it, which closes its terminals?"), true) {
        session.note(&describe(&replace(&session).await?));
        return Session::reach(session.machine, session.json).await;
    }
    Ok(session)
}

pub async fn downgrade(home: &Home, json: bool, yes: bool) -> Result<Exit> {
    let plan = Downgrade::plan(home.path())?;
    let busy = |what: &str| {
        ApiError::new(ErrorCode::WrongState, format!("{what}, which would migrate the database again."))
            .hint("Quit the app, and try again.")
    };
    // Held, so that none opens meanwhile.
    let _app = Home::at(home.path().join("desktop"))?.listen()?.ok_or_else(|| busy("The app is open"))?;
    let fact = format!(
        "This stops the supervisor and puts the database back as it was {} ago. Later runs keep their branches and \
         worktrees, but are listed only in the copy that is kept.",
        age(plan.backed_up_at)
    );
    if !yes && (json || !Prompt::is_attended() || !Prompt::confirm_once(&format!("{fact} Go on?"), false)) {
        return Err(ApiError::new(ErrorCode::NotApproved, "Nothing was changed.").hint(format!("{fact} --yes agrees.")));
    }
    supervisor::end_if_running(Machine::local(home.clone())).await?;
    let _lock = home.listen()?.ok_or_else(|| busy("Something has started the supervisor"))?;
    plan.carry_out(home.path())?;
    match json {
        true => output::json(&plan)?,
        false => output::print(&format!(
            "The database is in format {} again. Install the earlier Reeve now: this one would migrate it.\n{}",
            plan.format,
            fields(&[("the later database", line(&plan.kept.to_string_lossy()))])
        )),
    }
    Ok(Exit::Done)
}
