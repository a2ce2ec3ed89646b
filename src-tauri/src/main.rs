//! Reeve's desktop shell: windows, the tray and notifications, and a relay from each window to the supervisor.
//! It decides nothing about runs, and closing it stops none.

#[cfg(any(debug_assertions, feature = "automation"))]
mod assets;
mod attention;
mod commands;
mod environment;
mod instance;
mod layout;
mod machines;
mod notifications;
mod outside;
mod relay;
mod restart;
mod supervisor;
mod tray;
mod view;
mod waiting;
mod webview;
mod windows;

use std::process::ExitCode;
use std::sync::{Mutex, MutexGuard, PoisonError};

use reeve_client::{Home, Machine};
use reeve_contracts::{ApiError, ErrorCode, Result};
use tauri::{Manager, RunEvent};

use crate::environment::Environment;
use crate::machines::Machines;
use crate::windows::Windows;

const USAGE: &str = "\
Usage: reeve-desktop [--safe-graphics]

Opens Reeve's windows as you left them, or raises them if they are open.

  --safe-graphics  Draw without the GPU, if the window is blank or flickers
  --version        Print the version
  --help           Print this help

REEVE_HOME names the data folder. The command line is `reeve`.";

fn main() -> ExitCode {
    let mut safe_graphics = false;
    for argument in std::env::args_os().skip(1) {
        match argument.to_str() {
            Some("--safe-graphics") => safe_graphics = true,
            Some("--version" | "-V") => return say(concat!("reeve-desktop ", env!("CARGO_PKG_VERSION"))),
            Some("--help" | "-h") => return say(USAGE),
            _ => {
                eprintln!("error: unexpected argument {argument:?}\n\n{USAGE}");
                return ExitCode::from(2);
            }
        }
    }
    match Environment::prepare(safe_graphics).and_then(run) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            error.hint.inspect(|hint| eprintln!("hint: {hint}"));
            ExitCode::FAILURE
        }
    }
}

fn say(text: &str) -> ExitCode {
    println!("{text}");
    ExitCode::SUCCESS
}

fn run(environment: Environment) -> Result<()> {
    let home = Home::locate()?;
    let folder = Home::at(home.path().join("desktop"))?;
    let Some(instance) = tauri::async_runtime::block_on(instance::claim(&folder))? else { return Ok(()) };
    let here = Machine { private_variables: environment.private.clone(), ..Machine::local(home) };
    let machines = Machines::load(folder.path(), here);
    // It starts while the webview does.
    tauri::async_runtime::spawn(machines.current().warm_up());

    #[cfg(debug_assertions)]
    let context = tauri::generate_context!(assets = assets::OnDisk::locate());
    #[cfg(not(debug_assertions))]
    let context = tauri::generate_context!();
    #[cfg(all(not(debug_assertions), feature = "automation"))]
    let context = assets::if_named(context);

    let app = tauri::Builder::default()
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .manage(environment)
        .manage(machines)
        .manage(Windows::new(folder.path()))
        .invoke_handler(tauri::generate_handler![
            relay::call,
            relay::stream_open,
            relay::stream_next,
            relay::stream_close,
            commands::window_info,
            commands::listen,
            commands::open_window,
            commands::close_window,
            commands::quit,
            commands::set_scale,
            commands::set_title,
            commands::pick_folder,
            commands::save_diagnostics,
            machines::list_hosts,
            machines::switch_machine,
            machines::forget_host,
            restart::outdated,
            restart::restart,
            restart::call_off_restart,
            outside::open_link,
            outside::open_in_editor,
        ])
        .on_window_event(windows::on_event)
        .setup(|app| {
            let app = app.handle();
            windows::restore(app)?;
            tauri::async_runtime::spawn(instance.serve(app.clone()));
            tauri::async_runtime::spawn(attention::watch(app.clone()));
            Ok(())
        })
        .build(context)
        .map_err(internal)?;
    app.run(|app, event| {
        if let RunEvent::Exit = event {
            app.state::<Windows>().save();
            app.state::<Environment>().clean_up();
        }
    });
    Ok(())
}

fn internal(error: impl std::fmt::Display) -> ApiError {
    ApiError::new(ErrorCode::Internal, format!("The desktop refused: {error}"))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
