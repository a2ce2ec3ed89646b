//! Whether a failure that the target has too is this change's to mend, or only in its way.
//!
//! It decides no verdict, only whether the agent hears of the failure before a person does.

use std::collections::BTreeSet;

use super::results::Tries;

const MAX_COMPLAINTS: usize = 200;
const MAX_CHARS: usize = 200;
const COMPLAINS: &[&str] = &["fail", "error", "assert", "panic", "expect", "actual", "want", "got", "left", "not ok"];
const ASKS_FOR_A_PASS: &str = "fail fails failing failed failure failures broken red green pass passes passing";

/// The lines of a check's output that say what is wrong, less what any edit or another run would alter.
pub fn complaints(output: &str) -> BTreeSet<String> {
    let complains = |line: &&str| {
        let line = line.to_lowercase();
        // A summary counts the passes, which a new test changes.
        COMPLAINS.iter().any(|word| line.contains(word)) && !line.contains("passed")
    };
    let is_steady = |word: &&str| {
        let bare = word.trim_matches(|letter: char| !letter.is_alphanumeric());
        let is_time = bare.starts_with(|letter: char| letter.is_ascii_digit()) && bare.ends_with('s');
        let is_place = bare.contains('/') || bare.rsplit_once(':').is_some_and(|(_, line)| line.parse::<u32>().is_ok());
        !is_time && !is_place
    };
    let steady = |line: &str| {
        line.split_whitespace().filter(is_steady).collect::<Vec<_>>().join(" ").chars().take(MAX_CHARS).collect()
    };
    output.lines().filter(complains).take(MAX_COMPLAINTS).map(steady).collect()
}

/// Why the agent should look at it, if it should.
pub fn cause(tries: &Tries, objective: &str, target: &str) -> Option<String> {
    let is_new = |line: &&String| {
        tries.merged.iter().all(|it| it.complaints.contains(*line))
            && !tries.target.iter().any(|it| it.complaints.contains(*line))
    };
    if let Some(line) = tries.merged.first()?.complaints.iter().find(is_new) {
        return Some(format!("Check {} fails otherwise than on {target}: `{line}`.", tries.name));
    }
    let asks = |word: &str| ASKS_FOR_A_PASS.split(' ').any(|known| known.eq_ignore_ascii_case(word));
    let is_asked = objective.split(|letter: char| !letter.is_alphanumeric()).any(asks);
    is_asked.then(|| format!("Check {} still fails, and the objective may be to mend it.", tries.name))
}
