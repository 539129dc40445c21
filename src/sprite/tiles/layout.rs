//! Where the cells of a tile layer lie. Places count from the top left of the box round cell `[0, 0]`, as it would be unshifted.

use glam::DVec2;
use std::ops::RangeInclusive;

/// How cells of one size are laid side by side.
///
/// ```text
/// Isometric   /\          Staggered, along y    /\/\/\     line 0
///            /\/\                               \/\/\/\    line 1 is shifted by half a cell
///   rows  <- \/\/ -> columns                    /\/\/\/    line 2
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(not(feature = "level"), expect(dead_code, reason = "only levels have the others"))]
pub(crate) enum Layout {
    Square,
    Isometric,
    /// Hexagons whose lines follow one another along `axis`, and whose two sides in that direction are `side` long. With no such sides
    /// they are diamonds.
    Staggered {
        axis: usize,
        shifts_even: bool,
        side: f64,
    },
}

impl Layout {
    /// From one column and one row to the next, for all but `Isometric`.
    #[inline]
    fn pitch(self, mut size: DVec2) -> DVec2 {
        if let Self::Staggered { axis, side, .. } = self {
            size[axis] = (size[axis] + side) / 2.0;
        }
        size
    }

    #[inline]
    fn is_shifted(self, cell: [i32; 2]) -> bool {
        matches!(self, Self::Staggered { axis, shifts_even, .. } if (cell[axis] & 1 == 0) == shifts_even)
    }

    /// The top left of the box round a cell.
    #[inline]
    pub fn corner(self, size: DVec2, cell: [i32; 2]) -> DVec2 {
        let [x, y] = cell.map(f64::from);
        let mut corner = DVec2::new(x, y) * self.pitch(size);
        match self {
            Self::Isometric => return DVec2::new(x - y, x + y) * size / 2.0,
            Self::Staggered { axis, .. } if self.is_shifted(cell) => {
                corner[1 - axis] += size[1 - axis] / 2.0
            }
            _ => {}
        }
        corner
    }

    /// The corners of a cell in order, from the top left of its box, unless it is that box.
    #[cfg(feature = "level")]
    pub fn outline(self, size: DVec2) -> Option<[DVec2; 6]> {
        let (axis, side) = match self {
            Self::Square => return None,
            Self::Isometric => (0, 0.0),
            Self::Staggered { axis, side, .. } => (axis, side),
        };
        let (long, wide) = (size[axis], size[1 - axis]);
        let [near, far] = [(long - side) / 2.0, (long + side) / 2.0];
        let corners = [
            [0.0, wide / 2.0],
            [near, 0.0],
            [far, 0.0],
            [long, wide / 2.0],
            [far, wide],
            [near, wide],
        ];
        Some(corners.map(|corner| DVec2::new(corner[axis], corner[1 - axis])))
    }

    pub fn cell_at(self, size: DVec2, place: DVec2) -> [i32; 2] {
        let cells = place / self.pitch(size);
        match self {
            Self::Square => cells.floor().as_ivec2().into(),
            Self::Isometric => {
                [cells.y + cells.x - 0.5, cells.y - cells.x + 0.5].map(|part| part.floor() as i32)
            }
            Self::Staggered { axis, side, .. } => {
                let in_line = |line: i32| {
                    let shift = if self.is_shifted([line; 2]) { 0.5 } else { 0.0 };
                    let mut cell = [(cells[1 - axis] - shift).floor() as i32; 2];
                    cell[axis] = line;
                    cell
                };
                // The points of the line before reach into this one.
                let line = cells[axis].floor() as i32;
                let before = in_line(line.saturating_sub(1));
                let apart = (place - self.corner(size, before) - size / 2.0).abs();
                let reach =
                    size[axis] / 2.0 - (size[axis] - side) * apart[1 - axis] / size[1 - axis];
                if apart[axis] < reach { before } else { in_line(line) }
            }
        }
    }

    /// At least the rows of the cells whose [`corner`](Self::corner) is from `least` to `most`.
    pub fn rows(self, size: DVec2, [least, most]: [DVec2; 2]) -> RangeInclusive<i32> {
        let [least, most] = [least, most].map(|place| place / self.pitch(size));
        match self {
            Self::Isometric => whole(least.y - most.x, most.y - least.x),
            Self::Square => whole(least.y, most.y),
            Self::Staggered { .. } => whole(least.y - 0.5, most.y),
        }
    }

    /// The same for the columns within one of those rows.
    pub fn columns(self, size: DVec2, [least, most]: [DVec2; 2], row: i32) -> RangeInclusive<i32> {
        let ([least, most], row) =
            ([least, most].map(|place| place / self.pitch(size)), f64::from(row));
        match self {
            Self::Isometric => whole(
                (2.0 * least.x + row).max(2.0 * least.y - row),
                (2.0 * most.x + row).min(2.0 * most.y - row),
            ),
            Self::Square => whole(least.x, most.x),
            Self::Staggered { .. } => whole(least.x - 0.5, most.x),
        }
    }

    /// Two numbers that are a cell's alone, and grow down the screen and then along it.
    #[inline]
    pub fn line_and_place(self, [column, row]: [i32; 2]) -> [i32; 2] {
        match self {
            Self::Isometric => [column.wrapping_add(row), column],
            Self::Staggered { axis: 0, .. } => {
                [row.wrapping_mul(2) + i32::from(self.is_shifted([column, row])), column]
            }
            _ => [row, column],
        }
    }
}

fn whole(from: f64, to: f64) -> RangeInclusive<i32> {
    from.floor() as i32..=to.ceil() as i32
}
