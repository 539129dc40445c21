//! Which tiles are solid, and what each costs to cross.

use super::mask::Mask;
use crate::geom::Layers;
use crate::geom::{Bounds, finite_shift, point};
use glam::Vec2;
use smallvec::SmallVec;
use std::{fmt, sync::Arc};

/// The walls of a level, as plain data: for each tile, the collision layers on which it is solid, and a cost for routes.
///
/// ```
/// use sward::prelude::*;
///
/// const WALKERS: Layers = Layers::only(0);
/// const SHOTS: Layers = Layers::only(1);
///
/// let mut walls = TileMap::new([20, 20], [16.0, 16.0]);
/// walls.fill((0..20).map(|y| [5, y]), WALKERS); // a river
/// walls.fill((0..20).map(|y| [9, y]), Layers::ALL); // a wall
///
/// let east = Ray::between([8.0, 8.0], [300.0, 8.0]).with_radius(4.0);
/// assert_eq!(walls.cast(east, SHOTS).unwrap().target, [9, 0]);
/// assert_eq!(walls.slide(east, WALKERS).x, 76.0);
/// ```
///
/// A tile is `[column, row]`, from `[0, 0]` at the top left. Everything off the map is open, and edits there do nothing.
///
/// Clones share their data, so a snapshot is O(1). The first edit after one, or after a [`FlowField`](crate::FlowField) has
/// been aimed over the map, copies what it changes: a bit a tile for walls, and a byte for costs. Other edits are O(1).
#[derive(Clone)]
#[doc(alias = "walls", alias = "collision map")]
pub struct TileMap {
    pub(super) size: [i32; 2],
    pub(super) tile_size: Vec2,
    pub(super) origin: Vec2,
    /// Layers that have always been set together share a mask. No layer has two, and one with none is open everywhere.
    pub(super) masks: SmallVec<[(Layers, Arc<Mask>); 4]>,
    /// Row by row, or `None` while all are 1.
    pub(super) costs: Option<Arc<Vec<u8>>>,
    /// A hash of the walls and the costs that each edit keeps up to date: the sum over all tiles of [`digest_of`].
    digest: u64,
    /// For a map that is finer than its level's tiles. `coarse.rs` keeps it up to date.
    pub(super) coarse: Option<Arc<Coarse>>,
}

#[derive(Clone)]
pub(super) struct Coarse {
    /// How many fine tiles lie along each side of a coarse one.
    pub split: i32,
    /// A tile is solid on the layers of any of its fine tiles, and has the cost of the first.
    pub map: TileMap,
    /// The coarse tiles whose fine tiles are not all alike.
    pub mixed: Mask,
    pub mixed_count: usize,
}

/// The size, the tile size, the origin and the digest.
pub(crate) type MapSummary = ([i32; 2], Vec2, Vec2, u64);

/// What the tile at `index` adds to a map's digest for being solid on `layers`, and for costing `extra` more than 1. It is linear
/// in both, so each mask can add its own layers, and an open tile of cost 1 adds nothing.
#[inline]
fn digest_of(index: usize, layers: Layers, extra: u8) -> u64 {
    let scramble = |value: u64| (value ^ value >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93);
    let weight = scramble(scramble(scramble(index as u64 + 1))) | 1;
    weight.wrapping_mul(u64::from(layers.to_bits()) << 8 | u64::from(extra))
}

impl TileMap {
    /// The most tiles a side.
    pub const MAX_SIDE: u32 = 1 << 15;
    /// The most tiles in all.
    pub const MAX_TILES: u32 = 1 << 26;

    /// An open map of this many columns and rows, with tiles of this width and height, and its top left at zero.
    ///
    /// # Panics
    /// If it has no tiles or too many, or a side of a tile is not from 10⁻⁶ to 10⁶.
    #[track_caller]
    pub fn new(size: [u32; 2], tile_size: impl Into<[f32; 2]>) -> Self {
        Self::checked(size, point(tile_size)).unwrap_or_else(|cause| panic!("{cause}"))
    }

