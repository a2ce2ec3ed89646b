//! What every driver derives from a launch.

use std::path::{Path, PathBuf};
use std::time::Duration;

use reeve_contracts::{ApiError, ErrorCode, McpServer, Result};

use super::cli::Cli;
use super::edits::read_within;
use super::{Launch, Prompt};
use crate::equipment::servers;
use crate::sandbox::bridge::Bridge;
use crate::{handoff, internal};

/// Larger images are refused by the model APIs. The agent still has their paths.
const MAX_IMAGE: u64 = 3 << 20;
const MAX_REPOSITORY_INSTRUCTIONS: usize = 64 << 10;
const IMAGE_TYPES: &[(&str, &str)] = &[
    ("gif", "image/gif"),
    ("jpeg", "image/jpeg"),
    ("jpg", "image/jpeg"),
    ("png", "image/png"),
    ("webp", "image/webp"),
];

/// A tool of Reeve's may wait this long for a person.
pub const TOOL_TIMEOUT: Duration = Duration::from_secs(7 * 24 * 60 * 60);

/// The program and the arguments of an instance's MCP server.
pub type ReportServer = (String, [String; 3]);

/// Read-only files, visible inside the sandbox.
pub struct PromptFiles {
    pub objective: PathBuf,
    pub instructions: PathBuf,
}

impl Launch {
    pub(super) fn command(&self) -> Result<&str> {
        self.spec.command.as_deref().filter(|command| !command.trim().is_empty()).ok_or_else(|| {
            ApiError::new(ErrorCode::InvalidConfig, "This profile has no command to run")
                .hint("Edit the profile, and give it a command line.")
        })
    }

    /// Also names them in the environment. An argument or a variable could hold only 128 KiB.
    pub(super) fn write_prompt_files(&mut self) -> Result<PromptFiles> {
        let folder = self.state.join("prompt");
        let files =
            PromptFiles { objective: folder.join("objective.md"), instructions: folder.join("instructions.md") };
        std::fs::create_dir_all(&folder)?;
        std::fs::write(&files.objective, &self.prompt.text)?;
        std::fs::write(&files.instructions, &self.spec.instructions)?;
        self.sandbox = self.sandbox.clone().read_only(&folder);
        self.env = (self.env.clone())
            .with("REEVE_OBJECTIVE_FILE", files.objective.to_string_lossy())
            .with("REEVE_INSTRUCTIONS_FILE", files.instructions.to_string_lossy());
        Ok(files)
    }

    /// Also makes its program visible in the sandbox.
    pub(super) fn report_server(&mut self) -> Result<ReportServer> {
        let program = crate::internal::installed_at();
        self.sandbox = self.sandbox.clone().read_only(&program);
        self.spec.instructions += &format!("\n\nBefore you end your turn, report with the {} tool.", handoff::TOOL);
        let file = self.env.get(handoff::VARIABLE).unwrap_or_default();
        Ok((program.to_string_lossy().into(), [internal::WORD, "mcp", file].map(String::from)))
    }

    /// Its profile's MCP servers, with their secrets filled in. They must go nowhere but down a pipe.
    pub(super) fn servers(&self) -> Result<Vec<McpServer>> {
        self.kit.servers.iter().map(|server| servers::resolve(server, &self.env)).collect()
    }

    /// Shell commands that drop what the agent's own commands must not get.
    pub(super) fn unsetting(&self) -> String {
        let names = self.withheld.iter().filter(|name| crate::secrets::check_name(name).is_ok());
        names.map(|name| format!("unset {name}\n")).collect()
    }

    /// Keep it for as long as the CLI runs.
    pub(super) fn reach_model(&mut self, cli: &Cli) -> Result<Option<Bridge>> {
        let urls = (cli.endpoints)(&self.env);
        self.sandbox.is_offline().then(|| self.sandbox.bridge_to(&urls, &mut self.env)).transpose()
    }

    /// A CLI that is told to distrust a repository's hooks and servers drops its instruction file with them.
    /// This adds the first of `names` that exists to the profile's instructions.
    pub(super) fn add_repository_instructions(&mut self, names: &[&str]) {
        let work = self.sandbox.work();
        let Some((name, text)) = names.iter().find_map(|name| Some((name, read_within(work, Path::new(name))?))) else {
            return;
        };
        let text = &text[..text.floor_char_boundary(MAX_REPOSITORY_INSTRUCTIONS)];
        self.spec.instructions += &format!(
            "\n\nThe repository's own instructions follow, from {name}. Read the files that they include with @, \
             and any file of that name in a folder where you work.\n\n{text}"
        );
    }
}

impl Prompt {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), attachments: Vec::new() }
    }

    /// The attachments that a model can look at, each with its media type.
    pub(super) fn images(&self) -> impl Iterator<Item = (&Path, &'static str)> {
        self.attachments.iter().filter_map(|path| {
            let extension = path.extension()?;
            let (_, media_type) = IMAGE_TYPES.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known))?;
            (path.metadata().ok()?.len() <= MAX_IMAGE).then_some((path.as_path(), *media_type))
        })
    }
}
