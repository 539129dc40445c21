//! Folds the selected values of a column into one.

use super::at_full_width;
use crate::collections::Rows;

/// Row `r` always goes to lane `r % LANES`, and the lanes are joined in order, so a float sum has
/// the same bits at every vector width.
const LANES: usize = 16;

/// Joins `lift` of each selected value. Each lane begins at `start`, so that has to be an identity of `join`.
pub(crate) fn fold<T: Copy, A: Copy>(
    rows: Rows,
    values: &[T],
    start: A,
    lift: impl Fn(T) -> A + Copy,
    join: impl Fn(A, A) -> A + Copy,
) -> A {
    let mut lanes = [start; LANES];
    at_full_width!(|_| {
        // Each run of neighbouring rows is a head up to a multiple of `LANES`, whole blocks, and a tail.
        for run in rows.runs() {
            let aligned = run.start.next_multiple_of(LANES).min(run.end);
            for row in run.start..aligned {
                lanes[row % LANES] = join(lanes[row % LANES], lift(values[row]));
            }
            let (blocks, rest) = values[aligned..run.end].as_chunks::<LANES>();
            if !blocks.is_empty() {
                // A copy that is only ever indexed by constants stays in registers.
                let mut held = lanes;
                for block in blocks {
                    held = std::array::from_fn(|lane| join(held[lane], lift(block[lane])));
                }
                lanes = held;
            }
            for (lane, &value) in lanes.iter_mut().zip(rest) {
                *lane = join(*lane, lift(value));
            }
        }
    });
    lanes.into_iter().fold(start, join)
}
