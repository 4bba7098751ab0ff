mod relocations;

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    relocations::pack();
}
