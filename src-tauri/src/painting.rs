//! How WebKitGTK paints. It reads its flags from the environment, and the user's own are kept.

use std::path::Path;

/// Call it before any other thread exists.
pub fn suit_the_hardware() {
    if !cfg!(target_os = "linux") {
        return;
    }
    if Path::new("/proc/driver/nvidia/version").exists() {
        // That renderer paints nothing on NVIDIA's own driver.
        set_flag("WEBKIT_DISABLE_DMABUF_RENDERER");
    } else if !has_gpu() {
        // Otherwise Mesa imitates a GPU, and compiles a shader for each kind of shape.
        set_flag("WEBKIT_SKIA_ENABLE_CPU_RENDERING");
    }
}

fn has_gpu() -> bool {
    let mut nodes = std::fs::read_dir("/dev/dri").into_iter().flatten().flatten();
    let is_wsl_with_gpu = Path::new("/dev/dxg").exists();
    is_wsl_with_gpu || nodes.any(|node| node.file_name().to_string_lossy().starts_with("renderD"))
}

#[allow(unsafe_code)]
fn set_flag(name: &str) {
    if std::env::var_os(name).is_none() {
        // SAFETY: there is no other thread yet.
        unsafe { std::env::set_var(name, "1") };
    }
}
