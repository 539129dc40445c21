//! The crowd as a careful programmer would write it, and as one who knows vectors would.

use crate::harness::{Contestant, contestant};
use crate::scenes::crowd::{self, DIAMETER, ToAndFro, input, push, spacing};
use fearless_simd::{dispatch, f32x8, i32x8, prelude::*};
use sward::Vec2;

/// A counting sort into the cells of a world of known size.
struct Cells {
    width: usize,
    /// The start of each cell, once sorted.
    starts: Vec<u32>,
    /// The cell of each row.
    homes: Vec<u32>,
}

impl Cells {
    fn new(side: f32) -> Self {
        let width = (side / DIAMETER) as usize + 32;
        Self { width, starts: vec![0; width * width + 2], homes: Vec::new() }
    }

    #[inline(always)]
    fn cell(width: usize, at: Vec2) -> usize {
        let [x, y] = at
            .to_array()
            .map(|value| ((value / DIAMETER + 16.0) as i32).clamp(1, width as i32 - 2) as usize);
        y * width + x
    }

    /// `place` is told each row and its place.
    #[inline(always)]
    fn sort(&mut self, positions: impl Iterator<Item = Vec2>, mut place: impl FnMut(usize, usize)) {
        let Self { width, starts, homes } = self;
        homes.clear();
        homes.extend(positions.map(|at| Self::cell(*width, at) as u32));
        starts.fill(0);
        homes.iter().for_each(|&home| starts[home as usize + 2] += 1);
        let mut total = 0;
        for start in starts.iter_mut() {
            total += *start;
            *start = total;
        }
        for (row, &home) in homes.iter().enumerate() {
            let next = &mut starts[home as usize + 1];
            place(row, *next as usize);
            *next += 1;
        }
    }

    /// The three spans round the cells from `low` to `high` of one line.
    #[inline(always)]
    fn around(&self, low: usize, high: usize) -> [std::ops::Range<usize>; 3] {
        [0, 1, 2].map(|line| {
            let start = |cell: usize| self.starts[cell + line * self.width - self.width] as usize;
            start(low - 1)..start(high + 2)
        })
    }
}

fn plain(rows: usize) -> Contestant {
    let (side, walkers) = input(rows);
    let mut cells = Cells::new(side);
    let mut packed = vec![Vec2::ZERO; rows];
    let mut steps = ToAndFro::default();
    let step = move |walkers: &mut Vec<(Vec2, Vec2)>| {
        let dt = steps.next();
        walkers.iter_mut().for_each(|(at, velocity)| *at += *velocity * dt);
        cells.sort(walkers.iter().map(|walker| walker.0), |row, place| {
            packed[place] = walkers[row].0
        });
        for ((at, _), &home) in walkers.iter_mut().zip(&cells.homes) {
            let near = cells.around(home as usize, home as usize).map(|span| &packed[span]);
            *at += near.iter().copied().flatten().map(|&other| push(*at - other)).sum::<Vec2>();
        }
    };
    contestant("plain", walkers, step, |walkers| spacing(walkers.iter().map(|walker| walker.0)))
}

/// Eight walkers in the lanes against one neighbour at a time, with sums in integers.
#[inline(always)]
fn push_in_lanes<S: Simd>(
    simd: S,
    cells: &Cells,
    [xs, ys]: [&[f32]; 2],
    mut moved: impl FnMut(usize, [f32x8<S>; 2]),
) {
    const UNITS: f32 = 65_536.0;
    for line in 1..cells.width - 1 {
        let end = cells.starts[(line + 1) * cells.width] as usize;
        for first in (cells.starts[line * cells.width] as usize..end).step_by(8) {
            let [low, high] = [first, (first + 7).min(end - 1)]
                .map(|index| Cells::cell(cells.width, Vec2::new(xs[index], ys[index])));
            let x = f32x8::from_slice(simd, &xs[first..first + 8]);
            let y = f32x8::from_slice(simd, &ys[first..first + 8]);
            let mut sums = [i32x8::splat(simd, 0); 2];
            for span in cells.around(low, high) {
                for (&other_x, &other_y) in xs[span.clone()].iter().zip(&ys[span]) {
                    let (dx, dy) = (x - other_x, y - other_y);
                    let distance = (dx * dx + dy * dy).max(1e-6).sqrt();
                    let force = (f32x8::splat(simd, DIAMETER * UNITS / 4.0) / distance
                        - UNITS / 4.0)
                        .max(0.0);
                    sums[0] += (dx * force).to_int::<i32x8<S>>();
                    sums[1] += (dy * force).to_int::<i32x8<S>>();
                }
            }
            moved(
                first,
                [
                    x + sums[0].to_float::<f32x8<S>>() * (1.0 / UNITS),
                    y + sums[1].to_float::<f32x8<S>>() * (1.0 / UNITS),
                ],
            );
        }
    }
}

fn tuned(rows: usize) -> Contestant {
    let (side, walkers) = input(rows);
    let (positions, velocities): (Vec<_>, Vec<_>) = walkers.into_iter().unzip();
    let mut cells = Cells::new(side);
    let mut packed = vec![(Vec2::ZERO, 0_u32); rows];
    let [mut xs, mut ys, mut new_xs, mut new_ys] = [(); 4].map(|()| vec![0.0_f32; rows + 8]);
    let mut steps = ToAndFro::default();
    let level = crate::vectors::level();
    let step = move |positions: &mut Vec<Vec2>| {
        let dt = steps.next();
        dispatch!(level, simd => {
            positions.iter_mut().zip(&velocities).for_each(|(at, velocity)| *at += *velocity * dt);
            cells.sort(positions.iter().copied(), |row, place| packed[place] = (positions[row], row as u32));
            xs.iter_mut().zip(&mut ys).zip(&packed).for_each(|((x, y), entry)| (*x, *y) = entry.0.into());
            push_in_lanes(simd, &cells, [&xs, &ys], #[inline(always)] |first, [x, y]| {
                x.store_slice(&mut new_xs[first..first + 8]);
                y.store_slice(&mut new_ys[first..first + 8]);
            });
        });
        for (entry, (&x, &y)) in packed.iter().zip(new_xs.iter().zip(&new_ys)) {
            positions[entry.1 as usize] = Vec2::new(x, y);
        }
    };
    contestant("tuned", positions, step, |positions| spacing(positions.iter().copied()))
}

pub fn contestants(rows: usize) -> Vec<Contestant> {
    vec![
        crowd::sward("sward", 1, rows),
        crowd::sward("sward-2-threads", 2, rows),
        crowd::queueing(rows),
        crowd::by_neighbors(rows),
        plain(rows),
        tuned(rows),
    ]
}
