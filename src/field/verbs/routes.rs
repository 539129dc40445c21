//! The verbs that lead rows along flow fields.

use super::approach::Brakes;
use super::steering::choose;
use super::{PerRow, Vector};
use crate::collections::{Rows, WORD};
use crate::field::Field;
use crate::field::bodies::Bodies;
use crate::field::parts::LargeScratch;
use crate::geom::{Layers, point};
use crate::grid::{Grid, Outline, steps_aside};
use crate::kernel::{Block, Effort, apply, filter, vectorised};
use crate::table::{Column, Row, Selection};
use crate::tiles::{Courses, FlowField, FlowFields, Guide, TileMap};
use crate::work::{Counter, span};
use glam::Vec2;

/// A step of over this many tiles could pass a turning, and is checked along its length.
const LONG_STEP: f32 = 0.5;
/// How many tiles apart those checks are, and how many there are at most.
const PROBE: f32 = 0.25;
const MOST_PROBES: u32 = 64;
/// A route turns where its cosine to the row's heading falls below this.
const TURNING: f32 = 0.7;
/// With more goals than this, a row whose shape is off its position looks for them only if one is in sight.
const FEW_GOALS: usize = 8;

impl<R: Row> Selection<'_, Field<R>> {
    /// Sets each row's velocity to `speed` along the routes, or to zero where there is none. It costs the selected rows.
    ///
    /// What follows the route is the row's [footprint](crate::Body::with_footprint), or else its hitbox, wherever that is from its
    /// position. The row slows down over the last twelfth of a second, and stops on the goal. One that is held up in a
    /// [queue](Self::separate) veers to the side with fewer of the selected rows, so a crowd takes a corner or a door at its full width.
    ///
    /// So that no row steps past a goal or a turning, this goes by the factor with which `velocity` was last
    /// [integrated](Self::integrate). If you move the rows in another way, it allows for ticks of up to a tenth of a second.
    #[doc(alias = "pathfinding", alias = "navigate")]
    pub fn follow<V: Vector>(
        mut self,
        routes: &FlowField,
        velocity: Column<R, V>,
        speed: impl PerRow<R, f32>,
    ) -> Self {
        span!("follow");
        self.change(|field, picked| {
            picked.gather(&field.table.roster, Effort::Heavy);
            let (rows, space) = (picked.detached(), field.scratch.0.large.get_or_insert_default());
            let mut courses = std::mem::take(&mut space.courses);
            routes.with_guide(|guide| {
                find_courses(
                    &field.bodies,
                    rows,
                    guide,
                    field.scratch.0.large.get_or_insert_default(),
                    &mut courses,
                );
                field.take_courses(rows, guide, &courses, velocity, speed);
            });
            field.scratch.0.large.get_or_insert_default().courses = courses;
        });
        self
    }

    /// As [`follow`](Self::follow), where each row takes the one of `routes` that its value in `route` names: for squads.
    ///
    /// It also does the searching that those routes need over `walls`, within their [budget](FlowFields::with_budget). See
    /// [`FlowFields`] for an example. It costs the selected rows, and that search.
    pub fn follow_routes<K: Copy + Sync + Into<u32>, V: Vector>(
        mut self,
        routes: &mut FlowFields,
        walls: &TileMap,
        route: Column<R, K>,
        velocity: Column<R, V>,
        speed: impl PerRow<R, f32>,
    ) -> Self {
        span!("follow_routes");
        self.change(|field, picked| {
            picked.gather(&field.table.roster, Effort::Heavy);
            let (rows, space) = (picked.detached(), field.scratch.0.large.get_or_insert_default());
            let (mut courses, mut numbers) =
                (std::mem::take(&mut space.courses), std::mem::take(&mut space.route_numbers));
            let keys = field.table.columns.column(route);
            let numbers_by_row = numbers.first_rows_mut(keys.len(), field.bodies.capacity());
            apply::combine(rows, &mut *numbers_by_row, keys, |_, key| key.into());

            let grid = field.bodies.grid();
            routes.search(walls, |note| {
                for_each_center(grid, rows, |block, centers| {
                    block.for_each(|lane, row| note(numbers_by_row[row], centers[lane]));
                })
            });
            let guide = routes.guide(numbers_by_row);
            find_courses(
                &field.bodies,
                rows,
                &guide,
                field.scratch.0.large.get_or_insert_default(),
                &mut courses,
            );
            field.take_courses(rows, &guide, &courses, velocity, speed);
            drop(guide);
            for (block, courses) in rows.blocks().zip(&courses) {
                block
                    .lanes()
                    .and(courses.lost)
                    .for_each(|lane| routes.widen(numbers_by_row[block.row(lane)]));
            }
            let space = field.scratch.0.large.get_or_insert_default();
            (space.courses, space.route_numbers) = (courses, numbers);
        });
        self
    }
}

