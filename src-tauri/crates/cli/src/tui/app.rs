//! What is on the screen, and how news from the supervisor changes it.

use std::time::{Duration, Instant};

use reeve_contracts::{ApiError, DiffStat, ErrorCode, Operation, OperationId};

use super::compose::{Choices, Place};
use super::editor::Editor;
use super::feed::{self, Message, Sender, Task, tell};
use super::fleet::Fleet;
use super::log::Log;
use super::offers::{Request, Step, Submit};
use super::pager::Pager;
use super::pages::{self, Tab};
use super::{keys, styled};
use crate::session::Session;
use crate::view;

/// A request cannot be allowed sooner, so that a key meant for whatever was there before does not.
const GLANCE: Duration = Duration::from_millis(400);
/// The least time between two readings of a diff, and the most between two frames.
const TICK: Duration = Duration::from_secs(1);

pub enum Mode {
    Browse,
    Help(Pager),
    Confirm(String, Request),
    Type(Prompt),
}

pub struct Prompt {
    pub label: String,
    pub editor: Editor,
    pub purpose: Purpose,
    /// The request that is under way. The text stays until it succeeds.
    pub sent: Option<u64>,
}

pub enum Purpose {
    Start(Choices),
    Step(Submit),
}

/// The run that is shown.
pub struct Watch {
    pub id: OperationId,
    number: u64,
    pub log: Log,
    pub pagers: [Pager; 5],
    /// The lines of the tabs that have to be asked for.
    pub fetched: [Option<Vec<String>>; 5],
    fetching: Option<(Stamp, Instant, Task)>,
    following: Option<Task>,
    /// The identity of what is asked, and since when that has been on the screen.
    pub asked: Option<(String, Instant)>,
    /// The end of what is asked has been on the screen.
    pub read: bool,
}

/// What a fetched tab depends on.
type Stamp = (Tab, u64, Option<DiffStat>, u64);

impl Watch {
    pub fn has_glanced(&self) -> bool {
        self.asked.as_ref().is_some_and(|(_, since)| since.elapsed() >= GLANCE)
    }
}

pub struct App {
    session: Session,
    sender: Sender,
    _state: Task,
    /// Numbers watches and requests.
    counter: u64,
    pub here: Option<Place>,
    pub fleet: Fleet,
    /// Why the supervisor cannot be reached.
    pub outage: Option<ApiError>,
    pub watch: Option<Watch>,
    pub tab: Tab,
    /// The run has the whole screen, and the arrows scroll it.
    pub opened: bool,
    pub mode: Mode,
    /// Stays until the next key.
    pub notice: String,
    pub repaint: bool,
    pub done: bool,
}

impl App {
    pub fn new(session: Session, here: Option<Place>, sender: Sender) -> Self {
        Self {
            _state: Task::start(feed::state(session.clone(), sender.clone())),
            session,
            sender,
            counter: 0,
            here,
            fleet: Fleet::default(),
            outage: None,
            watch: None,
            tab: Tab::Conversation,
            opened: false,
            mode: Mode::Browse,
            notice: String::new(),
            repaint: false,
            done: false,
        }
    }

    pub fn run(&self) -> Option<&Operation> {
        self.fleet.get(&self.watch.as_ref()?.id)
    }

    pub fn select(&mut self, id: OperationId) {
        if self.watch.as_ref().is_none_or(|watch| watch.id != id) {
            self.watch = Some(Watch {
                id,
                number: 0,
                log: Log::default(),
                pagers: Tab::ALL.map(|tab| Pager::new(tab.tails())),
                fetched: Default::default(),
                fetching: None,
                following: None,
                asked: None,
                read: false,
            });
        }
    }

    /// How long the next frame can wait.
    pub fn patience(&self) -> Duration {
        let glancing = self.watch.as_ref().is_some_and(|watch| watch.asked.is_some() && !watch.has_glanced());
        if glancing { GLANCE / 4 } else { TICK }
    }

