//! A hash of a game that costs what has changed since the last one.
//!
//! It is a sum of one hash for each row, so a row's old one can be taken out and its new one put in.

use super::shape::{Fault, mix};
use super::table::SavedRow;
use super::values::tidy;
use super::{Save, SaveError, codec};
use crate::collections::{History, keep_below};
use crate::field::Field;
use crate::kernel::{prefetch, with_later};
use crate::table::{Column, ColumnVisitor, Row, Table};
use crate::work::Counter;
use serde::{Serialize, de::DeserializeOwned};

/// Works out a checksum in every tick, for spotting desyncs. Keep one for each game. It needs the feature `serde`.
///
/// ```
/// use sward::{Checksum, prelude::*};
///
/// table! { struct Coin { worth: u32 } enum Loot { Lying } }
/// let (mut coins, mut checksum) = (Field::<Coin>::new(16.0), Checksum::new());
/// coins.track_changes();
/// let (snapshot, before) = (coins.clone(), checksum.of(&coins)?);
///
/// coins.spawn(Loot::Lying, [4.0, 2.0], Coin { worth: 5 });
/// assert_ne!(checksum.of(&coins)?, before);
/// coins.clone_from(&snapshot);
/// assert_eq!(checksum.of(&coins)?, before);
/// # Ok::<(), sward::SaveError>(())
/// ```
///
/// A table or a field that [tracks its changes](Field::track_changes) costs the rows that have changed since the last call, and
/// anything else costs all of itself. It keeps 16 bytes for each row. The result is the same either way, and on every platform.
/// It covers what [`state_hash`](Save::state_hash) does, but for names and timed flashes, and may differ between versions of sward.
#[doc(alias = "desync", alias = "lockstep")]
#[derive(Debug, Default)]
pub struct Checksum {
    /// In the order in which they are used, and how many have been so far.
    sums: Vec<RowSums>,
    used: usize,
    hash: Mixer,
    rows: Vec<u32>,
    hashes: Vec<Mixer>,
}

/// The hashes of one part of every row, as they were at `seen`.
#[derive(Debug, Default)]
struct RowSums {
    seen: Vec<History>,
    /// Half of each is kept, which halves the cache misses. A change then goes unseen once in 2³².
    hashes: Vec<u32>,
    total: u64,
}

/// A hash, as it is taken.
#[derive(Clone, Copy, Debug, Default)]
struct Mixer(u64);

impl Mixer {
    #[inline(always)]
    fn add(&mut self, word: u64) -> &mut Self {
        self.0 = mix(self.0, word);
        self
    }

    #[inline(always)]
    fn add_plain(&mut self, value: &impl Serialize) -> postcard::Result<()> {
        value.serialize(&mut postcard::Serializer { output: self })
    }

    #[inline(always)]
    fn add_value<T: Serialize + DeserializeOwned>(&mut self, value: &T) -> Result<(), Fault> {
        self.add_plain(value).or_else(|_| self.add_described(value))
    }

    /// For what postcard cannot write, such as a flattened struct.
    #[cold]
    fn add_described<T: Serialize + DeserializeOwned>(&mut self, value: &T) -> Result<(), Fault> {
        let mut bytes = Vec::new();
        codec::put_for_hash(value, &mut bytes)
            .map(|()| _ = self.add(xxhash_rust::xxh3::xxh3_64(&bytes)))
    }
}

impl postcard::ser_flavors::Flavor for &mut Mixer {
    type Output = ();

    #[inline(always)]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.try_extend(&[byte])
    }

    #[inline(always)]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        for piece in bytes.chunks(8) {
            self.add(piece.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<()> {
        Ok(())
    }
}

impl Checksum {
    /// One that has seen nothing, so its first sum costs every row.
    pub fn new() -> Self {
        Self::default()
    }

    /// The checksum of a table, a field or a world.
    ///
    /// # Errors
    /// As [`Save::to_bytes`].
    pub fn of(&mut self, game: &impl Save) -> Result<u64, SaveError> {
        (self.used, self.hash) = (0, Mixer::default());
        game.sum_parts(self).map(|()| self.hash.0)
    }

    pub(super) fn add_value<T: Serialize + DeserializeOwned>(
        &mut self,
        value: &T,
    ) -> Result<(), Fault> {
        self.hash.add_value(value)
    }

