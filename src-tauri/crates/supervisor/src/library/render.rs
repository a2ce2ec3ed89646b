//! Writing a factory as TOML. Given the text that it came from, only the keys that differ are touched, so that
//! comments and spellings stay.

use std::time::Duration;

use reeve_contracts::{Budget, Factory, FactoryStep, Role, StepKind};
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, Value};

use super::parse::{normal, parse};

/// In the order that they are written. One with no value is left out.
type Keys = Vec<(&'static str, Option<Value>)>;

pub fn render(factory: &Factory, base: &str) -> String {
    let (old, mut document) = match (parse(&factory.name, base), base.parse::<DocumentMut>()) {
        (Ok(old), Ok(document)) if !old.steps.is_empty() => (old, document),
        _ => Default::default(),
    };
    let (old_roles, old_steps) =
        (document.remove("role").unwrap_or_default(), document.remove("step").unwrap_or_default());
    update(&mut document, factory_keys(&old), factory_keys(factory));

    let mut roles = Table::new();
    roles.set_implicit(true);
    for role in &factory.roles {
        let written = old_roles.as_table().and_then(|all| all.iter().find(|(name, _)| normal(name) == role.name));
        let earlier = written.map(|(_, item)| item).zip(old.roles.iter().find(|it| it.name == role.name));
        let mut table = rewrite(earlier, role, role_keys);
        if earlier.is_some_and(|(_, it)| it.tools != role.tools) {
            table.remove("read_only");
        }
        roles.insert(&role.name, table.into());
    }
    let mut steps = ArrayOfTables::new();
    for (place, step) in factory.steps.iter().enumerate() {
        let renamed = || old.steps.get(place).filter(|it| factory.step(&it.id).is_none()).map(|_| place);
        let was_at = old.steps.iter().position(|it| it.id == step.id).or_else(renamed);
        steps.push(rewrite(was_at.and_then(|place| old_steps.get(place).zip(old.steps.get(place))), step, step_keys));
    }
    document.insert("role", roles.into());
    document.insert("step", steps.into());
    document.to_string().trim_start().into()
}

/// The text, with this name in place of any other that it gives.
pub fn rename(text: &str, name: &str) -> String {
    match text.parse::<DocumentMut>() {
        Ok(mut document) if document.get("name").and_then(Item::as_str).is_some_and(|own| normal(own) != name) => {
            update(&mut document, Keys::new(), vec![("name", Some(name.into()))]);
            document.to_string()
        }
        _ => text.into(),
    }
}

/// `earlier` is the table as it was written, and what that meant.
fn rewrite<T>(earlier: Option<(&Item, &T)>, new: &T, keys: fn(&T) -> Keys) -> Table {
    let earlier = earlier.and_then(|(item, old)| Some((item.as_table()?.clone(), keys(old))));
    let (mut table, old) = earlier.unwrap_or_default();
    update(&mut table, old, keys(new));
    // Written as dotted keys, one with none left would vanish.
    table.set_dotted(false);
    table.set_implicit(false);
    // Tables are otherwise printed in the order that they were read in.
    table.set_position(None);
    table.iter_mut().filter_map(|(_, item)| item.as_table_mut()).for_each(|inner| inner.set_position(None));
    table
}

fn update(table: &mut Table, old: Keys, new: Keys) {
    let printed = |value: &Option<Value>| value.as_ref().map(Value::to_string);
    for (key, value) in new {
        if old.iter().any(|(old_key, old)| *old_key == key && printed(old) == printed(&value)) {
            continue;
        }
        match (value, table.get_mut(key).and_then(Item::as_value_mut)) {
            (None, _) => drop(table.remove(key)),
            (Some(value), None) => drop(table.insert(key, value.into())),
            (Some(mut value), Some(written)) => {
                *value.decor_mut() = written.decor().clone();
                *written = value;
            }
        }
    }
}

fn text(text: &str) -> Option<Value> {
    (!text.is_empty()).then(|| text.into())
}

fn flag(set: bool) -> Option<Value> {
    set.then(|| true.into())
}

fn words(words: &[impl ToString]) -> Value {
    words.iter().map(ToString::to_string).collect::<Array>().into()
}

fn inline(keys: Keys) -> Option<Value> {
    let table: InlineTable = keys.into_iter().filter_map(|(key, value)| Some((key, value?))).collect();
    (!table.is_empty()).then(|| table.into())
}

fn factory_keys(factory: &Factory) -> Keys {
    vec![("name", text(&factory.name)), ("description", text(&factory.description))]
}

fn role_keys(role: &Role) -> Keys {
    vec![
        ("profile", role.profile.as_deref().and_then(text)),
        ("other_vendor_than", role.other_vendor_than.as_deref().and_then(text)),
        ("tools", Some(words(&role.tools))),
    ]
}

fn step_keys(step: &FactoryStep) -> Keys {
    let looped = step
        .on_loop
        .as_ref()
        .map(|it| vec![("to", Some(it.to.as_str().into())), ("max", Some(i64::from(it.max).into()))]);
    vec![
        ("id", Some(step.id.as_str().into())),
        ("kind", text(&step.kind.to_string())),
        ("role", step.role.as_deref().and_then(text)),
        ("tools", step.tools.as_deref().map(words)),
        ("approve", flag(step.approve)),
        ("sets_criteria", flag(step.sets_criteria)),
        ("budget", budget(step.budget)),
        ("run", step.run.as_deref().and_then(text)),
        ("expect_failure", flag(step.expect_failure)),
        ("branches", (!step.branches.is_empty()).then(|| words(&step.branches))),
        ("for_each_task", flag(step.for_each_task)),
        ("join", text(&step.join.to_string()).filter(|_| step.kind == StepKind::Parallel)),
        ("quorum", step.quorum.map(|quorum| i64::from(quorum).into())),
        ("on_success", step.on_success.as_deref().and_then(text)),
        ("loop", looped.and_then(inline)),
        ("on_failure", step.on_failure.as_deref().and_then(text)),
        ("prompt", text(&step.prompt)),
    ]
}

fn budget(budget: Budget) -> Option<Value> {
    let time = |millis| humantime::format_duration(Duration::from_millis(millis)).to_string().into();
    inline(vec![
        ("max_usd", budget.usd.map(Value::from)),
        ("max_tokens", budget.tokens.map(|tokens| i64::try_from(tokens).unwrap_or(i64::MAX).into())),
        ("max_time", budget.time_ms.map(time)),
    ])
}
