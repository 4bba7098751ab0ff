//! The system calls that a confined child is refused, as a classic BPF program.

use rustix::io::Errno;

struct Numbers {
    architecture: u32,
    socket: u32,
    socketpair: u32,
    /// `add_key`, `request_key` and `keyctl` reach the kernel's keyrings. `io_uring_setup` would
    /// make sockets past this filter.
    absent: [u32; 4],
}

const NUMBERS: Option<Numbers> = if cfg!(target_arch = "x86_64") {
    Some(Numbers {
        architecture: 0xc000_003e,
        socket: 41,
        socketpair: 53,
        absent: [248, 249, 250, 425],
    })
} else if cfg!(target_arch = "aarch64") {
    Some(Numbers {
        architecture: 0xc000_00b7,
        socket: 198,
        socketpair: 199,
        absent: [217, 218, 219, 425],
    })
} else {
    None
};

const LOAD: u16 = 0x20;
const AND: u16 = 0x54;
const IF_EQUAL: u16 = 0x15;
const IF_AT_LEAST: u16 = 0x35;
const RETURN: u16 = 0x06;
const ALLOW: u32 = 0x7fff_0000;
/// Offsets in `struct seccomp_data`.
const CALL: u32 = 0;
const ARCHITECTURE: u32 = 4;
const FIRST_ARGUMENT: u32 = 16;
const SECOND_ARGUMENT: u32 = 24;
const X32_CALLS: u32 = 0x4000_0000;
const AF_UNIX: u32 = 1;
const SOCK_STREAM: u32 = 1;
const SOCK_SEQPACKET: u32 = 5;

/// The operation, the steps to skip if it holds and if not, and its operand.
type Step = (u16, u8, u8, u32);

/// With `refuses_sockets`, the child gets no Unix socket but a connected pair.
pub fn filter(refuses_sockets: bool) -> Option<Vec<u8>> {
    let Numbers { architecture, socket, socketpair, absent } = NUMBERS?;
    let refuse = |error: Errno| (RETURN, 0, 0, 0x0005_0000 | error.raw_os_error() as u32);
    let mut steps: Vec<Step> = vec![
        (LOAD, 0, 0, ARCHITECTURE),
        (IF_EQUAL, 1, 0, architecture),
        refuse(Errno::NOSYS),
        (LOAD, 0, 0, CALL),
        (IF_AT_LEAST, 0, 1, X32_CALLS),
        refuse(Errno::NOSYS),
    ];
    steps
        .extend(absent.into_iter().flat_map(|call| [(IF_EQUAL, 0, 1, call), refuse(Errno::NOSYS)]));
    if refuses_sockets {
        steps.extend([
            (IF_EQUAL, 0, 2, socket),
            (LOAD, 0, 0, FIRST_ARGUMENT),
            (IF_EQUAL, 5, 6, AF_UNIX),
            // One of a pair of datagram sockets can still send to any address.
            (IF_EQUAL, 0, 5, socketpair),
            (LOAD, 0, 0, SECOND_ARGUMENT),
            (AND, 0, 0, 0xf),
            (IF_EQUAL, 2, 0, SOCK_STREAM),
            (IF_EQUAL, 1, 0, SOCK_SEQPACKET),
            refuse(Errno::ACCESS),
        ]);
    }
    steps.push((RETURN, 0, 0, ALLOW));
    let bytes = |(code, yes, no, operand): Step| {
        [&code.to_ne_bytes()[..], &[yes, no], &operand.to_ne_bytes()].concat()
    };
    Some(steps.into_iter().flat_map(bytes).collect())
}
