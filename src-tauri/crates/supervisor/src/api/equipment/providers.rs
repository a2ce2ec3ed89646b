//! Listing, editing and trying the built-in agent's providers.

use reeve_contracts::commands::equipment::TestProvider;
use reeve_contracts::{
    ApiError, EquipmentEvent, ErrorCode, Provider, ProviderModel, ProviderSource, ProviderSpec, ProviderTest,
    Providers, Result, Routing,
};
use serde_json::json;

use crate::api::Caller;
use crate::api::runtimes::with_key;
use crate::equipment::providers::{File, LOCAL, path, provider_in};
use crate::equipment::{edit, presets};
use crate::runtime::builtin::{self, Builtin};
use crate::runtime::turn::{items, text};

pub(crate) async fn list(caller: &Caller) -> Result<Providers> {
    let (supervisor, mut env) = (&caller.supervisor, caller.env().await);
    // That a key is saved is known without unlocking the keyring.
    for secret in supervisor.store.read(|tx| tx.secrets())? {
        env = env.with(&secret.name, "saved");
    }
    let file = File::load(&supervisor.folders)?;
    let provider = |spec: ProviderSpec| Provider {
        source: match spec.name.as_str() {
            LOCAL => ProviderSource::Local,
            _ if file.providers.contains(&spec) => ProviderSource::Settings,
            _ => ProviderSource::Environment,
        },
        missing_key: presets::key(&spec).filter(|key| env.get(key).is_none()),
        spec,
    };
    Ok(Providers {
        providers: file.with_environment(&env).into_iter().chain(builtin::local(supervisor)).map(provider).collect(),
        routing: file.routing(),
        presets: presets::all(),
        file: path(&supervisor.folders).to_string_lossy().into(),
    })
}

async fn change(caller: &Caller, change: impl FnOnce(&mut File) -> Result<()>) -> Result<Providers> {
    let folders = &caller.supervisor.folders;
    edit(&caller.supervisor, || {
        let mut file = File::load(folders)?;
        change(&mut file)?;
        Ok((file.save(folders)?, vec![EquipmentEvent::ProvidersSaved]))
    })?;
    list(caller).await
}

pub(crate) async fn save(caller: &Caller, spec: ProviderSpec) -> Result<Providers> {
    let filled = |text: Option<String>| text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
    let spec = ProviderSpec { url: filled(spec.url), key: filled(spec.key), model: filled(spec.model), ..spec };
    change(caller, |file| {
        match file.providers.iter_mut().find(|known| known.name == spec.name) {
            Some(known) => *known = spec,
            None => file.providers.push(spec),
        }
        Ok(())
    })
    .await
}

pub(crate) async fn remove(caller: &Caller, name: &str) -> Result<Providers> {
    change(caller, |file| {
        if file.providers.extract_if(.., |known| known.name == name).count() == 0 {
            return Err(ApiError::new(ErrorCode::NotFound, format!("No provider named {name:?} is saved"))
                .hint("`reeve provider list` shows them. One from the environment goes with its variables."));
        }
        match file.routes().find(|model| provider_in(model) == name) {
            None => Ok(()),
            Some(model) => Err(ApiError::new(ErrorCode::WrongState, format!("An alias or a fallback names {model}"))
                .hint("Change that first, with `reeve provider alias` or `reeve provider fallback`.")),
        }
    })
    .await
}

pub(crate) async fn route(caller: &Caller, Routing { aliases, fallback, search }: Routing) -> Result<Providers> {
    change(caller, |file| {
        (file.aliases, file.fallback, file.search) = (aliases, fallback, search);
        Ok(())
    })
    .await
}

pub(crate) async fn test(caller: &Caller, TestProvider { name, model }: TestProvider) -> Result<ProviderTest> {
    let (env, params) = (with_key(caller, &Builtin).await?, json!({"provider": name, "model": model}));
    let reply = builtin::inquire(&caller.supervisor, &env, &name, "_reeve/test", params).await?;
    Ok(serde_json::from_value(reply)?)
}

pub(crate) async fn models(caller: &Caller, name: &str) -> Result<Vec<ProviderModel>> {
    let (env, params) = (with_key(caller, &Builtin).await?, json!({"provider": name}));
    let reply = builtin::inquire(&caller.supervisor, &env, name, "_reeve/models", params).await?;
    let model = |it: &serde_json::Value| ProviderModel {
        id: text(&it["id"]).into(),
        context_window: it["contextWindow"].as_u64(),
    };
    Ok(items(&reply["models"]).map(model).collect())
}