    /// `hash` is given the rows to hash again, each with a hash of its number. It leaves a zero for one that counts for nothing.
    fn add_rows<'a>(
        &mut self,
        histories: impl IntoIterator<Item = &'a History, IntoIter: Clone>,
        count: usize,
        hash: impl FnOnce(&[u32], &mut [Mixer]) -> Result<(), SaveError>,
    ) -> Result<(), SaveError> {
        self.sums.resize_with(self.sums.len().max(self.used + 1), Default::default);
        let Self { sums, rows, hashes, .. } = self;
        let (sums, histories) = (&mut sums[self.used], histories.into_iter());
        self.used += 1;
        sums.seen.resize_with(histories.clone().count(), History::default);
        rows.clear();
        let mut pairs = sums.seen.iter().zip(histories.clone());
        if pairs.all(|(seen, history)| seen.append_difference(history, rows, count)) {
            keep_below(rows, count);
        } else {
            rows.clear();
            rows.extend(0..count as u32);
        }
        Counter::RowsVisited.add(rows.len());
        hashes.clear();
        hashes.extend(rows.iter().map(|&row| *Mixer(0).add(row.into())));
        hash(rows, hashes)?;

        let gone = sums.hashes.drain(count.min(sums.hashes.len())..);
        sums.total = gone.fold(sums.total, |total, hash| total - u64::from(hash));
        sums.hashes.resize(count, 0);
        let (kept, mut total) = (sums.hashes.as_mut_slice(), sums.total);
        for ((row, later), &Mixer(new)) in with_later(rows).zip(&*hashes) {
            prefetch(kept, later);
            let new = new as u32;
            total = total + u64::from(new) - u64::from(std::mem::replace(&mut kept[row], new));
        }
        sums.total = total;
        sums.seen.iter_mut().zip(histories).for_each(|(seen, history)| seen.clone_from(history));
        self.hash.add(sums.total);
        Ok(())
    }

    pub(super) fn add_table<R: SavedRow>(&mut self, table: &Table<R>) -> Result<(), SaveError> {
        let (roster, count) = (&table.roster, table.roster.states().len());
        self.hash.add(roster.first_generation().get().into());
        self.add_rows([roster.history()], count, |rows, hashes| {
            for ((row, later), hash) in with_later(rows).zip(hashes) {
                roster.prefetch(later);
                hash.add(roster.standing(row)).add(roster.states()[row].into());
            }
            Ok(())
        })?;
        self.add_rows(table.written.parts(), count, |rows, hashes| {
            let mut hasher = ColumnHasher { table, rows, hashes, result: Ok(()) };
            R::visit(&mut hasher);
            let ColumnHasher { hashes, result, .. } = hasher;
            if roster.len() < count {
                let dead = rows
                    .iter()
                    .zip(hashes)
                    .filter(|(row, _)| !roster.live().contains(**row as usize));
                dead.for_each(|(_, hash)| hash.0 = 0);
            }
            result
        })
    }

    pub(super) fn add_field<R: SavedRow>(&mut self, field: &Field<R>) -> Result<(), SaveError> {
        let (bodies, roster) = (&field.bodies, &field.table.roster);
        let bits = |pair: [f32; 2]| {
            tidy(pair).into_iter().fold(0, |bits, value| bits << 32 | u64::from(value.to_bits()))
        };
        self.hash.add(bodies.ages().now);
        for arrivals in field.arrivals.published.iter().chain(&field.arrivals.pending) {
            self.hash.add(arrivals.len() as u64);
            arrivals
                .iter()
                .for_each(|own| _ = self.hash.add(own.id.to_bits()).add(bits(own.position.into())));
        }
        self.add_table(&field.table)?;
        let count = roster.states().len();
        self.add_rows(bodies.histories(), count, |rows, hashes| {
            for ((row, later), hash) in with_later(rows).zip(hashes) {
                prefetch(&bodies.ages().since, later);
                if roster.live().contains(row) {
                    let start = bodies.ages().start(row);
                    hash.add(start.since).add(start.shift as u64);
                } else {
                    hash.0 = 0;
                }
            }
            Ok(())
        })?;
        self.add_rows([bodies.histories()[0]], count, |rows, hashes| {
            for (row, hash) in rows.iter().map(|&row| row as usize).zip(hashes) {
                if !roster.live().contains(row) {
                    hash.0 = 0;
                    continue;
                }
                let body = bodies.body(row);
                hash.add(bits(body.position.into())).add(bits([bodies.slowness(row), 0.0]));
                // As in a save, which keeps a sprite only if it differs from the default.
                let sprite = Some(body.sprite).filter(|sprite| *sprite != Default::default());
                hash.add_plain(&(body.hitbox, body.footprint, body.layers, sprite))
                    .expect("numbers always encode");
            }
            Ok(())
        })
    }
}

#[allow(missing_debug_implementations, reason = "not exported")]
pub struct ColumnHasher<'a, R: Row> {
    table: &'a Table<R>,
    rows: &'a [u32],
    hashes: &'a mut [Mixer],
    result: Result<(), SaveError>,
}

impl<R: Row, T: Serialize + DeserializeOwned> ColumnVisitor<R, T> for ColumnHasher<'_, R> {
    fn column(&mut self, column: Column<R, T>, _: fn() -> T) {
        let values = (column.values)(&self.table.columns);
        let mut rows = with_later(self.rows).zip(&mut *self.hashes);
        if let Err(fault) = rows.try_for_each(|((row, later), hash)| {
            prefetch(values, later);
            hash.add_value(&values[row])
        }) {
            self.result = Err(SaveError::unsaveable(column.name, fault));
        }
    }
}
