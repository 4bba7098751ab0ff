//! A spreadsheet's value as text.

use std::collections::HashMap;
use std::rc::Rc;

use calamine::{Data, DataType, ExcelDateTime};
use ssfmt::{FormatOptions, NumberFormat};

const SECONDS_PER_DAY: f64 = 86_400.0;
/// The day after 9999-12-31.
const END_OF_DATES: f64 = 2_958_466.0;

/// `None` for the general format, for dates, and for a code that cannot be read.
pub fn number_format(code: &str) -> Option<NumberFormat> {
    let format =
        NumberFormat::parse(code).ok().filter(|_| !code.eq_ignore_ascii_case("general"))?;
    (!format.is_date_format() && !format.is_text_format()).then_some(format)
}

/// The format that a binary workbook numbers `id`, among its own `codes` or the built-in ones.
pub fn format_by_id(id: u32, codes: &HashMap<u32, String>) -> Option<Rc<NumberFormat>> {
    let code = codes.get(&id).map(String::as_str).or(ssfmt::format_code_from_id(id))?;
    number_format(code).map(Rc::new)
}

/// A number whose format shows nothing is given plainly, so that no value goes missing.
pub fn formatted(value: &Data, format: Option<&NumberFormat>) -> String {
    let number = value.get_float().or(value.get_int().map(|it| it as f64));
    let shown = format.and_then(|it| it.try_format(number?, &FormatOptions::default()).ok());
    let shown = shown.map(|it| it.split_whitespace().collect::<Vec<_>>().join(" "));
    shown.filter(|it| !it.is_empty()).unwrap_or_else(|| text_of(value))
}

pub fn text_of(value: &Data) -> String {
    match value {
        Data::Float(value) => number(*value),
        Data::Bool(value) => value.to_string().to_uppercase(),
        Data::DateTime(value) => moment(value),
        Data::DateTimeIso(value) => value.trim_end_matches("T00:00:00").replace('T', " "),
        Data::String(text) => text.replace("\r\n", "\n"),
        other => other.to_string(),
    }
}

/// Spreadsheets show 15 digits; the rest of a fraction is noise from binary arithmetic.
fn number(value: f64) -> String {
    let rounded = format!("{value:.14e}").parse().unwrap_or(value);
    let value = if value.fract() == 0.0 { value } else { rounded };
    match value.abs() {
        0.0 => "0".into(),
        1e-9..1e21 => value.to_string(),
        _ => format!("{value:e}"),
    }
}

fn moment(value: &ExcelDateTime) -> String {
    let days = value.as_f64();
    if value.is_duration() || (0.0..1.0).contains(&days) {
        let milliseconds = (days.abs() * SECONDS_PER_DAY * 1000.0).round() as u64;
        return format!("{}{}", if days < 0.0 { "-" } else { "" }, clock(milliseconds));
    }
    if !(0.0..END_OF_DATES).contains(&days) {
        return number(days);
    }
    let (year, month, day, hour, minute, second, millisecond) = value.to_ymd_hms_milli();
    let seconds = u64::from(hour) * 3600 + u64::from(minute) * 60 + u64::from(second);
    match seconds * 1000 + u64::from(millisecond) {
        0 => format!("{year:04}-{month:02}-{day:02}"),
        time => format!("{year:04}-{month:02}-{day:02} {}", clock(time)),
    }
}

fn clock(milliseconds: u64) -> String {
    let seconds = milliseconds / 1000;
    let clock = format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    match milliseconds % 1000 {
        0 => clock,
        fraction => format!("{clock}.{fraction:03}"),
    }
}
