//! Keeping rows out of other rows that do not give way.

use crate::collections::{Bits, Rows, WORD};
use crate::field::bodies::Bodies;
use crate::field::parts::LargeScratch;
use crate::field::{Field, Filter};
use crate::geom::{Bounds, Edges, Hitbox, RoundedBox, sweep};
use crate::grid::{Outline, Side, Subset};
use crate::kernel::{Effort, filter, vectorised};
use crate::table::{Row, Selection};
use crate::work::span;
use glam::{DVec2, Vec2};

/// Leaving one obstacle can mean entering another, so a row has this many tries.
const ESCAPES: usize = 4;
/// A row that walks into a round obstacle at a cosine above this is dead in line with it.
const DEAD_AHEAD: f64 = 0.999;
/// The share of its step by which it is then moved aside, once. Sliding does the rest, unless its goal is inside the obstacle.
const NUDGE: f64 = 0.25;

impl<R: Row> Selection<'_, Field<R>> {
    /// Moves each selected row out of the rows of `obstacles` that pass `filter`, at once and by the shortest way, so it slides
    /// round them: trees, the player. Both sides go by their footprints, and layers matter only in the filter.
    ///
    /// A row whose step in this tick is longer than its radius is swept along it, so it passes through nothing. It costs O(selected rows +
    /// obstacles touched), and the obstacles besides if they move.
    #[doc(alias = "obstacles")]
    pub fn keep_out_of<O: Row>(self, obstacles: &Field<O>, filter: impl Filter<O>) -> Self {
        span!("keep_out_of");
        let subset = obstacles.subset(filter);
        self.escape(|field, rows, set, space| {
            Obstacles(Side(obstacles.bodies.grid(), &subset)).find_moves(
                &field.bodies,
                rows,
                set,
                space,
            )
        })
    }

    /// As [`keep_out_of`](Self::keep_out_of), where the obstacles are the rows of this same field that pass `filter`: the
    /// idle or the frozen, say. Any of those that are selected stay where they are.
    pub fn keep_out_of_own(self, filter: impl Filter<R>) -> Self {
        span!("keep_out_of_own");
        self.escape(|field, rows, set, space| {
            let subset = field.subset(filter);
            set.retain(|row| !subset.contains(row));
            Obstacles(Side(field.bodies.grid(), &subset)).find_moves(
                &field.bodies,
                rows,
                set,
                space,
            );
        })
    }

    fn escape(mut self, find: impl FnOnce(&Field<R>, Rows, &mut Bits, &mut LargeScratch)) -> Self {
        self.change(|field, picked| {
            let mut scratch = std::mem::take(&mut field.scratch.0);
            picked.gather(&field.table.roster, Effort::Heavy);
            let (set, space) = scratch.select(picked.detached());
            find(field, picked.detached(), set, space);
            space.moves.iter().for_each(|&(row, position)| field.bodies.move_to(row, position));
            field.scratch.0 = scratch;
        });
        self
    }
}

#[derive(Clone, Copy)]
struct Obstacles<'a>(Side<'a>);

/// A row on its way out.
struct Mover {
    footprint: Hitbox,
    from: Vec2,
    to: Vec2,
    /// The first obstacle that it met, and the way out of that.
    met: Option<(usize, DVec2)>,
}

