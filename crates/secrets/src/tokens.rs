//! Recognises tokens by their issuer's prefix, and tells whether a value looks random.

use std::sync::LazyLock;

use super::known::Needles;
use super::matches::Matches;

const ALPHANUMERIC: &str = "";
const WORD: &str = "_-";
const DOTTED: &str = "_-.";
const BASE64: &str = "_-+/=";

/// Prefixes, the least length of what follows, and what that holds besides letters and digits.
#[rustfmt::skip]
const KINDS: &[(&[&str], usize, &str)] = &[
    // Code hosts and package registries
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], 20, ALPHANUMERIC),
    (&["github_pat_", "dckr_pat_", "pypi-AgE", "GR1348941"], 20, WORD),
    (&["glpat-", "gldt-", "glrt-", "glptt-", "glcbt-", "gloas-", "glagent-", "glsoat-"], 20, DOTTED),
    (&["npm_", "rubygems_", "CLOJARS_", "AKCp"], 32, ALPHANUMERIC),
    (&["ATATT3"], 100, BASE64),
    // Models
    (&["sk-"], 20, WORD),
    (&["hf_", "gsk_", "xai-", "pplx-", "r8_", "api_org_"], 30, ALPHANUMERIC),
    // Clouds
    (&["AKIA", "ASIA"], 16, ALPHANUMERIC),
    (&["ABSK", "ops_eyJ", "fm2_"], 100, BASE64),
    (&["AIza", "GOCSPX-", "HRKU-", "fo1_", "sha256~"], 28, WORD),
    (&["ya29.", "hvs.", "hvb.", "pscale_tkn_", "pscale_pw_", "pscale_oauth_"], 24, DOTTED),
    (&["dop_v1_", "doo_v1_", "dor_v1_", "dapi", "pul-", "dp.pt.", "sbp_"], 32, ALPHANUMERIC),
    // Payments and shops
    (&["sk_live_", "sk_test_", "sk_prod_", "rk_live_", "rk_test_"], 16, ALPHANUMERIC),
    (&["whsec_", "sq0atp-"], 22, BASE64),
    (&["shpat_", "shpca_", "shppa_", "shpss_"], 32, ALPHANUMERIC),
    // Chat, mail and other services
    (&["xoxb-", "xoxp-", "xoxa-", "xoxr-", "xoxs-", "xoxe-", "xapp-"], 20, WORD),
    (&["hooks.slack.com/services/", "glc_", "sntrys_"], 32, BASE64),
    (&["SG."], 60, DOTTED),
    (&["xkeysib-", "PMAK-", "glsa_", "lin_api_", "ntn_", "sntryu_", "AGE-SECRET-KEY-1"], 32, WORD),
    // A JSON web token, which is one only with two dots.
    (&[JWT], 30, DOTTED),
];
const JWT: &str = "eyJ";

/// What people write in the place of a secret.
#[rustfmt::skip]
const EXAMPLE_WORDS: &[&str] = &[
    "example", "placeholder", "redacted", "changeme", "change_me", "change-me", "your_", "your-",
    "_here", "-here", "replace_", "replace-", "xxxxxx", "00000000",
];

static PREFIXES: LazyLock<Needles> = LazyLock::new(|| {
    let prefixes = KINDS.iter().flat_map(|(prefixes, ..)| *prefixes);
    Needles::of(prefixes.map(|prefix| prefix.as_bytes().to_vec()).collect())
});

pub(super) fn search(text: &str, matches: &mut Matches) {
    let mut read_to = 0;
    for found in PREFIXES.find(text.as_bytes()) {
        if found.start < read_to || !starts_word(text, found.start) {
            continue;
        }
        let prefix = &text[found.clone()];
        let Some(&(_, least, others)) = KINDS.iter().find(|kind| kind.0.contains(&prefix)) else {
            continue;
        };
        let run = run_of(&text[found.end..], others);
        if found.end + run.len() == text.len() {
            matches.hold_from(found.start);
        }
        let body = run.trim_end_matches('.');
        let token = found.start..found.end + body.len();
        if body.len() >= least {
            read_to = token.end;
            if is_token(prefix, body) {
                matches.add(token.clone(), token);
            }
        }
    }
    let mut word_starts = (text.len().saturating_sub(32)..text.len())
        .filter(|at| text.is_char_boundary(*at) && starts_word(text, *at));
    if let Some(start) =
        word_starts.find(|at| PREFIXES.partial_match_at(&text.as_bytes()[*at..]) == Some(0))
    {
        matches.hold_from(start);
    }
}

