//! What is masked in a tool's result. Every secret here is drawn when the test runs.

mod encodings;
mod env_files;
mod looks;
mod redactor;
mod streams;

use fastrand::Rng;
use hermes_protocol::{MASK, Redact};
use hermes_secrets::{Redactor, ResultMask, SecretFile};

fn drawn(rng: &mut Rng, length: usize) -> String {
    (0..length).map(|_| rng.alphanumeric()).collect()
}

fn random(seed: u64, length: usize) -> String {
    drawn(&mut Rng::with_seed(seed), length)
}

/// For a project whose `.env` holds `env`.
fn mask_of(env: &str) -> ResultMask {
    ResultMask::new(
        Redactor::default(),
        &SecretFile::Env.find_secrets(env, hermes_config::dotenv::values),
        &[],
    )
}

/// With `#` for the mask.
fn shown(mask: &dyn Redact, text: &str) -> String {
    mask.redact(text).replace(MASK, "#")
}

fn numbered(text: &str, gutter: impl Fn(usize) -> String) -> String {
    text.lines().enumerate().map(|(at, line)| format!("{}{line}\n", gutter(at + 1))).collect()
}

fn pem(label: &str) -> String {
    let lines = [random(1, 64), random(2, 64), random(3, 64), random(4, 6) + "=="].join("\n");
    format!("-----BEGIN {label}-----\n{lines}\n-----END {label}-----\n")
}

fn private_key() -> String {
    pem(&["RSA", "PRIVATE", "KEY"].join(" "))
}
