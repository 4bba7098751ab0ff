//! Compares texts by meaning: each is the weighted sum of the vectors of its English words.

const KEY_BYTES: usize = 12;
const DIMENSIONS: usize = 256;
const PER_BYTE: usize = 4;
const RECORD_BYTES: usize = KEY_BYTES + DIMENSIONS / PER_BYTE;

/// Sorted records of a stem, cut or padded with zeros, and two bits for each dimension.
/// `scripts/search-tables.py` writes them.
static RECORDS: &[u8] = include_bytes!("../data/word_vectors.bin");

/// The four dimensions that each byte stands for.
static LEVELS: [[f32; PER_BYTE]; 256] = {
    let mut levels = [[0.0; PER_BYTE]; 256];
    let mut at = 0;
    while at < 256 * PER_BYTE {
        let (byte, place) = (at / PER_BYTE, at % PER_BYTE);
        levels[byte][place] = ((byte >> (2 * place)) & 3) as f32 - 1.5;
        at += 1;
    }
    levels
};

#[derive(Clone, Copy)]
pub struct WordVector(&'static [u8]);

impl WordVector {
    pub fn of(stem: &str) -> Option<Self> {
        let key: [u8; KEY_BYTES] =
            std::array::from_fn(|at| stem.as_bytes().get(at).copied().unwrap_or(0));
        let (records, _) = RECORDS.as_chunks::<RECORD_BYTES>();
        let at = records.binary_search_by(|record| record[..KEY_BYTES].cmp(&key)).ok()?;
        Some(Self(&records[at][KEY_BYTES..]))
    }
}

/// A direction, with the length `LENGTH`. It is all zeros for a text with no known word.
pub struct TextVector([i8; DIMENSIONS]);

/// A dimension is then 25 on average, so a byte holds five times that.
const LENGTH: f32 = 400.0;

impl TextVector {
    pub fn of(weighted_words: impl Iterator<Item = (WordVector, f32)>) -> Self {
        let mut sum = [[0.0_f32; PER_BYTE]; DIMENSIONS / PER_BYTE];
        for (WordVector(bytes), weight) in weighted_words {
            for (four, byte) in sum.iter_mut().zip(bytes) {
                let [a, b, c, d] = LEVELS[usize::from(*byte)];
                let [w, x, y, z] = *four;
                *four = [w + a * weight, x + b * weight, y + c * weight, z + d * weight];
            }
        }
        let sum = sum.as_flattened();
        let length = sum.iter().map(|it| it * it).sum::<f32>().sqrt().max(f32::EPSILON);
        Self(std::array::from_fn(|at| (sum[at] * LENGTH / length).round() as i8))
    }

    /// The cosine: 1 for the same words, and about 0 for unrelated ones.
    pub fn similarity(&self, other: &Self) -> f32 {
        let products = self.0.iter().zip(&other.0).map(|(a, b)| i32::from(*a) * i32::from(*b));
        products.sum::<i32>() as f32 / (LENGTH * LENGTH)
    }
}
