//! Flow fields: when routes are searched, and which ones are followed meanwhile.

use super::guide::{Courses, Guide};
use super::map::TileMap;
use super::routes::{Lookup, NOWHERE, Routes, Rules};
use crate::collections::WORD;
use crate::geom::Layers;
use crate::geom::{finite_shift, point};
use crate::kernel::{Block, filter, random, vectorised};
use crate::reuse::{Scratch, clone_reusing};
use glam::Vec2;
use std::fmt;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

/// While a long search is under way, routes of up to this many tiles are kept fresh.
const NEAR: f32 = 32.0;
/// Those are skipped if the goals are so spread out that their window would have more nodes than this.
const MOST_NEAR_NODES: i32 = 128 * 128;

/// Clones share a search, so a rollback finds the work already done.
type Shared = Arc<RwLock<Routes>>;

/// The way to the nearest goal from everywhere on a [`TileMap`], for any number of rows to
/// [`follow`](crate::Selection::follow).
///
/// ```
/// use sward::prelude::*;
///
/// let mut walls = TileMap::new([9, 9], [16.0, 16.0]);
/// walls.fill((0..8).map(|y| [4, y]), Layers::ALL);
///
/// let mut routes = FlowField::new();
/// routes.aim(&walls, [136.0, 8.0]); // in every tick
/// assert_eq!(routes.direction([56.0, 8.0]), Vec2::Y); // round the wall
/// assert_eq!(routes.direction([106.0, 48.0]), Vec2::new(0.6, -0.8)); // in sight
/// ```
///
/// Routes take the least total of each tile's [`cost`](TileMap::cost) times the way across it, in eight directions, and never cut
/// the corner of a wall. Rows walk down the slope of that, and straight at a goal that is in sight over ground of cost 1.
///
/// | where | rows |
/// | --- | --- |
/// | a goal is in a wall or off the map | go to the nearest open tile, within 64, and press on from there |
/// | no goal can be reached, or none is in range | stop |
/// | they are off the map | walk on to it |
///
/// A search that needs more than its [budget](Self::with_budget) goes on in the next calls. Meanwhile rows within 32 tiles have fresh
/// routes, if the goals are close together, and the rest follow the old ones. The budget counts tiles and not time, so every machine
/// agrees. A clone costs only the goals. A save holds the maps that are in use but no routes, which loading searches again.
///
/// It takes 9 bytes for each tile in range, twice over once it has been aimed a second time.
#[doc(alias = "pathfinding", alias = "dijkstra", alias = "navigation")]
pub struct FlowField {
    rules: Rules,
    /// What it was last aimed at.
    map: Option<TileMap>,
    goals: Vec<Vec2>,
    nodes: Vec<[i32; 2]>,
    /// Whether no search for that has begun.
    is_stale: bool,
    followed: Option<Shared>,
    /// With the number of slices that it has been given.
    pending: Option<(Shared, u32)>,
    /// For what it was last aimed at, unless `followed` is.
    near: Option<Shared>,
    /// Old routes and old near ones, for their buffers.
    spare: Scratch<[Option<Shared>; 2]>,
}

clone_reusing!(for FlowField { rules, map, goals, nodes, is_stale, followed, pending, near, spare });

fn read(routes: &Shared) -> RwLockReadGuard<'_, Routes> {
    routes.read().unwrap_or_else(PoisonError::into_inner)
}

fn finishes_in(routes: &Shared, slices: u32) -> bool {
    routes.write().unwrap_or_else(PoisonError::into_inner).finishes_in(slices)
}

/// In the buffers of `spare`, unless a snapshot still has those.
fn start(spare: Option<Shared>, map: &TileMap, rules: Rules, goals: &[[i32; 2]]) -> Shared {
    let routes = spare.filter(|spare| Arc::strong_count(spare) == 1);
    let routes = routes.unwrap_or_else(|| Arc::new(RwLock::new(Routes::new(map, rules))));
    routes.write().unwrap_or_else(PoisonError::into_inner).restart(map, rules, goals);
    routes
}

/// Each `with_` method also forgets the goals.
impl FlowField {
    /// With no goal yet, for bodies on layer 0 that fit in a tile.
    pub fn new() -> Self {
        Self::of(Rules::default())
    }

    fn of(rules: Rules) -> Self {
        Self {
            rules,
            map: None,
            goals: Vec::new(),
            nodes: Vec::new(),
            is_stale: false,
            followed: None,
            pending: None,
            near: None,
            spare: Scratch::default(),
        }
    }

