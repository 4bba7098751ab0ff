//! What the user forbids, and what a server's app may reach.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use hermes_policy::Refusal;
use hermes_protocol::{AppDomains, Risk, may_be_this_machine};
use http::HeaderValue;
use url::{Host, Url};

use crate::deny::{PathRule, check_command, check_sites};
use crate::disk::{Disk, Stat};
use crate::parts;

pub fn denies(rules: &[String], command: &str) -> bool {
    let analysis = hermes_shell::judge(command, "/project", "/home/me");
    matches!(check_command(rules, command, &analysis), Err(Refusal::DeniedCommand { .. }))
}

/// A rule, and a command.
pub fn denied_command(input: &str) -> bool {
    let [rule, command] = parts(input);
    let rules = [rule.to_owned()];
    assert!(rule.contains('[') || denies(&rules, rule), "a rule forbids its own text");
    let judge = |command: &str| hermes_shell::judge(command, "/project", "/home/me");
    if judge(command).is_read_only() {
        let longer = format!("{command}\nsudo -u me sh -c 'git -C . push'");
        let is_opaque = judge(&longer).all_risks().contains(&Risk::Opaque);
        assert!(denies(&["git push".into()], &longer) || is_opaque);
    }
    denies(&rules, command)
}

/// A rule, and a path below the project.
pub fn denied_path(input: &str) -> bool {
    let [rule, name] = parts(input);
    let project = Path::new("/project");
    let rule = PathRule::new(rule, &EmptyDisk, Path::new("/home/me"), project);
    assert!(rule.plain_path().is_none_or(|it| rule.covers(it)));
    let path = EmptyDisk.real_path(&project.join(name));
    let is_covered = rule.covers(&path);
    if is_covered {
        assert!(rule.covers(&path.join("inside")));
        // A folder that holds something forbidden is never taken to be harmless.
        assert!(path.ancestors().all(|it| rule.may_reach_into(it) || rule.covers(it)));
    }
    is_covered
}

/// A rule, and a text that an address follows.
pub fn denied_site(input: &str) -> bool {
    let [rule, text] = parts(input);
    let rules = [rule.to_owned()];
    let _ = check_sites(&rules, [text]);
    let Ok(Host::Domain(host)) = Host::parse(rule) else { return false };
    if host
        .split('.')
        .any(|label| label.is_empty() || label.contains(|c: char| !c.is_alphanumeric() && c != '-'))
    {
        return false;
    }
    for address in [format!("https://{host}/"), format!("http://me@a.{host}.:80?b")] {
        assert!(check_sites(&rules, [format!("{text} {address}").as_str()]).is_err(), "{address}");
    }
    true
}

/// One declared domain on each line. None adds to a header, or names this machine.
pub fn app_domains(input: &str) -> bool {
    let declared: Vec<_> = input.split('\n').map(str::to_owned).collect();
    let domains =
        AppDomains { connect: declared.clone(), resources: declared.clone(), base: declared };
    for header in [AppDomains::policy, AppDomains::allowlist] {
        let signs = |it: String| it.matches([';', ',', '(', ')', '=', '\\']).count();
        assert!(HeaderValue::from_str(&header(&domains)).is_ok());
        assert_eq!(signs(header(&domains)), signs(header(&AppDomains::default())));
    }
    let kept = domains.checked();
    assert_eq!(kept.clone().checked(), kept);
    for url in kept.connect.iter().flat_map(|it| Url::parse(&it.replacen("*.", "a.", 1))) {
        assert!(url.domain().is_some() && url.path() == "/" && !may_be_this_machine(&url), "{url}");
    }
    !kept.connect.is_empty()
}

struct EmptyDisk;

impl Disk for EmptyDisk {
    fn real_path(&self, path: &Path) -> PathBuf {
        path.components().collect()
    }

    fn stat(&self, _: &Path) -> Option<Stat> {
        None
    }

    fn list(&self, _: &Path, _: usize) -> Vec<(OsString, bool)> {
        Vec::new()
    }

    fn read(&self, _: &Path) -> Option<String> {
        None
    }

    fn mount_points(&self) -> Vec<PathBuf> {
        Vec::new()
    }
}
