pub use hermes_platform::appimage::*;
