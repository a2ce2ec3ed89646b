//! A debug build reads the UI from disk, so that a change to it needs a reload and no new binary.
//! A release build has it inside, and none of this code unless it is made for benchmarks.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use tauri::utils::assets::{AssetKey, AssetsIter, CspHash};

const UI_DIR: &str = "REEVE_UI_DIR";

pub struct OnDisk(PathBuf);

/// Lets a benchmark try a change to the UI with no new release build.
#[cfg(not(debug_assertions))]
pub fn if_named(mut context: tauri::Context) -> tauri::Context {
    if let Some(folder) = std::env::var_os(UI_DIR) {
        context.set_assets(Box::new(OnDisk(folder.into())));
    }
    context
}

#[cfg(debug_assertions)]
impl OnDisk {
    /// `REEVE_UI_DIR`, or else the checkout's `ui/dist`.
    pub fn locate() -> Self {
        let built = concat!(env!("CARGO_MANIFEST_DIR"), "/../ui/dist");
        Self(std::env::var_os(UI_DIR).unwrap_or_else(|| built.into()).into())
    }
}

impl tauri::Assets<tauri::Wry> for OnDisk {
    fn get(&self, key: &AssetKey) -> Option<Cow<'_, [u8]>> {
        let path = Path::new(key.as_ref().trim_start_matches('/'));
        if !path.components().all(|part| matches!(part, Component::Normal(_))) {
            return None;
        }
        std::fs::read(self.0.join(path)).ok().map(Cow::Owned)
    }

    fn iter(&self) -> Box<AssetsIter<'_>> {
        Box::new(std::iter::empty())
    }

    fn csp_hashes(&self, _: &AssetKey) -> Box<dyn Iterator<Item = CspHash<'_>> + '_> {
        Box::new(std::iter::empty())
    }
}
