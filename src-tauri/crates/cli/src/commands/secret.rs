//! Secrets in the system's keyring. A value is never an argument, which other users and the shell's history see.

use std::io::{IsTerminal, stdin};
use std::path::Path;

use reeve_contracts::commands::{ListSecrets, RemoveSecret, SetSecret};
use reeve_contracts::{Result, Secret};

use crate::args::SecretCommand;
use crate::exit::Exit;
use crate::session::Session;
use crate::view::text::{bold, dim, line, table};
use crate::{input, output, view};

pub async fn dispatch(session: &Session, command: SecretCommand) -> Result<Exit> {
    match command {
        SecretCommand::Set { name } => {
            let value = value(&name)?;
            session.print(&session.client.call(SetSecret { name, value }).await?, |it| {
                let name = line(&it.name);
                let grant = format!("profile edit PROFILE --secret {name}");
                let next = view::next(&[(grant, "give it to an agent; a runtime gets its own key unasked")]);
                view::sections([format!("Saved {} in the system's keyring.", bold(name)), next])
            })
        }
        SecretCommand::List => {
            let row = |it: &Secret| vec![bold(line(&it.name)), dim(format!("saved {} ago", view::age(it.saved_at)))];
            session.print(&session.client.call(ListSecrets {}).await?, |secrets| match secrets.as_slice() {
                [] => "No secrets yet. `reeve secret set NAME` saves one.".into(),
                secrets => table(&secrets.iter().map(row).collect::<Vec<_>>()),
            })
        }
        SecretCommand::Remove { name } => {
            session.client.call(RemoveSecret { name: name.clone() }).await?;
            session.print(&serde_json::json!({ "name": name }), |_| format!("Removed {}.", bold(line(&name))))
        }
    }
}

pub fn value(name: &str) -> Result<String> {
    if stdin().is_terminal() {
        output::ask(&format!("{} {} ", bold(format!("Value of {}", line(name))), dim("(not shown):")));
        return Ok(console::Term::stderr().read_secure_line()?);
    }
    let text = input::text(Path::new("-"))?;
    Ok(text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(&text).into())
}
