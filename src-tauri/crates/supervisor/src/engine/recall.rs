//! What an instance is given from the project's memory.

use reeve_contracts::ProfileSpec;

use super::Run;
use crate::runtime::Prompt;

impl Run<'_> {
    pub(super) async fn with_memory(&self, prompt: Prompt, spec: &ProfileSpec, resumed: bool) -> Prompt {
        prompt
    }
}
