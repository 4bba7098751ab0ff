use crate::{open, options};

#[test]
fn reads_are_kept_for_one_version_and_go_with_their_chat() {
    let home = tempfile::tempdir().unwrap();
    let open = || open(home.path()).unwrap();
    let chat = open().create_session("", &options()).unwrap().id;
    open().add_file_read(&chat, "/a", b"old", &[0..5, 20..30]).unwrap();
    open().add_file_read(&chat, "/b", b"b", &[0..1, 2..3]).unwrap();
    open().add_file_read(&chat, "/a", b"new", &[0..9, 12..15]).unwrap();
    open().add_file_read(&chat, "/a", b"new", &[0..2, 9..12]).unwrap();

    let store = open();
    assert_eq!(store.file_read_spans(&chat, "/a", b"new"), Ok(Some(vec![0..9, 9..12, 12..15])));
    assert_eq!(store.file_read_spans(&chat, "/a", b"old"), Ok(None));
    assert_eq!(store.files_read(&chat, 9), Ok(vec!["/a".to_owned(), "/b".to_owned()]));
    store.delete_session(&chat).unwrap();
    assert_eq!(store.files_read(&chat, 9), Ok(Vec::new()));
}
