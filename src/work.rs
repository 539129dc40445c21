//! Counters of work done, so that cost can be tested and watched with no clock, and spans for a profiler.

use std::cell::Cell;

/// Opens a profiler's span until the end of the block. Without the feature `profiling` it is nothing.
macro_rules! span {
    ($name:literal) => {
        #[cfg(feature = "profiling")]
        profiling::scope!(concat!("sward::", $name));
    };
}
pub(crate) use span;

/// What some calls cost, in counts that are the same on every machine.
///
/// ```
/// # use sward::{Work, prelude::*};
/// # table! { struct Tuft {} enum Grass { Idle } }
/// let mut field = Field::<Tuft>::new(16.0);
/// field.spawn_many(Grass::Idle, (0..90_000).map(|i| ([(i % 300) as f32 * 8.0, (i / 300) as f32 * 8.0], Tuft {})));
/// let mut look = || _ = field.query(Shape::circle([80.0, 80.0], 12.0));
///
/// assert_eq!(Work::measure(&mut look).rows_binned, 90_000);
/// assert!(Work::measure(&mut look).total() < 100);
/// ```
///
/// The counts follow the algorithms, so they may change in any release: compare them with each other,
/// or with a generous limit.
#[doc(alias = "profiling", alias = "counters")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Work {
    /// Grid entries compared with a shape, a ray or another entry.
    pub entries_tested: u64,
    /// Entries put into cells, or moved within them.
    pub rows_binned: u64,
    /// Rows picked, narrowed, copied, or taken through a timer queue.
    pub rows_visited: u64,
    /// Sprites of a draw list that were computed from their rows.
    pub sprites_filled: u64,
    /// Sprites of a draw list that were only sorted, moved or copied.
    pub sprites_copied: u64,
    /// Sprites that [`DrawList::commands`](crate::DrawList::commands) worked out on the CPU.
    pub sprites_played: u64,
    /// Bytes of sprites that were sent to the GPU. Textures and uniforms are not counted.
    pub bytes_uploaded: u64,
    /// Records of the asset store that were looked at.
    pub assets_visited: u64,
    /// Tiles that were swept or searched.
    pub tiles_visited: u64,
}

/// The fields of [`Work`], in order.
#[derive(Clone, Copy)]
pub(crate) enum Counter {
    EntriesTested,
    RowsBinned,
    RowsVisited,
    SpritesFilled,
    SpritesCopied,
    SpritesPlayed,
    BytesUploaded,
    AssetsVisited,
    TilesVisited,
}

pub(crate) type Counts = [u64; 9];

// Each thread has its own counters, so that counting takes no atomic operation and tests can run side by side.
thread_local!(static COUNTS: [Cell<u64>; 9] = const { [const { Cell::new(0) }; 9] });

impl Counter {
    /// Adds to this counter. Call it once for a whole loop, since each call is a thread-local access.
    #[inline(always)]
    pub fn add(self, amount: usize) {
        COUNTS
            .with(|counts| counts[self as usize].update(|count| count.wrapping_add(amount as u64)));
    }
}

/// Runs `job` and returns what it counted, leaving this thread's counters as they were before.
pub(crate) fn take(job: impl FnOnce()) -> Counts {
    let swap = |new: Counts| {
        COUNTS.with(|counts| std::array::from_fn(|index| counts[index].replace(new[index])))
    };
    let before = swap(Counts::default());
    job();
    swap(before)
}

/// Adds counts that [`take`] returned, perhaps on another thread, to this thread's counters.
pub(crate) fn credit(amounts: Counts) {
    COUNTS.with(|counts| {
        for (count, amount) in counts.iter().zip(amounts) {
            count.update(|count| count.wrapping_add(amount));
        }
    });
}

impl Work {
    /// The work that sward does for `job`, on this thread and on any that help. Measurements can nest.
    pub fn measure(job: impl FnOnce()) -> Self {
        let counts = take(job);
        credit(counts);
        let [
            entries_tested,
            rows_binned,
            rows_visited,
            sprites_filled,
            sprites_copied,
            sprites_played,
            bytes_uploaded,
            assets_visited,
            tiles_visited,
        ] = counts;
        Self {
            entries_tested,
            rows_binned,
            rows_visited,
            sprites_filled,
            sprites_copied,
            sprites_played,
            bytes_uploaded,
            assets_visited,
            tiles_visited,
        }
    }

    /// All the counts added up, but for the bytes.
    pub fn total(&self) -> u64 {
        self.entries_tested
            + self.rows_binned
            + self.rows_visited
            + self.sprites_filled
            + self.sprites_copied
            + self.sprites_played
            + self.assets_visited
            + self.tiles_visited
    }
}
