//! A conversation, in no provider's format, and the file from which it comes back after a kill.
//!
//! Invariant: a tool call holds its own result. So no cut can part the two, and a call that never
//! returned still has an answer for the model.

use std::collections::HashSet;
use std::fs::{File, TryLockError};
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::config::Mode;

/// Code is denser than prose, and guessing too many tokens is the safe side.
pub const BYTES_PER_TOKEN: usize = 3;
const IMAGE_TOKENS: usize = 1600;

static CUT_OFF: LazyLock<Content> = LazyLock::new(|| {
    Content::failure(
        "This call was interrupted. It may have run in full, in part or not at all: check before you repeat it.",
    )
});

#[derive(Serialize, Deserialize, Default, Clone)]
#[serde(default)]
pub struct Content {
    pub text: String,
    pub images: Vec<Image>,
    /// Of a tool's result.
    pub failed: bool,
}

#[derive(Serialize, Deserialize, Clone, Hash)]
pub struct Image {
    pub mime: String,
    pub base64: String,
}

#[derive(Serialize, Deserialize, Default, Clone)]
#[serde(default)]
pub struct Reply {
    /// `PROVIDER/MODEL`.
    pub model: String,
    pub text: String,
    pub thinking: String,
    pub calls: Vec<Call>,
    /// What that model wants back as it sent it, such as signed reasoning. No other model is shown it.
    pub native: Value,
    /// How many tokens the conversation had with this reply, if the provider said.
    pub context: Option<u64>,
}

#[derive(Serialize, Deserialize, Default, Clone)]
#[serde(default)]
pub struct Call {
    /// Unique, and of a form that every provider takes, which a provider's own need not be.
    pub id: String,
    pub native_id: String,
    pub name: String,
    /// As the model wrote them: they may not be JSON.
    pub arguments: String,
    #[serde(skip)]
    pub result: Option<Content>,
}

#[derive(Serialize, Deserialize, Clone)]
pub struct Step {
    pub content: String,
    #[serde(default)]
    pub status: StepStatus,
}

#[derive(Serialize, Deserialize, Default, Clone, Copy)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    #[default]
    Pending,
    InProgress,
    Completed,
}

#[derive(Clone)]
pub enum Item {
    Said(Content),
    Replied(Reply),
}

/// One line of the file.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record {
    /// It waits for `Heard`, since a reply that is under way knows nothing of it.
    Said(Content),
    Heard,
    Replied(Reply),
    Returned {
        call: String,
        result: Content,
    },
    Steps(Vec<Step>),
    Plan(String),
    Mode(Mode),
    /// The recap takes the place of the first `cut` items.
    Compacted {
        recap: String,
        cut: usize,
    },
}

#[derive(Default)]
pub struct Conversation {
    pub items: Vec<Item>,
    pub unheard: Vec<Content>,
    /// All that the user has said, the objective first. Compaction leaves it alone.
    pub requests: Vec<String>,
    pub steps: Vec<Step>,
    /// The plan that was last put to a person.
    pub plan: Option<String>,
    pub mode: Option<Mode>,
    /// Folders whose own instructions are among the items.
    pub instructed: HashSet<PathBuf>,
    /// A sub-agent's has none.
    file: Option<File>,
}

