use hermes_protocol::Secret;

use super::*;

#[test]
fn files_are_known_by_their_names() {
    use SecretFile::{Env, EnvTemplate, Other};
    for (names, kind) in [
        (".env .env.local .ENV.production .env~ .envrc prod.env .dev.vars", Some(Env)),
        (".env.example .env.local.sample example.env .env.dist", Some(EnvTemplate)),
        ("server.key tls.pem id_ed25519", Some(Other)),
        ("env.rs .env.d.ts environment id_rsa.pub keyboard.c README.md", None),
    ] {
        names.split(' ').for_each(|name| assert_eq!(SecretFile::named(name), kind, "{name}"));
    }
}

#[test]
fn names_and_harmless_values_show_and_secrets_do_not() {
    let lines = [
        ("PORT=3000", ""),
        ("DEBUG=true\nAUTH_ENABLED=yes\nMAX_TOKENS=100000\nEMPTY_SECRET=", ""),
        ("API_URL=https://api.example.com/v1\nKEY_FILE=./keys/a.pem", ""),
        ("GIT_SHA=9fceb02d0ae598e95dc970b74767f19372d61af8", ""),
        ("TENANT_ID=123e4567-e89b-12d3-a456-426614174000", ""),
        ("JWT_EXPIRES_IN=7d\nTOKEN_EXPIRY=3600\nJWT_AUDIENCE=my-shop-api\nCOOKIE_SAMESITE=lax", ""),
        ("JWT_SECRET_OLD=@", "abc"),
        ("BASIC_AUTH=@", "me:pw"),
        ("OTHER_PASSWORD=${DB_PASSWORD}", ""),
        ("DB_PASSWORD=@", "postgres"),
        ("CACHE_PASSWORD=@", "redis"),
        ("export ADMIN_PASS = \"@\" # the admin's", "let me"),
        ("SMTP_PASSWORD='@'", "p@ss w0rd#1\"x"),
        ("DATABASE_URL=postgres://app:@{at}db/app", "swordfish"),
        ("# OLD_API_KEY=@", &random(1, 12)),
        ("STRIPE=@", &random(2, 32)),
        ("HOOK_URL=https://chat.example/hooks/@", &random(3, 24)),
        ("BROKEN_SECRET=\"@", &random(4, 10)),
        ("SESSION_SALT: @", &random(5, 10)),
    ];
    let file = |value: fn(&str) -> &str| -> String {
        let line =
            |(line, secret): &(&str, &str)| line.replace('@', value(secret)).replace("{at}", "@");
        lines.iter().map(line).map(|line| line + "\n").collect()
    };
    let (env, masked) = (file(|secret| secret), file(|_| "#"));
    let mask = mask_of(&env);
    let forms: [fn(&str) -> String; 4] = [
        |text| text.to_owned(),
        |text| numbered(text, |at| format!("{at}|")),
        |text| numbered(text, |at| format!("api/.env:{at}:")),
        |text| serde_json::json!({"content": text}).to_string(),
    ];
    for form in forms {
        assert_eq!(shown(&mask, &form(&env)), form(&masked));
    }
}

#[test]
fn a_weak_value_is_masked_only_in_its_own_line() {
    let strong = random(1, 12);
    let env = format!("DB_PASSWORD=\"postgres\"\nAPI_KEY=your-key-here\nJWT_SECRET={strong}\n");
    let mask = mask_of(&env);
    let elsewhere = "image: postgres\nDB_PASSWORD=postgres2\nPut your-key-here.";
    assert_eq!(mask.redact(elsewhere), elsewhere);
    assert_eq!(shown(&mask, &format!("DB_PASSWORD=postgres\n<{strong}>")), "DB_PASSWORD=#\n<#>");
}

#[test]
fn a_key_of_several_lines_is_masked_line_by_line() {
    let key = private_key();
    for written in [key.clone(), key.replace('\n', "\\n")] {
        let mask = mask_of(&format!("SIGNING_KEY=\"{written}\"\n"));
        assert_eq!(shown(&mask, key.lines().nth(2).unwrap()), "#");
        assert_eq!(mask.redact(&pem("CERTIFICATE")[..28]), &pem("CERTIFICATE")[..28]);
    }
}

#[test]
fn what_is_revealed_shows_but_never_an_own_key() {
    let (token, own) = (["gh", "p_"].concat() + &random(1, 36), random(2, 20));
    let env = format!("GH={token}\nA_PASSWORD=root\nB_PASSWORD=root\nMODEL_KEY={own}\n");
    let (secrets, redactor) =
        (SecretFile::Env.find_secrets(&env, hermes_config::dotenv::values), Redactor::default());
    redactor.learn([Secret::new(&own)]);
    let revealed: Vec<_> = secrets.iter().filter(|it| it.name != "B_PASSWORD").cloned().collect();
    let mask = ResultMask::new(redactor, &secrets, &revealed);
    assert_eq!(
        shown(&mask, &env),
        format!("GH={token}\nA_PASSWORD=root\nB_PASSWORD=#\nMODEL_KEY=#\n")
    );
}
