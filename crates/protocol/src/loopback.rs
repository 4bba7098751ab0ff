//! Which addresses stay on this machine. Both go by the address as written, not by what a name
//! resolves to.

use url::{Host, Url};

/// The strict check, for allowing something such as an API key over plain HTTP. It leaves out
/// `*.localhost`, which some resolvers pass on to the network.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    }
}

/// The broad check, for refusing something: it matches every spelling that may reach this machine.
pub fn may_be_this_machine(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => {
            name.trim_end_matches('.').rsplit('.').next() == Some("localhost")
        }
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => {
            address.to_canonical().is_loopback() || address.to_canonical().is_unspecified()
        }
        None => false,
    }
}