    /// Goes round the tiles that are solid on any of these layers.
    #[must_use]
    pub fn with_layers(self, layers: Layers) -> Self {
        Self::of(Rules { layers, ..self.rules })
    }

    /// Uses only gaps that a body of this radius fits through, for bodies up to 32 tiles wide. Without this, a gap is one tile, or
    /// half of the editor's tile on a level's map whose walls are finer than those.
    #[must_use]
    pub fn with_clearance(self, radius: f32) -> Self {
        Self::of(Rules { clearance: if radius > 0.0 { radius } else { 0.0 }, ..self.rules })
    }

    /// Has no route whose [`distance`](Self::distance) is over `range`. A search then costs that area, whatever the map's size.
    #[must_use]
    pub fn with_range(self, range: f32) -> Self {
        Self::of(Rules { range: if range > 0.0 { range } else { 0.0 }, ..self.rules })
    }

    /// Searches about this many tiles in one call of [`aim`](Self::aim). The default is 100,000, which is a few milliseconds.
    #[must_use]
    pub fn with_budget(self, tiles: u32) -> Self {
        Self::of(Rules { budget: tiles.max(1), ..self.rules })
    }

    /// Call it in every tick. It is O(1) unless the goal has changed tile, the map has been edited or a search is under way. An edit
    /// that is out of range, or on other layers, starts no search.
    pub fn aim(&mut self, map: &TileMap, goal: impl Into<[f32; 2]>) {
        self.aim_at_many(map, [goal]);
    }

    /// As [`aim`](Self::aim), for the nearest of several goals. Any at NaN are passed over.
    pub fn aim_at_many(&mut self, map: &TileMap, goals: impl IntoIterator<Item: Into<[f32; 2]>>) {
        let map = map.simplest();
        self.goals.clear();
        self.goals.extend(goals.into_iter().map(point));
        let is_new = !self.rules.nodes_at(map, &self.goals).eq(self.nodes.iter().copied())
            || self.map.as_ref().is_none_or(|old| old != map && !self.searches_alike(old, map));
        // Even an equal map is taken, so that the next comparison is by its address.
        self.map = Some(map.clone());
        if is_new {
            self.nodes.clear();
            self.nodes.extend(self.rules.nodes_at(map, &self.goals));
            self.is_stale = true;
        }
        self.advance(1);
        if is_new || self.is_ready() {
            self.search_near();
        }
    }

    fn searches_alike(&self, old: &TileMap, new: &TileMap) -> bool {
        let [first, size] = Routes::window(
            old,
            self.rules.range,
            self.nodes.iter().copied().filter(|&node| node != NOWHERE),
        );
        self.rules.searches_alike(
            [old, new],
            [first, [0, 1].map(|axis| first[axis] + size[axis] - 1)],
            &self.nodes,
        )
    }

    /// Follows a [shift of the origin](crate::Field::shift_origin) that its map has had too, and keeps its routes. It is O(1), unless a
    /// clone shares those, which are then copied.
    ///
    /// # Panics
    /// As [`TileMap::shift_origin`].
    #[track_caller]
    pub fn shift_origin(&mut self, by: impl Into<[f32; 2]>) {
        let by = finite_shift(by);
        self.goals.iter_mut().for_each(|goal| *goal -= by);
        for routes in self
            .followed
            .iter_mut()
            .chain(&mut self.near)
            .chain(self.pending.as_mut().map(|(routes, _)| routes))
        {
            if Arc::strong_count(routes) > 1 {
                let copy = read(routes).clone();
                *routes = Arc::new(RwLock::new(copy));
            }
            routes.write().unwrap_or_else(PoisonError::into_inner).shift_origin(by);
        }
        let Some(map) = &mut self.map else { return };
        map.shift_origin(by);
        // Rounding can put a goal on another tile.
        if !self.rules.nodes_at(map, &self.goals).eq(self.nodes.iter().copied()) {
            self.nodes = self.rules.nodes_at(map, &self.goals).collect();
            self.is_stale = true;
            self.search_near();
        }
    }

    /// Ends the search now, however long that takes: for while a level loads.
    pub fn finish(&mut self) {
        if self.is_stale {
            self.spare.0[0] = self.pending.take().map(|(routes, _)| routes);
        }
        self.advance(u32::MAX);
        self.search_near();
    }

    /// Whether every route is for the latest goals and map.
    pub fn is_ready(&self) -> bool {
        self.pending.is_none() && !self.is_stale
    }

