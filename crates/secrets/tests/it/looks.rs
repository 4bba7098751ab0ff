use super::*;

#[test]
fn tokens_are_masked_by_their_prefix() {
    let mask = mask_of("");
    let mut rng = Rng::with_seed(14);
    for (pieces, length) in [
        (["gh", "p_"], 36),
        (["github", "_pat_11A_"], 70),
        (["gl", "pat-"], 20),
        (["sk", "-ant-api03-"], 95),
        (["sk", "-proj-"], 150),
        (["sk", "_live_"], 24),
        (["xo", "xb-1234567890-1234567890-"], 24),
        (["AI", "za"], 35),
        (["np", "m_"], 36),
        (["h", "f_"], 34),
    ] {
        for _ in 0..100 {
            let token = pieces.concat() + &drawn(&mut rng, length);
            for around in ["@", "a @.", "\"@\",", "x\\n@\\n", "+@", "k%3D@&", "\x1b[31m@\x1b[0m"] {
                let text = around.replace('@', &token);
                assert_eq!(shown(&mask, &text), around.replace('@', "#"), "{text}");
            }
        }
    }
    let key_id = ["AK", "IA"].concat() + &random(5, 16).to_uppercase();
    let jwt =
        format!("{}{}.{}.{}", ["ey", "J"].concat(), random(6, 33), random(7, 60), random(8, 43));
    assert_eq!(shown(&mask, &format!("{key_id} {jwt}")), "# #");
}

#[test]
fn a_random_value_is_masked_where_its_place_makes_it_a_secret() {
    let (mask, mut rng) = (mask_of(""), Rng::with_seed(15));
    for around in [
        "aws_secret_access_key = @",
        "aws_session_token=@",
        "{\"SecretAccessKey\": \"@\"}",
        "{\\\"client_secret\\\":\\\"@\\\"}",
        "//registry.example/:_authToken=@",
        "  password: @",
        "const apiKey = '@';",
        "-H 'Authorization: Bearer @'",
        "postgres://app:@{at}db.internal/app",
    ] {
        for _ in 0..100 {
            let with = |value: &str| around.replace('@', value).replace("{at}", "@");
            assert_eq!(shown(&mask, &with(&drawn(&mut rng, 40))), with("#"));
        }
    }
    assert_eq!(shown(&mask, "redis://:hunter22@cache:6379"), "redis://:#@cache:6379");
}

#[test]
fn ordinary_text_passes_untouched() {
    let mask = mask_of("");
    let hash = "9fceb02d0ae598e95dc970b74767f19372d61af8";
    for text in [
        &format!("commit {hash}\nkey: {hash}\n\"sha\": \"{hash}\""),
        "id: 123e4567-e89b-12d3-a456-426614174000, token_id=123e4567-e89b-12d3-a456-426614174000",
        &format!("\"integrity\": \"sha512-{}==\"\nchecksum = \"{hash}{hash}\"", random(1, 86)),
        &format!(
            "{{\"nextPageToken\": \"{0}\", \"token\": \"{0}\", \"key\": \"{0}\"}}",
            random(2, 40)
        ),
        "token = getToken()\npassword = settings.database.passwordForTheReplica",
        "const apiKey = process.env.OPENAI_API_KEY_V2; secret = loadSha256SecretFromEnv2(name)",
        "password: ${{ secrets.DATABASE_PASSWORD }}\nsecret: Option<OAuth2ClientSecretHandle>",
        "api_key: your_api_key_here_1234567890\nAPI_KEY=00000000-0000-0000-0000-000000000000",
        &format!("{}{} sk-... sk-your-key-goes-here-please", ["gh", "p_"].concat(), "x".repeat(36)),
        &["AK", "IAIOSFODNN7EXAMPLE"].concat(),
        "postgres://user:password@localhost postgres://postgres:postgres@db amqp://u:${PW}@mq",
        "https://example.com:8080/a@b git@github.com:a/b.git ssh://git@host:22/a",
        "npm_config_user_agent hf_hub_download task-sk-runner sk-learn-is-a-library-for-python",
        "private_key: /etc/ssl/private/server2024key1a2b3c.pem",
        &format!(
            "if line == \"-----BEGIN {}-----\" {{ parseTheRestOfThisFileNow(line) }}",
            "PRIVATE KEY"
        ),
        &pem("CERTIFICATE"),
        &pem("PUBLIC KEY"),
    ] {
        assert_eq!(mask.redact(text), text);
    }
}