    pub(crate) fn checked([columns, rows]: [u32; 2], tile_size: Vec2) -> Result<Self, String> {
        if columns.min(rows) == 0
            || columns.max(rows) > Self::MAX_SIDE
            || columns * rows > Self::MAX_TILES
        {
            let (side, all) = (Self::MAX_SIDE, Self::MAX_TILES);
            return Err(format!(
                "a map of {columns} x {rows} tiles is outside the limits of 1 to {side} a side and {all} in all"
            ));
        }
        if !tile_size.to_array().iter().all(|side| (1e-6..=1e6).contains(side)) {
            return Err(format!(
                "tiles of {} x {} are outside the limits of 0.000001 to 1,000,000 a side",
                tile_size.x, tile_size.y
            ));
        }
        Ok(Self {
            size: [columns as i32, rows as i32],
            tile_size,
            origin: Vec2::ZERO,
            masks: SmallVec::new(),
            costs: None,
            digest: 0,
            coarse: None,
        })
    }

    /// Puts its top left corner at `origin`.
    ///
    /// # Panics
    /// Unless that is finite.
    #[must_use]
    #[track_caller]
    pub fn with_origin(mut self, origin: impl Into<[f32; 2]>) -> Self {
        let origin = point(origin);
        assert!(origin.is_finite(), "a map cannot start at {origin}");
        self.set_origin(origin);
        self
    }

    fn set_origin(&mut self, origin: Vec2) {
        self.origin = origin + 0.0;
        self.coarse.iter_mut().for_each(|coarse| Arc::make_mut(coarse).map.set_origin(origin));
    }

    /// Follows a [shift of the origin](crate::Field::shift_origin), in O(1): its corner is then `by` less.
    ///
    /// # Panics
    /// Unless that is finite.
    #[track_caller]
    pub fn shift_origin(&mut self, by: impl Into<[f32; 2]>) {
        self.set_origin(finite_shift(self.origin - finite_shift(by)));
    }

    /// Moves the part of the world that it covers by this many columns and rows, as a window that follows the player. The walls and
    /// costs that it still covers stay where they are in the world, and the new tiles are open. It costs the walls, and every tile if any
    /// has a cost.
    ///
    /// # Panics
    /// If its corner is then not finite.
    #[track_caller]
    pub fn scroll(&mut self, [columns, rows]: [i32; 2]) {
        let blank = Self { masks: SmallVec::new(), costs: None, digest: 0, coarse: None, ..*self };
        let old = std::mem::replace(self, blank.with_origin(self.bounds_of([columns, rows]).min));
        let moved = |[x, y]: [i32; 2]| [x.saturating_sub(columns), y.saturating_sub(rows)];
        for (layers, mask) in &old.masks {
            let mut new = Mask::new(self.size);
            for tile in mask.tiles().map(moved).filter(|&tile| old.contains(tile)) {
                new.set(tile, true);
                self.digest = self.digest.wrapping_add(digest_of(self.index(tile), *layers, 0));
            }
            self.masks.push((*layers, Arc::new(new)));
        }
        let costs = old
            .costs
            .iter()
            .flat_map(|costs| (0..).zip(costs.iter()))
            .filter(|(_, cost)| **cost != 1);
        costs.for_each(|(index, &cost)| {
            self.write_costs([moved([index % old.size[0], index / old.size[0]])], cost)
        });
        *self = self.clone().with_split(old.split()).expect("its size is the same");
    }

    /// Its columns and rows.
    pub fn size(&self) -> [u32; 2] {
        self.size.map(i32::cast_unsigned)
    }

    /// The width and height of a tile.
    pub fn tile_size(&self) -> Vec2 {
        self.tile_size
    }

    /// What it covers.
    pub fn bounds(&self) -> Bounds {
        Bounds::new(self.origin, self.bounds_of(self.size).min)
    }

    /// What a tile covers.
    #[inline]
    pub fn bounds_of(&self, [x, y]: [i32; 2]) -> Bounds {
        let corner = Vec2::new(x as f32, y as f32);
        Bounds::new(
            self.origin + corner * self.tile_size,
            self.origin + (corner + 1.0) * self.tile_size,
        )
    }

    /// The tile under a position, which may be off the map. One at NaN is.
    #[inline]
    pub fn tile_at(&self, position: impl Into<[f32; 2]>) -> [i32; 2] {
        let tiles =
            (point(position).as_dvec2() - self.origin.as_dvec2()) / self.tile_size.as_dvec2();
        tiles.to_array().map(|tiles| tiles.floor().max(i32::MIN.into()) as i32)
    }

