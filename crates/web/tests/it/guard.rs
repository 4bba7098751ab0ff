//! These only judge addresses. Nothing is looked up or connected to.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use hermes_config::Config;
use hermes_protocol::Secret;
use hermes_secrets::Redactor;
use hermes_web::{AddressKind, Guard, address_kind};
use url::Host;

const SECRET: &str = "tok-0123456789/abcdef";

fn guard(allows_private: bool, hosts: &[&str]) -> Guard {
    let mut settings = Config::default().settings.web;
    settings.allows_private = allows_private;
    settings.private_hosts = hosts.iter().map(|host| (*host).to_owned()).collect();
    let redactor = Redactor::default();
    redactor.learn([Secret::new(SECRET)]);
    Guard::new(&settings, redactor)
}

/// As if the URL's host, when it is a name, had these addresses.
fn allows(guard: &Guard, url: &str, resolved: &[&str]) -> bool {
    let url = guard.url(url).unwrap();
    let host = url.host().unwrap().to_owned();
    let addresses: Vec<IpAddr> = match host {
        Host::Ipv4(address) => vec![address.into()],
        Host::Ipv6(address) => vec![address.into()],
        Host::Domain(_) => resolved.iter().map(|address| address.parse().unwrap()).collect(),
    };
    guard.check_addresses(&host, url.port_or_known_default().unwrap(), &addresses).is_ok()
}

#[test]
fn each_range_has_its_reach_up_to_its_edges() {
    let public = "9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 \
        192.167.255.255 169.253.0.1 223.255.255.255 2606:4700::1 64:ff9b::b00:1";
    let private = "0.0.0.0 10.0.0.1 127.255.0.1 100.64.0.0 172.16.0.0 172.31.255.255 192.168.0.1 \
        198.19.0.1 224.0.0.1 255.255.255.255 :: ::1 ::7f00:1 fc00::1 fec0::1 ff02::1 2001::1 \
        64:ff9b:1::1 ::ffff:0:a00:1";
    let metadata = "169.254.0.1 169.254.169.254 100.100.100.200 fe80::1 febf::1 fd00:ec2::254";
    for (list, reach) in [
        (public, AddressKind::Public),
        (private, AddressKind::Private),
        (metadata, AddressKind::Metadata),
    ] {
        for address in list.split_whitespace() {
            assert_eq!(address_kind(address.parse().unwrap()), reach, "{address}");
        }
    }
}

#[test]
fn an_address_inside_an_ipv6_one_is_judged_as_itself() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..20_000 {
        let inner = Ipv4Addr::from(random.u32(..));
        let bits = u128::from(inner.to_bits());
        let is_local = inner.is_private() || inner.is_loopback() || inner.is_link_local();
        assert!(!is_local || address_kind(inner.into()) != AddressKind::Public, "{inner}");
        for outer in [0xffff << 32 | bits, 0x64_ff9b << 96 | bits, 0x2002 << 112 | bits << 80] {
            assert_eq!(
                address_kind(Ipv6Addr::from(outer).into()),
                address_kind(inner.into()),
                "{inner}"
            );
        }
    }
}

#[test]
fn no_spelling_of_a_private_address_passes() {
    let guard = guard(false, &[]);
    let hosts = "127.1 2130706433 0x7f.0.0.1 0177.0.0.1 0 127.0.0.1. ①②⑦.0.0.1 %31%32%37.0.0.1 \
        [::1] [::ffff:10.0.0.1] example.com@10.0.0.1 10.0.0.1\\@example.com 10.0.0.1#@example.com";
    for host in hosts.split_whitespace() {
        assert!(!allows(&guard, &format!("http://{host}/"), &["11.0.0.1"]), "{host}");
    }
    assert!(allows(&guard, "example.com", &["11.0.0.1"]));
    assert!(!allows(&guard, "example.com", &["11.0.0.1", "10.0.0.1"]));
}

#[test]
fn the_switch_opens_private_addresses_but_not_metadata() {
    let guard = guard(true, &[]);
    assert!(allows(&guard, "http://192.168.0.1", &[]));
    assert!(!allows(&guard, "http://169.254.169.254", &[]));
    assert!(!allows(&guard, "http://example.com", &["10.0.0.1", "::ffff:169.254.0.1"]));
}

#[test]
fn a_listed_host_opens_itself_alone() {
    let hosts = ["NAS.test", "localhost:80", "http://10.0.0.1:81/x", "::1", "[fe80::1]:82", "?"];
    let guard = guard(false, &hosts);
    for (url, is_allowed) in [
        ("nas.test:5000", true),
        ("evil.nas.test", false),
        ("http://localhost", true),
        ("localhost:81", false),
        ("http://127.0.0.1", false),
        ("10.0.0.1:81", true),
        ("10.0.0.1:82", false),
        ("[::1]:3000", true),
        ("[fe80::1]:82", true),
    ] {
        assert_eq!(allows(&guard, url, &["10.9.9.9"]), is_allowed, "{url}");
    }
}

#[test]
fn only_web_addresses_without_secrets_are_taken() {
    let guard = guard(true, &[]);
    let taken = guard.url(" example.com/a?b=c:d ").unwrap();
    assert_eq!(taken.as_str(), "https://example.com/a?b=c:d");
    let others = "file:///x FILE:x ftp://example.com data:text/html,x javascript:x() about:blank \
        view-source:http://example.com chrome://version blob:http://example.com/1 /x ./x C:\\x";
    for text in others.split_whitespace() {
        assert!(guard.url(text).is_err(), "{text}");
    }
    for query in
        [SECRET, "tok-0123456789%2Fabcdef", "%74ok-0123456789/abcdef", "tok-01234\t56789/abcdef"]
    {
        let refusal = guard.url(&format!("https://example.com/?k={query}")).unwrap_err();
        assert_eq!(refusal, "Not sent: the URL holds one of the user's secrets.");
    }
    assert!(guard.url(&"a".repeat(9000)).unwrap_err().contains("limit"));
}
