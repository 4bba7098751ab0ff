//! Linker flags that make a program smaller. Most of a run's memory is the program's own pages.

use std::env;
use std::path::Path;
use std::process::Command;

/// The first glibc that loads packed relocations.
const MIN_GLIBC: (u32, u32) = (2, 36);

pub fn emit() {
    // A program is built on the oldest system that it is to run on.
    let target = env::var("TARGET").unwrap_or_default();
    if env::var("HOST").is_ok_and(|host| host != target) || !target.ends_with("linux-gnu") {
        return;
    }
    if glibc_version() >= Some(MIN_GLIBC) {
        println!("cargo:rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
    if env::var("PROFILE").is_ok_and(|it| it == "release") && links_with_lld(&target) {
        // Equal functions become one, and those that hardly ever run are kept apart.
        println!("cargo:rustc-link-arg-bins=-Wl,--icf=all,-z,keep-text-section-prefix");
    }
}

fn printed_by(program: &str, arguments: &[&str]) -> Option<String> {
    let printed = Command::new(program).args(arguments).output().ok()?.stdout;
    Some(str::from_utf8(&printed).ok()?.trim().to_owned())
}

fn glibc_version() -> Option<(u32, u32)> {
    let printed = printed_by("getconf", &["GNU_LIBC_VERSION"])?;
    let mut numbers = printed.strip_prefix("glibc ")?.split('.');
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

/// The official toolchain does for this one target, unless the user has chosen otherwise.
fn links_with_lld(target: &str) -> bool {
    let flags = env::var("CARGO_ENCODED_RUSTFLAGS").unwrap_or_default();
    let is_default = env::var_os("RUSTC_LINKER").is_none() && !flags.contains("link");
    let libraries =
        env::var("RUSTC").ok().and_then(|it| printed_by(&it, &["--print", "target-libdir"]));
    is_default
        && target == "x86_64-unknown-linux-gnu"
        && libraries.is_some_and(|it| Path::new(&it).join("../bin/gcc-ld/ld.lld").exists())
}
