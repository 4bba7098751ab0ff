use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The kind of value that a key or a field takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Expected {
    #[error("text")]
    Text,
    #[error("true or false")]
    Boolean,
    #[error("a number of seconds above zero")]
    Seconds,
    #[error("a whole number")]
    WholeNumber,
    #[error("a list of text values")]
    List,
    #[error("a map of names to values")]
    Map,
    #[error("an address that starts with http:// or https://")]
    Url,
    #[error("1 to 64 letters, digits, dots, dashes or underscores")]
    Name,
    #[error("1 to 64 lower-case letters, digits, dashes or underscores")]
    ProfileName,
    #[error("a variable name, with no `=` in it")]
    VariableName,
    #[error("a valid HTTP header, on one line")]
    Header,
    #[error("one of the values that docs/configuration.md lists")]
    Choice,
    #[error("a number from 0 to 1000000000000, with at most 9 decimals")]
    Amount,
    #[error("a number from 0 up, or a range with the lower number first")]
    Price,
    #[error("1 to 32 characters on one line")]
    Unit,
    #[error("one line of at most 16 KiB")]
    Line,
    #[error("a number above 0 and below 1")]
    Share,
    #[error("a number from 0 to 100")]
    Percent,
}
