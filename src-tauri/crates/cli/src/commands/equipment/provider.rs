use reeve_contracts::commands::equipment::{
    ListProviderModels, ListProviders, RemoveProvider, SaveProvider, SetRouting, TestProvider,
};
use reeve_contracts::{
    ApiError, ErrorCode, Provider, ProviderKind, ProviderModel, ProviderSource, ProviderSpec, Providers, Result,
    Routing, WebSearch,
};

use crate::args::{ProviderCommand, ProviderFields};
use crate::exit::Exit;
use crate::session::Session;
use crate::view;
use crate::view::text::{bold, dim, fields, green, line, table, yellow};

pub async fn dispatch(session: &Session, command: ProviderCommand) -> Result<Exit> {
    let (client, known) = (&session.client, session.client.call(ListProviders {}).await?);
    let routing = match command {
        ProviderCommand::List => return session.print(&known, list),
        ProviderCommand::Add(given) => return add(session, &known, given).await,
        ProviderCommand::Remove { name } => {
            client.call(RemoveProvider { name: name.clone() }).await?;
            return super::removed(session, &name);
        }
        ProviderCommand::Test { name, model } => {
            let answered = client.call(TestProvider { name, model }).await?;
            return session
                .print(&answered, |it| format!("{} {} answered in {} ms.", green("✓"), line(&it.model), it.millis));
        }
        ProviderCommand::Models { name } => {
            let window = |it: &ProviderModel| it.context_window.map(|tokens| dim(format!("{tokens} tokens")));
            let row = |it: &ProviderModel| vec![line(&it.id), window(it).unwrap_or_default()];
            return session.print(&client.call(ListProviderModels { name }).await?, |models| match models.as_slice() {
                [] => "It lists no models.".into(),
                models => table(&models.iter().map(row).collect::<Vec<_>>()),
            });
        }
        ProviderCommand::Alias { name, model } => {
            let mut routing = known.routing;
            if routing.aliases.remove(&name).is_none() && model.is_none() {
                return Err(ApiError::new(ErrorCode::NotFound, format!("There is no alias named {name}."))
                    .hint("To make it, give a model too."));
            }
            routing.aliases.extend(model.map(|model| (name, model)));
            routing
        }
        ProviderCommand::Fallback { models } => Routing { fallback: models, ..known.routing },
        ProviderCommand::Search { kind, url, key } => {
            Routing { search: kind.map(|kind| WebSearch { kind, url, key }), ..known.routing }
        }
    };
    session.print(&client.call(SetRouting { routing }).await?, list)
}

async fn add(session: &Session, known: &Providers, given: ProviderFields) -> Result<Exit> {
    let name = given.name;
    let old = known.providers.iter().find(|it| it.spec.name == name && it.source == ProviderSource::Settings);
    let old = old.map(|it| it.spec.clone()).unwrap_or_else(|| {
        let namesake =
            known.presets.iter().map(|preset| preset.kind).find(|kind| kind.to_string().eq_ignore_ascii_case(&name));
        ProviderSpec { kind: namesake.unwrap_or(ProviderKind::Compatible), ..ProviderSpec::default() }
    });
    let provider = ProviderSpec {
        name: name.clone(),
        kind: given.kind.unwrap_or(old.kind),
        url: given.url.or(old.url),
        key: given.key.or(old.key),
        model: given.model.or(old.model),
        context_window: given.context_window.or(old.context_window),
    };
    session.print(&session.client.call(SaveProvider { provider }).await?, |all| {
        let missing = all.providers.iter().filter(|it| it.spec.name == name).filter_map(|it| it.missing_key.as_ref());
        let mut steps: Vec<_> = missing.map(|key| (format!("secret set {key}"), "save its key")).collect();
        steps.push((format!("provider test {name}"), "see that it answers"));
        steps.push((format!("run OBJECTIVE --agent builtin --model {name}"), "put it to work"));
        view::sections([format!("Saved {}.", bold(line(&name))), view::next(&steps)])
    })
}

fn list(all: &Providers) -> String {
    let row = |Provider { spec, source, missing_key }: &Provider| {
        let preset = all.presets.iter().find(|preset| preset.kind == spec.kind && *source != ProviderSource::Local);
        let url = spec.url.as_ref().or(preset.and_then(|preset| preset.url.as_ref()));
        let state = missing_key.as_ref().map_or_else(|| dim(source), |key| yellow(format!("needs {}", line(key))));
        let text = |text: Option<&String>| line(text.map_or("", String::as_str));
        vec![bold(line(&spec.name)), spec.kind.to_string(), text(url), text(spec.model.as_ref()), state]
    };
    let head = ["NAME", "KIND", "URL", "MODEL", "FROM"].map(dim).into();
    let providers = match all.providers.is_empty() {
        true => "No providers yet. `reeve provider add` adds one, and `reeve model pull` gets a local model.".into(),
        false => table(&[head].into_iter().chain(all.providers.iter().map(row)).collect::<Vec<_>>()),
    };
    let Routing { aliases, fallback, search } = &all.routing;
    let aliases: Vec<_> = aliases.iter().map(|(name, model)| line(&format!("{name} = {model}"))).collect();
    let facts = [
        ("aliases", aliases.join("\n")),
        ("fallback", line(&fallback.join(", then "))),
        ("web search", search.as_ref().map(|search| search.kind.to_string()).unwrap_or_default()),
        ("file", line(&all.file)),
    ];
    view::sections([providers, fields(&facts)])
}
