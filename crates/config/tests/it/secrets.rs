use std::path::Path;

use hermes_config::{Config, env_secrets};
use hermes_protocol::{MASK, Secret};

use crate::scratch::Scratch;

const CONFIG: &str = "\
model: {provider: custom, base_url: 'http://localhost:11434/v1', api_key: ollama}
providers:
  work: {base_url: 'http://localhost:9/v1', key_env: OFFICE}
mcp_servers:
  a:
    command: run
    args: [--api-key, hidden-01, '${PROJECTS}', 'postgres://me:hidden%2F02@db/a', --no-auth, ordinary-1]
    env: {API_TOKEN: '${INHERITED}', MAX_TOKENS: '${MAX_TOKENS}', SSH_KEY: /home/me/.ssh/id}
  b:
    url: https://${env:LOGIN}@localhost/mcp?key=hidden-03
    headers: {Authorization: 'Bearer ${ANY_NAME}'}
";
const ENV: &str = "PROJECTS=/home/me/projects\nMAX_TOKENS=100000\nANY_NAME=hidden-04\nOFFICE=hidden-05
MCP_A_PIN=hidden-06\nMCP_A_ROOT=/srv/files/shared\nMCP_B_URL=https://localhost/mcp\nUNUSED_SECRET=hidden-07
DB_PASSWORD=postgres\nSHORT_TOKEN=abc1\nAWS_SECRET_ACCESS_KEY=/hidDen+08\nAUTH_SERVER=https://localhost/login\nLOGIN=me\n";

fn config() -> Config {
    let process = [
        ("INHERITED", "hidden-09"),
        ("OPENAI_API_KEY", "hidden-10"),
        ("UNRELATED_TOKEN", "ordinary-2"),
    ];
    let process = process.map(|(name, value)| (name.into(), value.into()));
    Config::load_with_environment(&Scratch::new(CONFIG).with_env(ENV).home, process).unwrap()
}

#[test]
fn secrets_are_known_and_ordinary_values_are_not() {
    let expected = [
        "/hidDen+08",
        "hidden%2F02",
        "hidden-01",
        "hidden-03",
        "hidden-04",
        "hidden-05",
        "hidden-06",
        "hidden-07",
        "hidden-09",
        "hidden-10",
        "hidden/02",
    ];
    assert_eq!(config().secrets().iter().map(Secret::expose).collect::<Vec<_>>(), expected);
}

#[test]
fn targets_and_debug_output_show_no_secret() {
    let config = config();
    let entries: Vec<_> =
        config.servers.iter().map(|server| server.entry.clone().unwrap()).collect();
    let targets: Vec<_> = entries.iter().map(|entry| entry.target().replace(MASK, "#")).collect();
    let expected = [
        "run --api-key # ${PROJECTS} postgres://me:#@db/a --no-auth ordinary-1",
        "https://${env:LOGIN}@localhost/mcp?key=#",
    ];
    assert_eq!(targets, expected);
    let launches: Vec<_> =
        entries.iter().map(|entry| entry.launch(Path::new("/")).unwrap()).collect();
    let shown = format!("{config:?} {launches:?} {:?}", config.endpoint("custom:work").unwrap());
    assert!(!shown.contains("hidden"), "{shown}");
}

#[test]
fn the_secrets_of_env_are_known_while_the_config_is_broken() {
    let scratch = Scratch::new("model: [").with_env(format!("not an assignment\n{ENV}"));
    assert!(scratch.try_load().is_err());
    let secrets = env_secrets(&scratch.home);
    let is_known = |value| secrets.contains(&Secret::new(value));
    assert_eq!(["hidden-06", "hidden-07", "/hidDen+08"].map(is_known), [true; 3]);
    assert_eq!(["/home/me/projects", "https://localhost/mcp"].map(is_known), [false; 2]);
}
