//! The newest hits of a query, ranked by BM25. FTS5's own `bm25()` reads every hit of each word
//! to learn how rare it is, so it slows down as the database grows. This estimates that instead.

use rusqlite::Connection;

use super::newest::{newest, newest_ids};
use super::query::{Phrase, Query};

const WINDOW: usize = 1000;
/// A phrase's rarity is judged by how far back this many of its hits reach.
const SAMPLE: usize = 500;
/// The weight of a match in a file, a call or a result, relative to one in what was said.
const QUOTED_WEIGHT: f64 = 0.3;
// BM25's usual constants.
const K1: f64 = 1.2;
const B: f64 = 0.75;

pub struct Window {
    /// Message ids, the best first, and of equals the newest.
    pub ranked: Vec<i64>,
    /// The newest hit that did not fit.
    pub older: Option<i64>,
}

struct Hit {
    id: i64,
    bytes: f64,
    /// For each wanted phrase.
    matches: Vec<f64>,
}

impl Window {
    pub fn read(db: &Connection, query: &Query, top: i64) -> rusqlite::Result<Self> {
        let phrases: Vec<&Phrase> = query.wanted().collect();
        let mut hits = newest(db, query, top, WINDOW + 1, |row| {
            let matches = |phrase: &&Phrase| {
                phrase.count_in(row.said) as f64
                    + QUOTED_WEIGHT * phrase.count_in(row.quoted) as f64
            };
            let matches = phrases.iter().map(matches).collect();
            Hit { id: row.id, bytes: row.bytes() as f64, matches }
        })?;
        let older = hits.get(WINDOW).map(|hit| hit.id);
        hits.truncate(WINDOW);

        let rarities = match (&phrases[..], hits.first()) {
            ([_, _, ..], Some(first)) => {
                phrases.iter().map(|it| rarity(db, it, first.id)).collect::<Result<_, _>>()?
            }
            _ => vec![1.0],
        };
        let usual_bytes = hits.iter().map(|hit| hit.bytes).sum::<f64>() / hits.len() as f64;
        let mut scored: Vec<(i64, f64)> =
            hits.iter().map(|hit| (hit.id, hit.score(&rarities, usual_bytes))).collect();
        scored.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        Ok(Self { ranked: scored.into_iter().map(|(id, _)| id).collect(), older })
    }
}

impl Hit {
    fn score(&self, rarities: &[f64], usual_bytes: f64) -> f64 {
        let damping = K1 * (1.0 - B + B * self.bytes / usual_bytes);
        let gain = |(count, rarity): (&f64, &f64)| rarity * count / (count + damping);
        self.matches.iter().zip(rarities).map(gain).sum()
    }
}

/// The inverse document frequency of `phrase` among the messages that lead up to `top`.
fn rarity(db: &Connection, phrase: &Phrase, top: i64) -> rusqlite::Result<f64> {
    let ids = newest_ids(db, &phrase.into(), top, SAMPLE)?;
    let found = ids.len() as i64;
    let among = ids.get(SAMPLE - 1).map_or(top, |oldest| top - oldest + 1);
    Ok((((among - found) as f64 + 0.5) / (found as f64 + 0.5)).ln_1p())
}
