//! Turns the rows of a crowd towards the side that has more room.
//!
//! Every shortest route touches the inside of each bend, and a queue has no pressure to spread it, so a crowd that kept to its
//! routes would pass each corner in single file. Here the rows are counted by tile, and those that are held up veer down the slope
//! of the counts. Only the part of the slope across a row's heading is used, so it never turns back.

use super::math::{floor_within, pick};
use super::{map::TileMap, walls::Walls};
use crate::collections::{LazyColumn, WORD, Word};
use crate::geom::Layers;
use crate::kernel::vectorised;
use glam::Vec2;

/// The tangent of the sharpest turn, which is at the very edge of a crowd.
const SHARPEST: f32 = 8.0;
/// A difference of this many rows counts for nothing, or two that walk together would keep turning each other.
const FEW: f32 = 1.0;

/// The flag of a solid tile, in the high bit of its count.
const WALL: u16 = 1 << 15;
/// A vector pass over the whole map is quicker once one tile in this many has rows.
const DENSE: usize = 16;

/// How crowded each tile is. The arrays go line by line, with an empty rim so that every tile has four neighbours.
///
/// ```text
/// counts    0   9   4   0
/// slope x      -76  102          (left - right, less FEW) / (left + right + FEW), in 127ths
/// ```
#[derive(Debug, Default)]
pub(crate) struct Sidesteps {
    /// Zero between calls.
    counts: LazyColumn<u16>,
    /// The direction of more room, in 127ths. It is stale where no row stands.
    slopes: LazyColumn<[i8; 2]>,
    /// The tiles with a count, so that nothing costs the whole map.
    occupied: Vec<u32>,
}

/// Finished slopes, with what it takes to find the tile under a position.
#[derive(Clone, Copy)]
pub(crate) struct Slopes<'a> {
    slopes: &'a [[i8; 2]],
    tiling: Tiling,
}

#[derive(Clone, Copy)]
struct Tiling {
    origin: Vec2,
    per_unit: Vec2,
    last: Vec2,
    stride: u32,
}

impl Tiling {
    /// Where the map's nearest tile is in the arrays.
    #[inline(always)]
    fn index(self, position: Vec2) -> u32 {
        let tiles = (position - self.origin) * self.per_unit;
        (floor_within(tiles.y, self.last.y) + 1) * self.stride
            + floor_within(tiles.x, self.last.x)
            + 1
    }
}

/// A count of rows by tile that is under way.
pub(crate) struct Survey<'a> {
    walls: Walls<'a>,
    tiling: Tiling,
    counts: &'a mut [u16],
    slopes: &'a mut [[i8; 2]],
    /// The first `found` are the tiles with a count.
    occupied: &'a mut [u32],
    found: usize,
}

/// The slope along one axis, from the counts of a tile and its two neighbours. A wall should neither attract nor
/// repel, so it is given the tile's own count.
#[inline(always)]
fn slope(own: u16, before: u16, after: u16) -> i8 {
    let rows = |count: u16| f32::from(pick(count >= WALL, own & !WALL, count));
    let difference = rows(before) - rows(after);
    let slope =
        127.0 * (difference - difference.clamp(-FEW, FEW)) / (rows(before) + rows(after) + FEW);
    (floor_within(slope + 127.5, 254.0) as i32 - 127) as i8
}

impl Sidesteps {
    /// Starts to count up to so many `rows`.
    pub fn survey<'a>(&'a mut self, map: &'a TileMap, layers: Layers, rows: usize) -> Survey<'a> {
        let walls = map.roughly().walls(layers);
        let [columns, lines] = walls.map.size();
        let tiling = Tiling {
            origin: walls.map.origin,
            per_unit: walls.map.tile_size.recip(),
            last: Vec2::new((columns - 1) as f32, (lines - 1) as f32),
            stride: columns + 2,
        };
        let tiles = (tiling.stride * (lines + 2)) as usize;
        let (counts, slopes) =
            (self.counts.first_rows_mut(tiles, tiles), self.slopes.first_rows_mut(tiles, tiles));
        self.occupied.resize(self.occupied.len().max(rows.min(tiles) + 1), 0);
        Survey {
            walls,
            tiling,
            counts: &mut counts[..tiles],
            slopes,
            occupied: &mut self.occupied,
            found: 0,
        }
    }
}

