use reeve_contracts::{Authority, Hello, OperationId, PROTOCOL, TerminalId};
use serde::{Deserialize, Serialize};

/// What a window shows. It is fixed when the window opens, and fixes what the window may do.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum View {
    Main,
    Run { operation: OperationId },
    Review { operation: OperationId },
    Terminal { terminal: TerminalId },
}

impl View {
    /// Begins the window's label, by which the files in `capabilities/` know it.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Main => "main",
            Self::Run { .. } => "run",
            Self::Review { .. } => "review",
            Self::Terminal { .. } => "terminal",
        }
    }

    pub fn hello(&self) -> Hello {
        let (authority, terminal) = match self {
            Self::Main => (Authority::ALL.to_vec(), None),
            Self::Run { .. } | Self::Review { .. } => {
                (vec![Authority::Read, Authority::Control, Authority::Decide], None)
            }
            Self::Terminal { terminal } => (vec![Authority::Terminal], Some(terminal.clone())),
        };
        Hello { protocol: PROTOCOL, client: "window".into(), authority, terminal, env: None }
    }
}
