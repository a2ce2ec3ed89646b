//! What git has said about objects. An id names its content, so such an answer never goes stale, and each one that
//! is remembered spares a process.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::sync::Mutex;

use reeve_contracts::{Oid, Result};

use super::{Repo, checked};
use crate::basics::lock;

const MAX_ANSWERS: usize = 64;
const MAX_ANSWER_BYTES: usize = 8 << 10;

/// The latest, each with the repository and the arguments that it was asked with.
#[derive(Default)]
pub struct Answers(Mutex<VecDeque<(OsString, Vec<u8>)>>);

impl Repo {
    /// Runs a command whose output depends on nothing but its arguments and the objects that they name.
    pub(super) async fn ask_about(&self, objects: &[&Oid], args: &[&str]) -> Result<Vec<u8>> {
        let mut question = self.git_dir.clone().into_os_string();
        args.iter().for_each(|arg| question.push(format!("\0{arg}")));
        if let Some((_, answer)) = lock(&self.shared.answers.0).iter().find(|(asked, _)| *asked == question) {
            return Ok(answer.clone());
        }
        let answer = self.git(args).bytes().await?;
        // A name such as HEAD moves.
        if answer.len() <= MAX_ANSWER_BYTES && objects.iter().all(|id| checked(id).is_ok()) {
            let mut answers = lock(&self.shared.answers.0);
            answers.truncate(MAX_ANSWERS - 1);
            answers.push_front((question, answer.clone()));
        }
        Ok(answer)
    }
}