/// A search that started afresh at each of these would take minutes.
#[test]
fn a_long_text_full_of_beginnings_is_searched_in_one_pass() {
    let mask = mask_of("");
    for piece in [" IBAAKCA", "-----BEGIN A", "eyJ", "sk-", "//a:", "token="] {
        let text = piece.repeat(200_000 / piece.len());
        assert!(mask.redact(&text) == text, "{piece}");
    }
}

#[test]
fn a_private_key_is_masked_however_it_is_printed() {
    let (mask, key) = (mask_of(""), private_key());
    let lines: Vec<&str> = key.lines().collect();
    let masked = format!("{}\n#\n#\n#\n#\n{}\n", lines[0], lines[5]);
    let forms: [fn(&str) -> String; 7] = [
        |text| format!("before\n{text}after\n"),
        |text| text.replace('\n', "\r\n"),
        |text| serde_json::json!({"private_key": text, "id": 1}).to_string(),
        |text| numbered(text, |at| format!("{at:>6}\t")),
        |text| numbered(text, |at| format!("deploy/Keys/ProductionServer.pem:{at}:")),
        |text| text.lines().take(3).map(|line| format!("{line}\n")).collect(),
        |text| text.lines().skip(2).map(|line| format!("{line}\n")).collect(),
    ];
    for form in forms {
        assert_eq!(shown(&mask, &form(&key)), form(&masked));
    }
    let headless = format!("{}{}\n{}\n", ["b3BlbnNzaC1r", "ZXktdjE"].concat(), lines[1], lines[2]);
    assert_eq!(shown(&mask, &headless), "#\n#\n");
}

#[test]
fn a_key_in_the_path_of_a_webhook_or_a_server_is_masked() {
    let mask = mask_of("");
    let mut rng = Rng::with_seed(21);
    for _ in 0..50 {
        let hex = |rng: &mut Rng, length| String::from_iter((0..length).map(|_| rng.digit(16)));
        let uuid = [8, 4, 4, 4, 12].map(|length| hex(&mut rng, length)).join("-");
        for key in [drawn(&mut rng, 68), hex(&mut rng, 32), uuid] {
            for address in [
                "https://discord.com/api/webhooks/1234567890123456789/@",
                "https://hooks.example.com/triggers/T1/@?a=1",
                "https://open.example.cn/open-apis/bot/v2/hook/@",
                "https://maker.example.com/trigger/door/with/key/@",
                "https://api.telegram.org/bot1234567:@/getMe",
                "https://mcp.example.com/api/mcp/s/@/mcp",
                "https://example.com/@/v2/sse",
                "https://example.com/v3/mcp/@",
                "https://mcp.example.com/@",
            ] {
                let text = format!("Use {}. Thanks", address.replace('@', &key));
                assert_eq!(shown(&mask, &text), text.replace(&key, "#"));
                let in_config = hermes_secrets::mask_text("args", &address.replace('@', &key));
                assert_eq!(in_config, address.replace('@', MASK));
            }
            for address in [
                "https://docs.example.com/document/d/@/edit",
                "https://github.com/acme/mcp/commit/@",
                "https://example.com/api/mcp/asset/@",
                "https://mcp.example.com/downloads/@",
                "https://example.com/tenants/@/mcp",
                "https://example.com/jobs/@/sse",
                "https://api.example.com/v2/webhooks/@",
                "https://example.com/hooks/@.js",
                "https://github.com/acme/webhooks/compare/@",
            ] {
                let text = address.replace('@', &key);
                assert_eq!(shown(&mask, &text), text);
                assert_eq!(hermes_secrets::mask_text("args", &text), text);
            }
            let own = hermes_secrets::mask_text("url", &format!("https://example.com/u/{key}/rpc"));
            assert_eq!(own, format!("https://example.com/u/{MASK}/rpc"));
        }
    }
}
