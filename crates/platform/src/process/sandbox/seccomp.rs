//! The system calls that a confined child may not make.

use libc::{BPF_ABS, BPF_JGE, BPF_JMP, BPF_LD, BPF_RET};
use seccompiler::SeccompCmpArgLen::Dword;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCondition, SeccompFilter, SeccompRule, sock_filter,
};

/// On x86-64, each call also has a number with this bit set, for the x32 ABI.
const X32_BIT: u32 = 0x4000_0000;
/// Refuses every x32 call. The library cannot match a range of calls, so this goes before its part,
/// which ends a process that calls as another processor.
const REFUSE_X32: [sock_filter; 3] = [
    sock_filter { code: (BPF_LD | BPF_ABS) as u16, jt: 0, jf: 0, k: 0 },
    sock_filter { code: (BPF_JMP | BPF_JGE) as u16, jt: 0, jf: 1, k: X32_BIT },
    sock_filter { code: BPF_RET as u16, jt: 0, jf: 0, k: ABSENT },
];
const ABSENT: u32 = libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32;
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
    let rules = calls.into_iter().map(|(call, rules)| (call as i64, rules));
    // A filter has one error for all its calls.
    let error = if refuses_sockets { libc::EACCES } else { libc::ENOSYS };
    let refuse = SeccompAction::Errno(error as u32);
    let processor = std::env::consts::ARCH.try_into().ok()?;
    let filter = SeccompFilter::new(rules.collect(), SeccompAction::Allow, refuse, processor);
    let program = BpfProgram::try_from(filter.ok()?).ok()?;
    let instructions = REFUSE_X32
        .into_iter()
        .chain(program)
        .flat_map(|it| [&it.code.to_ne_bytes()[..], &[it.jt, it.jf], &it.k.to_ne_bytes()].concat());
    Some(instructions.collect())
}

#[cfg(test)]
mod tests {
    use std::os::unix::net::{UnixDatagram, UnixStream};

    use super::*;

    fn program(refuses_sockets: bool) -> Vec<sock_filter> {
        let instruction = |&[a, b, jt, jf, k @ ..]: &[u8; 8]| sock_filter {
            code: u16::from_ne_bytes([a, b]),
            jt,
            jf,
            k: u32::from_ne_bytes(k),
        };
        filter(refuses_sockets).unwrap().as_chunks().0.iter().map(instruction).collect()
    }

    /// Runs the filter as the kernel would. Most kernels lack x32, and so cannot show its refusal.
    fn verdict(program: &[sock_filter], processor: u32, call: u32) -> u32 {
        let mut at = 0;
        let mut value = 0;
        loop {
            let sock_filter { code, jt, jf, k } = program[at];
            let jump = |holds| usize::from(if holds { jt } else { jf });
            match code {
                0x20 => value = [call, processor].get(k as usize / 4).copied().unwrap_or(0),
                0x54 => value &= k,
                0x05 => at += k as usize,
                0x15 => at += jump(value == k),
                0x35 => at += jump(value >= k),
                0x06 => return k,
                other => panic!("unknown instruction {other:#x}"),
            }
            at += 1;
        }
    }

    #[test]
    fn keyrings_io_uring_x32_and_other_processors_are_refused() {
        let own = if cfg!(target_arch = "x86_64") { 0xc000_003e } else { 0xc000_00b7 };
        let i386 = 0x4000_0003;
        let refused =
            [libc::SYS_add_key, libc::SYS_request_key, libc::SYS_keyctl, libc::SYS_io_uring_setup];
        for program in [program(false), program(true)] {
            for call in 0..600 {
                // With all arguments zero, `socketpair` asks for neither of the allowed types.
                if call != libc::SYS_socketpair {
                    let is_allowed = verdict(&program, own, call as u32) == libc::SECCOMP_RET_ALLOW;
                    assert_eq!(is_allowed, !refused.contains(&call), "{call}");
                }
                assert_eq!(verdict(&program, own, call as u32 | X32_BIT), ABSENT);
                assert_eq!(verdict(&program, i386, call as u32), libc::SECCOMP_RET_KILL_PROCESS);
            }
        }
    }

    #[test]
    fn a_filtered_thread_gets_no_unix_socket_but_a_connected_pair() {
        let program = program(true);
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
