//! Runs the parsers of untrusted files, some of which panic on damaged ones.

use std::sync::Once;
use std::{panic, thread};

const THREAD_NAME: &str = "hermes-media-parser";
/// The parsers recurse as deep as a file nests, up to limits that a usual stack does not hold.
const STACK_BYTES: usize = 64 << 20;

/// The result of `parse`, or `None` if it panicked. Nothing is printed.
pub fn run<T: Send>(parse: impl FnOnce() -> T + Send) -> Option<T> {
    static SILENCE: Once = Once::new();
    SILENCE.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if thread::current().name() != Some(THREAD_NAME) {
                report(panic);
            }
        }));
    });
    thread::scope(|scope| {
        let parser = thread::Builder::new().name(THREAD_NAME.into()).stack_size(STACK_BYTES);
        parser.spawn_scoped(scope, parse).ok()?.join().ok()
    })
}
