//! The engine's side of the gate: it gathers the facts that the `policy` crate judges a call by,
//! and carries out what that has decided.

mod created;
mod disk;
mod facts;
mod learning;
mod provenance;
mod recording;

pub use self::created::Watches;
