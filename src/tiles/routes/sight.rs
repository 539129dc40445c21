//! Marks the nodes that can head straight for their goal, by casting shadows from it.
//!
//! A node is in sight if every point of it sees every point of the goal's node, over ground of cost 1. So each wall casts the
//! shadow of a square twice its size. Each eighth of the circle is scanned a column at a time, outwards:
//!
//! ```text
//! row 3         .      the wedge is the slopes that are still lit;
//! row 2       . #      a wall splits it in two
//! row 1     . . .
//! row 0   G . . .
//! ```

use super::nodes::Nodes;
use super::waypoints;

/// A rise over a run, neither negative. A run of zero is straight up.
#[derive(Clone, Copy, Debug)]
struct Slope(i32, i32);

impl Slope {
    fn is_below(self, other: Self) -> bool {
        i64::from(self.0) * i64::from(other.1) < i64::from(other.0) * i64::from(self.1)
    }

    fn min(self, other: Self) -> Self {
        if self.is_below(other) { self } else { other }
    }

    fn max(self, other: Self) -> Self {
        if self.is_below(other) { other } else { self }
    }

    /// The row that it has reached at `column`, rounded down and up.
    fn row_at(self, column: i32) -> [i32; 2] {
        let (rise, run) = (self.0 as u64 * column as u64, self.1 as u64);
        [rise / run, rise.div_ceil(run)].map(|row| row as i32)
    }
}

/// Slopes that are lit as far as `column`, both ends included.
#[derive(Clone, Copy, Debug)]
struct Wedge {
    goal: usize,
    /// The axis along which columns count, and the signs of columns and rows.
    axis: usize,
    signs: [i32; 2],
    column: i32,
    low: Slope,
    high: Slope,
}

/// The wedges that are still to be scanned.
#[derive(Clone, Debug, Default)]
pub(super) struct Sight {
    wedges: Vec<Wedge>,
}

impl Sight {
    pub fn clear(&mut self) {
        self.wedges.clear();
    }

    pub fn is_done(&self) -> bool {
        self.wedges.is_empty()
    }

    /// Starts a wedge for each eighth of the circle round a goal.
    pub fn look_from(&mut self, nodes: &mut Nodes, goal: usize) {
        let Some(seed) = nodes.seeds[goal] else { return };
        let index = nodes.index(seed);
        nodes.waypoints[index] = waypoints::at_goal(goal);
        for (axis, signs) in [0, 1]
            .into_iter()
            .flat_map(|axis| [[1, 1], [1, -1], [-1, 1], [-1, -1]].map(|signs| (axis, signs)))
        {
            self.wedges.push(Wedge {
                goal,
                axis,
                signs,
                column: 0,
                low: Slope(0, 1),
                high: Slope(1, 1),
            });
        }
    }

    /// Scans one column of the last wedge, and queues the parts of it that are still lit in the next column.
    pub fn scan_column(&mut self, nodes: &mut Nodes, work: &mut isize) {
        let Some(wedge) = self.wedges.pop() else { return };
        let Wedge { goal, axis, signs, column, mut low, mut high } = wedge;
        let Some(seed) = nodes.seeds[goal] else { return };
        *work -= 8;
        // How many nodes of the window lie beyond the goal, by column and by row.
        let [columns, rows] = [(axis, signs[0]), (1 - axis, signs[1])].map(|(axis, sign)| {
            let before = seed[axis] - nodes.first[axis];
            if sign < 0 { before } else { nodes.size[axis] - 1 - before }
        });
        let strides = [1, nodes.stride() as isize];
        let start = nodes.index(seed) as isize + (column * signs[0]) as isize * strides[axis];
        let index = |row: i32| (start + (row * signs[1]) as isize * strides[1 - axis]) as usize;
        let steps = nodes.steps;

        // Mark the lit nodes of this column. A node whose distance is not that of the straight line belongs to
        // a nearer goal, and so do the nodes behind it. `own` is the range of rows that are left to this goal.
        let lit = low.row_at(column)[1]..=high.row_at(column)[0].min(rows);
        let mut own: Option<[i32; 2]> = None;
        for row in lit.clone().filter(|_| column > 0) {
            let is_clear =
                nodes.costs[index(row)] == 1 && (row == 0 || nodes.costs[index(row - 1)] == 1);
            let straight = 1 + (column - row) as u32 * steps[axis] + row as u32 * steps[2];
            if is_clear && nodes.distances[index(row)] != straight {
                continue;
            }
            own = Some([own.map_or(row, |own| own[0]), row]);
            if is_clear {
                nodes.waypoints[index(row)] =
                    waypoints::in_sight(nodes.waypoints[index(row)], goal);
            }
        }
        // Narrow the wedge to those rows, and drop it if there are none or the window ends here.
        match own {
            Some([first, last]) => {
                low = low.max(Slope((first - 1).max(0), column));
                high = high.min(Slope(last + 1, column));
            }
            None if column > 0 && (!lit.is_empty() || *lit.start() > rows) => return,
            None => {}
        }
        if column == columns {
            return;
        }

        // Each obstacle in this column splits off the part of the wedge below its shadow. What is above the
        // last shadow goes on too.
        let near = low.row_at((column - 1).max(0))[0]..=high.row_at(column + 1)[1].min(rows);
        *work -= 3 * near.clone().count() as isize;
        for row in near.filter(|&row| nodes.costs[index(row)] != 1 && (column, row) != (0, 0)) {
            let below = high.min(Slope((row - 1).max(0), column + 1));
            if row > 0 && !below.is_below(low) {
                self.wedges.push(Wedge { column: column + 1, low, high: below, ..wedge });
            }
            low = low.max(Slope(row + 1, (column - 1).max(0)));
        }
        if !high.is_below(low) {
            self.wedges.push(Wedge { column: column + 1, low, high, ..wedge });
        }
    }
}