impl<'a> Survey<'a> {
    /// Adds each of `lanes` to the count of its tile.
    #[inline(always)]
    pub fn count(&mut self, lanes: Word, positions: &[Vec2; WORD]) {
        let (mut indices, mut found, tiling) = ([0; WORD], self.found, self.tiling);
        for (index, &position) in indices.iter_mut().zip(positions) {
            *index = tiling.index(position);
        }
        let (counts, occupied) = (&mut *self.counts, &mut *self.occupied);
        lanes.for_each(|lane| {
            let count = &mut counts[indices[lane % WORD] as usize];
            occupied[found] = indices[lane % WORD];
            found += usize::from(*count == 0);
            *count = (*count + 1).min(WALL - 1);
        });
        self.found = found;
    }

    /// Works out the slope of each tile that has any rows.
    pub fn finish(self) -> Slopes<'a> {
        let Self { walls, tiling, counts, slopes, occupied, found } = self;
        let (stride, tiles) = (tiling.stride as usize, counts.len());
        // Both branches give the same slopes, and leave the counts at zero.
        if found * DENSE > tiles {
            walls.for_each_between([0, 0], walls.map.size, |[x, y]| {
                counts[(y + 1) as usize * stride + x as usize + 1] |= WALL
            });
            let length = tiles - 2 * stride;
            let [own, left, right, above, below] = [stride, stride - 1, stride + 1, 0, 2 * stride]
                .map(|start| &counts[start..][..length]);
            let slopes = &mut slopes[stride..][..length];
            vectorised!(|_| for index in 0..length {
                slopes[index] = [
                    slope(own[index], left[index], right[index]),
                    slope(own[index], above[index], below[index]),
                ];
            });
            counts[..tiles].fill(0);
        } else {
            for &index in &occupied[..found] {
                let [x, y] =
                    [index % tiling.stride, index / tiling.stride].map(|place| place as i32 - 1);
                let index = index as usize;
                let count = |tile, at: usize| pick(walls.is_solid(tile), WALL, counts[at]);
                slopes[index] = [
                    slope(
                        counts[index],
                        count([x - 1, y], index - 1),
                        count([x + 1, y], index + 1),
                    ),
                    slope(
                        counts[index],
                        count([x, y - 1], index - stride),
                        count([x, y + 1], index + stride),
                    ),
                ];
            }
            occupied[..found].iter().for_each(|&index| counts[index as usize] = 0);
        }
        Slopes { slopes, tiling }
    }
}

impl Slopes<'_> {
    /// Turns the heading of each lane that is held up. A lane that is not in use may read a stale slope.
    #[inline(always)]
    pub fn turn(
        self,
        positions: &[Vec2; WORD],
        is_held_up: impl Fn(usize) -> bool,
        headings: &mut [Vec2; WORD],
    ) {
        let (mut indices, mut slopes) = ([0; WORD], [[0; 2]; WORD]);
        for lane in 0..WORD {
            indices[lane] = self.tiling.index(positions[lane]);
        }
        for lane in 0..WORD {
            slopes[lane] = self.slopes[indices[lane] as usize];
        }
        for lane in 0..WORD {
            let (heading, [x, y]) = (headings[lane], slopes[lane]);
            let aside =
                heading.perp_dot(Vec2::new(x.into(), y.into())) / (127.0 * heading.length());
            // Squared, so that the chance differences within a crowd turn nobody.
            let turned = heading + heading.perp() * (SHARPEST * aside * aside.abs());
            // A heading of no length gives NaN, which fails the last test. A row that does not turn keeps the exact
            // bits of its heading, so it makes no difference whether this pass is skipped while no row is slow.
            let turns = is_held_up(lane) & (aside != 0.0) & (aside.abs() < 2.0);
            headings[lane] =
                Vec2::new(pick(turns, turned.x, heading.x), pick(turns, turned.y, heading.y));
        }
    }
}
