//! What the browser shows when it comes back.

use std::time::Duration;

use hermes_protocol::Problem;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;

const TEMPLATE: &str = include_str!("page.html");
const SEND_TIMEOUT: Duration = Duration::from_secs(5);
const HEADERS: &str = "Content-Type: text/html; charset=utf-8\r\n\
    Content-Security-Policy: default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'\r\n\
    Cache-Control: no-store\r\n\
    Referrer-Policy: no-referrer\r\n\
    X-Content-Type-Options: nosniff\r\n\
    Connection: close\r\n";

pub enum Page {
    SignedIn { server: String },
    Failed(Problem),
    AlreadyAnswered,
    Stray,
}

impl Page {
    /// The tab may have been closed, which changes nothing about the sign-in.
    pub async fn send(self, mut browser: TcpStream) {
        let response = self.response();
        let sending = async {
            browser.write_all(response.as_bytes()).await?;
            browser.shutdown().await
        };
        let _ = tokio::time::timeout(SEND_TIMEOUT, sending).await;
    }

    fn response(self) -> String {
        let (status, tone, title, text) = match self {
            Self::SignedIn { server } => (
                "200 OK",
                "good",
                "You are signed in",
                format!("Hermes can now use {server}. You can close this tab."),
            ),
            Self::Failed(problem) => (
                "200 OK",
                "bad",
                "You are not signed in",
                format!("Go back to Hermes to try again. The cause: {problem}"),
            ),
            Self::AlreadyAnswered => (
                "200 OK",
                "plain",
                "This sign-in is over",
                "Hermes shows how it ended. You can close this tab.".into(),
            ),
            Self::Stray => (
                "400 Bad Request",
                "plain",
                "Hermes is still waiting",
                "This is not the sign-in that it waits for. Open the newest link in Hermes.".into(),
            ),
        };
        let body = TEMPLATE
            .replace("$tone", tone)
            .replace("$title", title)
            .replace("$text", &html_escape::encode_text(&text));
        format!("HTTP/1.1 {status}\r\n{HEADERS}Content-Length: {}\r\n\r\n{body}", body.len())
    }
}
