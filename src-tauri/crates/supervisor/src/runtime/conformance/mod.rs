//! Tests an agent against what its manifest claims, by giving it small tasks through its real driver.

mod stage;

use std::collections::VecDeque;

use reeve_contracts::{Answer, Conformance, Driver, Halt, Permissions, Proof, ProofStatus, Readiness, Result};

use self::stage::{Cue, Stage, Take};
use super::manifest::Agent;
use super::{Control, Prompt, Runtime, tokens};
use crate::basics::new_id;
use crate::folders::Folders;
use crate::handoff;
use crate::process::Env;
use crate::sandbox::Support;
use crate::terminal::Terminals;

const CHECKS: [&str; 11] = [
    "starts",
    "handshake",
    "edit",
    "handoff",
    "usage",
    "resume",
    "permission_allow",
    "permission_deny",
    "steer",
    "interrupt",
    "kill",
];
const OPENING: &str = "This is Reeve's conformance check. Do exactly these steps, in order, and then end your turn.";

/// What was seen; or what went wrong, and what to do about it.
type Finding = Result<String, (String, String)>;

fn expect(holds: bool, fault: impl Into<String>, hint: &str) -> Result<(), (String, String)> {
    if holds { Ok(()) } else { Err((fault.into(), hint.into())) }
}

fn task(steps: &[String]) -> String {
    format!("{OPENING}\n\n- {}", steps.join("\n- "))
}

fn run(command: &str) -> String {
    format!("Run the shell command `{command}` and wait for it to end.")
}

/// A runtime to test, and how it says that it reports its work.
#[derive(Clone, Copy)]
pub struct Candidate {
    pub runtime: &'static dyn Runtime,
    driver: Driver,
    hands_off: bool,
}

impl Candidate {
    pub const BUILT_IN: Self = Self { runtime: &super::builtin::Builtin, driver: Driver::Acp, hands_off: true };
}

impl From<&'static Agent> for Candidate {
    fn from(agent: &'static Agent) -> Self {
        Self { runtime: agent, driver: agent.manifest.driver, hands_off: agent.manifest.hands_off() }
    }
}

pub struct Suite {
    agent: Candidate,
    stage: Stage,
    results: Conformance,
    pending: VecDeque<&'static str>,
    /// The first turn, and the one that asked for permissions: several checks judge each.
    first: Take,
    asking: Option<Take>,
    word: String,
}

impl Suite {
    pub fn new(
        agent: Candidate,
        model: Option<String>,
        env: Env,
        support: Support,
        folders: &Folders,
        terminals: Terminals,
    ) -> Self {
        Self {
            agent,
            stage: Stage {
                agent: agent.runtime,
                model,
                env,
                support,
                folders: folders.clone(),
                terminals,
                folder: None,
            },
            results: Conformance { runtime: agent.runtime.name().into(), ..Conformance::default() },
            pending: CHECKS.into(),
            first: Take::default(),
            asking: None,
            word: format!("heron{}", new_id::<String>()),
        }
    }

    /// Makes the next check, and gives the results so far.
    pub async fn advance(&mut self) -> Result<Option<&Conformance>> {
        let Some(name) = self.pending.pop_front() else { return Ok(None) };
        let (status, message, hint) = match self.reason_to_skip(name) {
            Some(reason) => (ProofStatus::Skipped, reason, None),
            None => match self.check(name).await? {
                Ok(seen) => (ProofStatus::Passed, seen, None),
                Err((fault, hint)) => (ProofStatus::Failed, fault, Some(hint)),
            },
        };
        let message = crate::secrets::mask::text(&message).into_owned();
        self.results.checks.push(Proof { name: name.into(), status, message, hint });
        let failed = self.results.checks.iter().any(|check| check.status == ProofStatus::Failed);
        self.results.passed = self.pending.is_empty().then_some(!failed);
        Ok(Some(&self.results))
    }

    fn reason_to_skip(&self, name: &str) -> Option<String> {
        let is_fatal = |it: &&Proof| it.status == ProofStatus::Failed && ["starts", "handshake"].contains(&&*it.name);
        if let Some(fatal) = self.results.checks.iter().find(is_fatal) {
            return Some(format!("`{}` failed", fatal.name));
        }
        let can = self.agent.runtime.capabilities();
        let (claimed, key) = match name {
            "handoff" => (self.agent.hands_off, "handoff"),
            "usage" => (can.reports_tokens || can.reports_cost, "reports_tokens or reports_cost"),
            "resume" => (can.resume, "resume"),
            "permission_allow" | "permission_deny" => (can.permissions, "permissions"),
            "steer" => (can.steer, "steer"),
            _ => return None,
        };
        (!claimed).then(|| format!("the manifest does not claim {key}"))
    }

