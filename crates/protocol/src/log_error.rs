//! For an error that the work can go on without.

use std::fmt::Display;
use std::panic::Location;

pub trait LogError<T> {
    /// Writes the error to the log, and drops it. `action` completes "Could not …".
    fn log_error(self, action: &str) -> Option<T>;
}

impl<T, E: Display> LogError<T> for Result<T, E> {
    #[track_caller]
    fn log_error(self, action: &str) -> Option<T> {
        let caller = Location::caller();
        self.inspect_err(|error| tracing::warn!("Could not {action}: {error} ({caller})")).ok()
    }
}