/// Where the footprints of the rows of `block` are centred. The answer may be put together in `space`.
#[inline(always)]
fn centers_of<'a>(grid: &'a Grid, block: Block, space: &'a mut [Vec2; WORD]) -> &'a [Vec2; WORD] {
    let odd = grid.odd_footprints(block);
    if odd.mask == 0 {
        return block.read(grid.positions(), space);
    }
    block.for_each(|lane, row| space[lane] = grid.positions()[row]);
    odd.for_each(|lane| space[lane] += grid.outline(block.row(lane), Outline::Footprint).offset);
    space
}

#[inline(always)]
fn for_each_center(grid: &Grid, rows: Rows, mut visit: impl FnMut(Block, &[Vec2; WORD])) {
    let mut space = [Vec2::ZERO; WORD];
    for block in rows.blocks() {
        visit(block, centers_of(grid, block, &mut space));
    }
}

/// Fills `courses` for each block of `rows`.
fn find_courses(
    bodies: &Bodies,
    rows: Rows,
    guide: &dyn Guide,
    space: &mut LargeScratch,
    courses: &mut Vec<Courses>,
) {
    Counter::RowsVisited.add(rows.work());
    courses.resize_with(courses.len().max(rows.block_count()), Courses::default);
    let (grid, minds) = (bodies.grid(), bodies.walkers().minds());
    let is_any_held_up = !minds.is_blank()
        && vectorised!(|simd| {
            let mut space = [[0; 2]; WORD];
            rows.blocks().any(
                #[inline(always)]
                |block| {
                    let minds = block.read_lazy(minds, &mut space);
                    block
                        .lanes()
                        .and(filter::gather_bits(simd, |lane| steps_aside(minds[lane])))
                        .mask
                        != 0
                },
            )
        });
    let slopes = guide.walls().filter(|_| is_any_held_up).map(|(map, layers)| {
        let mut survey = space.sidesteps.survey(map, layers, rows.work());
        vectorised!(|_| for_each_center(
            grid,
            rows,
            #[inline(always)]
            |block, centers| survey.count(block.lanes(), centers)
        ));
        survey.finish()
    });
    apply::in_pieces(&mut courses[..rows.block_count()], &|first, courses| {
        let (mut places, mut own_minds) = ([Vec2::ZERO; WORD], [[0; 2]; WORD]);
        vectorised!(|_| for (index, courses) in (first..).zip(courses) {
            let block = rows.block(index);
            let centers = centers_of(grid, block, &mut places);
            guide.lead(block, centers, courses);
            if let Some(slopes) = slopes {
                let minds = block.read_lazy(minds, &mut own_minds);
                slopes.turn(centers, |lane| steps_aside(minds[lane]), &mut courses.headings);
            }
            for lane in grid.odd_footprints(block) {
                if let Some(way) =
                    last_stretch(grid, block.row(lane), guide, courses.remaining[lane].is_finite())
                {
                    (courses.headings[lane], courses.remaining[lane]) = (way, way.length_squared());
                }
            }
        });
    });
}

