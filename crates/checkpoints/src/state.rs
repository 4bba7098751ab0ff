//! What can be at a path, and how that is stored.

use std::fs::Metadata;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rusqlite::types::{Assign, FromSql, FromSqlError, FromSqlResult, ToSql, ValueRef};

/// The BLAKE3 hash of a file's bytes or a link's target.
pub type Digest = [u8; 32];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Absent,
    File {
        content: Digest,
        mode: u32,
    },
    Link {
        target: Digest,
    },
    Folder {
        mode: u32,
    },
    /// `identity` stays the same across a rename, and is 0 where the system cannot tell.
    /// `version` changes with a file's content.
    Unrecorded {
        reason: Reason,
        is_folder: bool,
        identity: u64,
        version: u64,
    },
}

/// Why something is not recorded. The numbers are stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    TooLarge = 0,
    Unreadable = 1,
    Git = 2,
    Private = 3,
    Build = 4,
    /// A socket, a pipe or a device.
    Special = 5,
}

impl State {
    pub(crate) const BYTES: usize = 37;

    pub fn file(bytes: &[u8], mode: u32) -> Self {
        Self::File { content: digest(bytes), mode }
    }

    pub fn link(target: &[u8]) -> Self {
        Self::Link { target: digest(target) }
    }

    pub fn unknown(reason: Reason) -> Self {
        Self::Unrecorded { reason, is_folder: false, identity: 0, version: 0 }
    }

    pub(crate) fn unrecorded(reason: Reason, metadata: &Metadata) -> Self {
        let is_folder = metadata.is_dir();
        let identity = identity_of(metadata);
        let version = match is_folder {
            true => 0,
            false => hash_of((metadata.len(), metadata.modified().ok())),
        };
        Self::Unrecorded { reason, is_folder, identity, version }
    }

    pub(crate) fn digest(&self) -> Option<&Digest> {
        match self {
            Self::File { content: digest, .. } | Self::Link { target: digest } => Some(digest),
            _ => None,
        }
    }

    pub(crate) fn is_folder(self) -> bool {
        matches!(self, Self::Folder { .. } | Self::Unrecorded { is_folder: true, .. })
    }

    pub fn reason(self) -> Option<Reason> {
        if let Self::Unrecorded { reason, .. } = self { Some(reason) } else { None }
    }

    pub(crate) fn encode(self) -> [u8; Self::BYTES] {
        let (tag, number, rest) = match self {
            Self::Absent => (0, 0, [0; 32]),
            Self::File { content, mode } => (1, mode, content),
            Self::Link { target } => (2, 0, target),
            Self::Folder { mode } => (3, mode, [0; 32]),
            Self::Unrecorded { reason, is_folder, identity, version } => {
                let mut rest = [0; 32];
                rest[..8].copy_from_slice(&identity.to_le_bytes());
                rest[8..16].copy_from_slice(&version.to_le_bytes());
                (4 + u8::from(is_folder), reason as u32, rest)
            }
        };
        let mut bytes = [tag; Self::BYTES];
        bytes[1..5].copy_from_slice(&number.to_le_bytes());
        bytes[5..].copy_from_slice(&rest);
        bytes
    }

    pub(crate) fn decode(bytes: &[u8]) -> Option<Self> {
        use Reason::*;
        let (tag, bytes) = bytes.split_first()?;
        let (number, rest) = bytes.split_first_chunk()?;
        let number = u32::from_le_bytes(*number);
        let rest = Digest::try_from(rest).ok()?;
        Some(match tag {
            0 => Self::Absent,
            1 => Self::File { content: rest, mode: number },
            2 => Self::Link { target: rest },
            3 => Self::Folder { mode: number },
            4 | 5 => Self::Unrecorded {
                reason: *[TooLarge, Unreadable, Git, Private, Build, Special]
                    .get(number as usize)?,
                is_folder: *tag == 5,
                identity: u64::from_le_bytes(*rest.first_chunk()?),
                version: u64::from_le_bytes(*rest[8..].first_chunk()?),
            },
            _ => return None,
        })
    }
}

impl ToSql for State {
    fn to_sql(&self, slot: Assign<'_>) -> rusqlite::Result<()> {
        slot.assign_transient_blob(self.encode())
    }
}

impl FromSql for State {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Self::decode(value.as_blob()?).ok_or(FromSqlError::InvalidType)
    }
}

pub fn digest(bytes: &[u8]) -> Digest {
    blake3::hash(bytes).into()
}

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Stays the same across a rename, and is 0 where the system cannot tell.
pub fn identity_of(metadata: &Metadata) -> u64 {
    // Inode numbers are reused at once, so the creation time is part of the identity.
    metadata.created().map_or(0, |born| hash_of((inode_of(metadata), born)))
}

/// Whether a file's time is before `moment`, however coarse the file system's clock is.
pub fn is_surely_before(time: SystemTime, moment: SystemTime) -> bool {
    let since_epoch = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    // FAT counts in steps of two seconds, exFAT in hundredths, and most others in a kernel's ticks.
    let tick = Duration::from_millis(if since_epoch.subsec_nanos() == 0 { 2100 } else { 40 });
    time + tick < moment
}

/// A stamp that never matches, so the file is read again.
pub const NO_STAMP: u64 = 0;

/// A number that changes whenever the file does. A file that was written within a tick of the
/// clock before `now` gets none, since a second write in that tick would leave its times alone.
pub fn stamp_of(metadata: &Metadata, now: SystemTime) -> u64 {
    let changed = changed_at(metadata);
    if !is_surely_before(changed, now) {
        return NO_STAMP;
    }
    let modified = metadata.modified().ok();
    hash_of((metadata.len(), modified, changed, inode_of(metadata), mode_of(metadata)))
}

pub fn bytes_of(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

pub use platform::{changed_at, inode_of, link_count, mode_of, path_of};

#[cfg(unix)]
mod platform {
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::MetadataExt;

    use super::{Duration, Metadata, PathBuf, SystemTime};

    /// No program can set this time back.
    pub fn changed_at(metadata: &Metadata) -> SystemTime {
        let since = Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
        SystemTime::UNIX_EPOCH + since
    }

    pub fn inode_of(metadata: &Metadata) -> u64 {
        metadata.ino()
    }

    pub fn link_count(metadata: &Metadata) -> u64 {
        metadata.nlink()
    }

    pub fn mode_of(metadata: &Metadata) -> u32 {
        metadata.mode() & 0o7777
    }

    pub fn path_of(bytes: &[u8]) -> PathBuf {
        std::ffi::OsStr::from_bytes(bytes).into()
    }
}

#[cfg(not(unix))]
mod platform {
    use super::{Metadata, PathBuf, SystemTime};

    pub fn changed_at(metadata: &Metadata) -> SystemTime {
        metadata.modified().ok().max(metadata.created().ok()).unwrap_or(SystemTime::UNIX_EPOCH)
    }

    pub fn inode_of(_: &Metadata) -> u64 {
        0
    }

    pub fn link_count(_: &Metadata) -> u64 {
        1
    }

    pub fn mode_of(metadata: &Metadata) -> u32 {
        let is_read_only = metadata.permissions().readonly() && !metadata.is_dir();
        if is_read_only { 0o555 } else { 0o755 }
    }

    pub fn path_of(bytes: &[u8]) -> PathBuf {
        String::from_utf8_lossy(bytes).into_owned().into()
    }
}
