#![cfg(unix)]

mod build_folders;
mod kills;
mod limits;
mod random;
mod rig;
mod rollbacks;
mod unrecorded;
mod user_edits;
mod walks;