/// The way from the position of a row to a goal, if its shape is off that position, and can take it straight there from close by.
fn last_stretch(grid: &Grid, row: usize, guide: &dyn Guide, sees_goal: bool) -> Option<Vec2> {
    let (footprint, position, goals) =
        (grid.outline(row, Outline::Footprint), grid.positions()[row], guide.goals(row));
    let (map, layers): (&TileMap, Layers) = guide
        .walls()
        .filter(|_| footprint.offset != Vec2::ZERO && (sees_goal || goals.len() <= FEW_GOALS))?;
    let close = footprint.offset.length() + 2.0 * map.tile_size().max_element();
    let mut goals = goals.iter().filter(|goal| goal.distance_squared(position) < close * close);
    goals
        .find(|&&goal| map.stop_between(position, goal, footprint, layers).is_none())
        .map(|&goal| goal - position)
}

/// How far a row can go straight on from `center` before its route turns, if that is less than `step`.
#[cold]
fn distance_to_turning(
    guide: &dyn Guide,
    row: usize,
    center: Vec2,
    step: f32,
    tile: f32,
) -> Option<f32> {
    let way = guide.heading(row, center).try_normalize()?;
    let mut distances = (1..=MOST_PROBES)
        .map(|probe| probe as f32 * PROBE * tile)
        .take_while(|&distance| distance < step);
    distances.find(|&distance| {
        guide.heading(row, center + way * distance).normalize_or_zero().dot(way) < TURNING
    })
}

impl<R: Row> Field<R> {
    /// Turns `courses` into velocities, and tells the crowd where the rows are going.
    fn take_courses<V: Vector>(
        &mut self,
        rows: Rows,
        guide: &dyn Guide,
        courses: &[Courses],
        velocity: Column<R, V>,
        speed: impl PerRow<R, f32>,
    ) {
        let Field { table, bodies, .. } = self;
        let brakes = Brakes::of(bodies, velocity.name);
        table.columns.write_column_from(velocity, rows, |velocities, columns| {
            let (speed, mut speeds) = (speed.input(columns), [0.0; WORD]);
            let (mut space, mut ways) = ([V::from([0.0; 2]); WORD], [Vec2::ZERO; WORD]);
            let mut steered = space;
            vectorised!(|_| for (block, courses) in rows.blocks().zip(courses) {
                block.fill(speed, &mut speeds);
                steer(bodies, (block, guide, courses), brakes, &speeds, &mut ways);
                let old = block.read(velocities, &mut space);
                for lane in 0..WORD {
                    steered[lane] = V::from(
                        choose(courses.headings[lane].x.is_nan(), point(old[lane]), ways[lane])
                            .into(),
                    );
                }
                block.write(&steered, velocities);
            });
        });
    }
}

/// The part of [`Field::take_courses`] that does not depend on the game's types.
fn steer(
    bodies: &mut Bodies,
    (block, guide, courses): (Block, &dyn Guide, &Courses),
    brakes: Brakes,
    speeds: &[f32; WORD],
    velocities: &mut [Vec2; WORD],
) {
    vectorised!(|simd| {
        let (mut space, mut remaining) = ([Vec2::ZERO; WORD], [0.0; WORD]);
        for (distance, square) in remaining.iter_mut().zip(&courses.remaining) {
            *distance = square.sqrt();
        }
        let mut speeds =
            brakes.limit(simd, block.read(bodies.positions(), &mut space), &mut remaining, speeds);
        if let (Some((map, _)), Some(dt)) = (guide.walls(), brakes.time_step()) {
            let tile = map.tile_size().min_element();
            for lane in block
                .lanes()
                .and(filter::gather_bits(simd, |lane| speeds[lane] * dt > LONG_STEP * tile))
            {
                let row = block.row(lane);
                let center =
                    bodies.positions()[row] + bodies.grid().outline(row, Outline::Footprint).offset;
                speeds[lane] = distance_to_turning(guide, row, center, speeds[lane] * dt, tile)
                    .map_or(speeds[lane], |distance| distance / dt);
            }
        }
        super::approach::scale_to(simd, &courses.headings, &speeds, velocities);
        if !bodies.walkers().minds().is_blank() {
            bodies.set_goals(simd, block, &courses.parties, &remaining);
        }
    });
}
