use std::collections::BTreeMap;
use std::fs;

use hermes_library::{Candidate, Catalog, Checklist, Manifest, SetupValues};
use hermes_protocol::{CatalogState, Permission, Problem, Secret, ToolView};

use crate::scratch::Scratch;

const HEAD: &str = "manifest_version: 1\nname: x\ndescription: d\n";
const REMOTE: &str = "transport: {type: http, url: 'https://x.example/mcp'}\n";

/// Saves the entry with these values typed in, and no checklist.
pub fn install(
    scratch: &Scratch,
    candidate: &Candidate,
    typed: &[(&str, &str)],
) -> Result<(), Problem> {
    let input = typed.iter().map(|(name, value)| (name.to_string(), Secret::new(*value))).collect();
    let mut values = SetupValues::default();
    candidate.fill_in(&mut values, &input, &scratch.load())?;
    hermes_library::install(&scratch.editor, candidate, &values, None, None)
}

fn candidate(scratch: &Scratch, manifest: &Manifest) -> Result<Candidate, Problem> {
    Candidate::of_manifest(manifest, &scratch.load(), &scratch.home)
}

#[test]
fn every_built_in_entry_is_valid_pinned_and_installs_as_a_sound_server() {
    let (catalog, scratch) = (Catalog::built_in(), Scratch::empty());
    let view = catalog.view(&scratch.load());
    assert_eq!(view.problems, []);
    assert!(
        view.entries.len() >= 40
            && view.entries.iter().all(|it| it.state == CatalogState::Available)
    );
    let required = "deepwiki linear github atlassian sentry notion stripe vercel supabase asana \
                    n8n-official filesystem git memory fetch time playwright";
    required.split_whitespace().for_each(|name| assert!(catalog.find(name).is_ok(), "{name}"));
    let docs = include_str!("../../../../docs/catalog-entries.md");

    for manifest in catalog.manifests() {
        let (name, scratch) = (&manifest.name, Scratch::empty());
        let candidate = candidate(&scratch, manifest).unwrap();
        let (plan, fields) =
            (&candidate.offer.plan, candidate.fields(&SetupValues::default(), &scratch.load()));
        let is_pinned =
            plan.command.split(['@', '=']).skip(1).any(|it| it.starts_with(char::is_numeric));
        let is_safe =
            ["https://", "http://127.0.0.1", "${"].iter().any(|it| plan.url.starts_with(it));
        assert!((is_pinned || is_safe) && manifest.source.starts_with("https://"), "{name}");
        assert!(docs.contains(&format!("[{name}](")), "{name}");

        let value = |secret| {
            if secret { "sk-typed-0123456789" } else { "https://n8n.example/mcp-server/http" }
        };
        let typed: Vec<_> = fields.iter().map(|it| (&*it.name, value(it.secret))).collect();
        install(&scratch, &candidate, &typed).unwrap();
        let config = scratch.load();
        assert_eq!((&config.warnings, &config.servers[0].warnings), (&vec![], &vec![]), "{name}");
        assert_eq!(
            scratch.entry(name).permission("any", Default::default()),
            Permission::Ask,
            "{name}"
        );
        assert!(
            !scratch.launch(name).join(" ").contains("${") && !scratch.yaml().contains("sk-typed"),
            "{name}"
        );
        let is_masked = config.secrets().contains(&Secret::new(value(true)));
        assert_eq!(is_masked, fields.iter().any(|it| it.secret), "{name}");

        hermes_library::remove_server(&scratch.editor, name, Some(manifest)).unwrap();
        assert_eq!(scratch.env().trim(), "", "{name}");
    }
}

