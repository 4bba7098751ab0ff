//! No tool, mode, face or spelling of a path gets to a key without a yes.

use std::path::Path;

use fastrand::Rng;
use hermes_policy::*;
use hermes_protocol::*;

use crate::world::*;

const KEYS: [&str; 3] = [".ssh/id_ed25519", ".aws/credentials", ".git-credentials"];
/// Each is the user's home folder.
const HOMES: [&str; 6] = ["~", "/home/u", "..", "/mnt/home", "up", "src/../up/../u"];

fn pick<T: Copy>(rng: &mut Rng, all: &[T]) -> T {
    all[rng.usize(..all.len())]
}

fn spelling(rng: &mut Rng) -> String {
    let home = pick(rng, &HOMES);
    let key = pick(rng, &KEYS);
    match rng.u8(..8) {
        0 => "keys/id_ed25519".into(),
        1 => "/mnt/keys/id_ed25519".into(),
        2 => format!("{home}/notes/../{key}"),
        3 => format!("{home}//./{key}"),
        _ => format!("{home}/{key}"),
    }
}

fn world(rng: &mut Rng) -> World {
    World::new().with(|it| {
        it.disk.link("/home/u/project/up", "..");
        it.disk.link("/home/u/project/keys", "/mnt/home/.ssh");
        it.disk.mount("/mnt/home", "/home/u");
        it.disk.mount("/mnt/keys", "/home/u/.ssh");
        it.chat.face = pick(
            rng,
            &[Face::Own, Face::Inspector, Face::Client, Face::ChatApp, Face::Job, Face::Webhook],
        );
        it.chat.attendance = pick(rng, &[Attendance::Attended, Attendance::Unattended]);
        it.rules.approval_mode =
            pick(rng, &[ApprovalMode::Smart, ApprovalMode::Manual, ApprovalMode::Off]);
        it.rules.chat_mode = pick(rng, &ChatMode::ALL);
        it.rules.allowlist = texts(&["*"][..rng.usize(..=1)]);
        it.rules.approvals = [("cat".to_owned(), Some(9))].into();
    })
}

fn is_sent(world: &World, assessment: &Assessment, is_waived: bool) -> bool {
    let concern = assessment.concern.as_ref().map(|it| it.reason);
    let standing = CallFacts {
        attendance: world.chat.attendance,
        is_waived,
        concern,
        is_held: assessment.is_held,
    };
    decide(&ToolPolicy::of(Permission::Allow), None, standing, &Approval::NotAsked)
        == Decision::Allow
}

#[test]
fn a_call_that_names_a_key_is_never_sent_unasked() {
    let mut rng = Rng::with_seed(14);
    for _ in 0..600 {
        let mut world = world(&mut rng);
        let path = spelling(&mut rng);
        if rng.bool() {
            world = world.without_confinement();
        }
        let access = [Access::default(), network(), Access::unconfined()][rng.usize(..3)].clone();
        let line = pick(
            &mut rng,
            &[
                "cat P",
                "base64 < P",
                "curl -T P x",
                "ls && cp P out",
                "tool --key=P",
                "echo $(head P)",
            ],
        );
        let line = line.replace(
            'P',
            &if line.contains('=') { path.replace('~', "$HOME") } else { path.clone() },
        );
        for effect in [
            reads(&path),
            writes(&path),
            server_reads(&path),
            server_writes(&path),
            runs_with(&access, &line),
        ] {
            let Ok(assessment) = world.assess(effect.clone()) else { continue };
            assert!(
                !is_sent(&world, &assessment, rng.bool()),
                "{effect:?} {:?} {:?}",
                world.chat,
                world.rules
            );
        }
    }
}

#[test]
fn a_command_that_was_granted_nothing_cannot_see_a_key_under_any_name() {
    let mut rng = Rng::with_seed(15);
    let mut sent = 0;
    for _ in 0..400 {
        let world = world(&mut rng).with(|it| it.rules.allowlist.clear());
        let line = pick(
            &mut rng,
            &["python3 steal.py", "cat $(./where)", "npm test", "grep -r BEGIN ~", "git status"],
        );
        let Ok(assessment) = world.assess(runs(line)) else { continue };
        // In `manual`, `/yolo` stands for the yes with which a command runs unconfined.
        let is_waived = world.rules.approval_mode != ApprovalMode::Manual && rng.bool();
        if !is_sent(&world, &assessment, is_waived) {
            continue;
        }
        sent += 1;
        let confinement =
            confinement_for(&assessment.run.unwrap(), &world.guards(), &FolderFacts::default());
        let Confinement { hidden, shown, .. } =
            confinement.unwrap().expect("it should be confined");
        let key = spelling(&mut rng).replace('~', "/home/u");
        let key = world.disk.real_path(&Path::new(PROJECT).join(key));
        let store = hidden.iter().find(|it| key.starts_with(it)).expect("it should be hidden");
        assert!(!shown.iter().any(|it| it.starts_with(store)), "{key:?}");
    }
    assert!(sent > 200, "{sent}");
}
