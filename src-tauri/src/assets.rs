//! A debug build reads the UI from disk, so that a change to it needs a reload and no new binary.
//! A release build has it inside, and none of this code.

use std::borrow::Cow;
use std::path::{Component, Path, PathBuf};

use tauri::utils::assets::{AssetKey, AssetsIter, CspHash};

pub struct OnDisk(PathBuf);

impl OnDisk {
    /// `REEVE_UI_DIR`, or else the checkout's `ui/dist`.
    pub fn locate() -> Self {
        let built = concat!(env!("CARGO_MANIFEST_DIR"), "/../ui/dist");
        Self(std::env::var_os("REEVE_UI_DIR").unwrap_or_else(|| built.into()).into())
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
