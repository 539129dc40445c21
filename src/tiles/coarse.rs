//! A level's own tiles, kept beside a map whose tiles are finer than those.
//!
//! Most walls of such a map are still whole tiles of the level, and often all are. Sweeps and routes then use the coarse map, and cost
//! what they would with no fine one.

use super::map::{Coarse, TileMap};
use super::mask::Mask;
use crate::geom::Layers;
use std::sync::Arc;

impl TileMap {
    /// The most fine tiles along one side of a level's tile.
    pub(crate) const MAX_SPLIT: u32 = 32;

    /// Takes each block of `split` × `split` tiles as one tile of a level. It gives `None` unless they divide the map.
    pub(crate) fn with_split(mut self, split: u32) -> Option<Self> {
        let fits = (1..=Self::MAX_SPLIT).contains(&split)
            && self.size().iter().all(|side| side.is_multiple_of(split));
        fits.then_some(())?;
        self.coarse = None;
        if split > 1 {
            let map =
                Self::checked(self.size().map(|side| side / split), self.tile_size * split as f32)
                    .ok()?
                    .with_origin(self.origin);
            let (size, split) = (map.size, split as i32);
            self.coarse =
                Some(Arc::new(Coarse { split, map, mixed: Mask::new(size), mixed_count: 0 }));
            if !self.masks.is_empty() || self.costs.is_some() {
                (0..size[1]).for_each(|y| (0..size[0]).for_each(|x| self.refresh([x, y])));
            }
        }
        Some(self)
    }

    pub(crate) fn split(&self) -> u32 {
        self.coarse.as_ref().map_or(1, |coarse| coarse.split as u32)
    }

    /// The map with the fewest tiles that has just the same walls and costs.
    #[inline]
    pub(crate) fn simplest(&self) -> &Self {
        self.coarse
            .as_ref()
            .filter(|coarse| coarse.mixed_count == 0)
            .map_or(self, |coarse| &coarse.map)
    }

    /// A map in the level's own tiles, which has at least these walls.
    #[inline]
    pub(super) fn roughly(&self) -> &Self {
        self.coarse.as_ref().map_or(self, |coarse| &coarse.map)
    }

    /// Call it after each edit of a tile, and with `None` after the last. `behind` is the coarse tile that has yet to be refreshed, so
    /// that a run of edits within one costs one look at it.
    #[inline]
    pub(super) fn note_edit(&mut self, tile: Option<[i32; 2]>, behind: &mut Option<[i32; 2]>) {
        let Some(Coarse { split, .. }) = self.coarse.as_deref() else { return };
        let block = tile.map(|tile| tile.map(|part| part / split));
        if let Some(earlier) =
            std::mem::replace(behind, block).filter(|&earlier| Some(earlier) != block)
        {
            self.refresh(earlier);
        }
    }

    fn refresh(&mut self, block: [i32; 2]) {
        let Some(mut shared) = self.coarse.take() else { return };
        let Coarse { split, map, mixed, mixed_count } = Arc::make_mut(&mut shared);
        let ([left, top], full) = (block.map(|part| part * *split), (1_u64 << *split) - 1);
        let (mut solid, mut is_mixed) = (Layers::NONE, false);
        for (layers, mask) in &self.masks {
            let lines = (top..top + *split).map(|y| mask.run([left, y]) & full);
            let (any, all) = lines.fold((0, full), |(any, all), line| (any | line, all & line));
            solid = if any != 0 { solid | *layers } else { solid };
            is_mixed |= any != 0 && all != full;
        }
        let cost = self.cost([left, top]);
        if let Some(costs) = &self.costs {
            let mut lines =
                (top..top + *split).map(|y| &costs[self.index([left, y])..][..*split as usize]);
            is_mixed |= lines.any(|line| line.iter().any(|&own| own != cost));
        }
        map.set_solid(block, solid);
        map.write_costs([block], cost);
        *mixed_count = *mixed_count + usize::from(is_mixed) - usize::from(mixed.get(block));
        mixed.set(block, is_mixed);
        self.coarse = Some(shared);
    }
}