    /// The tiles of the map that share some area with `bounds`, row by row.
    pub fn tiles_in<B: Into<Bounds>>(&self, bounds: B) -> impl Iterator<Item = [i32; 2]> + use<B> {
        let bounds = bounds.into();
        let [min, max] = [bounds.min, bounds.max]
            .map(|corner| (corner.as_dvec2() - self.origin.as_dvec2()) / self.tile_size.as_dvec2());
        let [columns, rows] = [0, 1].map(|axis| match min[axis] < max[axis] {
            true => {
                (min[axis].floor() as i32).max(0)..(max[axis].ceil() as i32).min(self.size[axis])
            }
            false => 0..0,
        });
        rows.flat_map(move |y| columns.clone().map(move |x| [x, y]))
    }

    /// Whether a tile is on the map.
    #[inline(always)]
    pub fn contains(&self, [x, y]: [i32; 2]) -> bool {
        ((x as u32) < self.size[0] as u32) & ((y as u32) < self.size[1] as u32)
    }

    /// The layers on which a tile is solid.
    #[inline]
    pub fn solid(&self, tile: [i32; 2]) -> Layers {
        let masks = self.masks.iter().filter(|(_, mask)| self.contains(tile) && mask.get(tile));
        masks.fold(Layers::NONE, |all, &(layers, _)| all | layers)
    }

    /// Makes a tile solid on just these layers. [`Layers::NONE`] opens it.
    #[inline]
    pub fn set_solid(&mut self, tile: [i32; 2], layers: Layers) {
        self.fill([tile], layers);
    }

    /// As [`set_solid`](Self::set_solid) for each of `tiles`.
    pub fn fill(&mut self, tiles: impl IntoIterator<Item = [i32; 2]>, layers: Layers) {
        self.part_masks(layers);
        let mut behind = None;
        for tile in tiles {
            if self.contains(tile) {
                let (index, mut is_edited) = (self.index(tile), false);
                for (own, mask) in &mut self.masks {
                    let is_solid = own.intersects(layers);
                    if mask.get(tile) != is_solid {
                        Arc::make_mut(mask).set(tile, is_solid);
                        is_edited = true;
                        let part = digest_of(index, *own, 0);
                        self.digest = self.digest.wrapping_add(if is_solid {
                            part
                        } else {
                            part.wrapping_neg()
                        });
                    }
                }
                if is_edited {
                    self.note_edit(Some(tile), &mut behind);
                }
            }
        }
        self.note_edit(None, &mut behind);
    }

    /// Leaves each of `layers` with a mask that no layer outside them shares.
    fn part_masks(&mut self, layers: Layers) {
        let mut missing = layers;
        for index in 0..self.masks.len() {
            let own = self.masks[index].0;
            missing = missing & !own;
            if own.intersects(layers) && own.intersects(!layers) {
                self.masks[index].0 = own & layers;
                self.masks.push((own & !layers, self.masks[index].1.clone()));
            }
        }
        if missing != Layers::NONE {
            self.masks.push((missing, Arc::new(Mask::new(self.size))));
        }
    }

    /// How many times as long a tile takes to cross as plain ground, for routes. It is zero for a tile that no route crosses, since it
    /// is outside the cells of a level that is not orthogonal.
    #[inline]
    pub fn cost(&self, tile: [i32; 2]) -> u8 {
        self.costs
            .as_ref()
            .filter(|_| self.contains(tile))
            .map_or(1, |costs| costs[self.index(tile)])
    }

    /// Sets the [`cost`](Self::cost) of a tile. Zero counts as 1.
    pub fn set_cost(&mut self, tile: [i32; 2], cost: u8) {
        self.fill_cost([tile], cost);
    }

    /// As [`set_cost`](Self::set_cost) for each of `tiles`.
    pub fn fill_cost(&mut self, tiles: impl IntoIterator<Item = [i32; 2]>, cost: u8) {
        self.write_costs(tiles, cost.max(1));
    }

    /// A cost of zero closes a tile to routes.
    pub(crate) fn write_costs(&mut self, tiles: impl IntoIterator<Item = [i32; 2]>, cost: u8) {
        let mut behind = None;
        for tile in tiles {
            if self.contains(tile) && self.cost(tile) != cost {
                let (index, tiles) = (self.index(tile), self.index([0, self.size[1]]));
                let [old, new] = [self.cost(tile), cost]
                    .map(|cost| digest_of(index, Layers::NONE, cost.wrapping_sub(1)));
                self.digest = self.digest.wrapping_sub(old).wrapping_add(new);
                Arc::make_mut(self.costs.get_or_insert_with(|| Arc::new(vec![1; tiles])))[index] =
                    cost;
                self.note_edit(Some(tile), &mut behind);
            }
        }
        self.note_edit(None, &mut behind);
    }

