//! The terminal's backends, the outside services that tools use, and tool search.

use std::time::Duration;

use hermes_protocol::Expected;
use hermes_secrets::placeholder::is_variable_name;

use super::kind::*;
use super::settings::AUTO;
use super::{Key, Table};
use crate::yaml::Value;
use crate::{SearchEngine, SearchMode};

keys! {
    // Only the keys of the backend in use are read when the file is loaded.
    TERMINAL = Table::under(&[""]);

    /// Where [commands run](terminal-backends.md). `podman` and `apptainer` also work
    BACKEND: &str = "terminal.backend",
        Kind::choice("local, ssh, docker, singularity, modal or daytona", backend), default "local";
    /// Cores for `docker`, `modal` and `daytona`; `0` is no limit
    CONTAINER_CPU: f64 = "terminal.container_cpu",
        Kind::new(Expected::Amount, |it| it.as_number().filter(|it| *it >= 0.0))
            .allowing("a number from 0 up"),
        default "1";
    /// Disk for `daytona`, in MB
    CONTAINER_DISK: u32 = "terminal.container_disk", COUNT, default "51200";
    /// Memory for `docker`, `modal` and `daytona`, in MB; `0` is no limit
    CONTAINER_MEMORY: u32 = "terminal.container_memory", COUNT, default "5120";
    /// Keeps `/workspace` for `docker` and `singularity`
    CONTAINER_PERSISTENT: bool = "terminal.container_persistent", SWITCH, default "true";
    /// The image for `daytona`
    DAYTONA_IMAGE: Option<String> = "terminal.daytona_image", IMAGE,
        default "nikolaik/python-nodejs:python3.11-nodejs20";
    /// Variables for the container
    DOCKER_ENV: Vec<(String, String)> = "terminal.docker_env",
        Kind::new(Expected::Map, variables), default "";
    /// More arguments of `docker run`
    DOCKER_EXTRA_ARGS: Vec<String> = "terminal.docker_extra_args", SHELL_WORDS, default "";
    /// The names of variables to hand on to the container
    DOCKER_FORWARD_ENV: Vec<String> = "terminal.docker_forward_env", NAMES, default "";
    /// The image for `docker`
    DOCKER_IMAGE: Option<String> = "terminal.docker_image", IMAGE,
        default "nikolaik/python-nodejs:python3.11-nodejs20";
    /// Mounts the chat's folder, writable, as `/workspace`. Hermes' home stays hidden
    DOCKER_MOUNT_CWD: bool = "terminal.docker_mount_cwd_to_workspace", SWITCH, default "false";
    /// Gives the container the network
    DOCKER_NETWORK: bool = "terminal.docker_network", SWITCH, default "true";
    /// The program to use, such as `podman`
    DOCKER_PROGRAM: Option<String> = "terminal.docker_program", TEXT, default "";
    /// Each is an argument of `-v`
    DOCKER_VOLUMES: Vec<String> = "terminal.docker_volumes", SHELL_WORDS, default "";
    /// The image for `modal`
    MODAL_IMAGE: Option<String> = "terminal.modal_image", IMAGE,
        default "nikolaik/python-nodejs:python3.11-nodejs20";
    /// The shell of `local`. `auto` is bash, or PowerShell on Windows without Git. PowerShell is never confined
    TERMINAL_SHELL: &str = "terminal.shell", Kind::choice("auto or powershell", shell), default "auto";
    /// The image for `singularity`
    SINGULARITY_IMAGE: Option<String> = "terminal.singularity_image", IMAGE,
        default "nikolaik/python-nodejs:python3.11-nodejs20";
    /// The machine for `ssh`
    SSH_HOST: Option<String> = "terminal.ssh_host", TEXT, default "";
    /// The path of the key to sign in with
    SSH_KEY: Option<String> = "terminal.ssh_key", TEXT, default "";
    /// That machine's port
    SSH_PORT: Option<u16> = "terminal.ssh_port",
        Kind::new(Expected::WholeNumber, port).allowing("a port from 1 to 65535"), default "";
    /// The user there
    SSH_USER: Option<String> = "terminal.ssh_user", TEXT, default "";
}

