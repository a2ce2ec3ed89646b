//! What a page may ask of its own window.

use reeve_contracts::{ApiError, Authority, ErrorCode, Result};
use serde::Serialize;
use tauri::ipc::Channel;
use tauri::{AppHandle, Manager, State, WebviewWindow};
use tauri_plugin_dialog::DialogExt;

use crate::environment::Environment;
use crate::layout::Appearance;
use crate::relay::Link;
use crate::view::View;
use crate::waiting::plain;
use crate::windows::{self, Notice, Windows};
use crate::{internal, webview};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WindowInfo {
    view: View,
    /// `None` for this machine.
    host: Option<String>,
    authority: Vec<Authority>,
    safe_graphics: bool,
    appearance: Appearance,
}

#[tauri::command]
pub fn window_info(window: WebviewWindow, windows: State<Windows>) -> Result<WindowInfo> {
    let view = windows.with(window.label(), |open| open.placed.view.clone())?;
    let safe_graphics = window.state::<Environment>().safe_graphics;
    let host = Link::of(&window)?.supervisor.host().map(ToString::to_string);
    Ok(WindowInfo { authority: view.hello().authority, view, host, safe_graphics, appearance: windows.appearance() })
}

#[tauri::command]
pub fn listen(window: WebviewWindow, windows: State<Windows>, channel: Channel<Notice>) -> Result<()> {
    let destination = windows.with(window.label(), |open| {
        open.listener = Some(channel.clone());
        open.destination.take()
    })?;
    // It may have changed since the page asked.
    channel.send(Notice::Appearance { appearance: windows.appearance() }).map_err(internal)?;
    destination.map_or(Ok(()), |view| channel.send(Notice::Navigate { view })).map_err(internal)
}

#[tauri::command]
pub async fn open_window(app: AppHandle, view: View) -> Result<()> {
    windows::open(&app, view)
}

#[tauri::command]
pub fn close_window(window: WebviewWindow) -> Result<()> {
    window.close().map_err(internal)
}

#[tauri::command]
pub fn quit(app: AppHandle) {
    app.exit(0);
}

#[tauri::command]
pub fn set_scale(window: WebviewWindow, percent: u16) -> Result<()> {
    webview::zoom(&window, percent)
}

#[tauri::command]
pub fn set_title(window: WebviewWindow, text: String) -> Result<()> {
    let place = Link::of(&window)?.supervisor.host().map(|host| format!(" on {host}"));
    window.set_title(&(plain(&text) + &place.unwrap_or_default())).map_err(internal)
}

#[tauri::command]
pub async fn pick_folder(window: WebviewWindow) -> Result<Option<String>> {
    let (sender, chosen) = tokio::sync::oneshot::channel();
    let mut dialog = window.dialog().file().set_title("Choose a repository").set_parent(&window);
    // GTK would start among the recent files, where a typed path cannot be opened.
    if let Ok(home) = window.path().home_dir() {
        dialog = dialog.set_directory(home);
    }
    dialog.pick_folder(|folder| drop(sender.send(folder)));
    let Some(folder) = chosen.await.map_err(internal)? else { return Ok(None) };
    folder.into_path().map_err(internal)?.into_os_string().into_string().map(Some).map_err(|path| {
        ApiError::new(ErrorCode::InvalidRequest, format!("The path {} is not valid UTF-8.", path.display()))
            .hint("Rename the folder.")
    })
}

/// Writes to a file that the person chooses, on this machine. Gives its path, or `None` if they chose none.
#[tauri::command]
pub async fn save_diagnostics(window: WebviewWindow, text: String) -> Result<Option<String>> {
    let (sender, chosen) = tokio::sync::oneshot::channel();
    let mut dialog = window.dialog().file().set_title("Save diagnostics").set_parent(&window);
    if let Ok(home) = window.path().home_dir() {
        dialog = dialog.set_directory(home);
    }
    dialog.set_file_name("reeve-diagnostics.json").save_file(|file| drop(sender.send(file)));
    let Some(file) = chosen.await.map_err(internal)? else { return Ok(None) };
    let path = file.into_path().map_err(internal)?;
    std::fs::write(&path, text)?;
    Ok(Some(path.display().to_string()))
}
