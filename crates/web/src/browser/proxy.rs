//! The browser's only way to the network: a SOCKS5 proxy that asks the guard about each connection.
//!
//! So frames, workers, sockets and redirects are all judged, at the address that is really used.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr};
use std::sync::Arc;

use hyper_util::client::proxy::matcher::Intercept;
use tokio::io::{AsyncReadExt, AsyncWriteExt, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use url::Host;

use super::events::Tabs;
use crate::guard::Route;
use crate::{Guard, ToolHost};

const VERSION: u8 = 5;
const CONNECT: u8 = 1;
const GRANTED: u8 = 0;
const REFUSED: u8 = 2;
const MAX_PROXY_REPLY_BYTES: usize = 16 << 10;

/// Dropping the future closes every connection.
pub async fn serve(listener: TcpListener, tool_host: Arc<dyn ToolHost>, tabs: Tabs) {
    let mut connections = JoinSet::new();
    while let Ok((browser, _)) = listener.accept().await {
        while connections.try_join_next().is_some() {}
        connections.spawn(relay(browser, Guard::of(&*tool_host), tabs.clone()));
    }
}

async fn relay(mut browser: TcpStream, guard: Guard, tabs: Tabs) -> io::Result<()> {
    let (host, port) = destination(&mut browser).await?;
    let server = connect(&guard, &host, port).await.map_err(|why| tabs.note(why));
    let status = if server.is_ok() { GRANTED } else { REFUSED };
    browser.write_all(&[VERSION, status, 0, 1, 0, 0, 0, 0, 0, 0]).await?;
    if let Ok(mut server) = server {
        browser.set_nodelay(true).and(server.set_nodelay(true))?;
        copy_bidirectional(&mut browser, &mut server).await?;
    }
    Ok(())
}

async fn destination(browser: &mut TcpStream) -> io::Result<(Host, u16)> {
    let unknown = || io::Error::from(io::ErrorKind::InvalidData);
    if browser.read_u8().await? != VERSION {
        return Err(unknown());
    }
    let _auth_methods = read_length_prefixed(browser).await?;
    browser.write_all(&[VERSION, 0]).await?;
    let host = match browser.read_u32().await?.to_be_bytes() {
        [VERSION, CONNECT, 0, 1] => Host::Ipv4(Ipv4Addr::from(browser.read_u32().await?)),
        [VERSION, CONNECT, 0, 4] => Host::Ipv6(Ipv6Addr::from(browser.read_u128().await?)),
        [VERSION, CONNECT, 0, 3] => {
            let name =
                String::from_utf8(read_length_prefixed(browser).await?).map_err(|_| unknown())?;
            name.parse().map(Host::Ipv6).or_else(|_| Host::parse(&name)).map_err(|_| unknown())?
        }
        _ => return Err(unknown()),
    };
    Ok((host, browser.read_u16().await?))
}

async fn read_length_prefixed(stream: &mut TcpStream) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; stream.read_u8().await?.into()];
    stream.read_exact(&mut bytes).await?;
    Ok(bytes)
}

async fn connect(guard: &Guard, host: &Host, port: u16) -> Result<TcpStream, String> {
    let scheme = if port == 80 { "http" } else { "https" };
    let server = match guard.route(scheme, host, port).await? {
        Route::Direct(addresses) => TcpStream::connect(&addresses[..]).await,
        Route::Proxied(proxy) => tunnel(&proxy, &format!("{host}:{port}")).await,
    };
    server.map_err(|error| format!("{host}:{port} did not answer: {error}."))
}

async fn tunnel(proxy: &Intercept, target: &str) -> io::Result<TcpStream> {
    let uri = proxy.uri();
    let Some(host) = uri.host().filter(|_| uri.scheme_str() == Some("http")) else {
        return Err(io::Error::other("the browser can use only an http:// proxy"));
    };
    let mut stream = TcpStream::connect(format!("{host}:{}", uri.port_u16().unwrap_or(80))).await?;
    let credentials = proxy.basic_auth().and_then(|value| value.to_str().ok());
    let credentials = credentials.map(|it| format!("Proxy-Authorization: {it}\r\n"));
    let credentials = credentials.unwrap_or_default();
    let request = format!("CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n{credentials}\r\n");
    stream.write_all(request.as_bytes()).await?;
    // A byte at a time, because what follows the head belongs to the browser.
    let mut head = Vec::new();
    while !head.ends_with(b"\r\n\r\n") && head.len() < MAX_PROXY_REPLY_BYTES {
        head.push(stream.read_u8().await?);
    }
    match String::from_utf8_lossy(&head).split_whitespace().nth(1).unwrap_or_default() {
        "200" => Ok(stream),
        status => Err(io::Error::other(format!("the proxy answered {status}"))),
    }
}