    /// Keeps a run selected, and asks for what the screen shows of it.
    pub fn watch(&mut self) {
        if self.run().is_none() {
            (self.watch, self.opened) = (None, false);
            self.fleet.runs.first().map(|run| run.id.clone()).into_iter().for_each(|id| self.select(id));
        }
        let Some(watch) = self.watch.as_mut().filter(|_| self.outage.is_none()) else { return };
        let Some(run) = self.fleet.get(&watch.id) else { return };
        let (session, sender) = (self.session.clone(), self.sender.clone());
        if watch.following.is_none() {
            self.counter += 1;
            (watch.number, watch.log) = (self.counter, Log::default());
            let task = feed::transcript(session.clone(), run.id.clone(), watch.number, sender.clone());
            watch.following = Some(Task::start(task));
        }
        let (tab, number) = (self.tab, watch.number);
        let stamp = (tab, run.revision, self.fleet.activity.get(&run.id).and_then(|it| it.stat), watch.log.ended_calls);
        let due = watch.fetching.as_ref().is_none_or(|(last, at, task)| {
            last.0 != tab || *last != stamp && task.is_finished() && at.elapsed() >= TICK
        });
        if due && matches!(tab, Tab::Diff | Tab::Usage) {
            let (run, workspaces) = (run.clone(), self.fleet.workspaces.clone());
            let task = Task::start(async move {
                let lines = pages::fetch(&session, tab, &run, &workspaces).await;
                tell(&sender, Message::Page(number, tab, lines)).await;
            });
            watch.fetching = Some((stamp, Instant::now(), task));
        }
    }

    pub fn receive(&mut self, message: Message) {
        match message {
            Message::Input(event) => keys::handle(self, event),
            Message::Quit => self.done = true,
            Message::Update(update) => self.fleet.apply(update),
            Message::Joined(session) => {
                self.session = session;
                if self.outage.take().is_some() {
                    self.notice.clear();
                    self.watch.iter_mut().for_each(|watch| (watch.following, watch.fetching) = (None, None));
                }
            }
            Message::Lost(error) => self.outage = Some(error),
            Message::Transcript(number, page) => match (self.watch.as_mut().filter(|it| it.number == number), page) {
                (Some(watch), Ok(page)) => watch.log.push(page),
                (Some(_), Err(error)) if error.code != ErrorCode::Unavailable => self.fail(&error),
                _ => {}
            },
            Message::Page(number, tab, lines) => {
                if let Some(watch) = self.watch.as_mut().filter(|it| it.number == number) {
                    watch.fetched[tab as usize] = Some(lines.unwrap_or_else(|it| styled::lines(&view::error(&it))));
                }
            }
            Message::Reply(number, reply) => self.replied(number, reply.map(|run| *run)),
            Message::Failed(error) => self.fail(&error),
        }
    }

    fn replied(&mut self, number: u64, reply: Result<Operation, ApiError>) {
        let prompt = match &mut self.mode {
            Mode::Type(prompt) if prompt.sent == Some(number) => Some(prompt),
            _ => None,
        };
        match (reply, prompt) {
            (Ok(run), Some(Prompt { purpose: Purpose::Start(_), .. })) => {
                self.notice = run.warnings.iter().map(|it| view::warning(it)).collect::<Vec<_>>().join("\n");
                (self.mode, self.tab) = (Mode::Browse, Tab::Conversation);
                self.select(run.id.clone());
                self.fleet.offer(run);
            }
            (Ok(run), prompt) => {
                if prompt.is_some() {
                    self.mode = Mode::Browse;
                }
                self.fleet.offer(run);
            }
            (Err(error), prompt) => {
                prompt.into_iter().for_each(|prompt| prompt.sent = None);
                self.fail(&error);
            }
        }
    }

    pub fn fail(&mut self, error: &ApiError) {
        self.notice = view::error(error);
    }

    pub fn ask(&mut self, label: String, purpose: Purpose) {
        self.mode = Mode::Type(Prompt { label, editor: Editor::default(), purpose, sent: None });
    }

    pub fn take(&mut self, step: Step) {
        match step {
            Step::Confirm(question, request) => self.mode = Mode::Confirm(question, request),
            Step::Type(label, submit) => self.ask(label, Purpose::Step(submit)),
            Step::Refuse(error) => self.fail(&error),
            Step::Send(request) => {
                self.counter += 1;
                let (number, reply, sender) = (self.counter, request(self.session.clone()), self.sender.clone());
                if let Mode::Type(prompt) = &mut self.mode {
                    prompt.sent = Some(number);
                }
                tokio::spawn(async move { tell(&sender, Message::Reply(number, reply.await.map(Box::new))).await });
            }
        }
    }

    /// The task that follows the state then finds it.
    pub fn start_supervisor(&mut self) {
        let (machine, sender) = (self.session.machine.clone(), self.sender.clone());
        self.notice = "Starting the supervisor…".into();
        tokio::spawn(async move {
            if let Err(error) = Session::reach(machine, false).await {
                tell(&sender, Message::Failed(error)).await;
            }
        });
    }
}