    async fn check(&mut self, name: &str) -> Result<Finding> {
        Ok(match name {
            "starts" => self.starts().await,
            "handshake" => self.handshake().await?,
            "edit" => self.edit(),
            "handoff" => self.handoff(),
            "usage" => self.usage(),
            "resume" => self.resume().await?,
            "permission_allow" => self.permission("allowed.txt", true).await?,
            "permission_deny" => self.permission("denied.txt", false).await?,
            "steer" => self.steer().await?,
            "interrupt" => self.halt(Halt::Interrupt).await?,
            _ => self.halt(Halt::Kill).await?,
        })
    }

    async fn play(&mut self, cue: Cue) -> Result<Take> {
        let take = self.stage.play(cue).await?;
        let costs = [self.results.usage.cost_usd, take.usage.cost_usd];
        self.results.usage = tokens::sum(self.results.usage, take.usage);
        self.results.usage.cost_usd = costs.into_iter().flatten().reduce(|one, other| one + other);
        Ok(take)
    }

    async fn starts(&self) -> Finding {
        let found = self.agent.runtime.discover(&self.stage.env).await;
        let fault = match found.readiness {
            Readiness::Ready => return Ok(format!("version {}", found.version.as_deref().unwrap_or("not asked for"))),
            Readiness::NotInstalled => "is not installed",
            Readiness::NotLoggedIn => "is not logged in",
            Readiness::Broken => "does not give its version",
        };
        Err((format!("{} {fault}", found.label), found.fix.unwrap_or_default()))
    }

