//! The table of word vectors. `docs/routing.md` describes its file.

use super::vector::{DIMENSIONS, Vector};
use std::hash::Hasher;
use wide::f32x4;

const KEY_BITS: u32 = 28;
const BUCKET_BITS: u32 = 14;
const ROW_BYTES: usize = DIMENSIONS / 4;
/// The most rows that make up a word without one of its own.
const ATOMS: usize = 3;
const HEADER: usize = 16;
/// The length of a row of ±1 and ±3, as the quantiser makes them.
const ROW_LENGTH: f32 = 30.3;

/// The four numbers in each byte of a row.
static LEVELS: [f32x4; 256] = {
    const fn level(byte: usize, part: usize) -> f32 {
        (byte >> (2 * part) & 3) as f32 * 2.0 - 3.0
    }
    let (mut levels, mut byte) = ([f32x4::ZERO; 256], 0);
    while byte < 256 {
        levels[byte] = f32x4::new([level(byte, 0), level(byte, 1), level(byte, 2), level(byte, 3)]);
        byte += 1;
    }
    levels
};

#[derive(Default, Clone, Copy, PartialEq)]
pub enum Language {
    #[default]
    English,
    German,
    French,
    Chinese,
}

/// A word of the table. Those below the number of rows have a row of their own.
pub type Entry = u32;

/// Sorted keys, and where each bucket of them starts.
struct Keys {
    keys: Vec<u32>,
    starts: Vec<u32>,
}

impl Keys {
    /// From the four planes of their differences.
    fn read(planes: &[u8]) -> Option<Self> {
        let count = planes.len() / 4;
        let mut read = Self { keys: Vec::with_capacity(count), starts: Vec::new() };
        let mut key = 0u32;
        for index in 0..count {
            let step = u32::from_le_bytes([0, 1, 2, 3].map(|plane| planes[plane * count + index]));
            key = key.checked_add(step).filter(|key| key >> KEY_BITS == 0)?;
            read.starts.resize((key >> (KEY_BITS - BUCKET_BITS)) as usize + 1, index as u32);
            read.keys.push(key);
        }
        read.starts.resize(1 << BUCKET_BITS, count as u32);
        Some(read)
    }

    fn find(&self, key: u32) -> Option<usize> {
        let mut at = self.starts[(key >> (KEY_BITS - BUCKET_BITS)) as usize] as usize;
        while *self.keys.get(at)? < key {
            at += 1;
        }
        (self.keys[at] == key).then_some(at)
    }
}

pub struct Table {
    bytes: Vec<u8>,
    dense: Keys,
    combined: Keys,
    /// Where the sections start.
    picks: usize,
    weights: usize,
    lengths: usize,
    rows: usize,
}

impl Table {
    /// `None` if the file is damaged, or no table.
    pub fn read(bytes: Vec<u8>) -> Option<Self> {
        let number = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
        let (checksum, dense, combined) = (number(4)?, number(8)?, number(12)?);
        if !bytes.starts_with(b"KTV1")
            || dense.max(combined) > 1 << 20
            || adler2::adler32_slice(&bytes[8..]) as usize != checksum
        {
            return None;
        }
        let picks = HEADER + 4 * (dense + combined);
        let weights = picks + 2 * ATOMS * combined;
        let lengths = weights + ATOMS * combined;
        let rows = lengths + dense;
        if bytes.len() != rows + ROW_BYTES * dense {
            return None;
        }
        let (dense, combined) = bytes[HEADER..picks].split_at(4 * dense);
        Some(Self { dense: Keys::read(dense)?, combined: Keys::read(combined)?, picks, weights, lengths, rows, bytes })
    }

    pub fn find(&self, language: Language, word: &str) -> Option<Entry> {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write_u8(language as u8);
        hasher.write(word.as_bytes());
        let key = (hasher.finish() ^ hasher.finish() >> 32) as u32 % (1 << KEY_BITS);
        let own = if language == Language::English { self.dense.find(key) } else { None };
        own.or_else(|| Some(self.dense.keys.len() + self.combined.find(key)?)).map(|entry| entry as Entry)
    }

    /// Its length is the word's weight: about 1 for a word with a topic, and 0.3 for one without.
    pub fn vector(&self, entry: Entry) -> Vector {
        let mut vector = Vector::default();
        let Some(index) = (entry as usize).checked_sub(self.dense.keys.len()) else {
            self.add_row(&mut vector, entry as usize, f32::from(self.bytes[self.lengths + entry as usize]) / 50.0);
            return vector;
        };
        let plane = |section: usize, plane: usize| self.bytes[section + plane * self.combined.keys.len() + index];
        for atom in (0..ATOMS).filter(|&atom| plane(self.weights, atom) != 0) {
            let row = u16::from_le_bytes([plane(self.picks, 2 * atom), plane(self.picks, 2 * atom + 1)]);
            self.add_row(&mut vector, row.into(), f32::from(plane(self.weights, atom) as i8) / 16.0);
        }
        vector
    }

    fn add_row(&self, vector: &mut Vector, row: usize, length: f32) {
        let Some(bytes) = self.bytes[self.rows..].as_chunks::<ROW_BYTES>().0.get(row) else { return };
        let weight = f32x4::splat(length / ROW_LENGTH);
        for (lanes, bytes) in vector.0.as_chunks_mut::<4>().0.iter_mut().zip(bytes.as_chunks::<4>().0) {
            let level = |index: usize| lanes[index] + LEVELS[usize::from(bytes[index])] * weight;
            *lanes = [level(0), level(1), level(2), level(3)];
        }
    }
}