    /// A search always runs to its end, or a goal that kept moving would never have one.
    fn advance(&mut self, slices: u32) {
        if let (None, true, Some(map)) = (&self.pending, self.is_stale, &self.map) {
            self.pending = Some((start(self.spare.0[0].take(), map, self.rules, &self.nodes), 0));
            self.is_stale = false;
        }
        let finished = self.pending.take_if(|(routes, given)| {
            *given = given.saturating_add(slices);
            finishes_in(routes, *given)
        });
        if let Some((routes, _)) = finished {
            self.spare.0[0] = self.followed.replace(routes);
        }
    }

    fn search_near(&mut self) {
        self.spare.0[1] = self.near.take().or(self.spare.0[1].take());
        let Some(map) = self.map.as_ref().filter(|_| !self.is_ready()) else { return };
        let range = self.rules.range.min(NEAR * map.tile_size.min_element());
        let [_, size] =
            Routes::window(map, range, self.nodes.iter().copied().filter(|&node| node != NOWHERE));
        if size[0] * size[1] <= MOST_NEAR_NODES {
            let near =
                start(self.spare.0[1].take(), map, Rules { range, ..self.rules }, &self.nodes);
            finishes_in(&near, u32::MAX);
            self.near = Some(near);
        }
    }

    #[inline(always)]
    fn with_routes<T>(&self, look: impl FnOnce(&Following) -> T) -> T {
        let [near, followed] = [&self.near, &self.followed].map(|routes| routes.as_ref().map(read));
        let [near, followed] = [&near, &followed]
            .map(|routes| routes.as_ref().map(|routes| routes.lookup(&self.goals)));
        look(&Following { field: self, near, followed, party: 0 })
    }

    /// The unit vector along which to walk from `position`, or zero, in O(1).
    pub fn direction(&self, position: impl Into<[f32; 2]>) -> Vec2 {
        let heading = self.with_routes(|routes| routes.heading(0, point(position)));
        Some(heading / heading.length()).filter(|unit| unit.is_finite()).unwrap_or_default()
    }

    /// How long the route is from the tile at `position` to that of its goal, with each tile counted by its cost, in O(1).
    pub fn distance(&self, position: impl Into<[f32; 2]>) -> Option<f32> {
        self.with_routes(|routes| routes.distance(point(position)))
    }

    /// Lends `look` a function that sets the [`distance`](Self::distance) of each of 64 positions, and leaves those that have none.
    pub(crate) fn with_distances(
        &self,
        look: impl FnOnce(&dyn Fn(&[Vec2; WORD], &mut [f32; WORD])),
    ) {
        self.with_routes(|routes| {
            look(&|positions, distances| {
                vectorised!(|_| for lookup in [routes.followed, routes.near].iter().flatten() {
                    lookup.distances(positions, distances);
                });
            });
        });
    }

    pub(crate) fn with_guide(&self, look: impl FnOnce(&dyn Guide)) {
        let goals =
            self.goals.iter().filter(|goal| !goal.is_nan()).map(|&goal| random::hash_point(goal));
        let party = goals.reduce(|party, goal| random::hash_pair([party, goal]) | 2).unwrap_or(0);
        self.with_routes(|routes| look(&Following { party, ..*routes }));
    }
}

/// The routes of a flow field, while they are locked for reading.
#[derive(Clone, Copy)]
struct Following<'a> {
    field: &'a FlowField,
    near: Option<Lookup<'a>>,
    followed: Option<Lookup<'a>>,
    party: u32,
}

impl Following<'_> {
    #[inline]
    fn distance(&self, position: Vec2) -> Option<f32> {
        self.near
            .as_ref()
            .and_then(|near| near.distance(position))
            .or_else(|| self.followed.as_ref()?.distance(position))
    }
}

impl Guide for Following<'_> {
    fn lead(&self, block: Block, positions: &[Vec2; WORD], courses: &mut Courses) {
        vectorised!(|simd| {
            match &self.followed {
                Some(routes) => routes.courses(positions, courses),
                None => *courses = Courses::default(),
            }
            if let Some(near) = &self.near {
                for lane in block
                    .lanes()
                    .and(filter::gather_bits(simd, |lane| near.covers(positions[lane])))
                {
                    if let (heading, remaining, true) = near.course(positions[lane]) {
                        (courses.headings[lane], courses.remaining[lane]) = (heading, remaining);
                    }
                }
            }
            courses.parties = [self.party; WORD];
        });
    }

    fn heading(&self, _: usize, position: Vec2) -> Vec2 {
        let near = self.near.map(|near| near.course(position)).filter(|course| course.2);
        near.or_else(|| Some(self.followed?.course(position))).map_or(Vec2::ZERO, |course| course.0)
    }

    fn goals(&self, _: usize) -> &[Vec2] {
        &self.field.goals
    }

    fn walls(&self) -> Option<(&TileMap, Layers)> {
        self.field.map.as_ref().map(|map| (map, self.field.rules.layers))
    }
}

