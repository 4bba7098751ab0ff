//! Builds the catalog's manifests into the programs.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    const FOLDER: &str = "../../optional-mcps";
    println!("cargo::rerun-if-changed={FOLDER}");
    let mut names = Vec::new();
    for entry in fs::read_dir(FOLDER)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            names.push(entry.file_name().to_string_lossy().into_owned());
        }
    }
    names.sort();
    let mut list = String::new();
    for name in names {
        let path = format!("/{FOLDER}/{name}/manifest.yaml");
        writeln!(
            list,
            r#"({name:?}, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), {path:?}))),"#
        )?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("manifests.rs"), format!("[{list}]"))?)
}
