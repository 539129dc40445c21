//! Which slot of a finite table a position falls in.
//!
//! Cell coordinates wrap round the table, so any position has a slot and the table's size follows
//! the number of entries, not their extent. Entries that share a slot from afar fail the exact test.

use crate::geom::Bounds;
use glam::Vec2;

/// Cells per strip: the unit whose entries are contiguous, and that an edit shifts.
pub(super) const STRIP: usize = 32;
/// Offsets per strip: the start of each cell, the end of the last, and the end of the spare room.
pub(super) const STRIDE: usize = STRIP + 2;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Layout {
    per_unit: f32,
    /// The width and the height in cells, as powers of two.
    width_bits: u32,
    height_bits: u32,
}

impl Layout {
    fn new(cell_size: f32, width_bits: u32, height_bits: u32) -> Self {
        Self { per_unit: 1.0 / cell_size, width_bits, height_bits }
    }

    /// Covers `usual`, where most of the entries are, with room to spare, using between one cell per eight
    /// entries and one per entry.
    pub fn fit(cell_size: f32, usual: Bounds, entries: usize) -> Self {
        let [width, height] = (usual.size() * 1.1 / cell_size)
            .to_array()
            .map(|cells| (cells as u32).clamp(1, 1 << 24).next_power_of_two().ilog2());
        let narrowest = STRIP.ilog2();
        let most = entries.max(256).ilog2();
        let mut layout = Self::new(cell_size, width.max(narrowest), height);
        while layout.width_bits + layout.height_bits > most {
            let wide = layout.width_bits > layout.height_bits.max(narrowest);
            *(if wide { &mut layout.width_bits } else { &mut layout.height_bits }) -= 1;
        }
        while layout.width_bits + layout.height_bits + 3 < most {
            let narrow = layout.width_bits < layout.height_bits;
            *(if narrow { &mut layout.width_bits } else { &mut layout.height_bits }) += 1;
        }
        layout
    }

    /// About how many cells `bounds` covers, before wrapping.
    #[inline(always)]
    pub fn cells_in(self, bounds: Bounds) -> f32 {
        (bounds.size() * self.per_unit + 1.0).element_product()
    }

    /// Whether a circle of this radius is no more than sixteen cells across.
    #[inline(always)]
    pub fn spans_few_cells(self, radius: f32) -> bool {
        radius * self.per_unit <= 8.0
    }

    pub fn strips(self) -> usize {
        (1 << (self.width_bits + self.height_bits)) / STRIP
    }

    #[inline(always)]
    fn coordinate(self, value: f32) -> u32 {
        coordinate(value, self.per_unit)
    }

    #[inline(always)]
    fn wrap(self, x: u32, y: u32) -> u32 {
        (y & ((1 << self.height_bits) - 1)) << self.width_bits | x & ((1 << self.width_bits) - 1)
    }

    /// The number of the cell, row by row.
    #[inline(always)]
    pub fn cell(self, position: Vec2) -> u32 {
        self.wrap(self.coordinate(position.x), self.coordinate(position.y))
    }

    /// Where the cell's start stands among the offsets.
    #[inline(always)]
    pub fn slot(cell: u32) -> u32 {
        cell + cell / STRIP as u32 * (STRIDE - STRIP) as u32
    }

    /// Each run of cells within one strip that `bounds` covers, as its first cell and its
    /// length. No cell comes twice. `bounds` must not be empty.
    #[inline(always)]
    pub fn for_each_cell_run(self, bounds: Bounds, visit: impl FnMut(u32, u32)) {
        self.for_each_run_of(self.cell_box(bounds.min, bounds.max), visit);
    }

    /// The left, top, width and height of the cells from `min` to `max`.
    #[inline(always)]
    pub fn cell_box(self, min: Vec2, max: Vec2) -> [u32; 4] {
        let (left, top) = (self.coordinate(min.x), self.coordinate(min.y));
        let width =
            (self.coordinate(max.x).wrapping_sub(left).wrapping_add(1)).min(1 << self.width_bits);
        let height =
            (self.coordinate(max.y).wrapping_sub(top).wrapping_add(1)).min(1 << self.height_bits);
        [left, top, width, height]
    }

    #[inline(always)]
    pub fn for_each_run_of(
        self,
        [left, top, width, height]: [u32; 4],
        mut visit: impl FnMut(u32, u32),
    ) {
        let mut x = left;
        while x < left + width {
            let cells = (left + width - x).min(STRIP as u32 - x % STRIP as u32);
            for y in top..top + height {
                visit(self.wrap(x, y), cells);
            }
            x += cells;
        }
    }
}

/// The number of the cell along one axis, plus a constant.
///
/// It never decreases as `value` grows, which is all that correctness needs. Adding 1.5 × 2²³
/// leaves the rounded value in the low bits, and unlike a cast it vectorises.
#[inline(always)]
pub(super) fn coordinate(value: f32, per_unit: f32) -> u32 {
    const LIMIT: f32 = 4_000_000.0;
    let cells = value * per_unit - 0.5;
    let cells = if cells > -LIMIT { cells } else { -LIMIT };
    let cells = if cells < LIMIT { cells } else { LIMIT };
    (cells + 12_582_912.0).to_bits()
}
