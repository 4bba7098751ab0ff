#![cfg(unix)]

mod build_folders;
mod kills;
mod limits;
mod random;
mod rig;
mod rollbacks;
mod unrecorded;
mod walks;
