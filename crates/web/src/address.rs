//! Classifies an IP address as public, private or cloud metadata.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

/// Ordered from the least restricted to the most.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum AddressKind {
    Public,
    /// This machine, a local network, or anything else that the internet does not route.
    Private,
    /// Link-local, or another place where a cloud hands a machine its credentials.
    Metadata,
}

pub fn address_kind(address: IpAddr) -> AddressKind {
    match address {
        IpAddr::V4(address) => of_v4(address),
        IpAddr::V6(address) => of_v6(address),
    }
}

fn of_v4(address: Ipv4Addr) -> AddressKind {
    match address.octets() {
        // Link-local, and the metadata services of Alibaba, Azure and Oracle.
        [169, 254, ..] | [100, 100, 100, 200] | [168, 63, 129, 16] | [192, 0, 0, 192] => {
            AddressKind::Metadata
        }
        [0 | 10 | 127 | 224..=255, ..]
        | [100, 64..=127, ..]
        | [172, 16..=31, ..]
        | [192, 168, ..]
        | [192, 0, 0 | 2, _]
        | [198, 18 | 19, ..]
        | [198, 51, 100, _]
        | [203, 0, 113, _] => AddressKind::Private,
        _ => AddressKind::Public,
    }
}

fn of_v6(address: Ipv6Addr) -> AddressKind {
    let inner = |high: u16, low: u16| of_v4((u32::from(high) << 16 | u32::from(low)).into());
    match address.segments() {
        // Mapped, NAT64 and 6to4 addresses lead to the IPv4 address inside them.
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => inner(high, low),
        // Link-local, and the metadata services of AWS and Google.
        [0xfe80..=0xfebf, ..] | [0xfd00, 0xec2, ..] | [0xfd20, 0xce, ..] => AddressKind::Metadata,
        // Teredo, and addresses for documentation.
        [0x2001, 0 | 0xdb8, ..] => AddressKind::Private,
        [0x2000..=0x3ffe, ..] => AddressKind::Public,
        _ => AddressKind::Private,
    }
}
