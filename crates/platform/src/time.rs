//! The system's time zone.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use parking_lot::Mutex;

/// After this long the zone is read again, since a laptop may have travelled.
const ZONE_LIFETIME: Duration = Duration::from_secs(300);

/// What [`TimeZone::system`] gives. That first lists all the world's zones, which takes a twentieth
/// of a short command's time, so the usual case is read here.
pub fn system_zone() -> TimeZone {
    static KNOWN: Mutex<Option<(Instant, TimeZone)>> = Mutex::new(None);
    let mut known = KNOWN.lock();
    known.take_if(|(read_at, _)| read_at.elapsed() > ZONE_LIFETIME);
    let read = || {
        let is_usual = cfg!(unix) && std::env::var_os("TZ").is_none();
        let linked = is_usual.then(|| linked_zone(Path::new("/etc/localtime"))).flatten();
        (Instant::now(), linked.unwrap_or_else(TimeZone::system))
    };
    known.get_or_insert_with(read).1.clone()
}

pub fn local_now() -> ZonedDateTime {
    Timestamp::now().to_zoned_datetime(system_zone())
}

fn linked_zone(link: &Path) -> Option<TimeZone> {
    let target = fs::read_link(link).ok()?;
    let (_, name) = target.to_str()?.rsplit_once("zoneinfo/")?;
    // These folders hold copies of the zones, under names that no other program knows.
    let is_copy = name.starts_with("posix/") || name.starts_with("right/");
    TimeZone::tzif(name, &fs::read(link).ok().filter(|_| !is_copy)?).ok()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_linked_zone_is_the_one_of_the_database() {
        let folder = tempfile::tempdir().unwrap();
        let link = folder.path().join("localtime");
        assert!(linked_zone(&link).is_none());
        std::os::unix::fs::symlink("/usr/share/zoneinfo/Europe/Berlin", &link).unwrap();
        assert_eq!(linked_zone(&link).unwrap(), TimeZone::get("Europe/Berlin").unwrap());
        assert_eq!(system_zone(), TimeZone::system());
    }
}
