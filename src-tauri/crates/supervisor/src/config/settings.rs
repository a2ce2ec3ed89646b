//! The app's settings, in the data folder's `config.toml`.

use std::collections::BTreeMap;
use std::path::Path;

use reeve_contracts::{ApiError, ErrorCode, Limits, Result, Settings, Theme};
use serde::Deserialize;
use toml_edit::{DocumentMut, Value};

use super::limits::{self, BudgetsKeys, PriceKeys, SchedulerKeys, StorageKeys};
use super::{parse, read, word};
use crate::folders::write_atomically;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Keys {
    #[serde(deserialize_with = "word")]
    theme: Option<Theme>,
    scale: Option<u16>,
    reduced_motion: Option<bool>,
    notifications: Option<bool>,
    editor: Option<String>,
    budget: BudgetsKeys,
    scheduler: SchedulerKeys,
    storage: StorageKeys,
    prices: BTreeMap<String, PriceKeys>,
}

pub fn load(path: &Path) -> Result<(Settings, Limits)> {
    understand(&path.to_string_lossy(), &read(path)?)
}

/// Whether the file has to do with budgets, even if it cannot be understood.
pub fn mentions_budgets(path: &Path) -> bool {
    read(path).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).replace('\0', "").to_lowercase().contains("budget"))
}

fn understand(name: &str, bytes: &[u8]) -> Result<(Settings, Limits)> {
    let (keys, default): (Keys, _) = (parse(name, bytes)?, Settings::default());
    let limits = limits::read(keys.budget, keys.scheduler, keys.storage, keys.prices);
    let limits = limits.map_err(|error| ApiError { message: format!("{name}: {}", error.message), ..error })?;
    let settings = checked(Settings {
        theme: keys.theme.unwrap_or(default.theme),
        scale: keys.scale.unwrap_or(default.scale),
        reduced_motion: keys.reduced_motion.unwrap_or(default.reduced_motion),
        notifications: keys.notifications.unwrap_or(default.notifications),
        editor: keys.editor.unwrap_or(default.editor),
    })?;
    Ok((settings, limits))
}

/// As [`save`], for the tables.
pub fn save_limits(path: &Path, wanted: &Limits) -> Result<Limits> {
    let (name, bytes) = (path.to_string_lossy(), read(path)?);
    let mut document: DocumentMut = String::from_utf8_lossy(&bytes).parse().unwrap_or_default();
    limits::write(&mut document, &understand(&name, &bytes)?.1, wanted);
    let text = document.to_string();
    let (_, saved) = understand("The new limits", text.as_bytes())?;
    write_atomically(path, text.as_bytes())?;
    Ok(saved)
}

/// Keeps the file's comments and layout. A file that cannot be read is left for its author to mend.
pub fn save(path: &Path, settings: Settings) -> Result<Settings> {
    let settings = checked(settings)?;
    let bytes = read(path)?;
    parse::<Keys>(&path.to_string_lossy(), &bytes)?;
    let mut document: DocumentMut = String::from_utf8_lossy(&bytes).parse().unwrap_or_default();
    let values: [(&str, Value); 5] = [
        ("theme", settings.theme.to_string().into()),
        ("scale", i64::from(settings.scale).into()),
        ("reduced_motion", settings.reduced_motion.into()),
        ("notifications", settings.notifications.into()),
        ("editor", settings.editor.as_str().into()),
    ];
    for (key, mut value) in values {
        if let Some(old) = document.get(key).and_then(|item| item.as_value()) {
            *value.decor_mut() = old.decor().clone();
        }
        document[key] = value.into();
    }
    write_atomically(path, document.to_string().as_bytes())?;
    Ok(settings)
}

fn checked(settings: Settings) -> Result<Settings> {
    if !(100..=200).contains(&settings.scale) {
        return Err(ApiError::new(ErrorCode::InvalidConfig, format!("`scale` is {}", settings.scale))
            .hint("It is a percentage from 100 to 200."));
    }
    Ok(settings)
}
