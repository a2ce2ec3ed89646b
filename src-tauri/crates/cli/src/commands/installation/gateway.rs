use reeve_contracts::commands::installation::{GetGateway, IssueToken, RevokeToken, SetGateway};
use reeve_contracts::{Gateway, GatewayToken, Result};

use crate::args::{GatewayCommand, TokenCommand};
use crate::exit::Exit;
use crate::session::Session;
use crate::view::text::{bold, count, cyan, dim, line, table};
use crate::view::{self, age};

pub async fn dispatch(session: &Session, command: Option<GatewayCommand>) -> Result<Exit> {
    let client = &session.client;
    let gateway = match command.unwrap_or(GatewayCommand::Status) {
        GatewayCommand::Status => client.call(GetGateway {}).await?,
        GatewayCommand::Start { port } => client.call(SetGateway { enabled: true, port }).await?,
        GatewayCommand::Stop => client.call(SetGateway { enabled: false, port: None }).await?,
        GatewayCommand::Token(command) => return token(session, command).await,
    };
    session.print(&gateway, describe)?;
    Ok(if gateway.problem.is_some() { Exit::Failed } else { Exit::Done })
}

async fn token(session: &Session, command: TokenCommand) -> Result<Exit> {
    match command {
        TokenCommand::Add { name, can, here } => {
            let workspace = if here { Some(session.add_workspace().await?.id) } else { None };
            let issued = session.client.call(IssueToken { name, authority: can, workspace }).await?;
            let (name, classes) = (bold(line(&issued.token.name)), classes(&issued.token));
            session.note(&format!("{name} may {classes}. Its secret is shown this once:"));
            session.print(&issued, |issued| line(&issued.secret))
        }
        TokenCommand::List => session.print(&session.client.call(GetGateway {}).await?.tokens, |tokens| list(tokens)),
        TokenCommand::Remove { name } => {
            let gateway = session.client.call(RevokeToken { name: name.clone() }).await?;
            session.print(&gateway, |_| format!("Revoked {}.", bold(line(&name))))
        }
    }
}

fn classes(token: &GatewayToken) -> String {
    token.authority.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

fn how_to_issue() -> String {
    view::next(&[("gateway token add NAME --can control".into(), "issue a token that may start runs")])
}

fn list(tokens: &[GatewayToken]) -> String {
    if tokens.is_empty() {
        return view::sections(["There is no token.".into(), how_to_issue()]);
    }
    let rows = tokens.iter().map(|it| vec![bold(line(&it.name)), classes(it), age(it.created_at)]);
    table(&[["NAME", "MAY", "AGE"].map(dim).into()].into_iter().chain(rows).collect::<Vec<_>>())
}

fn describe(gateway: &Gateway) -> String {
    match (&gateway.url, &gateway.problem) {
        (_, Some(problem)) => view::error(problem),
        (None, _) => {
            view::sections(["The gateway is off.".into(), view::next(&[("gateway start".into(), "turn it on")])])
        }
        (Some(url), _) => view::sections([
            format!("The gateway listens at {}, with {}.", cyan(line(url)), count(gateway.tokens.len(), "token")),
            if gateway.tokens.is_empty() { how_to_issue() } else { String::new() },
        ]),
    }
}
