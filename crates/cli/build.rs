mod link_flags;

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    link_flags::emit();
}
