use hermes_protocol::{OAuthSettings, Problem, Secret};
use serde_json::{Value, json};

use crate::rig::{Rig, free_port, redirect_of, sign_in, token, visit};

const SECRET: &str = "s3:cr+et/é";

fn own_app(port: u16, method: &str) -> (Value, OAuthSettings) {
    let callback = format!("http://localhost:{port}/callback");
    let app = json!({"client_id": "mine", "client_secret": SECRET, "redirect_uris": [callback]});
    let settings = OAuthSettings {
        client_id: Some("mine".into()),
        client_secret: Some(Secret::new(SECRET)),
        redirect_host: Some("localhost".into()),
        redirect_port: Some(port),
        ..Default::default()
    };
    (json!({"apps": [app], "authMethod": method}), settings)
}

#[tokio::test]
async fn we_register_as_a_native_app_under_our_own_name() {
    let rig = Rig::start(json!({})).await;
    let port = rig.account().begin(None).await.unwrap().link().callback_port;
    let expected = json!({
        "client_name": "Hermes Desktop",
        "application_type": "native",
        "redirect_uris": [format!("http://127.0.0.1:{port}/callback")],
        "grant_types": ["authorization_code", "refresh_token"],
        "response_types": ["code"],
        "token_endpoint_auth_method": "none",
        "scope": "read",
    });
    assert_eq!(rig.seen("registrations").await, [expected]);
}

#[tokio::test]
async fn a_refused_registration_asks_for_a_client_id_and_tries_no_other_name() {
    let port = free_port(21000);
    for (registration, detail, names) in [
        (
            "refused",
            "registration was refused: Approved apps only (access_denied)",
            json!(["Hermes Desktop"]),
        ),
        ("none", "@ does not let apps register themselves", json!([])),
    ] {
        let rig = Rig::start(json!({"registration": registration})).await;
        let settings = OAuthSettings { redirect_port: Some(port), ..Default::default() };
        let expected = Problem::ClientIdNeeded {
            redirect_uri: format!("http://127.0.0.1:{port}/callback"),
            detail: detail.replace('@', &rig.origin),
        };
        assert_eq!(rig.account_with(settings).begin(None).await.err(), Some(expected));
        assert_eq!(rig.sent("registrations", "client_name").await, names);
    }
}

#[tokio::test]
async fn own_apps_with_no_port_set_start_at_the_offered_one_and_do_not_collide() {
    let rig = Rig::start(json!({"registration": "none"})).await;
    let Err(Problem::ClientIdNeeded { redirect_uri, .. }) = rig.account().begin(None).await else {
        panic!("a client ID should be needed");
    };
    assert_eq!(redirect_uri, "http://127.0.0.1:27890/callback");

    let account =
        rig.account_with(OAuthSettings { client_id: Some("mine".into()), ..Default::default() });
    let mut waiting = Vec::new();
    for _ in 0..6 {
        waiting.push(account.begin(None).await.unwrap());
    }
    assert!((27890..=27894).contains(&waiting[0].link().callback_port));
}

#[tokio::test]
async fn a_metadata_document_is_the_client_id_where_the_service_takes_one() {
    let document = "https://app.example/client.json";
    let port = free_port(21700);
    let app = json!({"client_id": document, "redirect_uris": [format!("http://127.0.0.1:{port}/callback")]});
    let rig = Rig::start(json!({"apps": [app]})).await;
    let account = rig.account_with(OAuthSettings {
        client_metadata_url: Some(document.into()),
        redirect_port: Some(port),
        ..Default::default()
    });
    for taken in [true, false] {
        rig.set(json!({"metadata": {"client_id_metadata_document_supported": taken}})).await;
        sign_in(&account, None).await.unwrap();
    }
    assert_eq!(rig.sent("exchanges", "client_id").await, json!([document, "client-1"]));
}

#[tokio::test]
async fn a_client_that_the_service_has_forgotten_is_registered_afresh() {
    // With and without a refresh that could reveal it beforehand.
    for refresh in ["rotate", "none"] {
        let (rig, account) = Rig::signed_in(json!({"refresh": refresh})).await;
        rig.run("forgetClients").await;
        rig.run("expireTokens").await;
        assert_eq!(account.renew(&token(&account).await).await, Ok(None));

        sign_in(&account, None).await.unwrap();

        rig.assert_works(&token(&account).await).await;
        assert_eq!(rig.sent("exchanges", "client_id").await, json!(["client-1", "client-2"]));
    }
}

#[tokio::test]
async fn nothing_carries_over_to_a_new_issuer() {
    let rig = Rig::start(json!({"issuerPath": "/old"})).await;
    let account = rig.account();
    sign_in(&account, Some("Bearer scope=old")).await.unwrap();
    rig.set(json!({"issuerPath": "/new"})).await;

    assert_eq!(account.renew(&token(&account).await).await, Ok(None));
    sign_in(&account, None).await.unwrap();

    rig.assert_works(&token(&account).await).await;
    assert_eq!(rig.seen("refreshes").await.len(), 0);
    assert_eq!(rig.sent("exchanges", "client_id").await, json!(["client-1", "client-2"]));
}

#[tokio::test]
async fn an_own_app_returns_to_its_fixed_port_on_either_family() {
    let has_ipv6 = std::net::TcpListener::bind("[::1]:0").is_ok();
    let second = if has_ipv6 { "[::1]" } else { "127.0.0.1" };
    for (method, host) in [("client_secret_basic", "127.0.0.1"), ("client_secret_post", second)] {
        let (switches, settings) = own_app(free_port(21100), method);
        let rig = Rig::start(switches).await;
        let account = rig.account_with(settings);
        let authorization = account.begin(None).await.unwrap();

        visit(&redirect_of(&authorization).await.replace("localhost", host)).await;

        assert_eq!(authorization.finished().await, Ok(rig.file_place()));
        rig.assert_works(&token(&account).await).await;
        assert_eq!(rig.seen("registrations").await.len(), 0);
    }
}

#[tokio::test]
async fn a_mistyped_app_secret_costs_no_token() {
    let (switches, settings) = own_app(free_port(21200), "client_secret_basic");
    let rig = Rig::start(switches).await;
    let account = rig.account_with(settings.clone());
    sign_in(&account, None).await.unwrap();
    let first = token(&account).await;

    let mistyped = OAuthSettings { client_secret: Some(Secret::new("wrong")), ..settings };
    assert_eq!(rig.account_with(mistyped).renew(&first).await, Ok(None));

    rig.assert_works(&account.renew(&first).await.unwrap().unwrap()).await;
}

#[tokio::test]
async fn an_own_apps_secret_goes_to_a_new_issuer_only_after_signing_out() {
    let (switches, settings) = own_app(free_port(21300), "client_secret_post");
    let rig = Rig::start(switches).await;
    let account = rig.account_with(settings);
    sign_in(&account, None).await.unwrap();
    rig.set(json!({"issuerPath": "/new"})).await;

    assert!(matches!(account.begin(None).await, Err(Problem::SignInUnsafe { .. })));

    account.sign_out().await.unwrap();
    assert_eq!(sign_in(&account, None).await, Ok(rig.file_place()));
}
