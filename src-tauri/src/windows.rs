//! The open windows: what each shows and where it is, kept on disk for the next launch.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use reeve_contracts::{ApiError, ErrorCode, Result};
use serde::Serialize;
use tauri::ipc::Channel;
use tauri::{AppHandle, Manager, WebviewWindow, Window, WindowEvent};
use tokio::sync::Notify;

use crate::layout::{Appearance, Layout, Placed};
use crate::machines::Machines;
use crate::relay::Link;
use crate::view::View;
use crate::{lock, webview};

const MAX_WINDOWS: usize = 24;
/// Windows that close within this time of the last one were closed to quit, and come back with it.
const QUITTING: Duration = Duration::from_secs(2);

pub struct Windows {
    folder: PathBuf,
    state: Mutex<State>,
    changed: Notify,
}

/// Never call a window while holding this: the call waits for the main thread, which may be waiting for this.
#[derive(Default)]
struct State {
    /// By label.
    open: BTreeMap<String, Open>,
    closed: Vec<(Instant, Placed)>,
    appearance: Appearance,
    last_center: Option<String>,
    opened: u64,
}

pub struct Open {
    pub placed: Placed,
    pub link: Arc<Link>,
    pub listener: Option<Channel<Notice>>,
    /// Where to go as soon as the page listens.
    pub destination: Option<View>,
}

/// What the shell tells a page unasked.
#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Notice {
    Navigate { view: View },
    Appearance { appearance: Appearance },
}

impl Windows {
    pub fn new(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), state: Mutex::default(), changed: Notify::new() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn with<T>(&self, label: &str, action: impl FnOnce(&mut Open) -> T) -> Result<T> {
        let closed = || ApiError::new(ErrorCode::Unavailable, "This window is closing.");
        lock(&self.state).open.get_mut(label).map(action).ok_or_else(closed)
    }

    pub fn appearance(&self) -> Appearance {
        lock(&self.state).appearance
    }

    /// The labels of the windows whose view passes the test.
    fn showing(&self, test: impl Fn(&View) -> bool) -> Vec<String> {
        let state = lock(&self.state);
        state.open.iter().filter(|(_, open)| test(&open.placed.view)).map(|(label, _)| label.clone()).collect()
    }

    pub fn save(&self) {
        let state = lock(&self.state);
        let windows = if state.open.is_empty() {
            state.closed.iter().map(|(_, placed)| placed.clone()).collect()
        } else {
            state.open.values().map(|open| open.placed.clone()).collect()
        };
        if let Err(error) = (Layout { windows, appearance: state.appearance }).save(&self.folder) {
            eprintln!("warning: the windows' places were not saved: {error}");
        }
    }
}

/// Opens the windows of the last session, among which there is always a command center.
pub fn restore(app: &AppHandle) -> Result<()> {
    let windows = app.state::<Windows>();
    let mut layout = Layout::load(&windows.folder);
    lock(&windows.state).appearance = layout.appearance;
    layout.windows.sort_by_key(|placed| placed.view != View::Main);
    if layout.windows.first().is_none_or(|placed| placed.view != View::Main) {
        layout.windows.insert(0, Placed::new(View::Main));
    }
    for placed in layout.windows.into_iter().take(MAX_WINDOWS) {
        create(app, placed)?;
    }
    let app = app.clone();
    // Saving as things change means that a crash loses no window either.
    tauri::async_runtime::spawn(async move {
        let windows = app.state::<Windows>();
        loop {
            windows.changed.notified().await;
            tokio::time::sleep(Duration::from_millis(500)).await;
            windows.save();
        }
    });
    Ok(())
}

/// Opens a window, or raises the one that shows this run, review or terminal already.
pub fn open(app: &AppHandle, view: View) -> Result<()> {
    let twins = app.state::<Windows>().showing(|shown| *shown == view && view != View::Main);
    match twins.first() {
        Some(label) => bring_forward(app, label),
        None => drop(create(app, Placed::new(view))?),
    }
    Ok(())
}

fn create(app: &AppHandle, placed: Placed) -> Result<String> {
    let windows = app.state::<Windows>();
    let label = {
        let mut state = lock(&windows.state);
        if state.open.len() >= MAX_WINDOWS {
            return Err(ApiError::new(ErrorCode::LimitReached, format!("Reeve opens at most {MAX_WINDOWS} windows."))
                .hint("Close one first."));
        }
        state.opened += 1;
        let label = format!("{}-{}", placed.view.kind(), state.opened);
        let link = Link::new(app.state::<Machines>().current(), &placed.view);
        state.open.insert(label.clone(), Open { placed: placed.clone(), link, listener: None, destination: None });
        label
    };
    if let Err(error) = webview::build(app, &label, &placed) {
        lock(&windows.state).open.remove(&label);
        return Err(error);
    }
    windows.changed.notify_one();
    Ok(label)
}

