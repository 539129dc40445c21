//! Which tiles of a map a shape covers.

use crate::geom::Bounds;
use crate::tiles::TileMap;
use bitvec::{bitvec, vec::BitVec};
use glam::{DVec2, Vec2};
use std::ops::Range;

/// An overlap of less than this share of a tile is only rounding.
const SLIVER: f64 = 1e-3;

/// A shape in a level, with y down.
#[derive(Clone, Copy)]
pub(super) enum Piece<'a> {
    Box(Bounds),
    Polygon(&'a [Vec2]),
    Line(&'a [Vec2]),
}

/// The tiles that share some area with any of the polygons so far, or that any of the lines passes through. Whatever crosses a shape
/// therefore crosses one of them.
pub(super) struct Cover {
    origin: DVec2,
    tile_size: DVec2,
    size: [i32; 2],
    tiles: BitVec,
    /// The corners of the present shape in tiles, and where its sides cross the middle of a line of tiles.
    corners: Vec<DVec2>,
    crossings: Vec<f64>,
}

impl Cover {
    /// `area` is what the map covers, with y down.
    pub fn new(map: &TileMap, area: Bounds) -> Self {
        let [columns, rows] = map.size();
        Self {
            origin: area.min.as_dvec2(),
            tile_size: map.tile_size().as_dvec2(),
            size: [columns as i32, rows as i32],
            tiles: bitvec![0; (columns * rows) as usize],
            corners: Vec::new(),
            crossings: Vec::new(),
        }
    }

    /// What lies up to `rim` tiles off the map covers the nearest tile on it, so that a wall that was drawn round the map still blocks.
    pub fn add(&mut self, piece: Piece, rim: i32) {
        let in_tiles = |corner: &Vec2| (corner.as_dvec2() - self.origin) / self.tile_size;
        let corners = match piece {
            Piece::Box(bounds) => {
                let [least, most] = [&bounds.min, &bounds.max].map(in_tiles);
                return self
                    .lines(inside(least.y, most.y), rim)
                    .for_each(|y| _ = self.set(y, inside(least.x, most.x), rim));
            }
            Piece::Polygon(corners) | Piece::Line(corners) => corners,
        };
        self.corners.clear();
        self.corners.extend(corners.iter().map(in_tiles));
        if corners.iter().all(|&corner| corner == corners[0])
            || self.corners.iter().any(|corner| !corner.is_finite())
        {
            return;
        }
        let [top, bottom] = [f64::min, f64::max]
            .map(|pick| self.corners.iter().map(|corner| corner.y).fold(f64::NAN, pick));
        if matches!(piece, Piece::Polygon(_)) {
            self.corners.push(self.corners[0]);
            // A polygon with no area, along the edge of a tile, is still a wall.
            if self
                .lines(inside(top, bottom), rim)
                .fold(false, |any, y| self.fill_line(y, rim) | any)
            {
                return;
            }
        }
        for y in self.lines(touched(top, bottom), rim) {
            for side in 1..self.corners.len() {
                let [from, to] = [self.corners[side - 1], self.corners[side]];
                if let Some([left, right]) =
                    span([from, to], [f64::from(y), f64::from(y + 1).next_down()])
                {
                    self.set(y, touched(left, right), rim);
                }
            }
        }
    }

    fn lines(&self, lines: Range<i32>, rim: i32) -> Range<i32> {
        lines.start.max(-rim)..lines.end.min(self.size[1] + rim)
    }

    /// Covers the tiles of one line that a side passes through, and those between the sides. It says whether there were any.
    fn fill_line(&mut self, y: i32, rim: i32) -> bool {
        let (top, mut any) = (f64::from(y), false);
        self.crossings.clear();
        for side in 1..self.corners.len() {
            let [from, to] = [self.corners[side - 1], self.corners[side]];
            if let Some([left, right]) = span([from, to], [top + SLIVER, top + 1.0 - SLIVER]) {
                any |= self.set(y, inside(left, right), rim);
            }
            if (from.y <= top + 0.5) != (to.y <= top + 0.5) {
                self.crossings
                    .push(from.x + (to.x - from.x) * (top + 0.5 - from.y) / (to.y - from.y));
            }
        }
        self.crossings.sort_unstable_by(f64::total_cmp);
        for pair in 0..self.crossings.len() / 2 {
            any |= self.set(y, inside(self.crossings[2 * pair], self.crossings[2 * pair + 1]), rim);
        }
        any
    }

    /// It says whether any of `columns` is near enough to count.
    fn set(&mut self, y: i32, columns: Range<i32>, rim: i32) -> bool {
        let [width, height] = self.size;
        let counts = columns.start.max(-rim) < columns.end.min(width + rim);
        if counts {
            let line = (y.clamp(0, height - 1) * width) as usize;
            let [first, last] =
                [columns.start, columns.end - 1].map(|x| line + x.clamp(0, width - 1) as usize);
            self.tiles[first..=last].fill(true);
        }
        counts
    }

    pub fn inverted(self) -> Self {
        Self { tiles: !self.tiles, ..self }
    }

    /// The tiles, row by row. With y up, the map's row 0 is the lowest.
    pub fn into_tiles(self, is_y_up: bool) -> Vec<[i32; 2]> {
        let [width, height] = self.size;
        let line = |y: i32| {
            &self.tiles[((if is_y_up { height - 1 - y } else { y }) * width) as usize..]
                [..width as usize]
        };
        let mut tiles = Vec::with_capacity(self.tiles.count_ones());
        (0..height).for_each(|y| tiles.extend(line(y).iter_ones().map(|x| [x as i32, y])));
        tiles
    }
}

/// The tiles that share some length with a stretch.
fn inside(from: f64, to: f64) -> Range<i32> {
    (from + SLIVER).floor() as i32..(to - SLIVER).ceil() as i32
}

/// The tiles that hold any point of a stretch. An edge belongs to the tile after it.
fn touched(from: f64, to: f64) -> Range<i32> {
    from.floor() as i32..(to.floor() as i32).saturating_add(1)
}

/// The least and the greatest x of the part of a side that is from `top` to `bottom`.
fn span([from, to]: [DVec2; 2], [top, bottom]: [f64; 2]) -> Option<[f64; 2]> {
    if from.y.max(to.y) < top || from.y.min(to.y) > bottom {
        return None;
    }
    let cut = |end: DVec2| match end.y.clamp(top, bottom) {
        y if y == end.y => end.x,
        y => from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y),
    };
    Some([cut(from).min(cut(to)), cut(from).max(cut(to))])
}
