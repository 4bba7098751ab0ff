use hermes_protocol::*;

use crate::world::*;

fn powershell(text: &str) -> Effect {
    Effect::Runs(ShellCommand { dialect: Dialect::PowerShell, ..command(text) })
}

#[test]
fn only_plain_reading_runs_unasked_and_nothing_is_taken_to_be_confined() {
    assert!(World::new().assess(powershell("ni a")).unwrap().run.unwrap().access.unconfined);
    let world = World::new().without_confinement();
    world.expect("runs", powershell, &["ls src", r"Get-Content src\main.rs | sls main"]);
    world.expect("Command", powershell, &[r"echo a\; rm x", "ls | cat", "ni a", "npm test"]);
    world.expect("Credentials", powershell, &[r"gc ~\.ssh\id_ed25519"]);
    let own = [r"gc ..\.hermes\config.yaml", r"sc $HOME\.hermes\.env a", "hermes.exe config"];
    world.expect("Protected", powershell, &own);
    let run = |text| world.assess(powershell(text)).unwrap().run.unwrap();
    assert!(run("ls").access.unconfined && !run("ls").writes);
    assert!(run("ni a").writes && run("echo a >b").writes && run("ls | % { $_ }").writes);
}

#[test]
fn a_standing_approval_covers_a_program_only_in_a_plain_command() {
    let world = World::new().without_confinement();
    assert_eq!(world.concern(powershell("npm test")).scopes, ["npm test"]);
    assert!(world.concern(powershell("New-Item a")).scopes.is_empty());
    let world = world.with(|it| it.rules.allowlist = texts(&["npm test *"]));
    world.expect("runs", powershell, &["npm test", "cd src; npm.cmd test 2>&1 | select -Last 5"]);
    world.expect(
        "Command",
        powershell,
        &["npm test (rm x)", r"npm test a\; rm x", "npm test 'a&b'"],
    );
}

#[test]
fn deny_rules_hold_with_approvals_off() {
    let world = World::new().without_confinement().with(|it| {
        it.rules.approval_mode = ApprovalMode::Off;
        it.rules.deny.commands = texts(&["rm *", "git push*"]);
        it.rules.deny.paths = texts(&["~/notes"]);
    });
    let denied = ["Remove-Item x", "ls | % { del $_ }", r"& 'C:\Git\git.exe' push"];
    world.expect("DeniedCommand", powershell, &denied);
    world.expect("DisguisedCommand", powershell, &["& $name x"]);
    world.expect("DeniedPath", powershell, &[r"gc ~\notes\todo.txt", r"(gc $HOME\notes\todo.txt)"]);
}
