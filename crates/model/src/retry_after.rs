//! Reads a wait that a provider asks for in the text of an error.

use std::time::Duration;

/// Reads "try again in 1m30.5s", "retry after 20 seconds" and Gemini's `"retryDelay": "7s"`.
pub fn from_message(lowercase: &str) -> Option<Duration> {
    ["\"retrydelay\":\"", "try again in ", "retry in ", "retry after ", "try again after "]
        .iter()
        .find_map(|lead| span(lowercase.split_once(lead)?.1))
}

fn span(mut text: &str) -> Option<Duration> {
    let mut total = None;
    while let Some((part, rest)) = span_part(text) {
        total = Some(total.unwrap_or(0.0) + part);
        text = rest;
    }
    hermes_net::capped_wait(total?)
}

fn span_part(text: &str) -> Option<(f64, &str)> {
    let (number, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.')?);
    let rest = rest.trim_start();
    let (unit, rest) = rest.split_at(rest.find(|c: char| !c.is_alphabetic()).unwrap_or(rest.len()));
    let scale = match unit {
        "ms" | "milliseconds" => 0.001,
        "s" | "second" | "seconds" => 1.0,
        "m" | "minute" | "minutes" => 60.0,
        "h" | "hour" | "hours" => 3600.0,
        _ => return None,
    };
    Some((number.parse::<f64>().ok()? * scale, rest))
}
