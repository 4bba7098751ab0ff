use url::{Host, Url};

/// Goes by the address as written, not by what a name resolves to. Not `*.localhost`, which
/// some resolvers pass on to the network: keys go to these addresses unencrypted.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}
