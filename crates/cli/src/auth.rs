//! `hermes auth`: signing in to a provider, for the servers that use its token.

use clap::Args;
use hermes_app::{App, SignInAttempt};
use hermes_protocol::{Problem, Secret, split_scopes};
use serde_json::json;

use crate::{Failure, Outcome, interruptible, output, prompts, sign_in};

#[derive(Args)]
pub struct Arguments {
    /// github, google, or a name under `auth_providers`. Without one, they are listed
    provider: Option<String>,
    /// The client ID of your own app. Its secret is asked for
    #[arg(long, value_name = "ID", requires = "provider")]
    client_id: Option<String>,
    /// A right to ask for, beside those granted before; may be repeated
    #[arg(long = "scope", value_name = "SCOPE", requires = "provider")]
    scopes: Vec<String>,
    /// Revoke the token and erase it
    #[arg(long, requires = "provider", conflicts_with_all = ["client_id", "scopes"])]
    logout: bool,
    /// Print the list as JSON
    #[arg(long, conflicts_with = "provider")]
    json: bool,
}

pub async fn run(app: &App, arguments: Arguments) -> Outcome {
    let Some(name) = &arguments.provider else {
        return interruptible(list(app, arguments.json)).await;
    };
    if arguments.logout {
        interruptible(app.sign_ins.sign_out_of_provider(name)).await??;
        output::line(&format!("Signed out of '{name}'."));
        return Ok(());
    }
    let named = arguments.scopes.iter().flat_map(|list| split_scopes(list));
    let mut scopes: Vec<String> = named.map(str::to_owned).collect();
    if scopes.is_empty() {
        scopes = app.sign_ins.usual_provider_scopes(name)?;
    }
    if let Some(id) = &arguments.client_id {
        save_client(app, name, id)?;
    }
    let attempt = begin(app, name, &scopes).await?;
    let finished = app.sign_ins.finish_with_provider(&attempt);
    let outcome = sign_in::wait_for_browser(name, &attempt, finished).await;
    if let Err(Failure::Problem(problem @ Problem::SignInRefused { .. })) = &outcome {
        return Err(Failure::Plain(format!(
            "{problem}\n  Sign in again. To change the app or its secret, add `--client-id ID`."
        )));
    }
    outcome?;
    match &app.sign_ins.missing_provider_scopes(name, &scopes).await?[..] {
        [] => Ok(()),
        missing => Err(Failure::Plain(format!(
            "{name} did not grant {}\n  Sign in again, and agree to all that it lists.",
            missing.join(", ")
        ))),
    }
}

async fn begin(app: &App, name: &str, scopes: &[String]) -> Outcome<SignInAttempt> {
    loop {
        let (callback, reason) =
            match interruptible(app.sign_ins.begin_with_provider(name, scopes)).await? {
                Err(Problem::ClientIdNeeded { redirect_uri, detail }) => (redirect_uri, detail),
                other => return Ok(other?),
            };
        let provider = app.sign_ins.auth_provider(name)?;
        let help = provider.help.as_deref().unwrap_or("Register one with the provider.");
        output::say(&format!(
            "Signing in to {name} takes an app of your own, and {reason}.\n{help}\n\
             If it asks for a callback, give {callback}"
        ));
        prompts::require(&format!(
            "Pipe the secret to `hermes config set auth_providers.{name}.client_secret`, \
             then run `hermes auth {name} --client-id ID`."
        ))?;
        let id = provider.app.client_id.map_or_else(|| prompts::text("Client ID"), Ok)?;
        save_client(app, name, &id)?;
    }
}

fn save_client(app: &App, name: &str, id: &str) -> Outcome {
    let provider = app.sign_ins.auth_provider(name)?;
    let question = match provider.app.client_secret {
        Some(_) => "Client secret (Enter keeps the saved one)",
        None if provider.needs_secret => "Client secret",
        None => "Client secret (Enter for none)",
    };
    let secret = prompts::available().then(|| prompts::hidden(question)).transpose()?;
    Ok(app.sign_ins.set_provider_client(name, id, secret.map(Secret::new).as_ref())?)
}

async fn list(app: &App, as_json: bool) {
    let mut rows = vec![["PROVIDER", "STATE", "SCOPES"].map(str::to_owned).to_vec()];
    let mut objects = Vec::new();
    for name in app.sign_ins.auth_provider_names() {
        let (state, grant, problem) = match app.sign_ins.provider_grant(&name).await {
            Ok(Some(grant)) => ("signed in", Some(grant), None),
            Ok(None) => ("not signed in", None, None),
            Err(problem) => ("error", None, Some(problem)),
        };
        let scopes = grant.as_ref().map_or(&[][..], |grant| &grant.scopes);
        objects.push(json!({
            "name": name,
            "signed_in": grant.is_some(),
            "scopes": scopes,
            "kept_in": grant.as_ref().map(|grant| &grant.kept_in),
            "problem": problem,
        }));
        output::warnings(&name, problem.iter().filter(|_| !as_json));
        rows.push(vec![name, state.to_owned(), scopes.join(" ")]);
    }
    if as_json { output::json(&objects) } else { output::table(rows.into_iter()) }
}
