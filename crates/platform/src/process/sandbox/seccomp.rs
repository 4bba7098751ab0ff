//! The system calls that a confined child may not make.

use seccompiler::SeccompCmpArgLen::Dword;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq};
use seccompiler::{BpfProgram, SeccompAction, SeccompCondition, SeccompFilter, SeccompRule};

/// On x86-64, each call also has a number with this bit set, for the x32 ABI.
const X32_BIT: i64 = 0x4000_0000;
/// The part of a socket's type that is not flags.
const SOCKET_TYPE_MASK: u64 = 0xf;

/// The compiled filter, or `None` on a processor that is not supported. With `refuses_sockets`,
/// the child can create no Unix socket except a connected pair.
pub fn filter(refuses_sockets: bool) -> Option<Vec<u8>> {
    // The first three reach the kernel's keyrings. io_uring could create sockets past this filter.
    let always =
        [libc::SYS_add_key, libc::SYS_request_key, libc::SYS_keyctl, libc::SYS_io_uring_setup];
    let mut calls = Vec::from(always.map(|call| (call, Vec::new())));
    if refuses_sockets {
        let when = |argument, comparison, value: i32| {
            let condition =
                SeccompCondition::new(argument, Dword, comparison, value as u64).ok()?;
            SeccompRule::new(vec![condition]).ok()
        };
        // One of a pair of datagram sockets could still send to any address.
        let pairs = (0..=SOCKET_TYPE_MASK as i32)
            .filter(|kind| ![libc::SOCK_STREAM, libc::SOCK_SEQPACKET].contains(kind))
            .map(|kind| when(1, MaskedEq(SOCKET_TYPE_MASK), kind));
        calls.push((libc::SYS_socketpair, pairs.collect::<Option<_>>()?));
        calls.push((libc::SYS_socket, vec![when(0, Eq, libc::AF_UNIX)?]));
    }
    #[allow(clippy::unnecessary_cast, reason = "call numbers are 32-bit on some processors")]
    let rules = calls
        .into_iter()
        .flat_map(|(call, rules)| [0, X32_BIT].map(|abi| (call as i64 | abi, rules.clone())));
    // A filter has one error for all its calls.
    let error = if refuses_sockets { libc::EACCES } else { libc::ENOSYS };
    let refuse = SeccompAction::Errno(error as u32);
    let processor = std::env::consts::ARCH.try_into().ok()?;
    let filter = SeccompFilter::new(rules.collect(), SeccompAction::Allow, refuse, processor);
    let program = BpfProgram::try_from(filter.ok()?).ok()?;
    let instructions = program
        .into_iter()
        .flat_map(|it| [&it.code.to_ne_bytes()[..], &[it.jt, it.jf], &it.k.to_ne_bytes()].concat());
    Some(instructions.collect())
}

#[cfg(test)]
mod tests {
    use std::os::unix::net::{UnixDatagram, UnixStream};

    use seccompiler::sock_filter;

    #[test]
    fn a_filtered_thread_gets_no_unix_socket_but_a_connected_pair() {
        let instruction = |&[a, b, jt, jf, k @ ..]: &[u8; 8]| sock_filter {
            code: u16::from_ne_bytes([a, b]),
            jt,
            jf,
            k: u32::from_ne_bytes(k),
        };
        let program =
            Vec::from_iter(super::filter(true).unwrap().as_chunks().0.iter().map(instruction));
        let filtered = std::thread::spawn(move || {
            seccompiler::apply_filter(&program).unwrap();
            assert_eq!(UnixDatagram::unbound().unwrap_err().raw_os_error(), Some(libc::EACCES));
            assert_eq!(UnixDatagram::pair().unwrap_err().raw_os_error(), Some(libc::EACCES));
            UnixStream::pair().unwrap();
            std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        });
        filtered.join().unwrap();
    }
}
