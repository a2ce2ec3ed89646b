//! The variables through which WebKit is configured.

use std::env;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use reeve_contracts::{ApiError, ErrorCode, Result};
use tempfile::TempDir;

/// Each lets another program drive the windows, and so approve and land.
const REMOTE_CONTROL: [&str; 3] =
    ["TAURI_WEBVIEW_AUTOMATION", "WEBKIT_INSPECTOR_SERVER", "WEBKIT_INSPECTOR_HTTP_SERVER"];
const NO_GPU: [&str; 2] = ["WEBKIT_DISABLE_DMABUF_RENDERER", "WEBKIT_DISABLE_COMPOSITING_MODE"];
const SANDBOX: &str = "WEBKIT_FORCE_SANDBOX";
const RUNTIME: &str = "XDG_RUNTIME_DIR";

pub struct Environment {
    /// Variables that are meant for this process alone. No program that it starts gets them.
    pub private: Vec<&'static str>,
    pub safe_graphics: bool,
    runtime: Option<TempDir>,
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
        if safe_graphics || lacks_gpu() {
            // A value of the user's own stands.
            ours.extend(NO_GPU.into_iter().filter(|name| env::var_os(name).is_none()));
        }
        // With no folder of the session's for its sockets, WebKit tries the home folder, and aborts if its sandbox
        // cannot mount that.
        let needed = cfg!(target_os = "linux") && env::var_os(RUNTIME).is_none();
        let mut folder = tempfile::Builder::new();
        folder.prefix("reeve-desktop-").permissions(Permissions::from_mode(0o700));
        let runtime = needed.then(|| folder.tempdir_in("/tmp")).transpose()?;
        // SAFETY: the process has one thread.
        unsafe {
            ours.iter().for_each(|name| env::set_var(name, "1"));
            if let Some(runtime) = &runtime {
                env::set_var(RUNTIME, runtime.path());
                ours.push(RUNTIME);
            }
            if !cfg!(any(debug_assertions, feature = "automation")) {
                REMOTE_CONTROL.iter().for_each(|name| env::remove_var(name));
            }
        }
        Ok(Self {
            private: [&ours[..], &REMOTE_CONTROL].concat(),
            safe_graphics: NO_GPU.iter().any(|name| env::var_os(name).is_some_and(|value| value != "0")),
            runtime,
        })
    }

    /// Tauri exits without dropping anything.
    pub fn clean_up(&self) {
        if let Some(runtime) = &self.runtime {
            let _ = std::fs::remove_dir_all(runtime);
        }
    }
}

/// With no GPU, WebKit still composites through OpenGL, emulated at several times the cost of plain drawing.
fn lacks_gpu() -> bool {
    // Render nodes, NVIDIA's own driver, and WSL.
    let mut nodes = std::fs::read_dir("/dev/dri").into_iter().flatten().flatten();
    cfg!(target_os = "linux")
        && !nodes.any(|node| node.file_name().as_encoded_bytes().starts_with(b"renderD"))
        && !["/dev/nvidiactl", "/dev/dxg"].iter().any(|device| Path::new(device).exists())
}
