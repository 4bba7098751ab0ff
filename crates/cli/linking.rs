//! The linker's flags for both programs.

use std::env;
use std::process::Command;

/// The first glibc that loads packed relocations.
const MIN_GLIBC: (u32, u32) = (2, 36);

/// As on Linux and macOS. Microsoft's linker gives the main thread 1 MB, which a dev build overflows.
const STACK_BYTES: u32 = 8 << 20;

pub fn set_flags() {
    let target = env::var("TARGET").unwrap_or_default();
    if target.ends_with("windows-msvc") {
        println!("cargo:rustc-link-arg-bins=/STACK:{STACK_BYTES}");
    } else if target.ends_with("windows-gnu") {
        println!("cargo:rustc-link-arg-bins=-Wl,--stack,{STACK_BYTES}");
    }
    // Unpacked relocations are 4 MB, which each start reads and keeps mapped. A program is built on
    // the oldest system that it is to run on.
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