impl Obstacles<'_> {
    /// Lists where the rows that are both in `rows` and in `set` have to go.
    fn find_moves(
        self,
        bodies: &Bodies,
        rows: Rows,
        set: &mut Bits,
        LargeScratch { moves, near, .. }: &mut LargeScratch,
    ) {
        let grid = bodies.grid();
        let mover = |row: usize| {
            let to = grid.positions()[row];
            let from = bodies.moved_from(row).filter(|from| from.is_finite()).unwrap_or(to);
            Mover { footprint: grid.outline(row, Outline::Footprint), from, to, met: None }
        };
        moves.clear();
        if self.0.1.listed() == 0 {
            return;
        }

        // 1. Sweep the rows whose centre may have passed that of an obstacle.
        let ([mut starts, mut ends], mut radii) = ([[Vec2::ZERO; WORD]; 2], [0.0; WORD]);
        vectorised!(|simd| for block in
            rows.blocks().filter(|block| block.lanes_in(bodies.moved()).mask != 0)
        {
            let to = block.read(grid.positions(), &mut ends);
            let from = bodies.starts_of(block, to, &mut starts);
            grid.outer_radii(block, Outline::Footprint, &mut radii);
            for lane in grid.odd_footprints(block) {
                let Hitbox { half, radius, .. } = grid.outline(block.row(lane), Outline::Footprint);
                radii[lane] = half.min_element() + radius;
            }
            let are_fast = filter::gather_bits(simd, |lane| {
                to[lane].distance_squared(from[lane]) > radii[lane] * radii[lane]
            });
            moves.extend(block.lanes().and(are_fast).map(|lane| (block.row(lane), to[lane])));
        });
        moves.retain_mut(|(row, position)| {
            if !set.contains(*row) || !position.is_finite() {
                return false;
            }
            set.remove(*row);
            let mut mover = mover(*row);
            self.sweep(&mut mover, near);
            self.settle(&mut mover, near);
            std::mem::replace(position, mover.to) != mover.to
        });

        // 2. Push out the others.
        let (pairs, mut last) =
            (grid.find_pairs_by(&*set, self.0, Edges::Included, Outline::Footprint), None);
        for (row, _) in pairs.iter().filter(|&(row, _)| last.replace(row) != Some(row)) {
            let mut mover = mover(row);
            self.settle(&mut mover, near);
            moves.extend((mover.to != grid.positions()[row]).then_some((row, mover.to)));
        }
    }

    fn solid(self, key: usize) -> RoundedBox {
        self.0.0.outline(key, Outline::Footprint).at(self.0.0.positions()[key])
    }

    /// Fills `near` with the obstacles whose boxes touch `bounds`, in row order.
    fn find(self, bounds: Bounds, near: &mut Vec<u32>) -> impl Iterator<Item = usize> + Clone {
        near.clear();
        let (Side(grid, subset), bounds) = (self.0, bounds.loosened(0.0));
        grid.close_to(bounds, 1, near);
        subset.retain(0, near);
        // The grid adds others by its cell size and its history. A row that is pushed on would meet those, and so depend on both.
        near.retain(|&key| {
            let own = grid
                .outline(key as usize, Outline::Footprint)
                .bounds(grid.positions()[key as usize]);
            !own.intersection(bounds).is_empty()
        });
        near.sort_unstable();
        near.iter().map(|&key| key as usize)
    }

    /// Slides the row from obstacle to obstacle along its step.
    fn sweep(self, mover: &mut Mover, near: &mut Vec<u32>) {
        let (mut at, mut rest) =
            (mover.from.as_dvec2(), mover.to.as_dvec2() - mover.from.as_dvec2());
        for _ in 0..ESCAPES {
            let [start, end] = [at, at + rest].map(|at| mover.footprint.bounds(at.as_vec2()));
            let body = mover.footprint.at_exactly(at);
            let touches =
                self.find(Bounds::new(start.min.min(end.min), start.max.max(end.max)), near);
            let touches = touches
                .filter_map(|key| Some((key, sweep::penetration(&body, rest, &self.solid(key))?)));
            let Some((key, touch)) = touches
                .min_by(|a, b| a.1.time.total_cmp(&b.1.time))
                .filter(|first| first.1.time < 1.0)
            else {
                at += rest;
                break;
            };
            mover.met.get_or_insert((key, touch.normal));
            at += rest * touch.time;
            rest = (rest - touch.normal * rest.dot(touch.normal).min(0.0)) * (1.0 - touch.time);
        }
        if mover.met.is_some() {
            mover.to = at.as_vec2();
        }
    }

    /// Pushes the row out of the obstacles that it overlaps.
    fn settle(self, mover: &mut Mover, near: &mut Vec<u32>) {
        let step = (mover.to - mover.from).as_dvec2();
        for _ in 0..ESCAPES {
            let (obstacles, before) = (self.find(mover.footprint.bounds(mover.to), near), mover.to);
            for _ in 0..ESCAPES {
                // The deepest first, or the corner of the next tile of a wall would push it sideways.
                let ways = obstacles
                    .clone()
                    .map(|key| (key, self.solid(key).separation(&mover.footprint.at(mover.to))));
                let Some((key, (distance, normal))) =
                    ways.min_by(|a, b| a.1.0.total_cmp(&b.1.0)).filter(|way| way.1.0 <= 0.0)
                else {
                    break;
                };
                mover.met.get_or_insert((key, normal));
                mover.to = (mover.to.as_dvec2() - normal * distance).as_vec2();
            }
            if mover.to == before {
                break;
            }
        }
        // Between two discs that are dead in line, neither way round is the shorter.
        if let Some((key, normal)) = mover.met {
            let (post, start) = (self.solid(key), mover.footprint.at(mover.from));
            let size = post.radius + start.radius;
            let has_just_met = post.separation(&start).0
                > (start.center.abs().max_element() + size) * f64::from(f32::EPSILON);
            if post.half + start.half == DVec2::ZERO
                && has_just_met
                && -normal.dot(step) >= DEAD_AHEAD * step.length()
            {
                let turned = (normal
                    - normal.perp() * NUDGE * (step.length() / size).clamp(1.0 / 16.0, 0.25))
                .normalize();
                let aside =
                    (post.center + turned * size - mover.footprint.offset.as_dvec2()).as_vec2();
                let body = mover.footprint.at(aside);
                if self
                    .find(mover.footprint.bounds(aside), near)
                    .all(|other| other == key || self.solid(other).separation(&body).0 >= 0.0)
                {
                    mover.to = aside;
                }
            }
        }
    }
}
