//! The list of installed models. It is a file, since the model server reads it too and has no database.

use std::path::Path;

use reeve_contracts::{LocalModel, ModelKind, Result};
use serde::{Deserialize, Serialize};

use crate::folders::{read_regular, write_atomically};

const FILE: &str = "models.json";

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Registry {
    pub models: Vec<LocalModel>,
    /// Removed by the user, so not to be taken up from the cache again unasked.
    #[serde(default)]
    pub declined: Vec<ModelKind>,
}

/// The models of a data folder.
pub fn installed_models(root: &Path) -> Vec<LocalModel> {
    Registry::load(root).checked()
}

impl Registry {
    pub fn load(root: &Path) -> Self {
        let Some(text) = read_regular(&root.join(FILE)) else { return Self::default() };
        serde_json::from_str(&text).unwrap_or_else(|error| {
            tracing::warn!("{FILE} is damaged, so its models must be added again: {error}");
            Self::default()
        })
    }

    pub fn save(&self, root: &Path) -> Result<()> {
        Ok(write_atomically(&root.join(FILE), &serde_json::to_vec_pretty(self)?)?)
    }

    /// With `missing` as it is now.
    pub fn checked(&self) -> Vec<LocalModel> {
        let missing = |model: &LocalModel| match model.kind {
            ModelKind::Chat => !Path::new(&model.path).is_file(),
            _ => !super::offered::ENCODER_FILES.iter().all(|file| Path::new(&model.path).join(file).is_file()),
        };
        self.models.iter().map(|model| LocalModel { missing: missing(model), ..model.clone() }).collect()
    }
}
