//! Notices a model that goes round in circles: the same calls with the same results, alone or in a cycle.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::conversation::Call;

pub const WARNING: &str = "\n\n[You are repeating yourself: these calls have given these results three times. \
Do something else, or say what is in your way.]";
const LONGEST_CYCLE: usize = 4;
const WARN_AT: usize = 3;
const STOP_AT: usize = 5;

pub enum Verdict {
    Fine,
    Warn,
    Stop,
}

#[derive(Default)]
pub struct Repetition {
    replies: Vec<u64>,
}

impl Repetition {
    pub fn judge(&mut self, calls: &[Call]) -> Verdict {
        // Waiting for a job looks the same each time, and rightly so.
        if calls
            .iter()
            .all(|call| call.name == "job" && !call.result().failed && call.input()["wait"].as_f64() > Some(0.0))
        {
            return Verdict::Fine;
        }
        let mut hasher = DefaultHasher::new();
        for call in calls {
            // Output that was cut ends by naming a file, a new one each time.
            let text = call.result().text.split("\n[Cut. ").next();
            (&call.name, &call.arguments, text).hash(&mut hasher);
        }
        self.replies.push(hasher.finish());
        let rounds = |length| {
            let last = self.replies.rchunks_exact(length).next();
            self.replies.rchunks_exact(length).take_while(|round| Some(*round) == last).count()
        };
        match (1..=LONGEST_CYCLE).map(rounds).max().unwrap_or(0) {
            STOP_AT.. => Verdict::Stop,
            WARN_AT.. => Verdict::Warn,
            _ => Verdict::Fine,
        }
    }
}
