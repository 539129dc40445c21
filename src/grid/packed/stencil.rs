//! Tests many points against a few boxes in one pass, with no binning of the many.

use crate::collections::{WORD, Word};
use crate::geom::Bounds;
use crate::grid::plan::WIDEST_STENCIL_BOX;
use crate::kernel::{filter, vectorised};
use crate::work::Counter;
use glam::Vec2;

/// The table is 256 cells a side and wraps round, so a cell's number is a byte of each coordinate and needs no bounds check.
const CELLS: usize = 1 << 16;
/// Ends a list of links.
const END: u32 = u32::MAX;

/// A small table of cells, in which each cell that a box covers is marked, and has a linked list of its boxes.
///
/// ```text
/// marks   0 0 1 1 0     a byte each, so that the table stays in the cache and a test is one load
/// heads   . . 0 2 .     only read for the few points that land on a mark
/// links   [(box 0, END), (box 0, END), (box 1, 1)]
/// ```
///
/// It is not a `CellTable`, which holds each entry once and takes a sort to build. Packing just the points that land on a
/// mark in one makes a tick of 100,000 bullets against 100 targets take 1.6 times as long.
#[derive(Debug, Default)]
pub(crate) struct Stencil {
    /// The boxes of this call, each with its key.
    boxes: Vec<(Bounds, u32)>,
    marks: Vec<u8>,
    heads: Vec<u32>,
    /// The index of a box, and the next link of its cell.
    links: Vec<(u32, u32)>,
    /// The cells to unmark in the next call.
    marked: Vec<u16>,
    /// The boxes that are too large or too far away for the table.
    large: Vec<(Bounds, u32)>,
    /// The points that landed on a mark.
    candidates: Vec<u32>,
    /// The candidates that have more boxes to be tested against, each with its next link.
    waiting: Vec<(u32, u32)>,
    /// The key of the box and of the point, for each match of one round.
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
    /// Calls `visit` with the key of a box and of a point in it, for every such pair.
    #[inline]
    pub fn for_each_pair(
        &mut self,
        boxes: impl Iterator<Item = (Bounds, u32)>,
        points: impl Iterator<Item = Word> + Clone,
        positions: &[Vec2],
        mut visit: impl FnMut(usize, usize),
    ) {
        // 1. Mark the boxes, and list the points that land on a mark.
        self.boxes.clear();
        self.boxes.extend(boxes.filter(|(bounds, _)| !bounds.is_empty()));
        let per_unit = self.mark();
        let marks = self.marks.first_chunk().expect("the table has just been sized");
        self.candidates.clear();
        let mut count = 0;
        vectorised!(|_| for word in points.clone() {
            count += word.mask.count_ones() as usize;
            filter::append(
                word.and(on_marks(marks, per_unit, word, positions)),
                &mut self.candidates,
            );
        });
        Counter::EntriesTested.add(count * (1 + self.large.len()));

        // 2. Walk all their lists together, one link in each round. Matches and survivors are written and then kept or
        // not, since branches on either could not be predicted.
        self.waiting.clear();
        self.waiting.extend(self.candidates.iter().map(|&point| {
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

        // 3. Scan all the points for each box that is not in the table.
        for &(bounds, key) in &self.large {
            self.candidates.clear();
            filter::collect_words(
                points.clone(),
                positions,
                move |at| bounds.contains(at),
                &mut self.candidates,
            );
            self.candidates.iter().for_each(|&point| visit(key as usize, point as usize));
        }
    }

    /// Chooses a cell size, fills the table from `boxes`, and gives one over that size.
    fn mark(&mut self) -> f32 {
        // A cell is a third of the usual box. The mean of the floats' bits is about their geometric mean, which one
        // huge box does not sway much.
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
                || (right - left).max(bottom - top) >= WIDEST_STENCIL_BOX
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
}

/// A bit for each key of `word` that stands on a mark. The bits of its other keys are junk.
#[inline(always)]
fn on_marks(marks: &[u8; CELLS], per_unit: f32, word: Word, positions: &[Vec2]) -> u64 {
    let mark = |cell: u16| u64::from(marks[usize::from(cell)]);
    let block = positions[word.base..].first_chunk::<WORD>();
    let Some(block) = block.filter(|_| word.mask.count_ones() > 8) else {
        return word
            .fold(0, |mask, key| mask | mark(cell(positions[key], per_unit)) << (key % WORD));
    };
    // As plain floats and bytes, x and y need not be taken apart and put together again.
    let mut cells = [0_u16; WORD];
    for (byte, &value) in
        bytemuck::cast_slice_mut::<_, u8>(&mut cells).iter_mut().zip(bytemuck::cast_slice(block))
    {
        *byte = coordinate(value, per_unit) as u8;
    }
    // Reading the cells back from memory is quicker than picking them out of a vector. Four short chains of
    // additions overlap, where one long one would not.
    let quarters = std::hint::black_box(&cells).as_chunks::<16>().0;
    let bits =
        |quarter: &[u16; 16]| quarter.iter().rev().fold(0, |bits, &cell| 2 * bits + mark(cell));
    quarters.iter().rev().fold(0, |mask, quarter| mask << 16 | bits(quarter))
}
