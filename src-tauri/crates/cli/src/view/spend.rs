//! The ledger as a chart.

use std::collections::BTreeMap;

use reeve_contracts::{Account, Measure, Spend, SpendReport, Workspace};
use reeve_core::amounts::show;

use super::text::{bold, count, cyan, dim, line, table, yellow};
use super::{budget, now, sections, time_to};

const BAR: f64 = 24.0;

type Group<'a> = (String, Vec<&'a Spend>);
/// What a bar stands for.
type Size = fn(&Spend) -> f64;

fn sum(spend: &[&Spend], part: impl Fn(&Spend) -> f64) -> f64 {
    spend.iter().fold(0.0, |sum, it| sum + part(it))
}

pub fn report(report: &SpendReport, workspaces: &[Workspace]) -> String {
    let all: Vec<_> = report.spend.iter().collect();
    let period = if report.days.len() == 1 { "Today".into() } else { format!("The last {} days", report.days.len()) };
    let mut parts = vec![format!("{period}: no agent has worked.")];
    if !all.is_empty() {
        let (measure, size) = scale(&all);
        let on = |day: &String| (line(day), all.iter().copied().filter(|it| it.day == *day).collect::<Vec<_>>());
        let days: Vec<_> = report.days.iter().map(on).skip_while(|(_, spend)| spend.is_empty()).collect();
        let figures: Vec<_> = figures(&all).into_iter().filter(|it| !it.is_empty()).collect();
        parts = vec![
            format!("{} {}", bold(format!("{period}:")), figures.join(", ")),
            chart("By day", &days, size),
            chart("By agent", &ranked(&all, size, |it| line(&it.profile)), size),
            chart("By workspace", &ranked(&all, size, |it| super::workspace(workspaces, &it.workspace)), size),
            dim(legend(&all, measure)),
        ];
    }
    if !report.gauges.is_empty() {
        parts.push(format!("{}\n{}", bold("Today's limits"), budget::gauges(&report.gauges)));
    }
    sections(parts.into_iter().chain(report.accounts.iter().map(account)))
}

/// What the bars stand for: the first of money, tokens and time of which there is any.
fn scale(all: &[&Spend]) -> (&'static str, Size) {
    let time: Size = |it| it.time_ms as f64;
    let better: [(_, Size); 2] = [("money", |it| it.usd + it.estimated_usd), ("tokens", |it| it.tokens as f64)];
    better.into_iter().find(|(_, size)| sum(all, size) > 0.0).unwrap_or(("working time", time))
}

fn ranked<'a>(all: &[&'a Spend], size: Size, label: impl Fn(&Spend) -> String) -> Vec<Group<'a>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    all.iter().for_each(|it| groups.entry(label(it)).or_default().push(*it));
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by(|a, b| sum(&b.1, size).total_cmp(&sum(&a.1, size)));
    groups
}

fn chart(heading: &str, groups: &[Group], size: Size) -> String {
    let largest = groups.iter().map(|(_, spend)| sum(spend, size)).fold(f64::MIN_POSITIVE, f64::max);
    let row = |(label, spend): &Group| {
        let bar = cyan("█".repeat((sum(spend, size) / largest * BAR).ceil() as usize));
        [format!("  {label}"), bar].into_iter().chain(figures(spend)).collect()
    };
    format!("{}\n{}", bold(heading), table(&groups.iter().map(row).collect::<Vec<_>>()))
}

/// Money, tokens, time, and what a subscription covered. Each is empty if there is none.
fn figures(spend: &[&Spend]) -> [String; 4] {
    let amount = |measure, amount: f64| if amount > 0.0 { show(measure, amount) } else { String::new() };
    let about = if sum(spend, |it| it.estimated_usd) > 0.0 { "~" } else { "" };
    let money = amount(Measure::Usd, sum(spend, |it| it.usd + it.estimated_usd));
    let money = match spend.iter().any(|it| it.unpriced > 0) {
        true if money.is_empty() => "cost unknown".into(),
        true => format!("{about}{money} + unknown"),
        false => format!("{about}{money}"),
    };
    let covered = amount(Measure::Usd, sum(spend, |it| it.subscription_usd));
    [
        money,
        amount(Measure::Tokens, sum(spend, |it| it.tokens as f64)),
        amount(Measure::Time, sum(spend, |it| it.time_ms as f64)),
        if covered.is_empty() { covered } else { format!("{covered} on subscription") },
    ]
}

fn legend(all: &[&Spend], measure: &str) -> String {
    let mut legend = format!("Bars show {measure}.");
    if sum(all, |it| it.estimated_usd) > 0.0 {
        legend += " ~ includes an estimate from the price table.";
    }
    match all.iter().map(|it| it.unpriced as usize).sum() {
        0 => legend,
        unpriced => format!("{legend} The cost of {} is unknown.", count(unpriced, "instance")),
    }
}

/// Empty unless it has a quota or is parked.
fn account(account: &Account) -> String {
    let parked = account.parked_until.filter(|until| *until > now());
    let parked = parked.map(|until| yellow(format!("  At its limit: its runs wait for {}.", time_to(until))));
    // A window that has reset since it was reported says nothing of the present one.
    let quota = account.quota.iter().filter(|it| it.resets_at.is_none_or(|at| at > now())).map(|it| {
        let resets = it.resets_at.map(|at| format!(", which resets in {}", time_to(at))).unwrap_or_default();
        format!("  {}  of the quota for {}{resets}", budget::meter(it.used_percent / 100.0), line(&it.window))
    });
    match quota.chain(parked).collect::<Vec<_>>().as_slice() {
        [] => String::new(),
        lines => format!("{} {}\n{}", bold(line(&account.runtime)), dim(line(&account.label)), lines.join("\n")),
    }
}
