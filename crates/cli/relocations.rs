//! Packs a program's relocations. Unpacked they are 4 MB, which each start reads and keeps mapped.

use std::env;
use std::process::Command;

/// The first glibc that loads such a program.
const MIN_GLIBC: (u32, u32) = (2, 36);

pub fn pack() {
    // A program is built on the oldest system that it is to run on.
    let target = env::var("TARGET").unwrap_or_default();
    let is_native = env::var("HOST").is_ok_and(|host| host == target);
    if is_native && target.ends_with("linux-gnu") && glibc_version() >= Some(MIN_GLIBC) {
        println!("cargo:rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

fn glibc_version() -> Option<(u32, u32)> {
    let printed = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout;
    let mut numbers = str::from_utf8(&printed).ok()?.trim().strip_prefix("glibc ")?.split('.');
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}
