//! The `checkpoints` block.

use hermes_protocol::Expected;

use crate::settings::{Reader, whole_number};
use crate::yaml::Value;

const ENABLED: [&str; 2] = ["checkpoints", "enabled"];
const SNAPSHOTS: [&str; 2] = ["checkpoints", "max_snapshots"];
const TOTAL_SIZE: [&str; 2] = ["checkpoints", "max_total_size_mb"];
const FILE_SIZE: [&str; 2] = ["checkpoints", "max_file_size_mb"];
const DAYS: [&str; 2] = ["checkpoints", "retention_days"];

pub(crate) const DEFAULTS: &[([&str; 2], &str)] =
    &[(ENABLED, "true"), (SNAPSHOTS, "20"), (TOTAL_SIZE, "500"), (FILE_SIZE, "10"), (DAYS, "30")];

#[derive(Clone, Debug, PartialEq)]
pub struct CheckpointSettings {
    pub enabled: bool,
    /// The turns that are kept for each chat.
    pub max_snapshots: u32,
    pub max_total_bytes: u64,
    pub max_file_bytes: u64,
    pub retention_days: u32,
}

impl CheckpointSettings {
    pub(crate) fn read(reader: &mut Reader<'_>) -> Self {
        let positive = |value: &Value| whole_number(value).filter(|it| *it > 0);
        let bytes = |value: &Value| positive(value).map(|megabytes| u64::from(megabytes) << 20);
        Self {
            enabled: reader.read(ENABLED, Expected::Boolean, Value::as_bool),
            max_snapshots: reader.read(SNAPSHOTS, Expected::WholeNumber, positive),
            max_total_bytes: reader.read(TOTAL_SIZE, Expected::WholeNumber, bytes),
            max_file_bytes: reader.read(FILE_SIZE, Expected::WholeNumber, bytes),
            retention_days: reader.read(DAYS, Expected::WholeNumber, positive),
        }
    }
}
