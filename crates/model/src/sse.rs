//! Server-sent events, with a bound on the size of one. Every API here names an event's type
//! inside its data, so only the data is kept.

pub const MAX_EVENT_BYTES: usize = 10 << 20;

#[derive(Debug, PartialEq)]
pub struct EventTooLarge;

#[derive(Default)]
pub struct Parser {
    line: Vec<u8>,
    data: String,
    after_carriage_return: bool,
}

impl Parser {
    /// The events that these bytes complete.
    pub fn push(&mut self, bytes: &[u8]) -> Result<Vec<String>, EventTooLarge> {
        let mut events = Vec::new();
        for piece in bytes.split_inclusive(|byte| matches!(byte, b'\r' | b'\n')) {
            let ends_crlf = self.after_carriage_return && piece == b"\n";
            self.after_carriage_return = piece.ends_with(b"\r");
            if ends_crlf {
                continue;
            }
            self.line.extend_from_slice(piece);
            if self.line.len() + self.data.len() > MAX_EVENT_BYTES {
                return Err(EventTooLarge);
            }
            if self.line.pop_if(|byte| matches!(byte, b'\r' | b'\n')).is_some() {
                events.extend(self.end_line());
            }
        }
        Ok(events)
    }

    /// The last event, which some servers leave without its blank line.
    pub fn finish(&mut self) -> Option<String> {
        self.end_line().or_else(|| self.end_line())
    }

    fn end_line(&mut self) -> Option<String> {
        let bytes = std::mem::take(&mut self.line);
        let line = String::from_utf8_lossy(&bytes);
        if line.is_empty() {
            self.data.pop()?;
            return Some(std::mem::take(&mut self.data));
        }
        match line.trim_start_matches('\u{feff}').split_once(':')? {
            ("data", value) => self.data.extend([value.strip_prefix(' ').unwrap_or(value), "\n"]),
            // Older llama.cpp servers report errors in a field of their own.
            ("error", value) => self.data.extend(["{\"error\":", value, "}\n"]),
            _ => {}
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn parse(bytes: &[u8], step: usize) -> Vec<String> {
        let mut parser = Parser::default();
        let mut events: Vec<_> = bytes.chunks(step).flat_map(|c| parser.push(c).unwrap()).collect();
        events.extend(parser.finish());
        events
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn events_survive_any_line_end_and_any_split(
            events in prop::collection::vec("[a-z :{}é語🦀\n]{0,20}", 0..5),
            end in prop::sample::select(vec!["\n", "\r\n", "\r"]),
            step in 1..40usize,
        ) {
            let mut wire = String::from('\u{feff}');
            for event in &events {
                wire.extend(event.split('\n').map(|line| format!("data: {line}{end}: note{end}")));
                wire += &format!("event: x{end}{end}");
            }
            prop_assert_eq!(parse(wire.as_bytes(), step), events);
        }

        #[test]
        fn noise_reads_the_same_however_it_is_split(
            noise in "(data:|error:|\r|\n| |\\PC){0,40}",
            step in 1..9usize,
        ) {
            prop_assert_eq!(parse(noise.as_bytes(), step), parse(noise.as_bytes(), 4096));
        }
    }
}
