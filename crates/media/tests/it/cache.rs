use std::fs;
use std::path::Path;

use hermes_media::{Cache, CachedFile};
use hermes_protocol::{MediaId, MediaKind, Problem};
use image::ImageFormat;

use crate::samples::{blob, encoded, keep, noise};

fn png() -> Vec<u8> {
    encoded(noise(8, 6), ImageFormat::Png)
}

#[test]
fn a_picture_stays_unchanged_until_its_chat_is_deleted() {
    let home = tempfile::tempdir().unwrap();
    let cache = Cache::new(home.path());
    assert_eq!(fs::read_dir(home.path()).unwrap().count(), 0);
    let media = keep(&cache, &png());
    assert_eq!(keep(&cache, &png()), media);
    assert_eq!(Path::new(&media.path), home.path().join("cache/media").join(&media.id.0));
    assert_eq!(fs::read(&media.path).unwrap(), png());
    let other = cache.keep_file("other", "a.txt", b"a").unwrap();

    assert_eq!([cache.delete("chat"), cache.delete("chat")], [Ok(()), Ok(())]);
    assert_eq!(cache.open(&media.id), Err(Problem::MediaMissing));
    assert_eq!(cache.pixels(&media, 65_536), Err(Problem::MediaMissing));
    assert!(other.exists());
}

#[test]
fn sounds_are_known_by_their_bytes() {
    let home = tempfile::tempdir().unwrap();
    let cache = Cache::new(home.path());
    for (bytes, mime_type) in [
        (&b"RIFF\x24\0\0\0WAVEfmt "[..], "audio/wav"),
        (b"ID3\x04\0\0\0\0\0\0", "audio/mpeg"),
        (b"\xFF\xF3\x84\xC4\0\0", "audio/mpeg"),
        (b"OggS\0\x02\0\0", "audio/ogg"),
        (b"fLaC\0\0\0\x22", "audio/flac"),
    ] {
        let media = keep(&cache, bytes);
        assert_eq!(media.kind, MediaKind::Audio);
        assert_eq!(cache.open(&media.id), Ok((media.path.into(), mime_type)));
    }
}

#[test]
fn only_cached_pictures_and_sounds_are_served() {
    let home = tempfile::tempdir().unwrap();
    let cache = Cache::new(home.path());
    let media = keep(&cache, &png());
    let name = media.id.0.strip_prefix("chat/").unwrap();
    fs::write(home.path().join("cache").join(name), png()).unwrap();
    let svg = blob("image/png", b"<svg><script>1</script></svg>");
    let Ok(CachedFile::File(svg)) = cache.keep("chat", &svg) else { panic!() };
    assert_eq!(svg.extension().unwrap(), "svg");
    let pasted = cache.keep_file("chat", "a.png", &png()).unwrap();

    let id_of = |path: &Path| format!("chat/files/{}", path.file_name().unwrap().display());
    let outside =
        [format!("../{name}"), format!("chat/../../{name}"), format!("chat\\..\\../{name}")];
    let others = [id_of(&svg), id_of(&pasted), media.path.clone(), "chat/".into(), String::new()];
    for id in outside.into_iter().chain(others) {
        assert_eq!(cache.open(&MediaId(id.clone())), Err(Problem::MediaMissing), "{id}");
    }
    fs::write(&media.path, "<html>").unwrap();
    assert_eq!(cache.open(&media.id), Err(Problem::MediaMissing));
}

#[cfg(unix)]
#[test]
fn files_are_private_and_links_are_not_followed() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let home = tempfile::tempdir().unwrap();
    let cache = Cache::new(home.path());
    let media = keep(&cache, &png());
    let file = cache.keep_file("chat", "a.png", &png()).unwrap();
    let path = Path::new(&media.path);
    let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!([path, &file, path.parent().unwrap()].map(mode), [0o600, 0o600, 0o700]);

    fs::remove_file(path).unwrap();
    symlink(&file, path).unwrap();
    assert_eq!(cache.open(&media.id), Err(Problem::MediaMissing));
}

#[test]
fn no_name_leaves_the_chats_folder() {
    let home = tempfile::tempdir().unwrap();
    let cache = Cache::new(home.path());
    let long = "报".repeat(300) + ".csv";
    let shortened = "报".repeat(26) + ".csv";
    for (name, kept) in [
        ("../../config.yaml", "config.yaml"),
        (r"C:\a\b:c?.txt", "b_c_.txt"),
        ("..", "file"),
        ("a\n\0 b.", "a___b"),
        (&long, &shortened),
    ] {
        let expected = format!("cache/media/chat/files/ca978112ca1bbdcafac231b3-{kept}");
        assert_eq!(cache.keep_file("chat", name, b"a"), Ok(home.path().join(expected)));
    }
    for chat in ["", "..", "a/b"] {
        assert_eq!(cache.delete(chat), Err(Problem::ChatUnknown { id: chat.into() }));
    }
}