    #[inline(always)]
    pub(super) fn index(&self, [x, y]: [i32; 2]) -> usize {
        y as usize * self.size[0] as usize + x as usize
    }

    /// What stands for the whole map in a game's hash.
    pub(crate) fn summary(&self) -> MapSummary {
        (
            self.size,
            self.tile_size,
            self.origin,
            self.digest.wrapping_add(u64::from(self.split() - 1)),
        )
    }

    /// Whether the tiles of the two lie in the same places.
    pub(super) fn has_tiles_of(&self, other: &Self) -> bool {
        (self.size, self.tile_size, self.origin, self.split())
            == (other.size, other.tile_size, other.origin, other.split())
    }

    /// The masks in a form that does not depend on the order of the edits: none is empty, no two are equal, and they are sorted by
    /// their lowest layer.
    fn distinct_masks(&self) -> SmallVec<[(Layers, &Arc<Mask>); 4]> {
        let mut distinct = SmallVec::<[(Layers, &Arc<Mask>); 4]>::new();
        for (layers, mask) in
            self.masks.iter().filter(|(_, mask)| mask.bytes().iter().any(|&byte| byte != 0))
        {
            match distinct.iter_mut().find(|(_, known)| *known == mask) {
                Some((known, _)) => *known = *known | *layers,
                None => distinct.push((*layers, mask)),
            }
        }
        distinct.sort_unstable_by_key(|(layers, _)| layers.to_bits().trailing_zeros());
        distinct
    }

    fn uneven_costs(&self) -> Option<&Arc<Vec<u8>>> {
        self.costs.as_ref().filter(|costs| costs.iter().any(|&cost| cost != 1))
    }
}

/// It is O(1) for an unedited clone, since an `Arc` is equal to itself at a glance, and for maps that differ.
impl PartialEq for TileMap {
    fn eq(&self, other: &Self) -> bool {
        self.summary() == other.summary()
            && (self.masks == other.masks || self.distinct_masks() == other.distinct_masks())
            && (self.costs == other.costs || self.uneven_costs() == other.uneven_costs())
    }
}

impl fmt::Debug for TileMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TileMap").field("size", &self.size).field("bounds", &self.bounds()).finish()
    }
}

/// The size, the tile size, the origin, the masks, and the costs or nothing.
#[cfg(feature = "serde")]
pub(crate) type MapParts = ([u32; 2], Vec2, Vec2, Vec<(Layers, Vec<u8>)>, Vec<u8>);

#[cfg(feature = "serde")]
impl TileMap {
    pub(crate) fn to_parts(&self) -> MapParts {
        let masks =
            self.distinct_masks().into_iter().map(|(layers, mask)| (layers, mask.bytes().to_vec()));
        let costs = self.uneven_costs().map_or(Vec::new(), |costs| costs.to_vec());
        (self.size(), self.tile_size, self.origin, masks.collect(), costs)
    }

    pub(crate) fn from_parts((size, tile_size, origin, masks, costs): MapParts) -> Option<Self> {
        let mut map =
            Self::checked(size, tile_size).ok().filter(|_| origin.is_finite())?.with_origin(origin);
        for (layers, bytes) in masks {
            let is_new = layers != Layers::NONE
                && !map.masks.iter().any(|(known, _)| known.intersects(layers));
            use crate::collections::Word;
            let mask = Mask::from_bytes(map.size, bytes).filter(|_| is_new)?;
            for (y, line) in (0..).zip(mask.bytes().chunks(Mask::stride_for(map.size[0]))) {
                for (x, &byte) in (0..).step_by(8).zip(line) {
                    let solid = Word { base: map.index([x, y]), mask: byte.into() };
                    map.digest = solid.fold(map.digest, |sum, index| {
                        sum.wrapping_add(digest_of(index, layers, 0))
                    });
                }
            }
            map.masks.push((layers, Arc::new(mask)));
        }
        let fits = costs.is_empty() || costs.len() == map.index([0, map.size[1]]);
        fits.then_some(())?;
        for (index, &cost) in costs.iter().enumerate().filter(|(_, cost)| **cost != 1) {
            map.digest =
                map.digest.wrapping_add(digest_of(index, Layers::NONE, cost.wrapping_sub(1)));
        }
        map.costs = (!costs.is_empty()).then(|| Arc::new(costs));
        Some(map)
    }
}
