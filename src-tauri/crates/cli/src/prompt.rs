//! Asks the person at the terminal.

use std::io::{IsTerminal, stderr, stdin};

use reeve_contracts::commands::AnswerApproval;
use reeve_contracts::{Answer, Approval, ErrorCode, Measure, Question, Result, Subject};
use reeve_core::amounts;
use rustix::termios::{QueueSelector, tcflush, tcgetpgrp};
use tokio::sync::mpsc;

use crate::live::Live;
use crate::output;
use crate::session::Session;
use crate::view;
use crate::view::text::{bold, dim, line};

#[derive(Default)]
pub struct Prompt {
    /// Started by the first question, so that until then what is typed stays the shell's.
    typed: Option<mpsc::Receiver<String>>,
}

impl Prompt {
    /// False if nobody is there: under `--json`, in a pipe or in a background job.
    pub fn possible(session: &Session) -> bool {
        !session.json && Self::is_attended()
    }

    pub fn is_attended() -> bool {
        tcgetpgrp(stdin()).is_ok_and(|group| group == rustix::process::getpgrp()) && stderr().is_terminal()
    }

    /// Blocks, and leaves no reader behind to take what is typed for the command that follows.
    pub fn confirm_once(question: &str, default: bool) -> bool {
        let _ = tcflush(stdin(), QueueSelector::IFlush);
        output::ask(&format!("{} {} ", bold(question), dim(if default { "[Y/n]" } else { "[y/N]" })));
        let typed = stdin().lines().next().and_then(Result::ok).map(|text| text.trim().to_lowercase());
        typed.is_some_and(|text| matches!(text.as_str(), "y" | "yes") || default && text.is_empty())
    }

    /// `None` at the end of the input.
    async fn line(&mut self, question: &str) -> Option<String> {
        let typed = self.typed.get_or_insert_with(|| {
            let (sender, receiver) = mpsc::channel(64);
            std::thread::spawn(move || {
                stdin().lines().map_while(Result::ok).try_for_each(|it| sender.blocking_send(it))
            });
            receiver
        });
        output::ask(&format!("{question} "));
        let text = typed.recv().await;
        if text.is_none() {
            output::note("");
        }
        Some(text?.trim().to_owned())
    }

    /// What was typed before a question appeared must not answer it.
    fn discard_typed(&mut self) {
        let _ = tcflush(stdin(), QueueSelector::IFlush);
        while self.typed.as_mut().is_some_and(|typed| typed.try_recv().is_ok()) {}
    }

    pub async fn confirm(&mut self, question: &str, default: bool) -> bool {
        self.discard_typed();
        let question = format!("{} {}", bold(question), dim(if default { "[Y/n]" } else { "[y/N]" }));
        while let Some(text) = self.line(&question).await {
            match text.to_lowercase().as_str() {
                "" => return default,
                "y" | "yes" => return true,
                "n" | "no" => return false,
                _ => {}
            }
        }
        false
    }

    /// Shows an approval and sends the answer, unless it is closed elsewhere first. False if it is left for later.
    pub async fn settle(&mut self, session: &Session, live: &mut Live, approval: &Approval) -> Result<bool> {
        self.discard_typed();
        output::note(&format!("\n{}", view::approval::details(approval)));
        let closed = async {
            while live.look(|state| state.operations.iter().any(|it| it.approvals.contains(approval))) {
                live.changed().await?;
            }
            Result::<()>::Ok(())
        };
        let answer = tokio::select! {
            answer = self.answer(approval) => answer,
            closed = closed => {
                output::note(&dim("\nThat was answered elsewhere, or withdrawn."));
                return closed.map(|()| true);
            }
        };
        let Some(answer) = answer else { return Ok(false) };
        let operation = match session.client.call(AnswerApproval { approval: approval.id.clone(), answer }).await {
            // After an amount that would not do, the approval is still open and is put again.
            Err(error) if matches!(error.code, ErrorCode::AlreadyAnswered | ErrorCode::InvalidRequest) => {
                output::error(&error, false);
                session.operation(approval.operation.as_str()).await?
            }
            reply => reply?,
        };
        live.offer(operation);
        Ok(true)
    }

    async fn answer(&mut self, Approval { subject, sensitive, .. }: &Approval) -> Option<Answer> {
        if let Subject::Question { questions } = subject {
            let mut answers = Vec::new();
            for question in questions {
                answers.push(self.reply(question, questions.len() > 1).await?);
            }
            return Some(Answer::Reply { answers });
        }
        if let Subject::Budget { gauge, proposed } = subject {
            return self.raise(gauge.cap.measure, *proposed).await;
        }
        let repeats = !sensitive && reeve_core::operation::grant(subject).is_some();
        let choices = match repeats {
            true => format!("{} {}", bold("Allow?"), dim("[y]es, [a]lways in this run, [n]o, [l]ater:")),
            false => format!("{} {}", bold("Go on?"), dim("[y]es, [n]o, [l]ater:")),
        };
        loop {
            match self.line(&choices).await?.to_lowercase().as_str() {
                "y" | "yes" => return Some(Answer::Allow),
                "a" | "always" if repeats => return Some(Answer::AllowForRun),
                "n" | "no" => {
                    let reason = self.line("Tell the agent why (optional):").await?;
                    return Some(Answer::Deny { reason: Some(reason).filter(|reason| !reason.is_empty()) });
                }
                "l" | "later" => return None,
                _ => {}
            }
        }
    }

    /// A plain "no" leaves the run blocked: to end it takes a word of its own.
    async fn raise(&mut self, measure: Measure, proposed: f64) -> Option<Answer> {
        let question = bold(format!("Raise it to {}?", amounts::show(measure, proposed)));
        let choices = format!("{question} {}", dim("[y]es, another amount, [c]ancel the run, [l]ater:"));
        loop {
            match self.line(&choices).await?.to_lowercase().as_str() {
                "y" | "yes" => return Some(Answer::Allow),
                "c" | "cancel" => return Some(Answer::Deny { reason: None }),
                "l" | "later" | "n" | "no" => return None,
                "" => {}
                text => match amounts::parse(measure, text) {
                    Ok(limit) => return Some(Answer::Raise { limit }),
                    Err(error) => output::error(&error, false),
                },
            }
        }
    }

    async fn reply(&mut self, question: &Question, one_of_several: bool) -> Option<String> {
        let label = if one_of_several { line(&question.text) } else { "Your answer".into() };
        let how = match (question.options.is_empty(), question.multiple) {
            (true, _) => "(Enter for later):",
            (false, false) => "(a number or your own words; Enter for later):",
            (false, true) => "(numbers such as 1,3 or your own words; Enter for later):",
        };
        let text = self.line(&format!("{} {}", bold(label), dim(how))).await.filter(|text| !text.is_empty())?;
        Some(chosen(question, text))
    }
}

/// The options that a person has named by number, or else their own words.
pub fn chosen(question: &Question, text: String) -> String {
    let option = |number: &str| question.options.get(number.trim().parse::<usize>().ok()?.checked_sub(1)?).cloned();
    let chosen: Option<Vec<String>> = text.split(',').map(option).collect();
    chosen.filter(|chosen| question.multiple || chosen.len() == 1).map_or(text, |chosen| chosen.join(", "))
}
