//! Every passage's length and vector, held compactly, so that a search scores all of them and approximates nothing.

use std::collections::HashMap;
use std::sync::Arc;

use reeve_contracts::Result;

use crate::db::Db;

/// Reading a common word's postings takes milliseconds, so these are kept, up to so many entries in all.
const COMMON: usize = 5000;
const MAX_KEPT: usize = 6_000_000;
/// The mean of a few passages says little, so it is drawn towards zero as if by this many more.
const UNCENTRED: f32 = 50.0;

/// The passages that have a word.
#[derive(Default)]
pub struct Postings {
    /// In order.
    pub slots: Vec<u32>,
    /// How often each has it.
    pub times: Vec<u8>,
}

#[derive(Default)]
pub struct Catalog {
    /// In order. A passage's place here is its slot.
    pub ids: Vec<i64>,
    pub lengths: Vec<f32>,
    pub embedded: u64,
    slots: Vec<Slot>,
    vectors: Vec<i8>,
    /// Of the vectors, each taken at unit length.
    mean: Vec<f32>,
    mean_square: f32,
    common: HashMap<String, Arc<Postings>>,
}

struct Slot {
    /// Where its vector begins in `vectors`.
    from: usize,
    /// Zero if it has none.
    norm: f32,
    along_mean: f32,
}

/// Only the direction matters, so each vector uses a byte's whole range.
pub fn quantise(vector: &[f32]) -> Vec<i8> {
    let largest = vector.iter().fold(f32::MIN_POSITIVE, |largest, it| largest.max(it.abs()));
    vector.iter().map(|it| (it / largest * 127.0).round() as i8).collect()
}

fn dot(one: &[i8], other: &[i8]) -> f32 {
    one.iter().zip(other).map(|(a, b)| i32::from(i16::from(*a) * i16::from(*b))).sum::<i32>() as f32
}

impl Catalog {
    pub fn load(db: &Db) -> Result<Self> {
        let (mut catalog, mut sum) = (Self::default(), Vec::new());
        db.rows("SELECT id, length, vector FROM passages LEFT JOIN vectors USING (digest) ORDER BY id", (), |row| {
            catalog.ids.push(row.get(0)?);
            catalog.lengths.push(row.get(1)?);
            let (bytes, from) = (row.get_ref(2)?.as_blob_or_null()?.unwrap_or_default(), catalog.vectors.len());
            catalog.vectors.extend(bytes.iter().map(|byte| byte.cast_signed()));
            let vector = &catalog.vectors[from..];
            let norm = dot(vector, vector).sqrt();
            sum.resize(sum.len().max(vector.len()), 0.0);
            sum.iter_mut().zip(vector).for_each(|(sum, part)| *sum += f32::from(*part) / norm.max(1.0));
            catalog.slots.push(Slot { from, norm, along_mean: 0.0 });
            catalog.embedded += u64::from(!bytes.is_empty());
            Ok(())
        })?;
        catalog.vectors.shrink_to_fit();
        catalog.centre(&sum);
        Ok(catalog)
    }

    /// Everything in one memory is somewhat alike, so cosines are taken from the mean, where differences show.
    fn centre(&mut self, sum: &[f32]) {
        let mean: Vec<_> = sum.iter().map(|it| it / (self.embedded as f32 + UNCENTRED)).collect();
        let direction = quantise(&mean);
        self.mean_square = mean.iter().map(|it| it * it).sum();
        let scale = (self.mean_square / dot(&direction, &direction).max(1.0)).sqrt();
        for slot in self.slots.iter_mut().filter(|slot| slot.norm > 0.0) {
            slot.along_mean = dot(&direction, &self.vectors[slot.from..]) * scale / slot.norm;
        }
        self.mean = mean;
    }

    /// By slot. NaN for a passage with no vector.
    pub fn cosines(&self, query: &[f32]) -> Vec<f32> {
        let along_mean: f32 = query.iter().zip(&self.mean).map(|(one, other)| one * other).sum();
        let distance = |along_mean: f32| (1.0 - 2.0 * along_mean + self.mean_square).sqrt();
        let query = quantise(query);
        let norm = dot(&query, &query).sqrt();
        let cosine = |slot: &Slot| match self.vectors.get(slot.from..slot.from + query.len()) {
            Some(vector) if slot.norm > 0.0 => {
                let plain = dot(&query, vector) / (norm * slot.norm);
                (plain - along_mean - slot.along_mean + self.mean_square)
                    / (distance(along_mean) * distance(slot.along_mean))
            }
            _ => f32::NAN,
        };
        self.slots.iter().map(cosine).collect()
    }

    pub fn postings(&mut self, db: &Db, stem: &str) -> Result<Arc<Postings>> {
        if let Some(kept) = self.common.get(stem) {
            return Ok(kept.clone());
        }
        let ids: Vec<i64> = db.values("SELECT doc FROM postings WHERE term = ?", [stem])?;
        let mut postings = Postings::default();
        for run in ids.chunk_by(i64::eq) {
            if let Ok(slot) = self.ids.binary_search(&run[0]) {
                postings.slots.push(slot as u32);
                postings.times.push(u8::try_from(run.len()).unwrap_or(u8::MAX));
            }
        }
        let (postings, kept) = (Arc::new(postings), self.common.values().map(|it| it.slots.len()).sum::<usize>());
        // The commonest words are asked for first, so a full cache has the right ones.
        if ids.len() >= COMMON && kept < MAX_KEPT {
            self.common.insert(stem.into(), postings.clone());
        }
        Ok(postings)
    }
}
