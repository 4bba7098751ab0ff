//! A Tauri window with one text box and nothing behind it: the baseline of `npm run bench`.

// It paints the way ours does, or the ratios would measure WebKit's switches.
#[path = "../../src-tauri/src/painting.rs"]
mod painting;

fn main() -> tauri::Result<()> {
    painting::suit_the_hardware();
    tauri::Builder::default().run(tauri::generate_context!("benches/empty-window/tauri.conf.json"))
}
