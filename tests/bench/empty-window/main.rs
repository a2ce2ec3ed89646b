//! The baseline for start-up time and memory: one Tauri window, with default settings and a line of text.

fn main() -> tauri::Result<()> {
    tauri::Builder::default().run(tauri::generate_context!("../tests/bench/empty-window/tauri.conf.json"))
}
