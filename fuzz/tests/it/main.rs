use std::fs;
use std::path::Path;

#[test]
fn each_target_has_a_seed_that_reaches_its_checks_and_passes_them() {
    let seeds = Path::new(env!("CARGO_MANIFEST_DIR")).join("seeds");
    assert_eq!(fs::read_dir(&seeds).unwrap().count(), hermes_fuzz::TARGETS.len());
    for (name, target) in hermes_fuzz::TARGETS {
        let seed = fs::read_to_string(seeds.join(name)).unwrap();
        assert!(target(&seed), "{name}");
        for (end, _) in seed.char_indices().step_by(7) {
            target(&seed[..end]);
        }
    }
}
