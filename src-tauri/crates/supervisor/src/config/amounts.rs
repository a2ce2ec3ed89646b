//! Budgets and grants, which the settings and a workspace's policy spell alike.

use reeve_contracts::{Access, Budget, Measure};
use reeve_core::amounts;
use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::sandbox::grants;

/// A key that is absent, or turned off with "none", or set.
pub type Amount = Option<Option<f64>>;

fn amount<'de, D: Deserializer<'de>>(measure: Measure, deserializer: D) -> Result<Amount, D::Error> {
    let text = match toml::Value::deserialize(deserializer)? {
        toml::Value::String(text) => text,
        other => other.to_string(),
    };
    match text.trim().to_lowercase().as_str() {
        "none" | "never" | "off" | "unlimited" | "false" => Ok(Some(None)),
        _ => amounts::parse(measure, &text)
            .map(|amount| Some(Some(amount)))
            .map_err(|error| D::Error::custom(format!("{error} (\"none\" turns it off)"))),
    }
}

macro_rules! readers {
    ($($name:ident: $measure:ident),*) => {$(
        pub fn $name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Amount, D::Error> {
            amount(Measure::$measure, deserializer)
        }
    )*};
}
readers!(usd: Usd, count: Tokens, time: Time, size: Memory);

/// A whole amount, over the one that applies if the key is absent.
pub fn whole(amount: Amount, below: Option<u64>) -> Option<u64> {
    amount.map_or(below, |amount| amount.map(|amount| amount as u64))
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BudgetKeys {
    #[serde(deserialize_with = "usd")]
    max_usd: Amount,
    #[serde(deserialize_with = "count")]
    max_tokens: Amount,
    #[serde(deserialize_with = "time")]
    max_time: Amount,
    #[serde(deserialize_with = "size")]
    max_memory: Amount,
    #[serde(deserialize_with = "count")]
    max_processes: Amount,
}

impl BudgetKeys {
    pub fn over(&self, below: Budget) -> Budget {
        let processes = whole(self.max_processes, below.processes.map(u64::from));
        Budget {
            usd: self.max_usd.unwrap_or(below.usd),
            tokens: whole(self.max_tokens, below.tokens),
            time_ms: whole(self.max_time, below.time_ms),
            memory_bytes: whole(self.max_memory, below.memory_bytes),
            processes: processes.map(|count| count.try_into().unwrap_or(u32::MAX)),
        }
    }
}

/// The budget of more than one instance.
pub fn cumulative<'de, D: Deserializer<'de>>(deserializer: D) -> Result<BudgetKeys, D::Error> {
    match BudgetKeys::deserialize(deserializer)? {
        keys if keys.max_memory.or(keys.max_processes).is_none() => Ok(keys),
        _ => Err(D::Error::custom("`max_memory` and `max_processes` belong in [budget.instance], or on a profile")),
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct AccessKeys {
    pub read: Vec<String>,
    pub write: Vec<String>,
    pub network: Option<bool>,
    pub secrets: Vec<String>,
}

impl AccessKeys {
    pub fn checked(self) -> reeve_contracts::Result<Access> {
        let access =
            Access { read: self.read, write: self.write, offline: self.network == Some(false), secrets: self.secrets };
        grants::validate(&access).map(|()| access)
    }
}
