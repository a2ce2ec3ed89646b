//! The write gate: what an agent may add to memory. It is a function of the texts, with no model in it.

use std::collections::BTreeSet;

use reeve_contracts::{MemoryPage, PageAuthor};

use crate::files::Scanner;
use crate::knowledge::is_measured;
use crate::search::is_stop_word;

/// Shares of words that two pages have in common.
const SAME: f64 = 0.8;
const RELATED: f64 = 0.55;
const NEGATIONS: [&str; 11] =
    ["no", "not", "never", "without", "avoid", "cannot", "don", "doesn", "isn", "mustn", "shouldn"];
/// What ties a statement to one occasion.
const ONE_OFF: [&str; 22] = [
    "this run",
    "this task",
    "this session",
    "this time",
    "this once",
    "this change",
    "this pull request",
    "my change",
    "for now",
    "just now",
    "right now",
    "today",
    "yesterday",
    "temporary workaround",
    "one off",
    "i added",
    "i changed",
    "i fixed",
    "i removed",
    "i renamed",
    "i updated",
    "i just",
];

pub enum Ruling {
    Admit,
    /// For a person to decide.
    Conflict(String),
    /// With the name of the page that says it already.
    Duplicate(String),
}

/// Why the page can never be stored. `own` are the names of what lasts only as long as its run.
pub fn refusal(page: &MemoryPage, own: &[&str], scan: Scanner) -> Option<String> {
    let said = format!("{}\n{}", page.title, page.body);
    // What stands between backticks is code, such as `date.today()`.
    let prose = said.split('`').step_by(2).collect::<Vec<_>>().join(" code ");
    let spoken = format!(" {} ", words(&prose).collect::<Vec<_>>().join(" "));
    let phrase = ONE_OFF.iter().find(|phrase| spoken.contains(&format!(" {phrase} ")));
    if let Some(secret) = secret_in(page, scan) {
        Some(format!("it holds {secret}"))
    } else if is_measured(&page.name) {
        Some("Reeve keeps the page of that title, from what it measures. Choose another title".into())
    } else if page.citations.is_empty() {
        Some("it has no evidence. Cite the lines that show it".into())
    } else {
        let mark = phrase.or(own.iter().find(|name| !name.is_empty() && said.contains(**name)))?;
        Some(format!("it is a one-off, since it says {mark:?}. Propose only what will hold for later runs"))
    }
}

pub fn secret_in(page: &MemoryPage, scan: Scanner) -> Option<String> {
    let quotes = page.citations.iter().map(|citation| &citation.quote);
    [&page.body, &page.title].into_iter().chain(&page.tags).chain(quotes).find_map(|text| scan(text))
}

/// Compares a page with those that are known, whose staleness has been marked.
pub fn rule(page: &MemoryPage, replaces: bool, known: &[MemoryPage]) -> Ruling {
    let (claim, mut ruling) = (Claim::of(&page.body), Ruling::Admit);
    for other in known {
        let (theirs, name) = (Claim::of(&other.body), &other.name);
        let (is_namesake, holds) = (*name == page.name, !other.stale && !other.expired);
        let agrees = claim.marks == theirs.marks;
        let is_guarded = other.pinned || other.provenance.author != PageAuthor::Agent;
        match claim.overlap(&theirs) {
            _ if is_namesake && !is_guarded && (replaces || !holds) => {}
            overlap if overlap >= SAME && agrees && claim.nests(&theirs) && !other.stale => {
                return Ruling::Duplicate(name.clone());
            }
            _ if is_namesake => ruling = Ruling::Conflict(format!("It would replace what [[{name}]] says.")),
            overlap if overlap >= RELATED && holds && !(agrees && claim.nests(&theirs)) => {
                ruling = Ruling::Conflict(format!("It may contradict [[{name}]], which is worded almost alike."));
            }
            _ => {}
        }
    }
    ruling
}

/// Whether two remarks make the same point.
pub(crate) fn alike(one: &Claim, other: &Claim) -> bool {
    one.overlap(other) >= RELATED && one.marks == other.marks
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

pub(crate) struct Claim {
    words: BTreeSet<String>,
    /// Its numbers, and whether it denies something: a small difference in these is a large one in meaning.
    marks: BTreeSet<String>,
}

impl Claim {
    pub fn of(text: &str) -> Self {
        let mut claim = Self { words: BTreeSet::new(), marks: BTreeSet::new() };
        for word in words(&crate::search::spelt_out(text)) {
            if NEGATIONS.contains(&word.as_str()) {
                claim.marks.insert("not".into());
            } else if word.contains(|letter: char| letter.is_ascii_digit()) || ["before", "after"].contains(&&*word) {
                claim.marks.insert(word);
            } else if !is_stop_word(&word) {
                claim.words.insert(word.trim_end_matches('s').into());
            }
        }
        claim
    }

    fn overlap(&self, other: &Self) -> f64 {
        let shared = self.words.intersection(&other.words).count();
        shared as f64 / (self.words.len() + other.words.len() - shared).max(1) as f64
    }

    /// Whether one only adds words to the other. A word that is swapped for another may turn it round.
    fn nests(&self, other: &Self) -> bool {
        self.words.is_subset(&other.words) || other.words.is_subset(&self.words)
    }
}
