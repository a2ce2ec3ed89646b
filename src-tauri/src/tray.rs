//! The tray icon: how many things wait for a person, and a menu that leads to each.

use reeve_client::Host;
use tauri::AppHandle;
use tauri::image::Image;
use tauri::menu::{MenuBuilder, MenuEvent, MenuItem};
use tauri::tray::TrayIconBuilder;

use crate::view::View;
use crate::waiting::Waiting;
use crate::windows;

const ID: &str = "reeve";
const QUIT: &str = "quit";
const MAX_LISTED: usize = 10;

/// The queue is `None` while no supervisor answers, when the count is unknown.
pub fn show(app: &AppHandle, host: Option<Host>, queue: Option<Vec<Waiting>>) {
    let handle = app.clone();
    let _ = app.run_on_main_thread(move || {
        if has_tray()
            && let Err(error) = draw(&handle, host, queue.as_deref())
        {
            eprintln!("warning: no tray icon: {error}");
        }
    });
}

fn draw(app: &AppHandle, host: Option<Host>, queue: Option<&[Waiting]>) -> tauri::Result<()> {
    let place = host.as_ref().map(|host| format!(" on {host}")).unwrap_or_default();
    let summary = match queue.map(<[_]>::len) {
        None => host.map_or("The supervisor is not running".into(), |host| format!("No link to {host}")),
        Some(0) => format!("Nothing needs you{place}"),
        Some(1) => format!("1 needs you{place}"),
        Some(count) => format!("{count} need you{place}"),
    };
    let queue = queue.unwrap_or_default();
    let mut menu = MenuBuilder::new(app).item(&MenuItem::new(app, &summary, false, None::<&str>)?);
    // An item's id is the view that it leads to.
    for wait in queue.iter().take(MAX_LISTED) {
        let text = format!("{}: {}", wait.need, wait.title.replace('&', "&&"));
        menu = menu.text(serde_json::to_string(&wait.view)?, text);
    }
    let menu = menu.separator().text(serde_json::to_string(&View::Main)?, "Open Reeve");
    let menu = menu.text(QUIT, "Quit (runs continue)").build()?;
    let icon = if queue.is_empty() { tauri::include_image!("icons/32x32.png") } else { badge(queue.len()) };
    let tray = match app.tray_by_id(ID) {
        Some(tray) => {
            // The icon goes through a file, which may fail.
            tray.set_menu(Some(menu))?;
            tray.set_icon(Some(icon))?;
            tray
        }
        None => {
            let tray = TrayIconBuilder::with_id(ID).icon(icon).menu(&menu).on_menu_event(on_click).build(app)?;
            #[cfg(target_os = "linux")]
            tauri::async_runtime::spawn_blocking(introduce);
            tray
        }
    };
    tray.set_tooltip(Some(format!("Reeve: {summary}")))
}

fn on_click(app: &AppHandle, event: MenuEvent) {
    if event.id() == QUIT {
        app.exit(0);
    } else if let Ok(view) = serde_json::from_str(event.id().as_ref()) {
        windows::raise(app, Some(view));
    }
}

/// The count, up to 99, on an amber disc. Many trays show no label beside an icon, so it is drawn into it.
fn badge(count: usize) -> Image<'static> {
    /// Five rows of three bits each, an octal digit a row.
    const DIGITS: [u16; 10] =
        [0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71111, 0o75757, 0o75717];
    const SIDE: i32 = 64;
    let digits: Vec<_> = count.min(99).to_string().bytes().map(|digit| DIGITS[usize::from(digit - b'0')]).collect();
    let dot = if digits.len() == 1 { 8 } else { 6 };
    let (left, top) = ((SIDE - (4 * digits.len() as i32 - 1) * dot) / 2, (SIDE - 5 * dot) / 2);
    let pixels = (0..SIDE * SIDE).flat_map(|index| {
        let (x, y) = (index % SIDE, index / SIDE);
        let (column, row) = ((x - left).div_euclid(dot), (y - top).div_euclid(dot));
        let digit = usize::try_from(column).ok().and_then(|column| digits.get(column / 4));
        let ink = (0..5).contains(&row)
            && column % 4 < 3
            && digit.is_some_and(|bits| (bits >> (14 - 3 * row - column % 4)) & 1 == 1);
        let cover = (32.0 - (x as f32 - 31.5).hypot(y as f32 - 31.5)).clamp(0.0, 1.0);
        if ink { [0x14, 0x16, 0x19, 0xff] } else { [0xe9, 0xb6, 0x5c, (cover * 255.0) as u8] }
    });
    Image::new_owned(pixels.collect(), SIDE as u32, SIDE as u32)
}

/// Tells the desktop of the icon. The tray's library does so too, unless it finds the desktop's watcher before its
/// own connection is ready, as it may on a busy machine: then it never does. Being told twice is harmless.
#[cfg(target_os = "linux")]
fn introduce() {
    use webkit2gtk::gio::{BusType, Cancellable, DBusCallFlags, bus_get_sync};
    use webkit2gtk::glib::variant::ToVariant;

    const WATCHER: &str = "org.kde.StatusNotifierWatcher";
    let item = format!("/org/ayatana/NotificationItem/tray_icon_tray_app_{ID}");
    // The library uses this same connection.
    let Ok(bus) = bus_get_sync(BusType::Session, Cancellable::NONE) else { return };
    let call = |to: Option<&str>, path: &str, interface: &str, method: &str, argument: &str| {
        let (arguments, flags) = ((argument,).to_variant(), DBusCallFlags::NO_AUTO_START);
        bus.call_sync(to, path, interface, method, Some(&arguments), None, flags, -1, Cancellable::NONE).is_ok()
    };
    // A watcher reads the icon at once, so it must be on the bus first.
    for _ in 0..120 {
        std::thread::sleep(std::time::Duration::from_millis(500));
        let properties = "org.freedesktop.DBus.Properties";
        if call(bus.unique_name().as_deref(), &item, properties, "GetAll", "org.kde.StatusNotifierItem") {
            call(Some(WATCHER), "/StatusNotifierWatcher", WATCHER, "RegisterStatusNotifierItem", &item);
            return;
        }
    }
}

/// Tauri loads the tray's library when it is first used, and panics if there is none.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn has_tray() -> bool {
    use std::sync::LazyLock;

    static LIBRARY: LazyLock<Option<libloading::Library>> = LazyLock::new(|| {
        // SAFETY: these are the system libraries that Tauri is about to load in the same way.
        let load = |name: &str| unsafe { libloading::Library::new(name) }.ok();
        load("libayatana-appindicator3.so.1").or_else(|| load("libappindicator3.so.1"))
    });
    LIBRARY.is_some()
}

#[cfg(not(target_os = "linux"))]
fn has_tray() -> bool {
    true
}
