//! The size limit on all text that a user or a client sends.

use hermes_protocol::Problem;

const MAX_MESSAGE_KIB: usize = 1024;

pub fn check_size(text: &str) -> Result<(), Problem> {
    if text.len() > MAX_MESSAGE_KIB << 10 {
        return Err(Problem::MessageTooLarge { limit_kib: MAX_MESSAGE_KIB as u64 });
    }
    Ok(())
}