keys! {
    // A value that cannot be read switches off the tool that needs it.
    SERVICES = Table::under(&[""]);

    /// `auto` uses the first search service that is set up
    SEARCH_BACKEND: Option<SearchEngine> = "web.search_backend", SEARCH_ENGINE, default "auto";
    /// Read when `web.search_backend` names none
    WEB_BACKEND: Option<SearchEngine> = "web.backend", SEARCH_ENGINE, default "auto";
    /// `auto` is `fal`, or `openai` with a `base_url`
    IMAGE_PROVIDER: Option<&str> = "image_gen.provider",
        Kind::choice("fal or openai", |it| service(it, &["fal", "openai"])), default "auto";
    /// The model that draws. Each provider has a default
    IMAGE_MODEL: Option<String> = "image_gen.model", TEXT;
    /// Replaces the vendor's address
    IMAGE_BASE_URL: Option<String> = "image_gen.base_url", URL;
    /// The key for that address, which never gets the vendor's key
    IMAGE_API_KEY: Option<String> = "image_gen.api_key", TEXT;
    /// `auto` is Piper if it has its voice, or else eSpeak NG
    SPEECH_PROVIDER: Option<&str> = "tts.provider",
        Kind::choice("openai, piper or espeak", speech_provider), default "auto";
    /// A name, or the path of an `.onnx` file
    PIPER_VOICE: Option<String> = "tts.piper.voice", TEXT, default "en_US-lessac-medium";
    /// The folder of Piper's voices
    PIPER_VOICES_DIR: Option<String> = "tts.piper.voices_dir", TEXT;
    /// The voice of eSpeak NG, such as `de`
    ESPEAK_VOICE: Option<String> = "tts.espeak.voice", TEXT;
    /// The model that speaks. Without it, `gpt-realtime-2.1-mini`, or `gpt-4o-mini-tts` at another address
    SPEECH_MODEL: Option<String> = "tts.openai.model", TEXT;
    /// Its voice
    SPEECH_VOICE: Option<String> = "tts.openai.voice", TEXT, default "alloy";
    /// Replaces OpenAI's address
    SPEECH_BASE_URL: Option<String> = "tts.openai.base_url", URL;
    /// The key for that address, which never gets OpenAI's key
    SPEECH_API_KEY: Option<String> = "tts.openai.api_key", TEXT;
    /// Seconds for the vision model's answer
    VISION_TIMEOUT: Duration = "auxiliary.vision.timeout", WHOLE_DURATION, default "120";
}

keys! {
    TOOL_SEARCH = Table::under(&["tools.tool_search"]);

    /// `off` searches only past `max_tools`
    TOOL_SEARCH_MODE: SearchMode = "enabled",
        Kind::choice("auto, on or off", search_mode), default "auto";
    /// The share of the context window that the servers' tools may take
    TOOL_SEARCH_THRESHOLD: f64 = "threshold_pct",
        Kind::new(Expected::Percent, |it| it.as_number().filter(|it| (0.0..=100.0).contains(it))),
        default "10";
    /// How many tools the provider takes; `0` is any number. Without it, this goes by its API
    MAX_TOOLS: u32 = "max_tools", COUNT;
}

/// A name that starts with a dash would be taken for an option.
const IMAGE: Kind<Option<String>> =
    Kind::new(Expected::Name, |value| text_where(value, |name| !name.starts_with('-')))
        .allowing("an image's name");

const SHELL_WORDS: Kind<Vec<String>> = Kind::new(Expected::List, |value| match value {
    Value::List(items) => items.iter().map(|item| item.as_str().map(Into::into)).collect(),
    one => shell_words::split(one.as_str()?).ok(),
});

const SEARCH_ENGINE: Kind<Option<SearchEngine>> =
    Kind::choice("tavily, exa, searxng or brave", |value| {
        use SearchEngine::{Brave, Exa, Searxng, Tavily};
        let engines = [("tavily", Tavily), ("exa", Exa), ("searxng", Searxng), ("brave", Brave)];
        let named = one_of(value, &engines).or(one_of(value, &[("brave-free", Brave)]));
        (named.is_some() || is_auto(value)).then_some(named)
    });

fn backend(value: &Value) -> Option<&'static str> {
    let names =
        ["local", "ssh", "docker", "podman", "singularity", "apptainer", "modal", "daytona"];
    names.into_iter().find(|name| value.is_word(name))
}

fn shell(value: &Value) -> Option<&'static str> {
    ["auto", "powershell"].into_iter().find(|name| value.is_word(name))
}

fn port(value: &Value) -> Option<Option<u16>> {
    text(value)?.map_or(Some(None), |text| text.parse().ok().filter(|port| *port > 0).map(Some))
}

fn variables(value: &Value) -> Option<Vec<(String, String)>> {
    if value.is_word("") || *value == Value::List(Vec::new()) {
        return Some(Vec::new());
    }
    let pair = |(name, value): (&String, &Value)| {
        Some((name.clone(), value.as_str()?.to_owned())).filter(|_| is_variable_name(name))
    };
    value.as_map()?.iter().map(pair).collect()
}

fn is_auto(value: &Value) -> bool {
    value.is_word("") || value.is_word(AUTO)
}

fn service(value: &Value, names: &[&'static str]) -> Option<Option<&'static str>> {
    let named = names.iter().copied().find(|name| value.is_word(name));
    (named.is_some() || is_auto(value)).then_some(named)
}

fn speech_provider(value: &Value) -> Option<Option<&'static str>> {
    // Hermes Agent writes `edge` into every new config, so it does not count as a choice.
    one_of(value, &[("edge", None), ("espeak-ng", Some("espeak"))])
        .or_else(|| service(value, &["openai", "piper", "espeak"]))
}

fn search_mode(value: &Value) -> Option<SearchMode> {
    match value.as_bool() {
        Some(true) => Some(SearchMode::On),
        Some(false) => Some(SearchMode::Off),
        None => value.is_word(AUTO).then_some(SearchMode::Auto),
    }
}
