//! Evenly spread points.
//!
//! The plane is cut into square blocks, and each takes one of a few patterns by a hash of its place. The patterns share the
//! points along their rim, which wraps round, so any two fit side by side. The patterns are made by dart throwing: a random
//! point is kept if it is far enough from all the others.

use super::{map::TileMap, mask::Mask};
use crate::geom::{Bounds, Hitbox, Shape, point, polygon};
use glam::{DVec2, Vec2};
use std::cell::RefCell;

/// The side of a block, in spacings.
const SIDE: f32 = 32.0;
/// Points to a block. Darts jam at about 710, and slow down long before.
const POINTS: usize = 600;
const PATTERNS: usize = 32;
/// Cells a side of the grid that finds a dart's neighbours. Each is too small for two points.
const CELLS: usize = 46;
/// Points to a square spacing.
const DENSITY: f64 = POINTS as f64 / (SIDE * SIDE) as f64;

/// Each thread keeps the patterns of this many seeds, at 150 KB each.
const SEEDS_KEPT: usize = 8;

thread_local! {
    /// Those that were used last come last. Making a pattern takes as long as giving 50,000 points.
    static KEPT: RefCell<Vec<Patterns>> = const { RefCell::new(Vec::new()) };
}

/// All that follows from a seed.
struct Patterns {
    seed: u64,
    /// The blocks are shifted by the seed, or every seed would have its rims in the same places.
    shift: DVec2,
    rim: Vec<Vec2>,
    /// Each is filled in round the rim when a block first needs it.
    blocks: [Vec<Vec2>; PATTERNS],
}

impl Patterns {
    /// Takes them out of those that are kept, or makes them.
    fn take(seed: u64) -> Self {
        let kept = KEPT.with_borrow_mut(|kept| {
            Some(kept.remove(kept.iter().position(|own| own.seed == seed)?))
        });
        kept.unwrap_or_else(|| {
            let mut dice = Dice(seed);
            let shift = DVec2::new(dice.share().into(), dice.share().into());
            let mut rim = throw_darts(&mut dice, Vec::new(), 0.0);
            rim.retain(|at| at.min_element() < 1.0 || at.max_element() > SIDE - 1.0);
            Self { seed, shift, rim, blocks: Default::default() }
        })
    }

    fn keep(self) {
        KEPT.with_borrow_mut(|kept| {
            kept.drain(..kept.len().saturating_sub(SEEDS_KEPT - 1));
            kept.push(self);
        });
    }

    fn of_block(&mut self, x: i64, y: i64) -> &[Vec2] {
        let number = mixed(mixed(self.seed, x as u64), y as u64) as usize % PATTERNS;
        if self.blocks[number].is_empty() {
            self.blocks[number] =
                throw_darts(&mut Dice(mixed(self.seed, number as u64)), self.rim.clone(), 1.0);
        }
        &self.blocks[number]
    }
}

/// Seeded points that are evenly spread but in no rows: where to plant grass, or trees.
///
/// ```
/// use sward::prelude::*;
///
/// let tufts = Scatter::spacing(6.0).with_seed(7).in_shape(Shape::circle([0.0, 0.0], 100.0));
/// assert!(tufts.iter().all(|a| tufts.iter().all(|b| a == b || a.distance(*b) >= 6.0)));
///
/// let trees = Scatter::density(0.01).in_shape(Bounds::new([0.0, 0.0], [1000.0, 1000.0]));
/// assert!((9_900..10_100).contains(&trees.len()));
/// ```
///
/// A seed and a spacing fix one set of points over the whole plane, on every platform, and each method gives those in its area. So
/// areas that are planted one after another join with no seam. Each costs the points in the box round its area, and gives
/// neighbours together, which suits [`Field::spawn_many`](crate::Field::spawn_many). The first areas of a seed take some 10 ms more in
/// all, for patterns that each thread then keeps for its last eight seeds.
///
/// # Panics
/// If that box is endless, or would hold over [`MAX_POINTS`](Self::MAX_POINTS).
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "poisson", alias = "blue noise")]
pub struct Scatter {
    spacing: f64,
    seed: u64,
    origin: DVec2,
}

impl Scatter {
    /// The most points in the box round an area.
    pub const MAX_POINTS: usize = 1 << 28;

