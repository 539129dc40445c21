//! The limits of a level, each checked before the memory is taken.

use super::error::{Result, refuse};

pub(super) const MAX_FILE_BYTES: usize = 128 << 20;
/// The most XML tags in one file.
pub(super) const MAX_XML_TAGS: usize = 1 << 22;
/// The deepest nesting of groups, and of classes and lists in properties.
pub(super) const MAX_DEPTH: usize = 32;

/// What is counted over a whole level, with all the files that it names.
#[derive(Clone, Copy)]
pub(super) enum Total {
    Layers,
    /// The cells of all layers. Empty ones count too, since they take time to decode.
    Cells,
    Tiles,
    Pictures,
    Pixels,
    /// The memory of objects, properties and animations. Objects inherit from templates and tiles, so a
    /// small file can need a great deal.
    Bytes,
    /// The size of each file that the level names, as often as it is read.
    FileBytes,
}

#[derive(Debug, Default)]
pub(super) struct Budget([u64; 7]);

impl Budget {
    #[inline]
    pub fn spend(&mut self, total: Total, amount: u64) -> Result<()> {
        let (limit, what): (u64, _) = match total {
            Total::Layers => (1 << 12, "layers"),
            Total::Cells => (1 << 28, "cells in its layers"),
            Total::Tiles => (1 << 25, "tiles in its layers"),
            Total::Pictures => (crate::sprite::Tileset::MAX_TILES as u64, "tiles in its tilesets"),
            Total::Pixels => (1 << 27, "pixels in its images"),
            Total::Bytes => (1 << 28, "bytes of objects and properties"),
            Total::FileBytes => (1 << 29, "bytes of text in its files"),
        };
        let spent = &mut self.0[total as usize];
        if spent.saturating_add(amount) > limit {
            refuse!(TooLarge, "it has more than the limit of {limit} {what}");
        }
        *spent += amount;
        Ok(())
    }

    /// Checks that `amount` could be spent, without spending it.
    pub fn check(&self, total: Total, amount: u64) -> Result<()> {
        Self(self.0).spend(total, amount)
    }

    /// About how much memory its tiles, objects and properties take.
    pub fn bytes(&self) -> usize {
        (8 * self.0[Total::Tiles as usize] + self.0[Total::Bytes as usize]) as usize
    }
}

/// The next depth of nesting, or an error that names `what` is nested too deeply.
pub(super) fn deeper(depth: usize, what: &str) -> Result<usize> {
    if depth >= MAX_DEPTH {
        refuse!(TooLarge, "{what} are nested deeper than the limit of {MAX_DEPTH}");
    }
    Ok(depth + 1)
}
