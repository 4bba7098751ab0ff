pub use hermes_platform::text::*;