/// Shows a view in its own window if it has one, and otherwise in the command center that was used last.
pub fn raise(app: &AppHandle, view: Option<View>) {
    let windows = app.state::<Windows>();
    if let Some(own) = windows.showing(|shown| Some(shown) == view.as_ref() && *shown != View::Main).first() {
        return bring_forward(app, own);
    }
    let centers = windows.showing(|shown| *shown == View::Main);
    let last = lock(&windows.state).last_center.clone().filter(|label| centers.contains(label));
    let center = last.or(centers.into_iter().next()).map_or_else(|| create(app, Placed::new(View::Main)), Ok);
    let Ok(label) = center else { return };
    bring_forward(app, &label);
    if let Some(view) = view {
        let _ = windows.with(&label, |open| match &open.listener {
            Some(listener) => drop(listener.send(Notice::Navigate { view })),
            None => open.destination = Some(view),
        });
    }
}

fn bring_forward(app: &AppHandle, label: &str) {
    if let Some(window) = app.get_webview_window(label) {
        // A window manager is free to refuse.
        let _ = window.unminimize().and_then(|()| window.set_focus());
    }
}

/// Closes the windows whose view passes the test. If they were the only ones, a command center takes their place.
pub fn close_all(app: &AppHandle, test: impl Fn(&View) -> bool) {
    let labels = app.state::<Windows>().showing(test);
    if !labels.is_empty() && labels.len() == app.webview_windows().len() {
        raise(app, None);
    }
    for window in labels.iter().filter_map(|label| app.get_webview_window(label)) {
        let _ = window.close();
    }
}

/// After a switch of machine. A torn-off window shows something that the new machine does not have.
pub fn start_over(app: &AppHandle) {
    close_all(app, |view| *view != View::Main);
    let centers = app.state::<Windows>().showing(|view| *view == View::Main);
    for window in centers.iter().filter_map(|label| app.get_webview_window(label)) {
        // It may be closing.
        let _ = webview::load_again(&window);
    }
}

pub fn set_appearance(app: &AppHandle, appearance: Appearance) {
    let windows = app.state::<Windows>();
    if std::mem::replace(&mut lock(&windows.state).appearance, appearance) == appearance {
        return;
    }
    windows.changed.notify_one();
    for window in app.webview_windows().values() {
        let _ = webview::zoom(window, appearance.scale);
        if let Ok(Some(listener)) = windows.with(window.label(), |open| open.listener.clone()) {
            let _ = listener.send(Notice::Appearance { appearance });
        }
    }
}

/// Releases all that the window's previous page held.
pub fn on_new_page(window: &WebviewWindow) {
    let supervisor = window.state::<Machines>().current();
    let _ = window.state::<Windows>().with(window.label(), |open| {
        open.link = Link::new(supervisor, &open.placed.view);
        open.listener = None;
    });
}

pub fn on_event(window: &Window, event: &WindowEvent) {
    let windows = window.state::<Windows>();
    match event {
        WindowEvent::Moved(_) | WindowEvent::Resized(_) => drop(measure(window)),
        WindowEvent::Focused(true) if window.label().starts_with(View::Main.kind()) => {
            return lock(&windows.state).last_center = Some(window.label().into());
        }
        WindowEvent::Destroyed => {
            let mut state = lock(&windows.state);
            let closed = state.open.remove(window.label()).map(|open| (Instant::now(), open.placed));
            state.closed.retain(|(at, _)| at.elapsed() < QUITTING);
            state.closed.extend(closed);
        }
        _ => return,
    }
    windows.changed.notify_one();
}

fn measure(window: &Window) -> tauri::Result<()> {
    if window.is_minimized()? || window.is_fullscreen()? {
        return Ok(());
    }
    let (factor, maximized) = (window.scale_factor()?, window.is_maximized()?);
    let size = window.inner_size()?.to_logical::<f64>(factor).into();
    let position = window.outer_position().ok().map(|position| position.to_logical::<f64>(factor).into());
    let _ = window.state::<Windows>().with(window.label(), |Open { placed, .. }| {
        placed.maximized = maximized;
        if !maximized {
            (placed.size, placed.position) = (size, position);
        }
    });
    Ok(())
}
