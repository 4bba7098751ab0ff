//! Runs work on the window's thread, which is the only one that macOS allows for some calls.

use std::sync::{OnceLock, mpsc};
use std::time::Duration;

type Work = Box<dyn FnOnce() + Send>;

static HAND_OVER: OnceLock<Box<dyn Fn(Work) + Send + Sync>> = OnceLock::new();

/// While the window quits, its thread waits for the engine and runs nothing.
const TIMEOUT: Duration = Duration::from_secs(5);

/// The window calls this once, as it starts.
pub fn hand_over_with(hand_over: impl Fn(Work) + Send + Sync + 'static) {
    HAND_OVER.get_or_init(|| Box::new(hand_over));
}

/// Waits for `work`, and gives `None` if it is not run in time. A program with no window has no
/// such thread, and runs it at once.
pub fn run<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Option<T> {
    let Some(hand_over) = HAND_OVER.get() else { return Some(work()) };
    let (done, result) = mpsc::channel();
    hand_over(Box::new(move || drop(done.send(work()))));
    result.recv_timeout(TIMEOUT).ok()
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    #[test]
    fn work_moves_to_the_windows_thread_once_there_is_one() {
        let this_thread = || thread::current().id();
        assert_eq!(run(this_thread), Some(this_thread()));

        let (queue, queued) = mpsc::channel::<Work>();
        let window = thread::spawn(move || queued.recv().unwrap()());
        hand_over_with(move |work| drop(queue.send(work)));
        assert_eq!(run(this_thread), Some(window.thread().id()));

        window.join().unwrap();
        assert_eq!(run(this_thread), None);
    }
}
