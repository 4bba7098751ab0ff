//! Recognizes sound formats by their first bytes.

use infer::{audio, video};

/// How much of a file [`format_of`] looks at.
pub const HEAD_BYTES: usize = 4096;

/// The MIME type of a sound that a window can play.
pub fn sound_type(bytes: &[u8]) -> Option<&'static str> {
    format_of(bytes).map(|(_, mime_type)| mime_type)
}

/// The extension and MIME type of a sound that a window can play.
pub fn format_of(bytes: &[u8]) -> Option<(&'static str, &'static str)> {
    let head = &bytes[..bytes.len().min(HEAD_BYTES)];
    let holds = |mark: &[u8]| head.windows(mark.len()).any(|window| window == mark);
    // `infer` knows only the MPEG-1 frame, and speech services send MPEG-2.
    let is_mp3 = matches!(head, [b'I', b'D', b'3', 2..=4, ..])
        || matches!(head, [0xFF, layer, _, _, ..] if layer & 0xE6 == 0xE2);
    let has_video_track = || [b"V_VP", b"V_AV", b"V_MP"].iter().any(|codec| holds(*codec));
    Some(match head {
        _ if is_mp3 => ("mp3", "audio/mpeg"),
        _ if audio::is_wav(head) => ("wav", "audio/wav"),
        _ if audio::is_flac(head) => ("flac", "audio/flac"),
        _ if audio::is_ogg(head) && !holds(b"theora") => ("ogg", "audio/ogg"),
        _ if audio::is_m4a(head) => ("m4a", "audio/mp4"),
        _ if audio::is_aac(head) => ("aac", "audio/aac"),
        _ if audio::is_aiff(head) => ("aiff", "audio/aiff"),
        _ if video::is_webm(head) && (holds(b"A_OPUS") || holds(b"A_VORBIS")) => {
            return (!has_video_track()).then_some(("webm", "audio/webm"));
        }
        _ => return None,
    })
}