    /// No two points are nearer than `spacing`. That gives 0.586 of them to a square of that side.
    ///
    /// # Panics
    /// Unless it is positive and finite.
    #[track_caller]
    pub fn spacing(spacing: f32) -> Self {
        assert!(
            spacing > 0.0 && spacing.is_finite(),
            "a spacing must be positive and finite, not {spacing}"
        );
        Self { spacing: spacing.into(), seed: 0, origin: DVec2::ZERO }
    }

    /// There are this many points to a square unit.
    ///
    /// # Panics
    /// Unless it is positive and finite.
    #[track_caller]
    pub fn density(density: f32) -> Self {
        assert!(
            density > 0.0 && density.is_finite(),
            "a density must be positive and finite, not {density}"
        );
        Self { spacing: (DENSITY / f64::from(density)).sqrt(), seed: 0, origin: DVec2::ZERO }
    }

    /// Another set of points. The default is 0.
    #[must_use]
    pub fn with_seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Counts areas and points from this place in the whole world, so that they stay exact far from its middle. Pass
    /// [`Field::origin`](crate::Field::origin).
    #[must_use]
    pub fn with_origin(self, origin: [f64; 2]) -> Self {
        Self { origin: origin.into(), ..self }
    }

    /// The points in a shape. The far edges of [`Bounds`] are left out, so boxes that lie side by side share no point.
    #[track_caller]
    pub fn in_shape(self, shape: impl Into<Shape>) -> Vec<Vec2> {
        let shape = shape.into();
        self.collect(shape.bounds(), |_, points| match shape.as_box() {
            Some(bounds) => points.retain(|&at| bounds.owns(at)),
            None => points.retain(|&at| shape.touches(at, Hitbox::POINT)),
        })
    }

    /// The points in a polygon, which may be concave. Where it crosses itself, those within an odd number of its edges.
    #[track_caller]
    pub fn in_polygon(self, corners: impl IntoIterator<Item: Into<[f32; 2]>>) -> Vec<Vec2> {
        let corners: Vec<_> = corners.into_iter().map(point).collect();
        if !corners.iter().all(|corner| corner.is_finite()) {
            return Vec::new();
        }
        let bounds = corners.iter().fold(Bounds::NOTHING, |bounds, &at| {
            Bounds::new(bounds.min.min(at), bounds.max.max(at))
        });
        let (mut edges, mut listed_for) = (Vec::new(), f32::NAN);
        self.collect(bounds, |block, points| {
            // Only the edges that are level with this line of blocks can be crossed.
            if std::mem::replace(&mut listed_for, block.min.y) != block.min.y {
                let is_level = |[top, bottom]: &polygon::Edge| {
                    top.y <= block.max.y.into() && bottom.y >= block.min.y.into()
                };
                edges.clear();
                edges.extend(polygon::edges(&corners).filter(is_level));
            }
            points.retain(|&at| polygon::contains(&edges, at));
        })
    }

    /// The points on these tiles of `map`.
    #[track_caller]
    pub fn in_tiles(self, map: &TileMap, tiles: impl IntoIterator<Item = [i32; 2]>) -> Vec<Vec2> {
        let (mut chosen, mut bounds) = (Mask::new(map.size), Bounds::NOTHING);
        for tile in tiles.into_iter().filter(|&tile| map.contains(tile)) {
            chosen.set(tile, true);
            bounds = Bounds::new(
                bounds.min.min(map.bounds_of(tile).min),
                bounds.max.max(map.bounds_of(tile).max),
            );
        }
        self.collect(bounds, |_, points| {
            points.retain(|&at| {
                let tile = map.tile_at(at);
                map.contains(tile) && chosen.get(tile)
            })
        })
    }