#[test]
fn asana_pins_its_app_and_n8n_explains_an_editor_address() {
    let (catalog, scratch) = (Catalog::built_in(), Scratch::empty());
    let asana = candidate(&scratch, catalog.find("asana").unwrap()).unwrap();
    let missing = install(&scratch, &asana, &[("ASANA_CLIENT_ID", "12")]);
    assert_eq!(missing, Err(Problem::ValueNeeded { name: "ASANA_CLIENT_SECRET".into() }));
    install(&scratch, &asana, &[("ASANA_CLIENT_ID", " 12 "), ("ASANA_CLIENT_SECRET", "s3cret")])
        .unwrap();
    let app = scratch.remote("asana").oauth.unwrap();
    assert_eq!(
        (app.client_id, app.client_secret, app.redirect_port),
        (Some("12".into()), Some(Secret::new("s3cret")), Some(27890))
    );
    assert!(
        scratch.yaml().contains("${ASANA_CLIENT_ID}")
            && scratch.yaml().contains("${ASANA_CLIENT_SECRET}")
    );

    let n8n = candidate(&scratch, catalog.find("n8n-official").unwrap()).unwrap();
    let name = "N8N_MCP_SERVER_URL";
    let explained = Problem::AddressEnding {
        name: name.into(),
        ending: "/mcp-server/http".into(),
        suggestion: "https://acme.app.n8n.cloud/mcp-server/http".into(),
    };
    assert_eq!(
        install(&scratch, &n8n, &[(name, "https://acme.app.n8n.cloud/home/workflows")]),
        Err(explained)
    );
    let retired = catalog.find("n8n").err().unwrap();
    assert_eq!(
        retired,
        Problem::CatalogUnknown { name: "n8n".into(), suggestion: Some("n8n-official".into()) }
    );
}

#[test]
fn a_manifest_that_breaks_a_rule_names_the_key() {
    let local = "transport: {type: stdio, command: c}\n";
    let many = |count: usize| format!("[{}]", vec!["a"; count].join(", "));
    for (rest, named) in [
        ("transport: {type: ftp}".to_owned(), "transport.type"),
        ("transport: {type: http, url: u, command: c}".into(), "transport.command"),
        (
            "transport: {type: http, url: 'https://x.example/${ANTHROPIC_API_KEY}'}".into(),
            "ANTHROPIC_API_KEY",
        ),
        ("transport: {type: stdio, command: '${INSTALL_DIR}/run'}".into(), "INSTALL_DIR"),
        (format!("{REMOTE}descripton: d"), "descripton"),
        (format!("{REMOTE}auth: {{type: api_key, env: [{{name: OTHER_KEY}}]}}"), "MCP_X_API_KEY"),
        (format!("{REMOTE}auth: {{type: oauth, oauth: {{client_id: '${{ID}}'}}}}"), "${ID}"),
        (format!("{REMOTE}auth: {{type: oauth, oauth: {{client_secret: abc}}}}"), "auth.oauth"),
        (
            format!("{REMOTE}auth: {{type: oauth, oauth: {{redirect_uri: u}}}}"),
            "auth.oauth.redirect_uri",
        ),
        (format!("{local}auth: {{type: oauth, provider: google}}"), "auth.env_var"),
        (format!("{local}auth: {{env: [{{name: PLAIN}}]}}"), "auth.env.0.name"),
        (format!("{local}install: {{type: git, url: u, ref: main}}"), "install.ref"),
        (format!("{local}tools: {{default_enabled: [a], default_excluded: [b]}}"), "tools"),
        (format!("{local}suggest: {{examples: [a]}}"), "suggest"),
        (format!("{local}suggest: {{keywords: [a], requires_app: true}}"), "suggest.requires_app"),
        (format!("{local}suggest: {{hosts: ['https://a.b']}}"), "suggest.hosts"),
        (format!("{local}suggest: {{applications: {}}}", many(17)), "suggest.applications"),
        (format!("{local}suggest: {{keywords: [a], examples: {}}}", many(7)), "suggest.examples"),
    ] {
        let problem =
            Manifest::read("x", &format!("{HEAD}{rest}")).err().unwrap_or_else(|| panic!("{rest}"));
        assert!(
            matches!(&problem, Problem::ManifestInvalid { detail, .. } if detail.contains(named)),
            "{rest}: {problem}"
        );
    }
    assert!(Manifest::read("y", &format!("{HEAD}{REMOTE}")).is_err());
}

