//! Where programs keep the user's keys and logins.

use std::path::{Path, PathBuf};

use crate::SystemPaths;

/// These are relative to the user's home folder.
#[rustfmt::skip]
const IN_HOME: &[&str] = &[
    // Keys and password managers.
    ".ssh", ".gnupg", ".password-store", ".config/op", ".config/1Password", ".config/Bitwarden",
    ".config/Bitwarden CLI", ".config/sops/age", ".vault-token", ".Xauthority",
    // Clouds and clusters.
    ".aws", ".azure", ".config/gcloud", ".boto", ".s3cfg", ".oci", ".config/doctl", ".config/hcloud",
    ".config/rclone", ".fly/config.yml", ".config/.wrangler", ".modal.toml", ".databrickscfg",
    ".terraformrc", ".terraform.d/credentials.tfrc.json", ".pulumi/credentials.json",
    ".local/share/com.vercel.cli", ".config/netlify", ".kube", ".docker/config.json",
    ".config/containers/auth.json", ".config/helm/registry",
    // Git, packages and databases.
    ".git-credentials", ".config/git/credentials", ".config/gh", ".config/glab-cli", ".config/hub",
    ".netrc", "_netrc", ".npmrc", ".yarnrc.yml", ".pypirc", ".config/pypoetry/auth.toml",
    ".cargo/credentials", ".cargo/credentials.toml", ".gem/credentials", ".bundle/config",
    ".m2/settings.xml", ".m2/settings-security.xml", ".gradle/gradle.properties",
    ".composer/auth.json", ".config/composer/auth.json", ".nuget/NuGet/NuGet.Config",
    ".cache/huggingface/token", ".cache/huggingface/stored_tokens", ".pgpass", ".my.cnf",
    // Browsers and mail.
    ".mozilla", ".config/mozilla", ".thunderbird", ".librewolf", ".config/google-chrome",
    ".config/chromium", ".config/BraveSoftware", ".config/microsoft-edge", ".config/vivaldi",
    ".config/opera", "snap/firefox", "snap/chromium", ".var/app/org.mozilla.firefox",
    ".var/app/com.google.Chrome", ".var/app/org.chromium.Chromium", ".var/app/com.brave.Browser",
    // Keyrings.
    ".local/share/keyrings", ".local/share/kwalletd", ".cache/keyring", ".pki",
    // Other agents.
    ".claude/.credentials.json", ".claude.json", ".codex/auth.json", ".gemini/oauth_creds.json",
    ".qwen/oauth_creds.json", ".config/github-copilot", ".copilot/config.json", ".cursor/mcp.json",
    ".config/cursor/auth.json", ".local/share/opencode/auth.json", ".config/goose/secrets.yaml",
    ".config/Claude", ".mcp-auth", ".openclaw/credentials",
    // macOS.
    "Library/Keychains", "Library/Cookies", "Library/Safari", "Library/Containers/com.apple.Safari",
    "Library/Application Support/Google/Chrome", "Library/Application Support/Chromium",
    "Library/Application Support/BraveSoftware", "Library/Application Support/Microsoft Edge",
    "Library/Application Support/Firefox", "Library/Application Support/Arc",
    "Library/Application Support/Claude",
    // Windows.
    "AppData/Local/Google/Chrome/User Data", "AppData/Local/Microsoft/Edge/User Data",
    "AppData/Local/BraveSoftware", "AppData/Local/Microsoft/Credentials",
    "AppData/Local/Microsoft/Vault", "AppData/Roaming/Microsoft/Credentials",
    "AppData/Roaming/Microsoft/Protect", "AppData/Roaming/Mozilla", "AppData/Roaming/gnupg",
    "AppData/Roaming/gcloud", "AppData/Roaming/GitHub CLI", "AppData/Roaming/NuGet/NuGet.Config",
    "AppData/Roaming/Claude",
];

#[rustfmt::skip]
const OF_SYSTEM: &[&str] = &[
    "/etc/shadow", "/etc/ssh/ssh_host_rsa_key", "/etc/ssh/ssh_host_ecdsa_key",
    "/etc/ssh/ssh_host_ed25519_key", "/etc/ssl/private", "/run/secrets", "/Library/Keychains",
];

/// A variable, and the path in the home folder that it moves elsewhere.
#[rustfmt::skip]
const MOVED_BY: &[(&str, &str)] = &[
    ("XDG_CONFIG_HOME", ".config"), ("XDG_DATA_HOME", ".local/share"), ("XDG_CACHE_HOME", ".cache"),
    ("APPDATA", "AppData/Roaming"), ("LOCALAPPDATA", "AppData/Local"), ("GNUPGHOME", ".gnupg"),
    ("PASSWORD_STORE_DIR", ".password-store"), ("AWS_SHARED_CREDENTIALS_FILE", ".aws"),
    ("AWS_CONFIG_FILE", ".aws"), ("AZURE_CONFIG_DIR", ".azure"), ("CLOUDSDK_CONFIG", ".config/gcloud"),
    ("GOOGLE_APPLICATION_CREDENTIALS", ".config/gcloud"), ("KUBECONFIG", ".kube"),
    ("DOCKER_CONFIG", ".docker"), ("GH_CONFIG_DIR", ".config/gh"), ("CARGO_HOME", ".cargo"),
    ("NPM_CONFIG_USERCONFIG", ".npmrc"), ("NETRC", ".netrc"), ("HF_HOME", ".cache/huggingface"),
    ("CODEX_HOME", ".codex"), ("CLAUDE_CONFIG_DIR", ".claude"), ("XAUTHORITY", ".Xauthority"),
];

/// Every path where a credential store may be. Most of them do not exist.
pub fn stores(places: &SystemPaths) -> Vec<PathBuf> {
    let usual = IN_HOME.iter().map(|store| below(&places.user_home, store));
    let mut stores: Vec<PathBuf> = usual.chain(OF_SYSTEM.iter().map(PathBuf::from)).collect();
    for (name, value) in &places.variables {
        let Some((_, moved)) = MOVED_BY.iter().find(|(known, _)| known == name) else { continue };
        for base in std::env::split_paths(value).filter(|it| it.is_absolute()) {
            let inside = IN_HOME.iter().filter_map(|it| Path::new(it).strip_prefix(moved).ok());
            stores.extend(inside.map(|rest| below(&base, rest)));
        }
    }
    stores.retain(|store| !store.starts_with("/dev"));
    stores
}

/// With the system's own separators, and none at the end.
fn below(base: &Path, rest: impl AsRef<Path>) -> PathBuf {
    base.components().chain(rest.as_ref().components()).collect()
}

/// On another machine we know neither the home folder nor a file's identity, so names must do.
pub fn is_named_like_store(path: &Path) -> bool {
    let is_store = |path: &Path| IN_HOME.iter().any(|store| path.ends_with(store));
    let is_in_a_home = |path: &Path| {
        let mut names = path.iter().skip(1);
        let depth = match names.next().and_then(|top| top.to_str()) {
            Some("root") => 2,
            Some("home" | "Users") => 3,
            _ => return false,
        };
        let home: PathBuf = path.iter().take(depth).collect();
        IN_HOME.iter().any(|store| path.starts_with(home.join(store)))
    };
    // A project may have its own `.npmrc`, but not a `.ssh`.
    is_in_a_home(path) || path.ancestors().skip(1).any(is_store)
}
