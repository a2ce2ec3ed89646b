//! The tables of the data folder's `config.toml`: budgets, the scheduler, storage and prices.

use std::collections::BTreeMap;
use std::time::Duration;

use reeve_contracts::{ApiError, Budget, Budgets, ErrorCode, Limits, Price, Result, Scheduling, Storage};
use serde::Deserialize;
use toml_edit::{DocumentMut, InlineTable, Item, Table, Value};

use super::amounts::{Amount, BudgetKeys, count, cumulative, size, time, whole};
use super::prices;
use crate::runtime;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BudgetsKeys {
    instance: BudgetKeys,
    #[serde(deserialize_with = "cumulative")]
    run: BudgetKeys,
    #[serde(deserialize_with = "cumulative")]
    day: BudgetKeys,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SchedulerKeys {
    #[serde(deserialize_with = "count")]
    max_agents: Amount,
    #[serde(deserialize_with = "count")]
    max_per_workspace: Amount,
    max_per_runtime: BTreeMap<String, std::num::NonZeroU32>,
    #[serde(deserialize_with = "size")]
    min_free_memory: Amount,
    #[serde(deserialize_with = "time")]
    silent_after: Amount,
    #[serde(deserialize_with = "count")]
    max_checks: Amount,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StorageKeys {
    spare_worktrees: Option<bool>,
    #[serde(deserialize_with = "time")]
    archive_after: Amount,
    #[serde(deserialize_with = "size")]
    max_file_size: Amount,
    #[serde(deserialize_with = "count")]
    max_checkpoints: Amount,
    #[serde(deserialize_with = "size")]
    max_artifacts: Amount,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PriceKeys {
    input: f64,
    cached: Option<f64>,
    output: f64,
}

/// What "none" becomes where a number is needed. It is exact in JSON.
const UNLIMITED: u64 = 1_000_000_000_000_000;
/// A rewind must be able to keep the checkpoint that undoes it.
const FEWEST_CHECKPOINTS: u32 = 3;

pub fn defaults() -> Limits {
    Limits { prices: prices::shipped(), ..Limits::default() }
}

pub fn read(
    budget: BudgetsKeys,
    scheduler: SchedulerKeys,
    storage: StorageKeys,
    own: BTreeMap<String, PriceKeys>,
) -> Result<Limits> {
    let invalid = |message: String, hint: &str| ApiError::new(ErrorCode::InvalidConfig, message).hint(hint);
    let Limits { budget: budgets, scheduler: scheduling, storage: stored, mut prices } = defaults();
    let large = |amount, below| whole(amount, Some(below)).unwrap_or(UNLIMITED);
    let small = |amount, below: u32| large(amount, below.into()).try_into().unwrap_or(u32::MAX);
    for (model, PriceKeys { input, cached, output }) in own {
        let price = Price { input, cached: cached.unwrap_or(input), output };
        if ![price.input, price.cached, price.output].iter().all(|usd| (0.0..1e6).contains(usd)) {
            return Err(invalid(
                format!("The price of {model} is not an amount"),
                "Give dollars for a million tokens.",
            ));
        }
        prices.insert(model.to_lowercase(), price);
    }
    let per_runtime = scheduler.max_per_runtime.into_iter().map(|(name, limit)| {
        let known = runtime::named(&name.to_lowercase())
            .map_err(|error| ApiError { code: ErrorCode::InvalidConfig, ..error })?;
        Ok((known.name().to_owned(), limit.get()))
    });
    Ok(Limits {
        budget: Budgets {
            instance: budget.instance.over(budgets.instance),
            run: budget.run.over(budgets.run),
            day: budget.day.over(budgets.day),
        },
        scheduler: Scheduling {
            max_agents: small(scheduler.max_agents, scheduling.max_agents),
            max_per_workspace: scheduler.max_per_workspace.flatten().map(|limit| limit as u32),
            max_per_runtime: per_runtime.collect::<Result<_>>()?,
            min_free_memory_bytes: whole(scheduler.min_free_memory, Some(scheduling.min_free_memory_bytes))
                .unwrap_or(0),
            silent_after_ms: large(scheduler.silent_after, scheduling.silent_after_ms),
            max_checks: small(scheduler.max_checks, scheduling.max_checks),
        },
        storage: Storage {
            spare_worktrees: storage.spare_worktrees.unwrap_or(stored.spare_worktrees),
            archive_after_ms: whole(storage.archive_after, stored.archive_after_ms),
            max_file_bytes: large(storage.max_file_size, stored.max_file_bytes),
            max_checkpoints: small(storage.max_checkpoints, stored.max_checkpoints).max(FEWEST_CHECKPOINTS),
            max_artifacts_bytes: large(storage.max_artifacts, stored.max_artifacts_bytes),
        },
        prices,
    })
}

/// Writes the keys in which `wanted` differs from what the document says now.
pub fn write(document: &mut DocumentMut, now: &Limits, wanted: &Limits) {
    let (now, wanted) = (keys(now), keys(wanted));
    for (path, value) in &wanted {
        if now.get(path).is_none_or(|old| old.to_string() != value.to_string()) {
            set(document, path, Some(value.clone()));
        }
    }
    now.keys().filter(|path| !wanted.contains_key(*path)).for_each(|path| set(document, path, None));
}

fn set(document: &mut DocumentMut, path: &[String], value: Option<Value>) {
    let Some((key, tables)) = path.split_last() else { return };
    let mut item = document.as_item_mut();
    for name in tables {
        item = &mut item[name];
        if item.is_none() {
            let mut table = Table::new();
            table.set_implicit(true);
            *item = Item::Table(table);
        }
    }
    let Some(table) = item.as_table_like_mut() else { return };
    let Some(mut value) = value else { return drop(table.remove(key)) };
    if let Some(old) = table.get(key).and_then(Item::as_value) {
        *value.decor_mut() = old.decor().clone();
    }
    *table.entry(key).or_insert(Item::None) = value.into();
}

fn keys(limits: &Limits) -> BTreeMap<Vec<String>, Value> {
    let Limits { budget, scheduler, storage, prices } = limits;
    let or_none = |amount: Option<u64>, spell: fn(u64) -> Value| {
        amount.filter(|amount| *amount < UNLIMITED).map_or_else(|| "none".into(), spell)
    };
    let number = |count: Option<u64>| or_none(count, |count| (count as i64).into());
    let time = |ms| or_none(ms, |ms| humantime::format_duration(Duration::from_millis(ms)).to_string().into());
    let size = |bytes| {
        or_none(bytes, |bytes| {
            if bytes % (1 << 20) == 0 { format!("{} MiB", bytes >> 20) } else { format!("{bytes} B") }.into()
        })
    };
    let mut keys = BTreeMap::new();
    let mut put = |path: &[&str], value| drop(keys.insert(path.iter().map(|part| part.to_string()).collect(), value));
    for (scope, budget) in [("instance", budget.instance), ("run", budget.run), ("day", budget.day)] {
        let Budget { usd, tokens, time_ms, memory_bytes, processes } = budget;
        put(&["budget", scope, "max_usd"], usd.map_or_else(|| "none".into(), Value::from));
        put(&["budget", scope, "max_tokens"], number(tokens));
        put(&["budget", scope, "max_time"], time(time_ms));
        put(&["budget", scope, "max_memory"], size(memory_bytes));
        put(&["budget", scope, "max_processes"], number(processes.map(u64::from)));
    }
    put(&["scheduler", "max_agents"], number(Some(scheduler.max_agents.into())));
    put(&["scheduler", "max_per_workspace"], number(scheduler.max_per_workspace.map(u64::from)));
    for (name, limit) in &scheduler.max_per_runtime {
        put(&["scheduler", "max_per_runtime", name], i64::from(*limit).into());
    }
    put(&["scheduler", "min_free_memory"], size(Some(scheduler.min_free_memory_bytes).filter(|bytes| *bytes > 0)));
    put(&["scheduler", "silent_after"], time(Some(scheduler.silent_after_ms)));
    put(&["scheduler", "max_checks"], number(Some(scheduler.max_checks.into())));
    put(&["storage", "spare_worktrees"], storage.spare_worktrees.into());
    put(&["storage", "archive_after"], time(storage.archive_after_ms));
    put(&["storage", "max_file_size"], size(Some(storage.max_file_bytes)));
    put(&["storage", "max_checkpoints"], number(Some(storage.max_checkpoints.into())));
    put(&["storage", "max_artifacts"], size(Some(storage.max_artifacts_bytes)));
    for (model, price) in prices {
        let parts = [("input", price.input), ("cached", price.cached), ("output", price.output)];
        put(&["prices", model], InlineTable::from_iter(parts).into());
    }
    keys
}
