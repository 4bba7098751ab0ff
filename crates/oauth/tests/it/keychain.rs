use std::collections::HashMap;
use std::sync::Arc;

use hermes_oauth::{Keychain, KeychainError, Vault};
use hermes_protocol::TokenStorage;
use parking_lot::Mutex;
use serde_json::json;

use crate::child;
use crate::rig::{Rig, sign_in, token};

/// Stands in for the Windows Credential Manager, with its limit.
#[derive(Default)]
struct SmallKeychain(Mutex<HashMap<String, Vec<u8>>>);

impl Keychain for SmallKeychain {
    fn read(&self, name: &str) -> Result<Option<Vec<u8>>, KeychainError> {
        Ok(self.0.lock().get(name).cloned())
    }

    fn write(&self, name: &str, secret: &[u8]) -> Result<(), KeychainError> {
        if secret.len() > 2560 {
            return Err(KeychainError::TooLong);
        }
        self.0.lock().insert(name.into(), secret.into());
        Ok(())
    }

    fn erase(&self, name: &str) -> Result<(), KeychainError> {
        self.0.lock().remove(name);
        Ok(())
    }

    fn max_item_bytes(&self) -> Option<usize> {
        Some(2560)
    }
}

#[tokio::test]
async fn a_token_too_long_for_one_keychain_item_is_split_and_reaches_no_file() {
    let rig = Rig::start(json!({})).await;
    let keychain = Arc::new(SmallKeychain::default());
    let started =
        || rig.account_in(&Vault::with_keychain(rig.home.path(), Some(keychain.clone()), drop));
    let account = started();
    assert_eq!(sign_in(&account, None).await, Ok(TokenStorage::Keychain));

    rig.set(json!({"tokenLength": 2561})).await;
    let long = account.renew(&token(&account).await).await.unwrap().unwrap();
    assert_eq!(token(&started()).await, long);
    assert_eq!(started().place().await, Some(TokenStorage::Keychain));
    assert!(!rig.saved().contains("access-"));
    let items = keychain.0.lock().len();
    assert!(items > 2, "{items}");
    assert_eq!(sign_in(&account, None).await, Ok(TokenStorage::Keychain));
    assert_eq!(keychain.0.lock().len(), items);
    rig.assert_works(&token(&started()).await).await;
    account.sign_out().await.unwrap();
    assert_eq!(keychain.0.lock().len(), 0);
    assert_eq!(sign_in(&account, None).await, Ok(TokenStorage::Keychain));

    rig.set(json!({"tokenLength": 0})).await;
    assert_eq!(sign_in(&account, None).await, Ok(TokenStorage::Keychain));
    assert_eq!(keychain.0.lock().len(), 1);
}

#[tokio::test]
async fn a_copied_profile_does_not_share_the_keychain_item() {
    let rig = Rig::start(json!({})).await;
    let keychain = Arc::new(SmallKeychain::default());
    let account = |home| rig.account_in(&Vault::with_keychain(home, Some(keychain.clone()), drop));
    sign_in(&account(rig.home.path()), None).await.unwrap();
    let copy = rig.home.path().join("profiles/work");
    let record = &rig.records()[0];
    std::fs::create_dir_all(copy.join("sign-ins")).unwrap();
    std::fs::copy(record, copy.join("sign-ins").join(record.file_name().unwrap())).unwrap();

    assert_eq!(account(&copy).token().await, Ok(None));
    account(&copy).sign_out().await.unwrap();

    rig.assert_works(&token(&account(rig.home.path())).await).await;
}

#[tokio::test]
async fn with_no_keychain_the_token_is_saved_in_an_owner_only_file() {
    let rig = Rig::start(json!({})).await;
    let place = child::start(&rig, child::NO_BUS, &[]).ask("sign-in").await;
    assert_eq!(place, json!(rig.file_place()));
    assert_eq!(
        child::start(&rig, child::NO_BUS, &[]).ask("token").await,
        rig.seen("secrets").await[1]
    );
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
        let record = &rig.records()[0];
        assert_eq!((mode(record), mode(record.parent().unwrap())), (0o600, 0o700));
    }
}

