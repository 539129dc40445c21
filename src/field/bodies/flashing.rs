//! Which rows may have a timed flash.

use crate::collections::Bits;
use crate::reuse::clone_reusing;
use crate::sprite::Flashes;

/// A flash ends with no write to its row, so no history tells a checksum of that. The checksum looks at these rows instead.
#[derive(Debug, Default)]
pub(crate) struct Flashing {
    /// Every row whose flash is not over, and some that have died or whose flash is.
    rows: Bits,
    /// By this time, every flash that was left at the last pruning is over. So each is looked at no more than twice.
    prune_at: u64,
}

clone_reusing!(for Flashing { rows, prune_at });

impl Flashing {
    pub fn rows(&self) -> &Bits {
        &self.rows
    }

    #[inline]
    pub fn add(&mut self, row: usize) {
        self.rows.insert(row);
    }

    /// Drops the rows whose flash is over, if it is time to.
    #[inline]
    pub fn prune(&mut self, flashes: &Flashes, now: u64) {
        if self.rows.len() > 0 && self.prune_at <= now {
            let mut last_end = now;
            self.rows.retain(|row| {
                flashes.get(row, now).inspect(|flash| last_end = last_end.max(flash.end)).is_some()
            });
            self.prune_at = last_end;
        }
    }

    /// As `clone_from`, at the cost of the rows in either.
    pub fn clone_rows_from(&mut self, source: &Self) {
        self.rows.refill(source.rows.words());
        self.prune_at = source.prune_at;
    }
}
