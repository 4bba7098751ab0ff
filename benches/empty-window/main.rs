//! A Tauri window with one text box and nothing behind it: the baseline of `npm run bench`.

fn main() -> tauri::Result<()> {
    tauri::Builder::default().run(tauri::generate_context!("benches/empty-window/tauri.conf.json"))
}