#[test]
fn a_folder_of_manifests_reads_however_it_was_saved_and_one_fault_costs_one_entry() {
    let folder = tempfile::tempdir().unwrap();
    let text = |name: &str| format!("{HEAD}{REMOTE}").replace("name: x", &format!("name: {name}"));
    let utf16 =
        format!("\u{feff}{}", text("wide")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files: [(&str, Vec<u8>); 4] = [
        ("windows", format!("\u{feff}{}", text("windows").replace('\n', "\r\n")).into()),
        ("wide", utf16),
        ("future", "manifest_version: 2\nshape: unknown\n".into()),
        ("broken", "a: [".into()),
    ];
    for (name, bytes) in files {
        fs::create_dir(folder.path().join(name)).unwrap();
        fs::write(folder.path().join(name).join("manifest.yaml"), bytes).unwrap();
    }
    let view = Catalog::from_folder(folder.path()).view(&Scratch::empty().load());
    let states: Vec<_> = view.entries.iter().map(|it| (&*it.title, it.state)).collect();
    assert_eq!(
        states,
        [
            ("future", CatalogState::NeedsNewer),
            ("Wide", CatalogState::Available),
            ("Windows", CatalogState::Available)
        ]
    );
    assert!(
        matches!(&view.problems[..], [Problem::ManifestInvalid { name, .. }] if name == "broken")
    );
}

#[test]
fn a_pill_needs_a_whole_word_or_a_links_own_host() {
    let catalog = Catalog::built_in();
    let pills = |draft: &str, yaml: &str, dismissed: &[&str]| {
        let found = catalog.suggest(draft, &Scratch::new(yaml).load(), dismissed);
        found.into_iter().map(|it| it.name).collect::<Vec<_>>().join(" ")
    };
    for (draft, expected) in [
        ("what's open in Linear?", "linear"),
        ("LINEAR", "linear"),
        ("用linear查", "linear"),
        ("Ｌｉｎｅａｒの課題を見て", "linear"),
        ("(linear), then Notion's page.", "linear notion"),
        ("my git\n  repo", "git"),
        ("nonlinear, non-linear, linearly, linear_model, élinear, linear2", ""),
        ("see https://acme.atlassian.net/browse/X-1", "atlassian"),
        ("看https://LINEAR.app./team，谢谢", "linear"),
        ("[it](linear.app/x)", "linear"),
        ("https://notlinear.app https://linear.app.example.com linear.app.example.com/linear", ""),
        ("https://example.com/?next=linear.app https://linear.app@example.com/ me@gmail.com", ""),
        ("open obsidian", ""),
    ] {
        assert_eq!(pills(draft, "", &[]), expected, "{draft}");
    }
    assert_eq!(pills("linear notion", "", &["linear"]), "notion");
    assert_eq!(pills("linear", "mcp_servers: {Linear: {command: x, enabled: false}}", &[]), "");
    assert_eq!(
        pills("linear", "mcp_servers: {work: {url: 'https://mcp.linear.app/mcp/'}}", &[]),
        ""
    );
}

#[test]
fn setting_up_again_keeps_the_users_settings_and_never_takes_their_own_server() {
    let manifest = |version: &str| {
        let auth =
            "auth: {env: [{name: X_TOKEN}, {name: X_REGION, secret: false, required: false}]}";
        Manifest::read(
            "x",
            &format!(
                "{HEAD}transport: {{type: stdio, command: npx, args: ['@a/b@{version}']}}\n{auth}"
            ),
        )
        .unwrap()
    };
    let scratch = Scratch::new("mcp_servers:\n  x:\n    command: npx\n    args: ['@a/b@1.0']\n    env: {MINE: a}\n    enabled: false # for now\n    tools: {include: [one]}\n").with_env("X_TOKEN=old\n");
    install(&scratch, &candidate(&scratch, &manifest("2.0")).unwrap(), &[("X_TOKEN", "")]).unwrap();
    assert_eq!(scratch.launch("x"), ["npx", "@a/b@2.0", "env MINE=a", "env X_TOKEN=old"]);
    assert!(
        scratch.yaml().contains("enabled: true # for now\n    tools: {include: [one]}\n"),
        "{}",
        scratch.yaml()
    );

    let taken = Problem::ServerExists { name: "x".into() };
    let own = Scratch::new("mcp_servers: {x: {command: npx, args: ['@a/b', /my/folder]}}");
    assert_eq!(candidate(&own, &manifest("2.0")).err(), Some(taken.clone()));

    let late = Scratch::empty();
    let open_card = candidate(&late, &manifest("2.0")).unwrap();
    fs::write(late.home.config_path(), own.yaml()).unwrap();
    assert_eq!(
        (install(&late, &open_card, &[("X_TOKEN", "t")]), late.yaml(), late.env()),
        (Err(taken), own.yaml(), String::new())
    );
}

#[test]
fn the_checklist_starts_from_the_earlier_choice_or_else_the_manifest() {
    const TOOLS: [&str; 3] = ["a", "b", "c"];
    for (tools, at_first) in
        [("{}", "abc"), ("{default_enabled: [a]}", "a"), ("{default_excluded: [b]}", "ac")]
    {
        let (scratch, manifest) = (
            Scratch::empty(),
            Manifest::read("x", &format!("{HEAD}{REMOTE}tools: {tools}")).unwrap(),
        );
        install(&scratch, &candidate(&scratch, &manifest).unwrap(), &[]).unwrap();
        assert!(!scratch.yaml().contains("clude"), "a failed probe writes no filter");
        let mut ticked = at_first;
        for chosen in [at_first, "bc", "", "abc", "b"] {
            let entry = hermes_library::with_default_tools(&scratch.load(), &manifest)
                .unwrap()
                .entry
                .unwrap();
            let view = |name: &str| ToolView {
                name: name.into(),
                model_name: String::new(),
                description: String::new(),
                enabled: entry.filter.allows(name),
                asks: true,
                read_only: false,
                destructive: false,
                withheld: false,
                utility: false,
                tokens: 0,
            };
            let shown = TOOLS.map(view);
            assert_eq!(
                shown.iter().filter(|it| it.enabled).map(|it| &*it.name).collect::<String>(),
                ticked,
                "{tools}"
            );
            let choice = |name: &str| {
                (
                    name.to_owned(),
                    if chosen.contains(name) { Permission::Ask } else { Permission::Off },
                )
            };
            let choices = BTreeMap::from(TOOLS.map(choice));
            hermes_library::choose_tools(
                &scratch.editor,
                "x",
                Some(&manifest),
                &Checklist { tools: &shown, choices: &choices },
            )
            .unwrap();
            assert_eq!(
                TOOLS.map(|it| scratch.entry("x").filter.allows(it)),
                TOOLS.map(|it| chosen.contains(it))
            );
            ticked = chosen;
        }
    }
}

#[test]
fn a_home_with_a_space_in_its_path_is_not_split_by_the_shell() {
    let install =
        "install: {type: git, url: u, ref: v1.0, bootstrap: ['rm -rf ${INSTALL_DIR}/build']}";
    let manifest = Manifest::read("x", &format!("{HEAD}{REMOTE}{install}")).unwrap();
    let home = hermes_config::Home::at("/home/two words/.hermes");
    let candidate = Candidate::of_manifest(&manifest, &Scratch::empty().load(), &home).unwrap();
    assert_eq!(candidate.commands[2].line, "rm -rf ./build");
    assert_eq!(Some(&candidate.commands[2].folder), candidate.checkout.as_ref());
}

#[test]
fn services_that_have_moved_or_are_new_have_their_vendors_addresses() {
    let catalog = Catalog::built_in();
    for (name, url) in [
        ("atlassian", "https://mcp.atlassian.com/v2/mcp"),
        ("wix", "https://mcp.wix.com/mcp"),
        ("slack", "https://mcp.slack.com/mcp"),
    ] {
        let manifest = catalog.find(name).unwrap();
        assert_eq!(candidate(&Scratch::empty(), manifest).unwrap().offer.plan.url, url);
    }
}
