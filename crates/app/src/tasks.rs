//! Running work in the background.

use hermes_protocol::blocking;
use tokio::runtime::Handle;
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;
use tokio_util::task::TaskTracker;

#[derive(Clone)]
pub struct Tasks {
    tracker: TaskTracker,
    pub runtime: Handle,
}

impl Tasks {
    /// Must be called inside a tokio runtime.
    pub fn current() -> Self {
        Self { tracker: TaskTracker::new(), runtime: Handle::current() }
    }

    /// The program waits for this work before it ends.
    pub fn spawn<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> JoinHandle<T> {
        self.tracker.spawn_on(work, &self.runtime)
    }

    pub fn is_shutting_down(&self) -> bool {
        self.tracker.is_closed()
    }

    pub async fn shutdown(&self) {
        self.tracker.close();
        self.tracker.wait().await;
    }
}

/// Runs at most `THREADS` pieces of blocking work at once. A reply may hold hundreds of calls, and
/// a waiting thread for each of them would cost memory that is never given back.
pub struct BlockingQueue<const THREADS: usize>(Semaphore);

impl<const THREADS: usize> Default for BlockingQueue<THREADS> {
    fn default() -> Self {
        Self(Semaphore::new(THREADS))
    }
}

impl<const THREADS: usize> BlockingQueue<THREADS> {
    pub async fn run<T: Send + 'static>(&self, work: impl FnOnce() -> T + Send + 'static) -> T {
        let _permit = self.0.acquire().await;
        blocking(work).await
    }
}
