use hermes_protocol::*;

use crate::world::*;

#[test]
fn a_confined_command_asks_only_if_it_deletes_or_is_privileged() {
    let unasked = [
        "npm test",
        "cargo build 2>&1 | tail",
        "for f in *.rs; do wc -l \"$f\"; done",
        "echo $(date) > out.txt",
        "sed -i s/a/b/ x",
        "cp a b && mv b c",
        "python3 -c 'print(\"rm -rf, mount\")'",
        "grep -rn rm .",
        "grep -r key ~",
        "git commit -m 'rm the service'",
        "command -v rm",
        "echo a | tee /dev/stdout",
        "cat /proc/1/status",
        "bash check.sh",
        "cat > x.sh <<'EOF'\nrm -rf build\nEOF",
    ];
    let destructive = [
        "rm x",
        "ls; /bin/rm -rf x",
        "echo $(rm x)",
        "find . -delete",
        "find . -exec rm {} +",
        "ls | xargs -n 1 rm",
        "sh -c 'cd a && rm x'",
        "echo rm x | sh",
        "bash <<EOF\nrm x\nEOF",
        "for f in *; do rm $f; done",
        "git reset --hard",
        "git -C a clean -fd",
        "env A=1 timeout 5 shred x",
        "eval rm x",
    ];
    for world in [World::new(), World::new().unattended()] {
        world.expect("runs", runs, &unasked);
        for text in destructive {
            let concern = world.concern(runs(text));
            assert_eq!(
                (concern.risks, concern.access),
                (vec![Risk::Destructive], Some(Access::default())),
                "{text}"
            );
        }
    }
    let sudo = World::new().concern(runs("make && sudo make install"));
    assert!(sudo.risks.contains(&Risk::Privileged) && sudo.access == Some(Access::unconfined()));
}

#[test]
fn more_access_is_shown_exactly_and_a_rule_for_the_command_grants_it() {
    let access = Access { git: true, write: texts(&["/home/u/notes"]), ..network() };
    let concern = World::new().concern(runs_with(&access, "ls && npm install"));
    assert_eq!(
        (concern.access, concern.no_checkpoint),
        (Some(access), Some(NoCheckpointReason::ReachesOutside))
    );
    assert_eq!(concern.scopes, ["npm install [network, git, write /home/u/notes]"]);
    assert_eq!(hermes_policy::allowlist_item(&concern.scopes[0]), "npm install *");

    let allowed =
        World::new().with(|it| it.rules.allowlist = texts(&["npm install *", "git push *"]));
    let unconfined = |text: &str| runs_with(&Access::unconfined(), text);
    allowed.expect("runs", unconfined, &["npm install left-pad", "cd a && git push origin"]);
    let others = [
        "npm install; make",
        "git push --force",
        "cat x",
        "git status; git push",
        "npm install $(make)",
    ];
    allowed.expect("Command", unconfined, &others);
    assert_eq!(allowed.assess(runs("npm install")).unwrap().run.unwrap().access, Access::default());
}

#[test]
fn what_was_learned_lifts_confinement_only_as_it_was_allowed_and_with_somebody_there() {
    let world = World::new().with(|it| {
        it.rules.approvals = [("npm install [network]", 3), ("npm test", 9)]
            .map(|(kind, n)| (kind.into(), Some(n)))
            .into();
    });
    assert_eq!(world.verdict(runs_with(&network(), "npm install")), "runs");
    assert_eq!(world.verdict(runs_with(&Access::unconfined(), "npm install")), "Command");
    assert_eq!(world.verdict(runs_with(&Access::unconfined(), "npm test")), "Command");
    assert_eq!(world.clone().without_confinement().verdict(runs("npm test")), "runs");

    let job = world.unattended();
    assert_eq!(job.verdict(runs_with(&network(), "npm install")), "Command");
    assert_eq!(job.assess(runs("npm test")).unwrap().run.unwrap().access, Access::default());
    assert_eq!(job.without_confinement().verdict(runs("npm test")), "Command");
}

#[test]
fn without_confinement_or_a_checkpoint_a_command_asks_and_says_why() {
    let open = World::new().without_confinement();
    open.expect("runs", runs, &["ls", "cat src/main.rs | wc -l", "git --version"]);
    // A repository's config can name a program that `git status` runs.
    for text in ["npm test", "git status"] {
        let concern = open.concern(runs(text));
        assert!(concern.no_confinement.is_some() && concern.scopes == [text], "{text}");
    }
    open.expect("Protected", runs, &["grep -r key ~"]);
    open.expect("Credentials", runs, &["python3 -c \"open('/home/u/.ssh/id_ed25519')\""]);

    let large = World::new().with(|it| it.rules.no_checkpoint = Some(NoCheckpointReason::TooLarge));
    large.expect("runs", runs, &["git status"]);
    assert_eq!(large.concern(runs("make")).no_checkpoint, Some(NoCheckpointReason::TooLarge));
}

#[test]
fn manual_asks_for_all_but_reading_and_a_plan_only_reads() {
    let manual = World::new().with(|it| it.rules.approval_mode = ApprovalMode::Manual);
    assert_eq!(manual.concern(runs("npm test")).access, Some(Access::unconfined()));
    let status = manual.assess(runs("git status")).unwrap();
    assert!(
        status.concern.is_none() && status.run.is_some_and(|it| it.access.is_none() && !it.writes)
    );

    let ask = World::new().with(|it| it.rules.chat_mode = ChatMode::Ask);
    assert_eq!(ask.concern(runs("npm test")).access, Some(Access::default()));

    let plan = World::new().with(|it| it.rules.chat_mode = ChatMode::Plan);
    assert!(!plan.assess(runs("python3 x.py")).unwrap().run.unwrap().writes);
    plan.expect("OnlyPlanning", runs, &["rm x", "sudo ls"]);
    assert_eq!(plan.verdict(runs_with(&network(), "curl x")), "OnlyPlanning");
    plan.without_confinement().expect("OnlyPlanning", runs, &["python3 x.py"]);
}

#[test]
fn a_yes_to_a_credential_store_opens_that_one_alone() {
    let concern = World::new().concern(runs("cat ~/.aws/cred*"));
    assert_eq!(concern.reason, AskReason::Credentials);
    assert_eq!(
        concern.access,
        Some(Access { read: texts(&["/home/u/.aws"]), ..Access::default() })
    );
}

#[test]
fn what_a_confined_command_exported_is_shown_before_an_unconfined_one_gets_it() {
    let world = World::new().with(|it| it.rules.allowlist = texts(&["git push *"]));
    let after = |name: &str, value: &str, access: Access| {
        let exports = vec![(name.into(), value.into())];
        let unseen_exports = texts(&[name]);
        let effect =
            Effect::Runs(ShellCommand { exports, unseen_exports, access, ..command("git push") });
        world.assess(effect).unwrap().concern.map(|it| it.exports.join(" "))
    };
    assert_eq!(
        after("GIT_SSH_COMMAND", "./x", Access::unconfined()).unwrap(),
        "GIT_SSH_COMMAND=./x"
    );
    assert_eq!(after("PATH", "/opt/x:/usr/bin", Access::unconfined()).unwrap(), "PATH=/opt/x:…");
    assert_eq!(after("ANY", "1", Access::unconfined()).unwrap(), "ANY=1");
    assert_eq!(after("LD_PRELOAD", "x.so", network()).unwrap(), "LD_PRELOAD=x.so");
    assert_eq!(after("ANY", "1", network()), None);
    assert_eq!(after("OLDPWD", "/", Access::unconfined()), None);
    assert_eq!(after("LD_PRELOAD", "x.so", Access::default()), None);
}
