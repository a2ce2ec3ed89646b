//! What the next launch restores: `windows.json` in the shell's folder.

use std::fs;
use std::path::Path;

use reeve_contracts::{Result, Settings, Theme};
use serde::{Deserialize, Serialize};

use crate::view::View;

const FILE: &str = "windows.json";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    pub windows: Vec<Placed>,
    /// A copy of the settings, for a window that opens before the supervisor answers.
    pub appearance: Appearance,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Placed {
    pub view: View,
    /// In logical pixels, as it was before the window was maximised.
    pub size: (f64, f64),
    pub position: Option<(f64, f64)>,
    pub maximized: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Appearance {
    pub theme: Theme,
    pub scale: u16,
    pub reduced_motion: bool,
}

impl Layout {
    /// A missing or damaged file means a first launch.
    pub fn load(folder: &Path) -> Self {
        fs::read(folder.join(FILE)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
    }

    pub fn save(&self, folder: &Path) -> Result<()> {
        let draft = folder.join(FILE).with_extension("new");
        fs::write(&draft, serde_json::to_vec_pretty(self)?)?;
        Ok(fs::rename(draft, folder.join(FILE))?)
    }
}

impl Placed {
    pub fn new(view: View) -> Self {
        let size = match view {
            View::Main | View::Review { .. } => (1440.0, 900.0),
            View::Run { .. } => (1100.0, 800.0),
            View::Terminal { .. } => (900.0, 600.0),
        };
        Self { view, size, position: None, maximized: false }
    }
}

impl From<&Settings> for Appearance {
    fn from(&Settings { theme, scale, reduced_motion, .. }: &Settings) -> Self {
        Self { theme, scale, reduced_motion }
    }
}

impl Default for Appearance {
    fn default() -> Self {
        Self::from(&Settings::default())
    }
}
