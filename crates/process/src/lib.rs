pub use hermes_platform::process::*;