#[cfg(target_os = "linux")]
mod gnome_keyring {
    use serde_json::Value;

    use super::*;
    use crate::rig::Program;

    async fn start() -> (Program, String) {
        let mut keyring = Program::script("keyring.mjs", &[]);
        let bus = keyring.hear().await["DBUS_SESSION_BUS_ADDRESS"].as_str().unwrap().to_owned();
        (keyring, bus)
    }

    #[tokio::test]
    async fn a_token_lives_in_the_keychain_alone_until_signing_out() {
        let (mut keyring, bus) = start().await;
        let rig = Rig::start(json!({"authMethod": "client_secret_post"})).await;
        assert_eq!(
            child::start(&rig, &bus, &[]).ask("sign-in").await,
            json!(TokenStorage::Keychain)
        );

        let mut restarted = child::start(&rig, &bus, &[]);
        let secrets = rig.seen("secrets").await;
        assert_eq!(restarted.ask("token").await, secrets[2]);
        assert!(secrets.iter().all(|secret| !rig.saved().contains(secret.as_str().unwrap())));
        assert_eq!(keyring.ask("items").await, 1);

        assert_eq!(restarted.ask("sign-out").await, Value::Null);
        assert_eq!((keyring.ask("items").await, rig.records()), (json!(0), vec![]));
    }

    #[tokio::test]
    async fn two_processes_refresh_one_rotating_token_once() {
        let (mut keyring, bus) = start().await;
        crate::refresh::check_two_processes_refresh_once(&bus).await;
        assert_eq!(keyring.ask("items").await, 1);
    }

    #[tokio::test]
    async fn twelve_servers_and_a_locked_keychain_raise_one_prompt_and_lose_no_token() {
        let (mut keyring, bus) = start().await;
        let rig = Rig::start(json!({})).await;
        let places = child::start(&rig, &bus, &[]).ask("sign-in-twelve").await;
        assert_eq!(places, json!(vec![TokenStorage::Keychain; 12]));
        keyring.ask("lock").await;

        let mut program = child::start(&rig, &bus, &[]);
        for prompts in 1..=2 {
            for _ in 0..2 {
                assert_eq!(program.ask("start-twelve").await, json!(vec!["keychain_locked"; 12]));
            }
            assert_eq!(keyring.ask("prompts").await, prompts);
            program.ask("retry").await;
        }

        keyring.ask("unlock").await;
        assert_eq!(program.ask("start-twelve").await, json!(vec![true; 12]));
    }

    #[tokio::test]
    async fn a_locked_keychain_is_left_alone_except_by_a_sign_in_over_ssh() {
        let (mut keyring, bus) = start().await;
        let rig = Rig::start(json!({})).await;
        child::start(&rig, &bus, &[]).ask("sign-in").await;
        let saved = rig.saved();
        keyring.ask("lock").await;

        let mut local = child::start(&rig, &bus, &[]);
        for command in ["sign-in", "sign-out"] {
            assert_eq!(local.ask(command).await, "keychain_locked");
        }
        assert_eq!(rig.saved(), saved);

        let mut remote = child::start(&rig, &bus, &[("SSH_TTY", "/dev/pts/1")]);
        assert_eq!(remote.ask("sign-in").await, json!(rig.file_place()));
        assert_eq!(local.ask("token").await, rig.seen("secrets").await[4]);
    }

    #[tokio::test]
    async fn a_sign_in_with_no_keychain_stays_usable_after_the_desktop_refreshes_it() {
        let (_keyring, bus) = start().await;
        let rig = Rig::start(json!({})).await;
        let mut desktop = child::start(&rig, &bus, &[]);
        let mut remote = child::start(&rig, child::NO_BUS, &[]);
        desktop.ask("sign-in").await;
        assert_eq!(remote.ask("token").await, Value::Null);
        remote.ask("sign-in").await;

        let shared = desktop.ask("token").await;
        desktop.ask(&format!("renew {}", shared.as_str().unwrap())).await;
        let renewed = desktop.hear().await;

        assert_ne!(renewed, shared);
        assert_eq!(remote.ask("token").await, renewed);
    }
}
