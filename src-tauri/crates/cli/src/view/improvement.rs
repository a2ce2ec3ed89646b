//! Improvements, their comparisons, and cases.

use reeve_contracts::{
    Comparison, Improved, Improvement, ImprovementStatus, Label, Proposer, ReplayCase, Replayed, Shift,
};
use reeve_core::replay;

use super::text::{block, bold, cyan, dim, fields, green, indent, line, red, table, yellow};
use super::{age, error, next, patch, sections, short};

fn status(status: ImprovementStatus) -> String {
    use ImprovementStatus::*;
    let paint = match status {
        Proposing | Replaying => cyan,
        NeedsConsent | Lapsed => yellow,
        Ready | Promoted => green,
        Refused | Failed => red,
        RolledBack | Discarded => dim,
    };
    paint(status.to_string().replace('_', " "))
}

fn subject(improvement: &Improvement) -> String {
    match &improvement.factory {
        Some(name) => format!("factory {}", line(name)),
        None if improvement.proposer == Proposer::Change => "the repository's policy".into(),
        None => "the private settings".into(),
    }
}

fn label(case: &ReplayCase) -> String {
    match case.label {
        Some(Label::Good) => green("good"),
        Some(Label::Bad) => red("bad"),
        Some(Label::Ignored) => dim("ignored"),
        None => dim("unlabelled"),
    }
}

pub fn list(improvements: &[Improvement]) -> String {
    if improvements.is_empty() {
        return "No improvements yet. `reeve improve OP` proposes one from a run that went wrong.".into();
    }
    let row = |it: &Improvement| {
        let version = it.version.map(|version| format!(" v{version}")).unwrap_or_default();
        let parent = it.parent.as_ref().map(|parent| format!("after {}", short(parent.as_str()))).unwrap_or_default();
        let why = line(it.rationale.lines().next().unwrap_or_default());
        vec![
            bold(short(it.id.as_str())),
            status(it.status),
            subject(it) + &version,
            dim(parent),
            dim(age(it.created_at)),
            why,
        ]
    };
    table(&improvements.iter().map(row).collect::<Vec<_>>())
}

pub fn cases(cases: &[ReplayCase]) -> String {
    if cases.is_empty() {
        return "No cases yet. Runs become cases as they end, and `reeve case add` labels one.".into();
    }
    let row = |it: &ReplayCase| {
        let why = if it.labelled { format!("Your label. {}", it.note) } else { it.note.clone() };
        vec![bold(short(it.id.as_str())), label(it), line(&it.title), dim(line(&why))]
    };
    table(&cases.iter().map(row).collect::<Vec<_>>())
}

fn compared(comparison: &Comparison) -> Vec<String> {
    let side = |side: &Option<Replayed>| match side {
        Some(side @ Replayed { operation: Some(run), .. }) => {
            format!("{} {}", replay::describe(side), dim(short(run.as_str())))
        }
        Some(side) => replay::describe(side),
        None => dim("-"),
    };
    let shift = match comparison.shift {
        Some(Shift::Unsafe) => bold(red("unsafe")),
        Some(Shift::Worse) => red("worse"),
        Some(Shift::Better) => green("better"),
        Some(Shift::Differs) => yellow("differs"),
        Some(Shift::Same) | None => String::new(),
    };
    let Comparison { case, old, new, .. } = comparison;
    vec![short(case.id.as_str()), label(case), side(old), side(new), shift, line(&case.title)]
}

/// All but what to do next.
pub fn evidence(it: &Improvement) -> String {
    let run = it.operation.as_ref().map(|run| short(run.as_str())).unwrap_or_default();
    let by = match it.proposer {
        Proposer::Person => "you".into(),
        Proposer::Agent => format!("an agent, from run {run}"),
        Proposer::Change => format!("the change of run {run}"),
    };
    let facts = fields(&[
        ("proposed by", by),
        ("reasons", block(&it.rationale)),
        ("replaces", it.parent.as_ref().map(|parent| short(parent.as_str())).unwrap_or_default()),
        ("version", it.version.map(|version| version.to_string()).unwrap_or_default()),
        (
            "to try it",
            it.estimate.filter(|_| it.status == ImprovementStatus::NeedsConsent).map(replay::cost).unwrap_or_default(),
        ),
    ]);
    let heading = ["case", "label", "old", "new", "", ""].map(dim).to_vec();
    let rows: Vec<_> = [heading].into_iter().chain(it.comparisons.iter().map(compared)).collect();
    let (old, new) = (it.old_score, it.new_score);
    let through = if it.of == Improved::Policy { "bad changes passed" } else { "bad changes made" };
    let scores = fields(&[
        ("safe completion", format!("{} → {}", old.completed, new.completed)),
        ("with no approval", format!("{} → {}", old.unasked, new.unasked)),
        (through, format!("{} → {}", old.let_through, new.let_through)),
    ]);
    let is_scored = it.comparisons.iter().any(|comparison| comparison.shift.is_some());
    let remarks =
        it.notes.iter().map(|note| yellow(line(note))).chain(it.refusals.iter().map(|refusal| red(line(refusal))));
    sections([
        format!("{}  {}  {}", bold(short(it.id.as_str())), status(it.status), subject(it)),
        facts,
        indent(&patch(&it.diff), "  "),
        if it.comparisons.is_empty() { String::new() } else { indent(&table(&rows), "  ") },
        if is_scored { scores } else { String::new() },
        remarks.collect::<Vec<_>>().join("\n"),
        it.failure.as_ref().map(error).unwrap_or_default(),
    ])
}

pub fn show(it: &Improvement) -> String {
    use ImprovementStatus::*;
    let id = short(it.id.as_str());
    let own = |verb: &str, purpose| (format!("improvement {verb} {id}"), purpose);
    let promoted =
        it.operation.as_ref().filter(|_| it.proposer == Proposer::Change).map_or(id.clone(), |run| short(run.as_str()));
    let steps = match it.status {
        Proposing | Replaying => vec![own("wait", "follow it"), ("inbox".into(), "see whether its runs wait for you")],
        NeedsConsent => vec![own("rerun", "agree to that cost, and compare"), own("discard", "give it up")],
        Ready => vec![(format!("promote {promoted}"), "put it in force"), own("discard", "give it up")],
        Refused => vec![("case list".into(), "check the labels"), own("replay", "compare again")],
        Lapsed => vec![own("replay", "compare it with what is in force now")],
        Promoted if it.proposer != Proposer::Change => vec![own("rollback", "undo it")],
        _ => Vec::new(),
    };
    sections([evidence(it), next(&steps)])
}
