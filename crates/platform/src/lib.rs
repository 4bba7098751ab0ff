//! What Hermes needs from the operating system.

pub mod appimage;
pub mod fs;
pub mod log;
pub mod main_thread;
pub mod process;
pub mod real_paths;
pub mod text;
pub mod time;
pub mod windows_paths;
