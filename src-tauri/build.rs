use tauri_build::{AppManifest, Attributes};

/// With this manifest a window may call only what its file in `capabilities/` allows. Without one, Tauri checks nothing.
const COMMANDS: &[&str] = &[
    "call",
    "stream_open",
    "stream_next",
    "stream_close",
    "window_info",
    "listen",
    "open_window",
    "close_window",
    "quit",
    "set_scale",
    "set_title",
    "pick_folder",
    "save_diagnostics",
    "list_hosts",
    "switch_machine",
    "forget_host",
    "outdated",
    "restart",
    "call_off_restart",
    "open_link",
    "open_in_editor",
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    Ok(tauri_build::try_build(Attributes::new().app_manifest(AppManifest::new().commands(COMMANDS)))?)
}
