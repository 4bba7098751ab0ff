//! Writes files so that a crash leaves the old content or the new, never a part.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use hermes_protocol::LogError;

/// How many symbolic links are followed in one path, as on Linux.
pub const MAX_LINKS: usize = 40;
const RENAME_TIMEOUT: Duration = Duration::from_secs(5);

/// Who may read a file once it is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Access {
    OwnerOnly,
    /// The old file's permissions are kept. A new file is for its owner only.
    Unchanged,
    /// The user's umask decides, as for a file that any other program saves.
    Umask,
}

/// Writes and syncs a temporary file, and renames it to `path`. A link at `path` is replaced.
pub fn write_atomic(path: &Path, bytes: &[u8], access: Access) -> io::Result<()> {
    let create = |temporary: &Path| {
        let mut options = if access == Access::Umask { File::options() } else { owner_only() };
        options.write(true).create_new(true).open(temporary)
    };
    let folder = path.parent().ok_or(io::ErrorKind::NotFound)?;
    let prefix = temporary_prefix(path);
    let mut file = tempfile::Builder::new().prefix(&prefix).make_in(folder, create)?;
    file.write_all(bytes)?;
    if let Some(permissions) = permissions_of(path).filter(|_| access == Access::Unchanged) {
        file.as_file().set_permissions(permissions)?;
    }
    file.as_file().sync_all()?;
    let temporary = file.into_temp_path();
    match temporary.persist(path) {
        Err(refused) if cfg!(windows) => rename(&refused.path, path),
        persisted => Ok(persisted?),
    }
}

/// Windows refuses to rename what another program has open, as a watcher, an editor or a virus
/// scanner does for a moment after each save. So this waits for that moment to pass.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    const SHARING_VIOLATION: i32 = 32;
    let is_in_use = |error: &io::Error| {
        error.kind() == io::ErrorKind::PermissionDenied
            || error.raw_os_error() == Some(SHARING_VIOLATION)
    };
    let start = Instant::now();
    loop {
        match fs::rename(from, to) {
            Err(error)
                if cfg!(windows) && is_in_use(&error) && start.elapsed() < RENAME_TIMEOUT =>
            {
                std::thread::sleep(Duration::from_millis(20));
            }
            result => return result,
        }
    }
}

/// [`write_atomic`] for a file that the user also edits. It writes through symbolic links, and
/// refuses a read-only file.
pub fn write_user_file(path: &Path, bytes: &[u8], access: Access) -> io::Result<()> {
    let target = follow_links(path)?;
    if permissions_of(&target).is_some_and(|permissions| permissions.readonly()) {
        return Err(io::Error::other("the file is read-only"));
    }
    write_atomic(&target, bytes, access)
}

/// Removes the temporary files of a process that was killed in [`write_user_file`], since they
/// may hold secrets.
pub fn remove_leftovers(path: &Path) {
    let Ok(target) = follow_links(path) else { return };
    let prefix = temporary_prefix(&target);
    for entry in fs::read_dir(target.parent().unwrap_or(&target)).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().starts_with(&prefix) {
            fs::remove_file(entry.path()).log_error("remove a leftover temporary file");
        }
    }
}

/// Creates the folder and any missing parents, for their owner only.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    private_folder().recursive(true).create(path)
}

pub(crate) fn private_folder() -> DirBuilder {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
}

/// Options with which a newly created file is for its owner only.
pub fn owner_only() -> OpenOptions {
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

fn permissions_of(path: &Path) -> Option<Permissions> {
    Some(fs::metadata(path).ok()?.permissions())
}

/// A long name is cut, so that the temporary name still fits the file system.
fn temporary_prefix(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    format!(".{}.hermes-", &name[..name.floor_char_boundary(200)])
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its links form a loop"))
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn only_a_users_file_is_written_through_its_link_and_keeps_its_mode() {
        let folder = tempfile::tempdir().unwrap();
        let real = folder.path().join("r".repeat(255));
        let link = folder.path().join("link");
        let mode = |path: &Path| permissions_of(path).unwrap().mode() & 0o777;
        symlink(&real, &link).unwrap();

        write_user_file(&link, b"1", Access::Unchanged).unwrap();
        assert_eq!(mode(&real), 0o600);
        fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
        write_user_file(&link, b"2", Access::Unchanged).unwrap();
        assert_eq!(mode(&real), 0o640);
        fs::set_permissions(&real, Permissions::from_mode(0o440)).unwrap();
        assert!(write_user_file(&link, b"3", Access::Unchanged).is_err());

        write_atomic(&link, b"4", Access::OwnerOnly).unwrap();
        assert_eq!((fs::read(&real).unwrap(), mode(&link)), (b"2".to_vec(), 0o600));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}
