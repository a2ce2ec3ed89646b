//! The baseline for start-up time and memory: one Tauri window, with default settings and a line of text.

fn main() -> tauri::Result<()> {
    // Only a benchmark's build needs a second copy of Tauri's generic code. Any other checks and lints this alone.
    if cfg!(feature = "automation") {
        tauri::Builder::default().run(tauri::generate_context!("../tests/bench/empty-window/tauri.conf.json"))?;
    }
    Ok(())
}
