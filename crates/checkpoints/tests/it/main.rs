#![cfg(unix)]

mod kills;
mod limits;
mod random;
mod rig;
mod rollbacks;
mod walks;
