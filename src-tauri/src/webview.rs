//! Builds a window around a webview that shows Reeve's own page and nothing else.

use reeve_contracts::{Result, Theme};
use tauri::webview::{Color, NewWindowResponse, PageLoadEvent};
use tauri::{AppHandle, Manager, Url, WebviewUrl, WebviewWindow, WebviewWindowBuilder};

use crate::internal;
use crate::layout::Placed;
use crate::machines::Machines;
use crate::view::View;
use crate::windows::{self, Windows};

pub fn build(app: &AppHandle, label: &str, placed: &Placed) -> Result<()> {
    let windows = app.state::<Windows>();
    let appearance = windows.appearance();
    let least = if let View::Terminal { .. } = placed.view { (480.0, 300.0) } else { (900.0, 600.0) };
    let page = query(app).map_or_else(WebviewUrl::default, |query| WebviewUrl::App(format!("/?{query}").into()));
    let mut builder = WebviewWindowBuilder::new(app, label, page)
        .title("Reeve")
        .inner_size(placed.size.0.max(least.0), placed.size.1.max(least.1))
        .min_inner_size(least.0, least.1)
        .prevent_overflow()
        .maximized(placed.maximized)
        .data_directory(windows.folder().join("webview"))
        .enable_clipboard_access()
        // The page takes dropped files as attachments, and never learns their paths.
        .disable_drag_drop_handler()
        .on_navigation(is_our_page)
        .on_new_window(|_, _| NewWindowResponse::Deny)
        .on_download(|_, _| false)
        .on_page_load(|window, load| {
            if load.event() == PageLoadEvent::Started {
                windows::on_new_page(&window);
            }
        });
    if matches!(appearance.theme, Theme::Dark | Theme::HighContrast) {
        // No white flash before the page has drawn.
        builder = builder.background_color(Color(0x0e, 0x10, 0x12, 0xff));
    }
    builder = match placed.position.filter(|&position| is_on_a_monitor(app, position)) {
        Some((x, y)) => builder.position(x, y),
        None => builder,
    };
    let window = builder.build().map_err(internal)?;
    #[cfg(target_os = "linux")]
    window.with_webview(|webview| tune(&webview.inner())).map_err(internal)?;
    zoom(&window, appearance.scale)
}

/// Loads the current machine's page.
pub fn load_again(window: &WebviewWindow) -> tauri::Result<()> {
    let mut url = window.url()?;
    url.set_query(query(window.app_handle()).as_deref());
    window.navigate(url)
}

/// A page reads its drafts before it can ask anything, so its address names their machine. That grants nothing.
fn query(app: &AppHandle) -> Option<String> {
    let host = app.state::<Machines>().current().host()?.to_string();
    Url::parse_with_params("tauri://localhost", [("host", host)]).ok()?.query().map(String::from)
}

pub fn zoom(window: &WebviewWindow, percent: u16) -> Result<()> {
    window.set_zoom(f64::from(percent.clamp(100, 200)) / 100.0).map_err(internal)
}

fn is_our_page(url: &Url) -> bool {
    let origin = if cfg!(windows) { ("http", Some("tauri.localhost")) } else { ("tauri", Some("localhost")) };
    (url.scheme(), url.host_str()) == origin && matches!(url.path(), "" | "/" | "/index.html")
}

/// The monitor that a window was on may have been unplugged since.
fn is_on_a_monitor(app: &AppHandle, (x, y): (f64, f64)) -> bool {
    app.available_monitors().unwrap_or_default().iter().any(|monitor| {
        let corner = monitor.position().to_logical::<f64>(monitor.scale_factor());
        let size = monitor.size().to_logical::<f64>(monitor.scale_factor());
        // A point in the title bar, by which the window can be dragged.
        (0.0..size.width).contains(&(x + 100.0 - corner.x)) && (0.0..size.height).contains(&(y + 20.0 - corner.y))
    })
}

#[cfg(target_os = "linux")]
fn tune(webview: &webkit2gtk::WebView) {
    use std::cell::Cell;
    use std::time::{Duration, Instant};

    use webkit2gtk::{CacheModel, WebContextExt, WebViewExt};

    // There is one page and no history, so a browser's caches would only take memory.
    if let Some(context) = webview.context() {
        context.set_cache_model(CacheModel::DocumentViewer);
    }
    // The supervisor has all the state, so a page that crashed can come back. One that keeps crashing is left.
    let last_crash = Cell::new(None::<Instant>);
    webview.connect_web_process_terminated(move |webview, _| {
        if last_crash.replace(Some(Instant::now())).is_none_or(|at| at.elapsed() > Duration::from_secs(10)) {
            webview.reload();
        }
    });
}