fn is_token(prefix: &str, body: &str) -> bool {
    match prefix {
        JWT => body.matches('.').count() >= 2 && body.split('.').nth(1).unwrap_or("").len() >= 3,
        _ if is_example_value(body) => false,
        "AKIA" | "ASIA" => body.len() == 16 && !body.contains(char::is_lowercase),
        _ => longest_run(body) >= 16 || (is_mixed(body) && !is_made_of_words(body)),
    }
}

/// Whether a word starts at `at`. One also starts after an escape such as `\n`, `%3D` or a colour
/// code.
fn starts_word(text: &str, at: usize) -> bool {
    match text.as_bytes()[..at] {
        [.., b'\\', _] | [.., b'%', _, _] | [.., b'[', b'm' | b'K'] => true,
        [.., b'[' | b';', _, b'm'] | [.., b'[' | b';', _, _, b'm'] => true,
        // In a patch, a plus starts the line. Elsewhere it is a digit of base64.
        [.., before, b'+'] => !before.is_ascii_alphanumeric(),
        [.., before] => !before.is_ascii_alphanumeric(),
        [] => true,
    }
}

/// The start of `text` that holds only letters, digits and `others`.
pub(super) fn run_of<'a>(text: &'a str, others: &str) -> &'a str {
    let is_in = |byte: &u8| byte.is_ascii_alphanumeric() || others.as_bytes().contains(byte);
    &text[..text.bytes().take_while(is_in).count()]
}

pub(super) fn is_example_value(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let first = lower.chars().next().unwrap_or_default();
    EXAMPLE_WORDS.iter().any(|word| lower.contains(word)) || lower.chars().all(|c| c == first)
}

/// Whether it looks randomly generated, unlike a name that a person chose.
pub(super) fn looks_random(value: &str) -> bool {
    let is_change = |pair: &&[u8]| {
        let [a, b] = [pair[0], pair[1]];
        (a.is_ascii_lowercase() && b.is_ascii_uppercase())
            || (a.is_ascii_alphabetic() && b.is_ascii_digit())
            || (a.is_ascii_digit() && b.is_ascii_alphabetic())
    };
    let changes = value.as_bytes().windows(2).filter(is_change).count();
    let length = value.bytes().filter(u8::is_ascii_alphanumeric).count();
    let run = longest_run(value);
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let is_varied = changes * 3 >= length
        || (run >= 12 && changes * 5 >= length)
        || (run >= 16 && has_digit && changes > 1)
        || (run >= 24 && has_digit && changes > 0);
    length >= 16 && is_varied && !is_made_of_words(value) && !is_example_value(value)
}

fn longest_run(value: &str) -> usize {
    value.split(|c: char| !c.is_ascii_alphanumeric()).map(str::len).max().unwrap_or(0)
}

fn is_mixed(value: &str) -> bool {
    value.contains(char::is_uppercase) && value.contains(char::is_lowercase)
}

/// Whether most of it is pronounceable lower-case runs, as in `camelCaseNames`.
fn is_made_of_words(value: &str) -> bool {
    const VOWELS: [char; 6] = ['a', 'e', 'i', 'o', 'u', 'y'];
    let is_word = |run: &&str| run.contains(VOWELS) && run.split(VOWELS).all(|it| it.len() < 4);
    let words: String = value.split(|c: char| !c.is_ascii_lowercase()).filter(is_word).collect();
    let vowels = words.matches(VOWELS).count();
    is_mixed(value) && words.len() * 5 > value.len() * 3 && vowels * 3 >= words.len()
}
