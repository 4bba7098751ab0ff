//! The settings for pictures.

use hermes_config::keys::settings as key;
use hermes_protocol::{Expected, ImageInputMode};

use crate::scratch::{Scratch, invalid};

#[test]
fn the_picture_size_is_clamped_and_a_bad_setting_has_its_default() {
    let faults = vec![
        invalid("agent.image_input_mode", Expected::Choice),
        invalid("vision.embed_target_bytes", Expected::WholeNumber),
    ];
    for (mode, bytes, expected) in [
        ("", "", (ImageInputMode::Auto, 262_144, vec![])),
        ("Native", "1", (ImageInputMode::Native, 65_536, vec![])),
        ("text", "99_000_000_000", (ImageInputMode::Text, 4_194_304, vec![])),
        ("auto", "100000", (ImageInputMode::Auto, 100_000, vec![])),
        ("pixels", "1 MB", (ImageInputMode::Auto, 262_144, faults)),
    ] {
        let yaml =
            format!("agent:\n  image_input_mode: {mode}\nvision:\n  embed_target_bytes: {bytes}");
        let config = Scratch::new(yaml).load();
        assert_eq!(
            (
                config.get(key::IMAGE_INPUT_MODE),
                config.get(key::EMBED_TARGET_BYTES),
                config.warnings
            ),
            expected
        );
    }
}

#[test]
fn a_vision_model_counts_only_when_it_is_named() {
    for (vision, is_named) in [
        ("", false),
        ("{provider: auto, model: '', base_url: null, timeout: 120}", false),
        ("{model: '${UNSET:-}'}", false),
        ("{provider: gemini}", true),
        ("{provider: auto, model: small}", true),
        ("{base_url: '${UNSET}'}", true),
    ] {
        let config = Scratch::new(format!("auxiliary:\n  vision: {vision}")).load();
        assert_eq!(
            (config.settings.has_vision_model, config.warnings),
            (is_named, vec![]),
            "{vision}"
        );
    }
}

#[test]
fn only_the_file_itself_lets_a_client_answer() {
    for (written, may_answer) in [("true", true), ("banana", false), ("'${UNSET:-true}'", false)] {
        let config = Scratch::new(format!("approvals: {{client_may_answer: {written}}}")).load();
        let switch = config.get(key::CLIENT_MAY_ANSWER);
        assert_eq!((switch, config.warnings.is_empty()), (may_answer, may_answer), "{written}");
    }
}
