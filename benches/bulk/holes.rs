//! The rivals of `update` and `each` that are written by hand, as vector code.

use crate::harness::{Contestant, contestant};
use crate::scenes::holes::{self, Values, digest, input, logic};
use crate::vectors::level;
use fearless_simd::dispatch;

type Columns = [Vec<f32>; 5];

fn columns(rows: impl Iterator<Item = Values>) -> Columns {
    rows.collect::<(Vec<_>, Vec<_>, Vec<_>, Vec<_>, Vec<_>)>().into()
}

fn values(columns: &Columns, row: usize) -> Values {
    columns.each_ref().map(|column| column[row]).into()
}

/// The limit: columns that hold the selected rows alone, as an archetype does.
fn compact(rows: usize, percent: u32) -> Contestant {
    let (packed, level) =
        (columns(input(rows, percent).filter(|row| row.0).map(|row| row.1)), level());
    let step = move |[a, b, c, d, e]: &mut Columns| {
        // Flipping no bits keeps the compiler from a masked store, which halves the speed on some processors.
        let zero = std::hint::black_box(0);
        dispatch!(level, _ => for ((((a, b), c), d), e) in a.iter_mut().zip(b).zip(c).zip(d).zip(e) {
            let new = logic((*a, *b, *c, *d, *e));
            (*a, *b, *c, *d, *e) = (f32::from_bits(new.0.to_bits() ^ zero), new.1, new.2, new.3, new.4);
        });
    };
    contestant("compact", packed, step, |packed| {
        digest((0..packed[0].len()).map(|row| values(packed, row)))
    })
}

/// The rows stay where they are, and a list has the selected ones.
fn indexed(rows: usize, percent: u32) -> Contestant {
    let awake: Vec<_> =
        (0..).zip(input(rows, percent)).filter(|(_, row)| row.0).map(|(row, _)| row).collect();
    let level = level();
    let step = move |(columns, awake): &mut (Columns, Vec<u32>)| {
        let [a, b, c, d, e] = columns.each_mut().map(|column| &mut column[..rows]);
        dispatch!(level, _ => for row in awake.iter().map(|&row| row as usize) {
            (a[row], b[row], c[row], d[row], e[row]) = logic((a[row], b[row], c[row], d[row], e[row]));
        });
    };
    let all = columns(input(rows, percent).map(|row| row.1));
    contestant("indexed", (all, awake), step, |(all, awake)| {
        digest(awake.iter().map(|&row| values(all, row as usize)))
    })
}

pub fn contestants(rows: usize, percent: u32) -> Vec<Contestant> {
    [holes::sward, holes::sward_each, compact, indexed].map(|make| make(rows, percent)).into()
}
