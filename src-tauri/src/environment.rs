//! The variables through which WebKit is configured.

use std::env;

use reeve_contracts::{ApiError, ErrorCode, Result};

/// Each lets another program drive the windows, and so approve and land.
const REMOTE_CONTROL: [&str; 3] =
    ["TAURI_WEBVIEW_AUTOMATION", "WEBKIT_INSPECTOR_SERVER", "WEBKIT_INSPECTOR_HTTP_SERVER"];
const NO_GPU: [&str; 2] = ["WEBKIT_DISABLE_DMABUF_RENDERER", "WEBKIT_DISABLE_COMPOSITING_MODE"];
const SANDBOX: &str = "WEBKIT_FORCE_SANDBOX";

pub struct Environment {
    /// Variables that are meant for this process alone. No program that it starts gets them.
    pub private: Vec<&'static str>,
    pub safe_graphics: bool,
}

impl Environment {
    /// Must run before any thread starts.
    #[allow(unsafe_code)]
    pub fn prepare(safe_graphics: bool) -> Result<Self> {
        if cfg!(target_os = "linux") && ["DISPLAY", "WAYLAND_DISPLAY"].iter().all(|name| env::var_os(name).is_none()) {
            return Err(ApiError::new(ErrorCode::Unavailable, "There is no display to open a window on.")
                .hint("The `reeve` command works in any terminal: try `reeve demo`."));
        }
        let mut ours = vec![SANDBOX];
        if safe_graphics {
            // A value of the user's own stands.
            ours.extend(NO_GPU.into_iter().filter(|name| env::var_os(name).is_none()));
        }
        // SAFETY: the process has one thread.
        unsafe {
            ours.iter().for_each(|name| env::set_var(name, "1"));
            if !cfg!(any(debug_assertions, feature = "automation")) {
                REMOTE_CONTROL.iter().for_each(|name| env::remove_var(name));
            }
        }
        Ok(Self {
            private: [&ours[..], &REMOTE_CONTROL].concat(),
            safe_graphics: NO_GPU.iter().any(|name| env::var_os(name).is_some_and(|value| value != "0")),
        })
    }
}
