use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hermes_protocol::Secret;
use hermes_secrets::MaskedStream;

use super::encodings::{dumps, wrapped};
use super::*;

fn streamed(mask: &dyn Redact, text: &str, rng: &mut Rng, most: usize) -> String {
    let (mut stream, mut shown, mut rest) = (MaskedStream::default(), String::new(), text);
    while !rest.is_empty() {
        let (piece, after) = rest.split_at(rest.ceil_char_boundary(rng.usize(1..=most)));
        shown += &stream.push(piece, mask);
        rest = after;
    }
    shown + &stream.finish(mask)
}

#[test]
fn a_stream_is_masked_as_the_whole_is_however_it_is_cut() {
    let mut rng = Rng::with_seed(17);
    for round in 0..40 {
        let secret = drawn(&mut rng, 24);
        let env = format!("HOST=db.internal\nAPI_KEY={secret}\nDB_PASSWORD=root\nPORT=3000\n");
        let [xxd, hexdump] = dumps(env.as_bytes());
        let mut parts = [
            format!("Der Schlüssel ist {secret}, 你好."),
            wrapped(&STANDARD.encode(&env), 76, "\n"),
            format!("use {}{} now", ["gh", "p_"].concat(), drawn(&mut rng, 36)),
            format!("aws_secret_access_key = {}", drawn(&mut rng, 40)),
            format!("{{\"client_secret\": \"{}\"}}", drawn(&mut rng, 40)),
            format!("at https://me:{}@host/a", drawn(&mut rng, 12)),
            format!("at https://host/{}/mcp", drawn(&mut rng, 40)),
            private_key(),
            xxd,
            hexdump,
            env.clone(),
        ];
        rng.shuffle(&mut parts);
        let (text, own) = (parts.join("\n"), Redactor::default());
        own.learn([Secret::new(&secret)]);
        for mask in [&own as &dyn Redact, &mask_of(&env)] {
            let most = [1, 3, 20, 300][round % 4];
            assert_eq!(streamed(mask, &text, &mut rng, most), mask.redact(&text));
        }
    }
}

#[test]
fn a_private_key_with_no_first_line_is_masked_wherever_a_stream_is_cut() {
    let (mask, body) = (mask_of(""), random(3, 48));
    for opening in ["MIIEpAIBAAKCAQEA", "b3BlbnNzaC1rZXktdjEAAAAA", "MHcCAQEEI"] {
        let text = format!("key {opening}{body}\n");
        for cut in 0..text.len() {
            let mut stream = MaskedStream::default();
            let shown = stream.push(&text[..cut], &mask) + &stream.push(&text[cut..], &mask);
            let shown = shown + &stream.finish(&mask);
            assert!(
                shown.ends_with(&format!("{MASK}\n")) && !shown.contains(&body[..4]),
                "{shown}"
            );
        }
    }
}

#[test]
fn ordinary_output_does_not_wait() {
    let env: String = (0..40).map(|at| format!("KEY_{at}_SECRET={}\n", random(at, 24))).collect();
    let mask = mask_of(&env);
    for text in
        ["ready\n", "Listening on port 5173\n", "7\n", "Password: ", "Go on? [y/N] ", ">>> "]
    {
        assert_eq!(MaskedStream::default().push(text, &mask), text);
    }
}

#[test]
fn a_pause_shows_a_few_letters_and_the_rest_of_the_key_stays_masked() {
    let (own, secret) = (Redactor::default(), format!("sk{}", random(1, 20)));
    own.learn([Secret::new(&secret)]);
    for (rest, masked) in [(&secret[2..], MASK), ("y is blue", "y is blue")] {
        let mut stream = MaskedStream::default();
        assert_eq!([stream.push("¡sk", &own), stream.pause(), stream.pause()], ["¡", "sk", ""]);
        assert_eq!(stream.push(rest, &own) + &stream.finish(&own), masked);
    }
}
