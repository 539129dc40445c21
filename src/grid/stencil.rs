//! Tests many points against a few boxes in one pass, with no binning of the many.

use super::layout::Layout;
use crate::collections::{Bits, WORD, Word};
use crate::geom::Bounds;
use crate::kernel::{filter, vectorised};
use crate::work::Counter;
use glam::Vec2;

const END: u32 = u32::MAX;
/// A box that covers more cells than this is tested by a scan of its own.
const MOST_CELLS: f32 = 1024.0;

/// A small table of cells, in which each cell that a box covers is marked and lists its boxes.
///
/// ```text
/// marks   0 0 1 1 0     a byte each, so that the table stays in the first-level cache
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
    /// The points that landed on a mark.
    suspects: Vec<u32>,
    /// Those with their next link, and the boxes and points that one round has matched.
    waiting: Vec<(u32, u32)>,
    inside: Vec<(u32, u32)>,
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
        let layout = self.mark();
        self.find_suspects(layout, points, positions);
        // A round for each box of a cell, with no branch on whether a point is in it or has another.
        self.waiting.clear();
        self.waiting.extend(
            self.suspects
                .iter()
                .map(|&point| (point, self.heads[layout.cell(positions[point as usize]) as usize])),
        );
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
        for &(bounds, key) in
            self.boxes.iter().filter(|(bounds, _)| layout.cells_in(*bounds) > MOST_CELLS)
        {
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

    fn mark(&mut self) -> Layout {
        // Half the usual box, as a geometric mean, which one huge box does not sway much.
        let size_bits =
            self.boxes.iter().map(|(bounds, _)| u64::from(bounds.size().max_element().to_bits()));
        let usual =
            f32::from_bits((size_bits.sum::<u64>() / self.boxes.len().max(1) as u64) as u32);
        let bits = (self.boxes.len() * 256).next_power_of_two().ilog2().clamp(12, 22);
        let layout = Layout::new((usual / 2.0).clamp(1e-6, 1e30), bits.div_ceil(2), bits / 2);
        self.marks.clear();
        self.marks.resize(1 << bits, 0);
        self.heads.resize(1 << bits, END);
        self.links.clear();
        for (index, &(bounds, _)) in
            (0..).zip(&self.boxes).filter(|(_, (bounds, _))| layout.cells_in(*bounds) <= MOST_CELLS)
        {
            layout.for_each_cell_run(bounds, |first, count| {
                for cell in first as usize..(first + count) as usize {
                    let next = if std::mem::replace(&mut self.marks[cell], 1) == 1 {
                        self.heads[cell]
                    } else {
                        END
                    };
                    self.heads[cell] = self.links.len() as u32;
                    self.links.push((index, next));
                }
            });
        }
        layout
    }

    fn find_suspects(&mut self, layout: Layout, points: &Bits, positions: &[Vec2]) {
        Counter::EntriesTested.add(points.len());
        self.suspects.clear();
        vectorised!(_ => {
            let Some(last) = self.marks.len().checked_sub(1) else { return };
            let marks = &self.marks[..=last];
            let mut cells = [0; WORD];
            for word in points.words() {
                filter::map_word(word, positions, &mut cells, move |at| layout.cell(at));
                // The mask changes nothing, and saves a bounds check.
                let byte = |cells: &[u32; 8]| cells.iter().rev().fold(0, |byte, &cell| 2 * byte + u64::from(marks[cell as usize & last]));
                let marked = cells.as_chunks().0.iter().rev().fold(0, |mask, cells| mask << 8 | byte(cells));
                filter::append(Word { mask: word.mask & marked, ..word }, &mut self.suspects);
            }
        });
    }
}