impl Default for FlowField {
    fn default() -> Self {
        Self::new()
    }
}

/// Routes follow from what was asked for, so only that is compared.
impl PartialEq for FlowField {
    fn eq(&self, other: &Self) -> bool {
        let same = |first: Option<&Shared>, second: Option<&Shared>| match (first, second) {
            (Some(first), Some(second)) if !Arc::ptr_eq(first, second) => {
                let (first, second) = (read(first), read(second));
                first.map == second.map && first.goals == second.goals
            }
            _ => first.is_some() == second.is_some(),
        };
        let [own, others] = [self, other]
            .map(|field| field.pending.as_ref().map(|(routes, given)| (routes, *given)).unzip());
        (self.rules, &self.map, &self.goals, self.is_stale, own.1)
            == (other.rules, &other.map, &other.goals, other.is_stale, others.1)
            && same(self.followed.as_ref(), other.followed.as_ref())
            && same(own.0, others.0)
    }
}

impl fmt::Debug for FlowField {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FlowField")
            .field("goals", &self.goals)
            .field("is_ready", &self.is_ready())
            .finish()
    }
}

/// A search, as the number of its map and the nodes of its goals.
#[cfg(feature = "serde")]
type Search = (u8, Vec<[i32; 2]>);

/// The rules; each map once, the latest first; the goals; whether it is stale; the followed search; the pending one.
#[cfg(feature = "serde")]
pub(crate) type FlowParts =
    ((Layers, f32, f32, u32), Vec<TileMap>, Vec<Vec2>, bool, Option<Search>, Option<(Search, u32)>);

#[cfg(feature = "serde")]
impl FlowField {
    pub(crate) fn to_parts(&self) -> FlowParts {
        let mut maps: Vec<_> = self.map.iter().cloned().collect();
        let mut search = |routes: &Shared| {
            let routes = read(routes);
            let number = maps.iter().position(|map| *map == routes.map).unwrap_or(maps.len());
            maps.extend((number == maps.len()).then(|| routes.map.clone()));
            (number as u8, routes.goals.clone())
        };
        let followed = self.followed.as_ref().map(&mut search);
        let pending = self.pending.as_ref().map(|(routes, given)| (search(routes), *given));
        let Rules { layers, clearance, range, budget, .. } = self.rules;
        // Not every format can hold an infinity.
        let rules =
            (layers, clearance.min(f32::MAX), if range.is_finite() { range } else { -1.0 }, budget);
        (rules, maps, self.goals.clone(), self.is_stale, followed, pending)
    }

    /// Unless it `searches`, the result has no routes, and is good only for comparing and writing.
    pub(crate) fn from_parts(
        ((layers, clearance, range, budget), maps, goals, is_stale, followed, pending): FlowParts,
        searches: bool,
    ) -> Option<Self> {
        let range = if range < 0.0 { f32::INFINITY } else { range };
        let empty = Self::new()
            .with_layers(layers)
            .with_clearance(clearance)
            .with_range(range)
            .with_budget(budget);
        let search = |(number, nodes): Search, slices| {
            let map = maps.get(usize::from(number))?;
            nodes.iter().all(|&node| node == NOWHERE || map.contains(node)).then_some(())?;
            let routes = start(None, map, empty.rules, &nodes);
            if searches {
                finishes_in(&routes, slices);
            }
            Some(routes)
        };
        let mut field = Self {
            followed: followed
                .map_or(Some(None), |followed| search(followed, u32::MAX).map(Some))?,
            pending: pending.map_or(Some(None), |(pending, given)| {
                Some(Some((search(pending, given)?, given)))
            })?,
            nodes: maps
                .first()
                .map_or(Vec::new(), |map| empty.rules.nodes_at(map, &goals).collect()),
            map: maps.first().cloned(),
            goals,
            is_stale,
            ..Self::of(empty.rules)
        };
        if searches {
            field.search_near();
        }
        Some(field)
    }
}
