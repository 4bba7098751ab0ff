//! `hermes mcp login` and `logout`, and the wait that every sign-in shares.
//! The browser opens only when the user presses Enter.

use hermes_app::{App, SignInAttempt};
use hermes_protocol::{Problem, Secret, SignInLink, TokenStorage};

use crate::{Failure, Outcome, interruptible, output, piped, prompts};

pub async fn login(app: &App, name: &str) -> Outcome {
    let attempt = begin(app, name).await?;
    wait_for_browser(name, &attempt, app.sign_ins.finish(name, &attempt)).await
}

pub async fn logout(app: &App, name: &str) -> Outcome {
    if let Some(provider) = app.sign_ins.provider_of_server(name) {
        return Err(Failure::Plain(format!(
            "'{name}' has no sign-in of its own: it uses the one to {provider}\n  \
             `hermes auth {provider} --logout` ends that, for every server."
        )));
    }
    interruptible(app.sign_ins.sign_out(name)).await??;
    output::line(&format!("Signed out of '{name}'."));
    Ok(())
}

/// Shows the link, takes Enter or a pasted address until `finished`, and says where the token is.
pub async fn wait_for_browser(
    name: &str,
    attempt: &SignInAttempt,
    finished: impl Future<Output = Result<TokenStorage, Problem>>,
) -> Outcome {
    let link = attempt.link();
    explain(name, &link);
    let mut lines = piped::lines();
    let mut finished = std::pin::pin!(interruptible(finished));
    let place = loop {
        tokio::select! {
            place = &mut finished => break place??,
            Some(Ok(line)) = lines.recv() => handle_line(line.trim(), &link, |url| attempt.paste(url)),
        }
    };
    output::line(&format!("Signed in to '{name}'. {}", hermes_wording::setup::token_place(&place)));
    Ok(())
}

async fn begin(app: &App, name: &str) -> Outcome<SignInAttempt> {
    let (redirect_uri, detail) = match interruptible(app.sign_ins.begin(name)).await? {
        Err(Problem::ClientIdNeeded { redirect_uri, detail }) if prompts::available() => {
            (redirect_uri, detail)
        }
        other => return Ok(other?),
    };
    output::say(&format!(
        "The service wants an app of your own ({detail}).\nRegister one with the callback {redirect_uri}"
    ));
    let client_id = prompts::text("Client ID")?;
    let secret = Secret::new(prompts::hidden("Client secret (Enter for none)")?);
    let port = url::Url::parse(&redirect_uri).ok().and_then(|uri| uri.port());
    app.sign_ins.set_oauth_client(name, &client_id, Some(&secret), port)?;
    Ok(interruptible(app.sign_ins.begin(name)).await??)
}

pub fn explain(name: &str, link: &SignInLink) {
    let url = &link.url;
    output::say(&format!("To sign in to '{name}', open:\n\n{url}\n"));
    output::say(&match (link.over_ssh, prompts::available()) {
        (true, _) => over_ssh(link),
        (false, true) => {
            "Press Enter to open it in your browser, or paste the address that it returns to."
                .into()
        }
        (false, false) => "Waiting for the browser to return, or for its address on stdin.".into(),
    });
}

pub fn over_ssh(link: &SignInLink) -> String {
    let port = link.callback_port;
    format!(
        "The browser will return to port {port} of this machine. Either forward it from yours:\n  \
             ssh -N -L {port}:127.0.0.1:{port} USER@HOST\n\
             or paste here the address of the page that fails to load."
    )
}

pub fn handle_line(line: &str, link: &SignInLink, paste: impl FnOnce(&str) -> Result<(), Problem>) {
    if !line.is_empty() {
        paste(line).unwrap_or_else(|problem| output::error(&problem));
    } else if prompts::available() && !link.over_ssh {
        open_in_browser(link).unwrap_or_else(|problem| output::error(&problem));
    }
}

pub fn open_in_browser(link: &SignInLink) -> Result<(), Problem> {
    hermes_platform::process::open_with_system(&link.url).map_err(|error| Problem::OpenFailed {
        target: "The link".into(),
        detail: error.to_string(),
    })
}
