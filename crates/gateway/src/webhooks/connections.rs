//! Serves the port, with limits that keep silent senders from using up the gateway's descriptors.

use std::collections::HashMap;
use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::{Extension, Router};
use hermes_protocol::DropReason;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use parking_lot::Mutex;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{AbortHandle, JoinSet};
use tokio_util::sync::CancellationToken;

use super::drops::DropCounter;

/// At this many, a new connection takes the place of one that has stalled, or waits for its turn.
const MAX_CONNECTIONS: usize = 128;
/// A request that has not arrived whole after this long counts as stalled.
const STALL_TIME: Duration = Duration::from_secs(1);
const HEADERS_TIMEOUT: Duration = Duration::from_secs(5);
const RETRY_DELAY: Duration = Duration::from_millis(50);

/// How far a connection's request has come. Each request gets it as an extension.
#[derive(Clone)]
pub struct Progress(Arc<Mutex<Stage>>);

#[derive(Clone, Copy)]
pub enum Stage {
    /// It has waited for its sender since then.
    Receiving(Instant),
    Saving,
    /// It was refused before its body was read, so nothing is lost by closing it.
    Refused,
}

impl Progress {
    pub fn enter(&self, stage: Stage) {
        *self.0.lock() = stage;
    }
}

struct Connection {
    peer: IpAddr,
    progress: Progress,
    task: AbortHandle,
}

/// Returns when `closing` has fired and the requests under way are answered. Dropping the future
/// cuts them off.
pub async fn serve(
    listener: TcpListener,
    router: Router,
    drops: &DropCounter,
    closing: CancellationToken,
) {
    let mut tasks = JoinSet::new();
    let mut open: Vec<Connection> = Vec::new();
    let accept_all = async {
        loop {
            let Ok((stream, address)) = listener.accept().await else {
                // With no descriptor left, it would fail again at once.
                tokio::time::sleep(RETRY_DELAY).await;
                continue;
            };
            while !make_room(&mut open, drops) {
                let _ = tokio::time::timeout(RETRY_DELAY, tasks.join_next()).await;
            }
            while tasks.try_join_next().is_some() {}
            let progress = Progress(Arc::new(Mutex::new(Stage::Receiving(Instant::now()))));
            let router = router.clone().layer(Extension(progress.clone()));
            let task = tasks.spawn(answer(stream, router, closing.clone()));
            open.push(Connection { peer: address.ip(), progress, task });
        }
    };
    closing.run_until_cancelled(accept_all).await;
    drop(listener);
    while tasks.join_next().await.is_some() {}
}

/// Returns whether there is room for one more. If need be it closes a connection that is refused or
/// has stalled, and chooses among those of the sender that has the most.
fn make_room(open: &mut Vec<Connection>, drops: &DropCounter) -> bool {
    open.retain(|connection| !connection.task.is_finished());
    if open.len() < MAX_CONNECTIONS {
        return true;
    }
    let mut counts = HashMap::<IpAddr, usize>::new();
    open.iter().for_each(|connection| *counts.entry(connection.peer).or_default() += 1);
    let most = counts.values().max().copied();
    let rank = |(index, connection): (usize, &Connection)| match *connection.progress.0.lock() {
        Stage::Refused => Some((Duration::MAX, index)),
        Stage::Receiving(since) if Some(counts[&connection.peer]) == most => {
            Some((since.elapsed(), index))
        }
        Stage::Receiving(_) | Stage::Saving => None,
    };
    let stalled = open.iter().enumerate().filter_map(rank).max();
    let Some((wait, index)) = stalled.filter(|(wait, _)| *wait >= STALL_TIME) else { return false };
    open.swap_remove(index).task.abort();
    if wait < Duration::MAX {
        drops.add("", DropReason::Incomplete);
    }
    true
}

async fn answer(stream: TcpStream, router: Router, closing: CancellationToken) {
    let mut connection = pin!(
        http1::Builder::new()
            // An idle connection could be closed for room just as its sender uses it again.
            .keep_alive(false)
            .timer(TokioTimer::new())
            .header_read_timeout(HEADERS_TIMEOUT)
            .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router))
    );
    if closing.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}