impl Conversation {
    /// Opens the file for this process alone, and shows each record that it holds.
    pub fn open(path: &Path, mut show: impl FnMut(&Record)) -> io::Result<Self> {
        let file = File::options().read(true).append(true).create(true).open(path)?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(io::Error::other("another process has it open"));
        }
        let (mut conversation, mut reader) = (Self::default(), BufReader::new(&file));
        let (mut line, mut whole) = (Vec::new(), 0);
        while reader.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            let record = serde_json::from_slice(&line)
                .map_err(|error| io::Error::other(format!("it is damaged after byte {whole}: {error}")))?;
            show(&record);
            conversation.apply(record);
            whole += line.len() as u64;
            line.clear();
        }
        // A kill can leave half a line.
        file.set_len(whole)?;
        Ok(Self { file: Some(file), ..conversation })
    }

    pub fn record(&mut self, record: Record) -> io::Result<()> {
        if let Some(file) = &mut self.file {
            let (line, before) = (format!("{}\n", json!(record)), file.metadata()?.len());
            file.write_all(line.as_bytes()).inspect_err(|_| _ = file.set_len(before))?;
            // What a person said, and what the model is about to do, outlive a power cut too.
            if matches!(record, Record::Said(_) | Record::Replied(_)) {
                file.sync_data()?;
            }
        }
        self.apply(record);
        Ok(())
    }

    fn apply(&mut self, record: Record) {
        match record {
            Record::Said(content) => self.unheard.push(content),
            Record::Heard => {
                self.requests.extend(self.unheard.iter().map(|content| content.text.clone()));
                self.items.extend(self.unheard.drain(..).map(Item::Said));
            }
            Record::Replied(reply) => self.items.push(Item::Replied(reply)),
            Record::Returned { call, result } => {
                if let Some(Item::Replied(reply)) = self.items.last_mut()
                    && let Some(call) = reply.calls.iter_mut().find(|it| it.id == call)
                {
                    call.result = Some(result);
                }
            }
            Record::Steps(steps) => self.steps = steps,
            Record::Plan(plan) => self.plan = Some(plan),
            Record::Mode(mode) => self.mode = Some(mode),
            Record::Compacted { recap, cut } => {
                self.items.splice(..cut.min(self.items.len()), [Item::Said(recap.into())]);
                self.instructed.clear();
                for item in &mut self.items {
                    // Both the count and a signature are of a conversation that is no more.
                    if let Item::Replied(reply) = item {
                        (reply.context, reply.native) = (None, Value::Null);
                    }
                }
            }
        }
    }

    /// The provider's last count, and a guess at what came since. `fixed` guesses at the prompt and the tools.
    pub fn tokens(&self, fixed: usize) -> usize {
        let mut since = 0;
        for item in self.items.iter().rev() {
            if let Item::Replied(Reply { context: Some(counted), calls, .. }) = item {
                return since + *counted as usize + calls.iter().map(|call| call.result().tokens()).sum::<usize>();
            }
            since += item.tokens();
        }
        since + fixed
    }
}

impl Item {
    pub fn tokens(&self) -> usize {
        match self {
            Self::Said(content) => content.tokens(),
            Self::Replied(reply) => {
                reply.bytes() / BYTES_PER_TOKEN + reply.calls.iter().map(|it| it.result().tokens()).sum::<usize>()
            }
        }
    }
}

impl Reply {
    /// Of all that the model wrote.
    pub fn bytes(&self) -> usize {
        self.text.len() + self.thinking.len() + self.calls.iter().map(|it| it.arguments.len()).sum::<usize>()
    }
}

impl Content {
    pub fn failure(text: impl Into<String>) -> Self {
        Self { text: text.into(), images: Vec::new(), failed: true }
    }

    fn tokens(&self) -> usize {
        self.text.len() / BYTES_PER_TOKEN + self.images.len() * IMAGE_TOKENS
    }
}

impl From<String> for Content {
    fn from(text: String) -> Self {
        Self { text, ..Self::default() }
    }
}

impl Call {
    pub fn new(native_id: &str, name: &str) -> Self {
        let id = format!("call_{}", crate::new_id());
        Self { id, native_id: native_id.into(), name: name.into(), ..Self::default() }
    }

    pub fn result(&self) -> &Content {
        self.result.as_ref().unwrap_or(&CUT_OFF)
    }

    pub fn parse(&self) -> serde_json::Result<Value> {
        let arguments = if self.arguments.trim().is_empty() { "{}" } else { &self.arguments };
        serde_json::from_str(arguments).map(Value::Object)
    }

    /// Always an object: providers refuse a history that holds anything else.
    pub fn input(&self) -> Value {
        self.parse().unwrap_or_else(|_| json!({}))
    }
}
