mod linking;

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    linking::set_flags();
}