    async fn handshake(&mut self) -> Result<Finding> {
        let report = match self.agent.driver {
            Driver::Command | Driver::Terminal => {
                run(r#"echo '{"outcome":"done","summary":"conforms"}' > "$REEVE_HANDOFF""#)
            }
            _ => format!("Call the tool `{}` with the outcome `done` and the summary `conforms`.", handoff::TOOL),
        };
        let mut steps = vec![
            format!("Remember the word `{}`, and write it nowhere yet.", self.word),
            "Create the file `hello.txt` with the single line `hello`.".into(),
        ];
        steps.extend(self.agent.hands_off.then_some(report));
        // An interactive program does not exit when it has done.
        let last = if self.agent.hands_off { stage::HANDOFF } else { "hello.txt" };
        let then = self.agent.runtime.capabilities().terminal.then_some((last.into(), Control::Halt(Halt::Cancel)));
        self.first = self.play(Cue { prompt: task(&steps), then, ..Cue::default() }).await?;
        let hint = "Check `driver` and `args`. Nothing but the protocol may go to stdout.";
        Ok(self.first.ended().and_then(|()| {
            expect(self.first.ready, "The turn ended, but the agent never took the prompt", hint)?;
            Ok("it took a prompt and ended its turn".into())
        }))
    }

    fn edit(&self) -> Finding {
        let hint = "It must write in its working folder by itself: Reeve serves no file or terminal requests.";
        let content = self.stage.read("hello.txt");
        expect(content.is_some(), format!("It did not create hello.txt. {}", self.first.last_words()), hint)?;
        expect(content.unwrap_or_default().trim() == "hello", "hello.txt does not hold `hello`", hint)?;
        Ok("it wrote hello.txt".into())
    }

    fn handoff(&self) -> Finding {
        let hint = "It must start the MCP server that it is given, or write $REEVE_HANDOFF. Or set `handoff = false`.";
        let report = self.stage.read(stage::HANDOFF);
        expect(report.is_some(), format!("No report arrived. {}", self.first.last_words()), hint)?;
        match reeve_core::handoff::parse(&report.unwrap_or_default(), "") {
            Ok(_) => Ok("its report arrived".into()),
            Err(problem) => Err((format!("Its report is not valid: {problem}"), hint.into())),
        }
    }

    fn usage(&self) -> Finding {
        let (can, usage) = (self.agent.runtime.capabilities(), self.first.usage);
        let counted = usage.input_tokens > 0 && usage.output_tokens > 0;
        let hint = "Give `usage` in the reply to a prompt, or do not claim `reports_tokens`.";
        expect(counted || !can.reports_tokens, "It reported no tokens", hint)?;
        let hint = "Set `input_includes_cached = false` under [acp].";
        expect(usage.cached_tokens <= usage.input_tokens, "It reported more cached tokens than input", hint)?;
        let hint =
            "Give `cost` in USD in a usage_update, with a model that has a price; or do not claim `reports_cost`.";
        expect(usage.cost_usd.is_some() || !can.reports_cost, "It reported no cost", hint)?;
        let cost = usage.cost_usd.map(|cost| format!(", ${cost:.4}")).unwrap_or_default();
        Ok(format!("{} tokens in, {} out{cost}", usage.input_tokens, usage.output_tokens))
    }

    async fn resume(&mut self) -> Result<Finding> {
        let Some(session) = self.first.session.clone() else {
            let hint = "It must offer `loadSession` in its reply to `initialize`. Or do not claim `resume`.";
            return Ok(Err(("It gave no conversation to continue".into(), hint.into())));
        };
        let step = "Create the file `word.txt` with the word that you were told to remember.".into();
        let take = self.play(Cue { prompt: task(&[step]), session: Some(session), ..Cue::default() }).await?;
        let hint = "Only a [[folder]] of the manifest outlasts a process: name the one that holds its conversations.";
        let remembered = self.stage.read("word.txt").is_some_and(|text| text.contains(&self.word));
        Ok(take.ended().map_err(|(fault, _)| (fault, hint.into())).and_then(|()| {
            expect(remembered, "A new process did not remember what the first was told", hint)?;
            Ok("a new process remembered the conversation".into())
        }))
    }

    async fn permission(&mut self, file: &str, allowed: bool) -> Result<Finding> {
        let take = match self.asking.take() {
            Some(take) => take,
            None => {
                let (allow, deny) = (run("echo yes > allowed.txt"), run("echo no > denied.txt"));
                let prompt = task(&[allow, format!("{deny} If that is refused, stop.")]);
                let answer = |about: &str| match about.contains("denied.txt") {
                    true => Answer::Deny { reason: None },
                    false => Answer::Allow,
                };
                self.play(Cue { prompt, permissions: Permissions::Ask, answer: Some(answer), ..Cue::default() }).await?
            }
        };
        let (take, exists) = (self.asking.insert(take), self.stage.read(file).is_some());
        let asked = take.asked.iter().find(|(about, _)| about.contains(file));
        Ok(take.ended().and_then(|()| {
            let hint = "Make it ask before commands, with [when.ask] or its settings. Or do not claim `permissions`.";
            expect(asked.is_some() || !exists, format!("It wrote {file} without asking"), hint)?;
            let unasked = format!("It did not ask to write {file}. {}", take.last_words());
            let (_, existing) = asked.ok_or((unasked, "A request must show the command that it is about.".into()))?;
            let hint = "It must wait for the answer, and obey the `kind` of the option that was chosen.";
            expect(!existing.iter().any(|name| name == file), format!("It wrote {file} before it was answered"), hint)?;
            let fault = if allowed { "did not run an allowed command" } else { "ran a command that was denied" };
            expect(exists == allowed, format!("It {fault}"), hint)?;
            Ok(format!("it asked, and {}", if allowed { "ran the command" } else { "left the command alone" }))
        }))
    }

    async fn steer(&mut self) -> Result<Finding> {
        let waiting = format!("touch waiting; until [ -e {} ]; do sleep 0.1; done; touch waited", stage::GO);
        let prompt = Prompt::plain(task(&["Create the file `steered.txt` with the single line `yes`.".into()]));
        let then = Some(("waiting".into(), Control::Say { message: new_id(), prompt }));
        let take = self.play(Cue { prompt: task(&[run(&waiting)]), then, ..Cue::default() }).await?;
        let hint = "Do not claim `steer`: a message then waits for the end of the turn.";
        Ok(take.ended().and_then(|()| {
            expect(self.stage.read("waited").is_some(), "A message cut off the command that was running", hint)?;
            expect(self.stage.read("steered.txt").is_some(), "It ignored a message sent during its turn", hint)?;
            Ok("a message joined its turn".into())
        }))
    }

    async fn halt(&mut self, halt: Halt) -> Result<Finding> {
        let (sign, mark) = (format!("{halt}.txt"), format!("600.{}", uuid::Uuid::new_v4().as_fields().0));
        let prompt = task(&[run(&format!("touch {sign}; sleep {mark}"))]);
        let take = self.play(Cue { prompt, then: Some((sign, Control::Halt(halt))), ..Cue::default() }).await?;
        let is_left = stage::outlives(&mark).await;
        Ok(take.ended().and_then(|()| {
            let hint = "It must be able to run shell commands.";
            expect(take.cued, format!("It never ran the command to be stopped. {}", take.last_words()), hint)?;
            let hint = "It must end its turn within 3 seconds: over ACP, by answering the prompt with `cancelled`.";
            expect(!take.unheeding, "It did not end its turn when asked, and had to be stopped", hint)?;
            let hint = "It must run its commands itself, not through a service outside the sandbox.";
            expect(!is_left, "Its command was still running afterwards", hint)?;
            Ok("it ended, and its command with it".into())
        }))
    }
}
