//! Tests many points against a few boxes in one pass, with no binning of the many.

use crate::collections::{Bits, WORD, Word};
use crate::geom::Bounds;
use crate::kernel::{filter, vectorised};
use crate::work::Counter;
use glam::Vec2;

/// With more boxes than this, the table would be mostly marks.
pub(super) const MOST_BOXES: usize = 4096;
/// The table is 256 cells a side and wraps round, so a cell's number is a byte of each coordinate and needs no bounds check.
const CELLS: usize = 1 << 16;
const END: u32 = u32::MAX;
/// A box that is wider or higher than this many cells is tested by a scan of its own.
const WIDEST: u32 = 32;

/// A small table of cells, in which each cell that a box covers is marked and lists its boxes.
///
/// ```text
/// marks   0 0 1 1 0     a byte each, so that the table stays in the cache
/// heads   . . 0 2 .     only read for the few points that land on a mark
/// links   [(box 0, END), (box 0, END), (box 1, 1)]
/// ```
#[derive(Debug, Default)]
pub(super) struct Stencil {
    pub boxes: Vec<(Bounds, u32)>,
    marks: Vec<u8>,
    heads: Vec<u32>,
    /// The index of a box, and the next link of its cell.
    links: Vec<(u32, u32)>,
    /// The cells to unmark next time, and the boxes that are not in the table.
    marked: Vec<u16>,
    large: Vec<(Bounds, u32)>,
    /// The points that landed on a mark.
    suspects: Vec<u32>,
    /// Those with their next link, and the boxes and points that one round has matched.
    waiting: Vec<(u32, u32)>,
    inside: Vec<(u32, u32)>,
}

/// The number of the cell along one axis, plus a constant, for up to four million cells from the origin.
#[inline(always)]
fn coordinate(value: f32, per_unit: f32) -> u32 {
    (value * per_unit + 12_582_912.0).to_bits()
}

#[inline(always)]
fn cell(position: Vec2, per_unit: f32) -> u16 {
    u16::from_ne_bytes(position.to_array().map(|value| coordinate(value, per_unit) as u8))
}

impl Stencil {
    /// Shows `visit` the key of a box and of a point in it, for every such pair.
    #[inline]
    pub fn for_each_pair(
        &mut self,
        points: &Bits,
        positions: &[Vec2],
        mut visit: impl FnMut(usize, usize),
    ) {
        let per_unit = self.mark();
        self.find_suspects(per_unit, points, positions);
        // A round for each box of a cell, with no branch on whether a point is in it or has another.
        self.waiting.clear();
        self.waiting.extend(self.suspects.iter().map(|&point| {
            (point, self.heads[usize::from(cell(positions[point as usize], per_unit))])
        }));
        while !self.waiting.is_empty() {
            self.inside.resize(self.waiting.len(), (0, 0));
            let (mut found, mut kept) = (0, 0);
            for index in 0..self.waiting.len() {
                let (point, link) = self.waiting[index];
                let (number, next) = self.links[link as usize];
                let (bounds, key) = self.boxes[number as usize];
                self.inside[found] = (key, point);
                found += usize::from(bounds.contains(positions[point as usize]));
                self.waiting[kept] = (point, next);
                kept += usize::from(next != END);
            }
            self.waiting.truncate(kept);
            self.inside[..found]
                .iter()
                .for_each(|&(key, point)| visit(key as usize, point as usize));
        }
        for &(bounds, key) in &self.large {
            self.suspects.clear();
            Counter::EntriesTested.add(points.len());
            filter::collect_words(
                points.words(),
                positions,
                move |at| bounds.contains(at),
                &mut self.suspects,
            );
            self.suspects.iter().for_each(|&point| visit(key as usize, point as usize));
        }
    }

    /// Gives the cells to a unit.
    fn mark(&mut self) -> f32 {
        // A third of the usual box, as a geometric mean, which one huge box does not sway much.
        let size_bits =
            self.boxes.iter().map(|(bounds, _)| u64::from(bounds.size().max_element().to_bits()));
        let usual =
            f32::from_bits((size_bits.sum::<u64>() / self.boxes.len().max(1) as u64) as u32);
        let per_unit = 3.0 / usual.clamp(1e-6, 1e30);
        self.marks.resize(CELLS, 0);
        self.heads.resize(CELLS, END);
        self.marked.drain(..).for_each(|cell| self.marks[usize::from(cell)] = 0);
        self.links.clear();
        self.large.clear();
        for (index, &(bounds, key)) in (0..).zip(&self.boxes) {
            let [[left, top], [right, bottom]] = [bounds.min, bounds.max]
                .map(|corner| corner.to_array().map(|value| coordinate(value, per_unit)));
            if bounds.min.abs().max(bounds.max.abs()).max_element() * per_unit > 4e6
                || (right - left).max(bottom - top) >= WIDEST
            {
                self.large.push((bounds, key));
                continue;
            }
            for cell in (top..=bottom)
                .flat_map(|y| (left..=right).map(move |x| u16::from_ne_bytes([x as u8, y as u8])))
            {
                let was_marked = std::mem::replace(&mut self.marks[usize::from(cell)], 1) == 1;
                let head =
                    std::mem::replace(&mut self.heads[usize::from(cell)], self.links.len() as u32);
                self.links.push((index, if was_marked { head } else { END }));
                self.marked.push(cell);
            }
        }
        per_unit
    }

    fn find_suspects(&mut self, per_unit: f32, points: &Bits, positions: &[Vec2]) {
        Counter::EntriesTested.add(points.len());
        self.suspects.clear();
        let marks: &[u8; CELLS] = self.marks.first_chunk().expect("it has been marked");
        vectorised!(|_| {
            let mut cells = [0_u16; WORD];
            for word in points.words() {
                match positions[word.base..].first_chunk::<WORD>() {
                    // As plain floats and bytes, there is nothing to take apart and put together.
                    Some(block) if word.mask.count_ones() > 8 => {
                        let bytes = bytemuck::cast_slice_mut::<u16, u8>(&mut cells).iter_mut();
                        bytes
                            .zip(bytemuck::cast_slice::<Vec2, f32>(block))
                            .for_each(|(byte, &value)| *byte = coordinate(value, per_unit) as u8);
                    }
                    _ => {
                        self.suspects.extend(
                            word.filter(|&point| {
                                marks[usize::from(cell(positions[point], per_unit))] != 0
                            })
                            .map(|point| point as u32),
                        );
                        continue;
                    }
                }
                // Read back from memory, since picking them out of a vector takes longer.
                let cells = std::hint::black_box(&cells);
                let part = |cells: &[u16; 16]| {
                    cells
                        .iter()
                        .rev()
                        .fold(0, |bits, &cell| 2 * bits + u64::from(marks[usize::from(cell)]))
                };
                let marked = cells
                    .as_chunks()
                    .0
                    .iter()
                    .rev()
                    .fold(0, |mask, cells| mask << 16 | part(cells));
                filter::append(Word { mask: word.mask & marked, ..word }, &mut self.suspects);
            }
        });
    }
}
