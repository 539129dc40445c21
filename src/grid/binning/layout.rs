//! Which cell of a finite table a position falls in.

use crate::geom::Bounds;
use crate::kernel::vectorised;
use glam::Vec2;

/// Cells to a strip of an editable table. An edit shifts up to this many entries.
pub(crate) const STRIP: usize = 32;
/// A strip has this many more offsets than cells: the end of its entries, and the end of its spare room.
pub(crate) const END_SLOTS: usize = 2;

/// Maps positions to *slots*, which are the indices of a table's offsets.
///
/// Cell coordinates can wrap round the table, so that its size follows the number of entries and not their
/// extent. Entries that share a cell from afar are told apart by the exact test. Each line of cells is one or more
/// *strips*, and the entries of a strip are contiguous.
///
/// ```text
///           strip                     strip
/// line 0  | c c c c c c c c e r | c c c c c c c c e r |     c: the start of a cell
/// line 1  | c c c c c c c c e r | c c c c c c c c e r |     e, r: the end slots
///         <---------------- line_slots --------------->
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Layout {
    /// One over the cell size.
    per_unit: f32,
    x: Axis,
    y: Axis,
    /// The base-2 logarithm of the most cells in a strip.
    strip_bits: u32,
    line_slots: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Axis {
    /// The coordinates of the first and the last cell that can hold anything.
    first: u32,
    last: u32,
    /// What a coordinate is masked with to wrap it. All ones if the axis does not wrap.
    mask: u32,
}

impl Axis {
    /// An axis that takes any coordinate, and wraps it round 2^`bits` cells.
    fn endless(bits: u32) -> Self {
        Self { first: 0, last: u32::MAX - 1, mask: (1 << bits) - 1 }
    }

    #[inline(always)]
    fn cells(self) -> u32 {
        (self.last - self.first).min(self.mask) + 1
    }

    /// The first cell and the number of cells from `low` to `high`, before wrapping. No cell comes twice.
    #[inline(always)]
    fn cover(self, low: u32, high: u32) -> [u32; 2] {
        let low = low.max(self.first);
        [low - self.first, (high.min(self.last) + 1).saturating_sub(low).min(self.cells())]
    }
}

impl Layout {
    fn new(per_unit: f32, x: Axis, y: Axis, strip_bits: u32) -> Self {
        let strips = x.cells().div_ceil(1 << strip_bits);
        Self { per_unit, x, y, strip_bits, line_slots: x.cells() + strips * END_SLOTS as u32 }
    }

    /// For entries that will be edited, and may then move anywhere. The table covers `usual`, where most of them
    /// are, as far as it can with between one cell for every eight entries and one for each.
    pub fn editable(cell_size: f32, usual: Bounds, entries: usize) -> Self {
        // The sides are powers of two, and these are their logarithms.
        let [width, mut height] = (usual.size() * 1.1 / cell_size)
            .to_array()
            .map(|cells| (cells as u32).clamp(1, 1 << 24).next_power_of_two().ilog2());
        let (narrowest, most) = (STRIP.ilog2(), entries.max(256).ilog2());
        let mut width = width.max(narrowest);
        while width + height > most {
            *(if width > height.max(narrowest) { &mut width } else { &mut height }) -= 1;
        }
        while width + height + 3 < most {
            *(if width < height { &mut width } else { &mut height }) += 1;
        }
        Self::new(1.0 / cell_size, Axis::endless(width), Axis::endless(height), STRIP.ilog2())
    }

    /// For entries that all lie in `bounds` and will not be edited. Each line is one strip, and the table wraps only
    /// if it would otherwise have over six cells for each entry. It then wraps first along the axis that has the most room beyond
    /// `usual`, where most of the entries are, so that a stray one folds nothing but empty space.
    pub fn tight(
        cell_size: f32,
        bounds: Bounds,
        usual: impl FnOnce() -> Bounds,
        entries: usize,
    ) -> Self {
        let per_unit = 1.0 / cell_size;
        let bounds = if bounds.is_empty() { Bounds::default() } else { bounds };
        let [mut x, mut y] = [0, 1].map(|axis| Axis {
            first: coordinate(bounds.min[axis], per_unit),
            last: coordinate(bounds.max[axis], per_unit),
            mask: u32::MAX,
        });
        let needed =
            std::cell::LazyCell::new(|| (usual().size() * per_unit + 1.0).min(Vec2::splat(1e7)));
        while u64::from(x.cells() + 1) * u64::from(y.cells()) > 6 * entries as u64 + 1024 {
            let is_wider = x.cells() as f32 / needed.x > y.cells() as f32 / needed.y;
            let longer = if y.cells() == 1 || is_wider && x.cells() > 1 { &mut x } else { &mut y };
            longer.mask = longer.cells().next_power_of_two() / 2 - 1;
        }
        Self::new(per_unit, x, y, u32::BITS - 1)
    }

    /// Makes an editable layout suit positions from which `by` has been taken, and takes it from `values`, which are along `axis`. It
    /// gives false if any of them now belongs in another slot, as most do unless `by` is a whole number of cells.
    pub fn shift(&mut self, axis: usize, by: f32, values: &mut [f32]) -> bool {
        let (per_unit, cells) = (self.per_unit, (by * self.per_unit).round() as i32 as u32);
        let own = if axis == 0 { &mut self.x } else { &mut self.y };
        own.first = own.first.wrapping_sub(cells) & own.mask;
        vectorised!(|_| values.iter_mut().fold(true, |all, value| {
            let old = coordinate(*value, per_unit);
            *value -= by;
            all & (coordinate(*value, per_unit).wrapping_add(cells) == old)
        }))
    }

    #[inline(always)]
    pub fn is_editable(self) -> bool {
        self.strip_bits == STRIP.ilog2()
    }

    #[inline(always)]
    pub fn cell_size(self) -> f32 {
        1.0 / self.per_unit
    }

    /// The distance along x after which the cells repeat, which is infinite if they never do.
    pub fn period(self) -> f32 {
        if self.x.mask == u32::MAX { f32::INFINITY } else { self.x.cells() as f32 / self.per_unit }
    }

    #[inline(always)]
    pub fn slots(self) -> usize {
        self.line_slots as usize * self.y.cells() as usize
    }

    pub fn strip_slots(self) -> usize {
        self.x.cells().min(1 << self.strip_bits) as usize + END_SLOTS
    }

    /// About how many cells `bounds` covers, before wrapping.
    #[inline(always)]
    pub fn cells_in(self, bounds: Bounds) -> f32 {
        (bounds.size() * self.per_unit + 1.0).element_product()
    }

    /// The slot of a cell, which is counted from the first and not yet wrapped. The arithmetic wraps too, since
    /// vector loops also run it on the positions of other keys.
    #[inline(always)]
    fn slot(self, x: u32, y: u32) -> u32 {
        let (x, y) = (x & self.x.mask, y & self.y.mask);
        let in_line = x.wrapping_add((x >> self.strip_bits) * END_SLOTS as u32);
        y.wrapping_mul(self.line_slots).wrapping_add(in_line)
    }

    #[inline(always)]
    pub fn slot_of(self, position: Vec2) -> u32 {
        let cell = |value, axis: Axis| coordinate(value, self.per_unit).wrapping_sub(axis.first);
        self.slot(cell(position.x, self.x), cell(position.y, self.y))
    }

    /// The left, top, width and height of the cells that `bounds` covers.
    #[inline(always)]
    pub fn cell_box(self, Bounds { min, max }: Bounds) -> [u32; 4] {
        let cell = |value| coordinate(value, self.per_unit);
        let [left, width] = self.x.cover(cell(min.x), cell(max.x));
        let [top, height] = self.y.cover(cell(min.y), cell(max.y));
        [left, top, width, height]
    }

    /// Cuts a [`cell_box`](Self::cell_box) into runs of cells that each lie in one strip, and calls `visit` with the
    /// first slot and the length of each.
    #[inline(always)]
    pub fn for_each_run(
        self,
        [left, top, width, height]: [u32; 4],
        mut visit: impl FnMut(usize, usize),
    ) {
        // A run ends where its strip does, or where the table wraps.
        let last_in_strip = self.x.mask & ((1 << self.strip_bits) - 1);
        let mut x = left;
        while x < left + width {
            let cells = (left + width - x).min(last_in_strip + 1 - (x & last_in_strip));
            for y in top..top + height {
                visit(self.slot(x, y) as usize, cells as usize);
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
fn coordinate(value: f32, per_unit: f32) -> u32 {
    const LIMIT: f32 = 4_000_000.0;
    let cells = value * per_unit - 0.5;
    let cells = if cells > -LIMIT { cells } else { -LIMIT };
    let cells = if cells < LIMIT { cells } else { LIMIT };
    (cells + 12_582_912.0).to_bits()
}