    /// The points of every block that `bounds` touches. `keep` is given each block's box, and its points to thin out.
    #[track_caller]
    fn collect(self, bounds: Bounds, mut keep: impl FnMut(Bounds, &mut Vec<Vec2>)) -> Vec<Vec2> {
        if bounds.is_empty() {
            return Vec::new();
        }
        let side = self.spacing * f64::from(SIDE);
        let mut patterns = Patterns::take(self.seed);
        let shift = patterns.shift;
        // Rounding to `f32` can bring in a point from just outside, so the search is that much wider.
        let [min, max] = [bounds.loosened(0.0).min, bounds.loosened(0.0).max]
            .map(|corner| corner.as_dvec2() + self.origin);
        let [first, last] = [min, max].map(|corner| (corner / side - shift).floor());
        let most = (last - first + 1.0).element_product() * POINTS as f64;
        assert!(
            most <= Self::MAX_POINTS as f64 && first.abs().max_element() < 1e15,
            "a spacing of {} over {bounds:?} is past the limit of {} points",
            self.spacing,
            Self::MAX_POINTS
        );
        let (mut points, mut block) = (Vec::new(), Vec::with_capacity(POINTS));
        for y in first.y as i64..=last.y as i64 {
            for x in first.x as i64..=last.x as i64 {
                let corner = (DVec2::new(x as f64, y as f64) + shift) * side;
                // A pattern is in lines of cells, so those of its points that are level with the area lie together.
                let line_at = |y: f64| line_of(((y - corner.y) / self.spacing) as f32);
                let pattern = patterns.of_block(x, y);
                let pattern =
                    &pattern[..pattern.partition_point(|at| line_of(at.y) <= line_at(max.y))];
                let pattern =
                    &pattern[pattern.partition_point(|at| line_of(at.y) < line_at(min.y))..];
                let place = |at: DVec2| (at - self.origin).as_vec2();
                block.extend(pattern.iter().map(|at| place(corner + at.as_dvec2() * self.spacing)));
                keep(Bounds::new(place(corner), place(corner + side)), &mut block);
                points.append(&mut block);
            }
        }
        patterns.keep();
        points
    }
}

/// The wyrand generator. It is written out here, since a crate's could change with the version in a game's lock file, and every meadow
/// with it.
struct Dice(u64);

impl Dice {
    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x2d35_8dcc_aa6c_78a5);
        let product = u128::from(self.0) * u128::from(self.0 ^ 0x8bb8_4b93_962e_acc9);
        product as u64 ^ (product >> 64) as u64
    }

    /// From 0 to just under 1.
    fn share(&mut self) -> f32 {
        (self.bits() >> 40) as f32 / (1 << 24) as f32
    }
}

/// A hash of both numbers.
fn mixed(seed: u64, number: u64) -> u64 {
    Dice(seed ^ number.wrapping_mul(0x9e37_79b9_7f4a_7c15)).bits()
}

/// The line or the column of cells at a distance into a block.
fn line_of(along: f32) -> usize {
    ((along * (CELLS as f32 / SIDE)) as usize).min(CELLS - 1)
}

/// Adds to `points` until a block is full, keeping `margin` from its edges. They come out in lines of cells.
fn throw_darts(dice: &mut Dice, mut points: Vec<Vec2>, margin: f32) -> Vec<Vec2> {
    /// A little over a spacing, squared, so that rounding to `f32` leaves points far enough apart.
    const CLEAR: f32 = 1.005;
    // Two more cells all round hold copies of the far side's points.
    const WIDE: usize = CELLS + 4;
    let cell = |at: Vec2| at.to_array().map(line_of);
    let mut grid = vec![Vec2::INFINITY; WIDE * WIDE];
    let insert = |grid: &mut [Vec2], at: Vec2| {
        let copies = |cell: usize| {
            [-1, 0, 1].into_iter().filter_map(move |turn| {
                (cell + 2)
                    .checked_add_signed(turn * CELLS as isize)
                    .filter(|&cell| cell < WIDE)
                    .map(|cell| (cell, turn as f32 * SIDE))
            })
        };
        for (y, down) in copies(cell(at)[1]) {
            copies(cell(at)[0])
                .for_each(|(x, across)| grid[y * WIDE + x] = at + Vec2::new(across, down));
        }
    };
    points.iter().for_each(|&at| insert(&mut grid, at));
    // The limit on throws is some hundred times what it takes.
    for _ in 0..1 << 20 {
        if points.len() == POINTS {
            break;
        }
        let dart = Vec2::new(dice.share(), dice.share()) * (SIDE - 2.0 * margin) + margin;
        let [x, y] = cell(dart);
        let is_clear = |line: usize| {
            grid[(y + line) * WIDE + x..][..5].iter().all(|at| at.distance_squared(dart) >= CLEAR)
        };
        if [2, 1, 3, 0, 4].into_iter().all(is_clear) {
            insert(&mut grid, dart);
            points.push(dart);
        }
    }
    points.sort_by_cached_key(|&at| (cell(at)[1] * WIDE + cell(at)[0]) as u32);
    points
}
