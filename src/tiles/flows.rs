//! Many flow fields under one budget, each over the part of the map that its rows need.

use super::guide::{Courses, Guide};
use super::map::TileMap;
use super::routes::{Area, Finished, NOWHERE, Routes, Rules};
use crate::collections::WORD;
use crate::geom::{Layers, finite_shift, point};
use crate::kernel::{Block, random};
use crate::reuse::{Scratch, clone_reusing};
use glam::Vec2;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};

/// The budget is handed out in this many slices, so that what one search leaves over goes to the next.
const SLICES: u32 = 8;
/// A search covers the box round its goal and its rows, and beyond that this many tiles and a share of the box's longer side.
const MARGIN: i32 = 16;
const MARGIN_SHARE: i32 = 8;
/// A route that is this many times as long as a way round the outside of its area could be is searched again, over a wider one.
const DETOUR: f32 = 1.5;
/// After a goal has moved by up to this many tiles, rows keep to the old route until the new one is ready. After more, they wait.
const SMALL_MOVE: i32 = 8;
/// Doubling a margin this often makes it wider than any map.
const MOST_DOUBLINGS: u8 = 12;

/// A [flow field](crate::FlowField) for each of many goals, for rows to follow by number with
/// [`follow_routes`](crate::Selection::follow_routes).
///
/// ```
/// use sward::prelude::*;
///
/// table! { struct Unit { velocity: Vec2, squad: u8 } enum Orders { Marching } }
/// let mut walls = TileMap::new([200, 200], [16.0, 16.0]);
/// walls.fill((0..9).map(|y| [9, y]), Layers::ALL);
/// let (mut units, mut routes, dt) = (Field::<Unit>::new(16.0), FlowFields::new(), 1.0 / 60.0);
/// let goals = [Vec2::new(300.0, 20.0), Vec2::new(20.0, 300.0)];
/// for (squad, goal) in (0..).zip(goals) {
///     let body = Body::at([20.0, 20.0]).with_hitbox(Hitbox::circle(4.0));
///     units.spawn_many(Orders::Marching, (0..30).map(|_| (body, Unit { squad, ..Unit::default() })));
///     routes.aim(squad.into(), goal);
/// }
/// for _ in 0..900 {
///     units.select(Orders::Marching)
///         .follow_routes(&mut routes, &walls, Unit::squad, Unit::velocity, 60.0)
///         .integrate(Unit::velocity, dt)
///         .separate(Crowding::new())
///         .slide(&walls);
///     units.step(dt);
/// }
/// assert_eq!(goals.map(|goal| units.query(Shape::circle(goal, 60.0)).len()), [30, 30]);
/// ```
///
/// A route is searched once some rows follow it, over the box round those and its goal, with a margin. It keeps 4 bytes for each tile of
/// that. The margin is doubled while a row has no route in it, or the route is over half as long again as one outside it could be.
///
/// Routes take turns under one budget. Rows wait until theirs is ready, unless its goal has moved only a few tiles. An edit to the map
/// makes just the routes whose area it is in search again, and their rows keep to the old way meanwhile.
///
/// A clone costs only the goals. A save holds the maps that are in use but no routes, which loading searches again.
#[doc(alias = "squads", alias = "pathfinding")]
pub struct FlowFields {
    /// With the budget of all slices together.
    rules: Rules,
    /// The map of the last call.
    map: Option<TileMap>,
    routes: Vec<Route>,
    /// The route whose search was started last.
    turn: u32,
    /// The search for that route, with the number of slices that it has been given. Clones share it, so a rollback finds the work done.
    pending: Option<(Request, Arc<Mutex<Routes>>, u32)>,
    /// For each route, the box round its rows, and the first of them.
    spans: Scratch<Vec<Option<[Vec2; 3]>>>,
}

clone_reusing!(for FlowFields { rules, map, routes, turn, pending, spans });

#[derive(Clone, Debug)]
struct Route {
    goal: Vec2,
    /// Whether it needs a search that has not begun.
    is_stale: bool,
    /// How often its margin has been doubled.
    doublings: u8,
    followed: Option<(Request, Arc<Finished>)>,
}

/// All that the result of a search depends on.
#[derive(Clone, Debug, PartialEq)]
struct Request {
    map: TileMap,
    goal: [i32; 2],
    area: Area,
    /// The node of one of the rows, by which a detour is judged.
    start: [i32; 2],
}

impl Request {
    fn begin(&self, rules: Rules) -> Routes {
        let rules = Rules { budget: rules.budget.div_ceil(SLICES), area: Some(self.area), ..rules };
        let mut search = Routes::new(&self.map, rules);
        search.restart(&self.map, rules, &[self.goal]);
        search
    }

    fn covers_map(&self) -> bool {
        self.area == [[0; 2], self.map.size.map(|side| side - 1)]
    }

    /// Whether a search over `map` would give the same routes.
    fn holds_for(&self, map: &TileMap, rules: Rules) -> bool {
        rules.searches_alike([&self.map, map], self.area, &[self.goal])
    }

    /// Whether a route of this many tiles from the start may be much longer than one that leaves the area.
    fn is_detour(&self, tiles: f32) -> bool {
        let ([first, last], [start, goal]) =
            (self.area, [self.start, self.goal].map(|[x, y]| Vec2::new(x as f32, y as f32)));
        // The shortest way that touches an edge is the straight line to the goal's mirror image in it.
        let edges = (0..2)
            .flat_map(|axis| [(axis, first[axis], 0), (axis, last[axis], self.map.size[axis] - 1)]);
        edges.filter(|&(_, edge, border)| edge != border).any(|(axis, edge, _)| {
            let mut image = goal;
            image[axis] = 2.0 * edge as f32 - goal[axis];
            tiles > DETOUR * start.distance(image)
        })
    }
}

/// Each `with_` method also forgets the goals.
impl FlowFields {
    /// The most routes, which are numbered from 0.
    pub const MAX_ROUTES: u32 = 1 << 16;

    /// With no goals yet, for bodies on layer 0 that fit in a tile.
    pub fn new() -> Self {
        Self::of(Rules { budget: 50_000, ..Rules::default() })
    }

    fn of(rules: Rules) -> Self {
        Self {
            rules,
            map: None,
            routes: Vec::new(),
            turn: 0,
            pending: None,
            spans: Scratch::default(),
        }
    }

    /// Goes round the tiles that are solid on any of these layers.
    #[must_use]
    pub fn with_layers(self, layers: Layers) -> Self {
        Self::of(Rules { layers, ..self.rules })
    }

    /// Uses only gaps that a body of this radius fits through, for bodies up to 32 tiles wide.
    #[must_use]
    pub fn with_clearance(self, radius: f32) -> Self {
        Self::of(Rules { clearance: if radius > 0.0 { radius } else { 0.0 }, ..self.rules })
    }

    /// Searches about this many tiles in one call of `follow_routes`, for all routes together. The default is 50,000, which is a
    /// millisecond or two.
    #[must_use]
    pub fn with_budget(self, tiles: u32) -> Self {
        Self::of(Rules { budget: tiles.max(1), ..self.rules })
    }

    /// Sends the rows of a route to `goal`, in O(1). Call it for an order, or in every tick for a goal that moves. A goal at NaN stops
    /// them, and frees the route's memory.
    ///
    /// # Panics
    /// If `route` is [`MAX_ROUTES`](Self::MAX_ROUTES) or more.
    #[track_caller]
    pub fn aim(&mut self, route: u32, goal: impl Into<[f32; 2]>) {
        let limit = Self::MAX_ROUTES;
        assert!(route < limit, "routes are numbered below {limit}, and this one is {route}");
        let goal = Some(point(goal)).filter(|goal| !goal.is_nan()).unwrap_or(Vec2::NAN);
        let unused = Route { goal: Vec2::NAN, is_stale: false, doublings: 0, followed: None };
        self.routes.resize(self.routes.len().max(route as usize + 1), unused);
        let own = &mut self.routes[route as usize];
        let node_of = |goal| self.map.as_ref().map(|map| self.rules.node_at(map, goal));
        let (old, new) = (node_of(std::mem::replace(&mut own.goal, goal)), node_of(goal));
        if old != new || new.is_none() {
            let is_near = |request: &Request| {
                new.is_some_and(|new| {
                    new != NOWHERE
                        && (0..2).all(|axis| (new[axis] - request.goal[axis]).abs() <= SMALL_MOVE)
                })
            };
            own.is_stale = !goal.is_nan();
            own.followed.take_if(|(request, _)| !is_near(request));
            own.doublings *= u8::from(own.followed.is_some());
            self.pending.take_if(|(request, ..)| self.turn == route && !is_near(request));
        }
    }

    /// As [`FlowField::shift_origin`](crate::FlowField::shift_origin), for every route.
    ///
    /// # Panics
    /// As [`TileMap::shift_origin`].
    #[track_caller]
    pub fn shift_origin(&mut self, by: impl Into<[f32; 2]>) {
        let by = finite_shift(by);
        self.map.iter_mut().for_each(|map| map.shift_origin(by));
        for Route { goal, followed, .. } in
            self.routes.iter_mut().filter(|route| !route.goal.is_nan())
        {
            *goal -= by;
            if let Some((request, finished)) = followed {
                request.map.shift_origin(by);
                Arc::make_mut(finished).follow(&request.map, self.rules);
            }
        }
        if let Some((request, search, _)) = &mut self.pending {
            request.map.shift_origin(by);
            let mut copy = search.lock().unwrap_or_else(PoisonError::into_inner).clone();
            copy.shift_origin(by);
            *search = Arc::new(Mutex::new(copy));
        }
    }

    /// The numbers of the routes that have a goal.
    pub(crate) fn aimed(&self) -> impl Iterator<Item = u32> {
        (0..self.routes.len() as u32).filter(|&route| self.goal(route).is_some())
    }

    /// Where the rows of a route are going.
    pub fn goal(&self, route: u32) -> Option<Vec2> {
        self.routes.get(route as usize).map(|route| route.goal).filter(|goal| !goal.is_nan())
    }

    /// Whether a route has been searched for its latest goal, over the map of the last call.
    pub fn is_ready(&self, route: u32) -> bool {
        let is_searched = |own: &Route| own.followed.is_some() && !own.is_stale;
        self.routes.get(route as usize).is_some_and(is_searched)
            && (self.pending.is_none() || self.turn != route)
    }
}

/// For `follow_routes`.
impl FlowFields {
    /// Spends the budget. `for_each_row` calls its argument with the route and the position of each row.
    pub(crate) fn search(
        &mut self,
        map: &TileMap,
        for_each_row: impl FnOnce(&mut dyn FnMut(u32, Vec2)),
    ) {
        let map = map.simplest();
        self.take_map(map);
        let mut spans = std::mem::take(&mut self.spans.0);
        spans.clear();
        if self.routes.iter().any(|route| route.is_stale) {
            spans.resize(self.routes.len(), None);
            for_each_row(&mut |route, position| {
                if let Some(span) = spans.get_mut(route as usize).filter(|_| position.is_finite()) {
                    let [min, max, _] = span.get_or_insert([position; 3]);
                    (*min, *max) = (min.min(position), max.max(position));
                }
            });
        }
        for _ in 0..SLICES {
            if self.pending.is_none() && self.begin_next(map, &spans).is_none() {
                break;
            }
            self.advance();
        }
        self.spans.0 = spans;
    }

    fn take_map(&mut self, map: &TileMap) {
        // Even an equal map is taken, so that the next comparison is by its address.
        let Some(old) = self.map.replace(map.clone()).filter(|old| old != map) else { return };
        let is_another = !old.has_tiles_of(map);
        let pending = self.pending.as_mut().map(|(request, ..)| request);
        let mut pending = pending.map(|request| (self.turn as usize, request));
        for (number, route) in self.routes.iter_mut().enumerate() {
            route.followed.take_if(|_| is_another);
            let own = pending.take_if(|(turn, _)| *turn == number).map(|(_, request)| request);
            match own.or(route.followed.as_mut().map(|(request, _)| request)) {
                // The old map can then be dropped.
                Some(request) if request.holds_for(map, self.rules) => request.map = map.clone(),
                _ => route.is_stale = !route.goal.is_nan(),
            }
        }
        self.pending.take_if(|_| is_another);
    }

    /// Starts on the next route in turn that needs a search and has rows.
    fn begin_next(&mut self, map: &TileMap, spans: &[Option<[Vec2; 3]>]) -> Option<()> {
        let mut turns = (1..=spans.len()).map(|later| (self.turn as usize + later) % spans.len());
        let number =
            turns.find(|&number| self.routes[number].is_stale && spans[number].is_some())?;
        let route = &mut self.routes[number];
        let [min, max, start] = spans[number]?.map(|position| self.rules.node_at(map, position));
        let goal = self.rules.node_at(map, route.goal);
        let [first, last] = [
            [0, 1].map(|axis| min[axis].min(goal[axis])),
            [0, 1].map(|axis| max[axis].max(goal[axis])),
        ];
        let margin = (MARGIN + (last[0] - first[0]).max(last[1] - first[1]) / MARGIN_SHARE)
            << route.doublings;
        let area = [
            first.map(|edge| (edge - margin).max(0)),
            [0, 1].map(|axis| (last[axis] + margin).min(map.size[axis] - 1)),
        ];
        let request = Request { map: map.clone(), goal, area, start };
        let search = Arc::new(Mutex::new(request.begin(self.rules)));
        (route.is_stale, self.turn, self.pending) =
            (false, number as u32, Some((request, search, 0)));
        Some(())
    }

    /// Gives the pending search one slice.
    fn advance(&mut self) {
        let Some((request, search, given)) = &mut self.pending else { return };
        *given = given.saturating_add(1);
        let finished = search
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .finished_in(*given, request.start);
        if let Some((finished, (request, ..))) =
            finished.and_then(|finished| Some((finished, self.pending.take()?)))
        {
            let is_detour = finished.tiles_from_start.is_some_and(|tiles| request.is_detour(tiles));
            self.routes[self.turn as usize].followed = Some((request, finished));
            if is_detour {
                self.widen(self.turn);
            }
        }
    }

    /// Has a route searched again over a wider area, unless it is waiting for a search already.
    pub(crate) fn widen(&mut self, route: u32) {
        if self.is_ready(route) {
            let route = &mut self.routes[route as usize];
            (route.is_stale, route.doublings) = (true, (route.doublings + 1).min(MOST_DOUBLINGS));
        }
    }

    /// `numbers` has the route of each row.
    pub(crate) fn guide<'a>(&'a self, numbers: &'a [u32]) -> impl Guide + 'a {
        ByNumber { fields: self, numbers }
    }
}

struct ByNumber<'a> {
    fields: &'a FlowFields,
    numbers: &'a [u32],
}

impl ByNumber<'_> {
    #[inline(always)]
    fn route(&self, row: usize) -> Option<&Route> {
        self.fields.routes.get(self.numbers[row] as usize)
    }
}

impl Guide for ByNumber<'_> {
    fn lead(&self, block: Block, positions: &[Vec2; WORD], courses: &mut Courses) {
        *courses = Courses::default();
        block.for_each(|lane, row| {
            let Some(Route { goal, followed: Some((request, finished)), .. }) = self.route(row)
            else {
                return;
            };
            let (lookup, position) = (finished.lookup(std::slice::from_ref(goal)), positions[lane]);
            let (heading, remaining, is_routed) = lookup.course(position);
            (courses.headings[lane], courses.remaining[lane], courses.parties[lane]) =
                (heading, remaining, random::hash_point(*goal));
            if !is_routed && !request.covers_map() && position.is_finite() {
                // A row that is off the map or deep in a wall has no route in any area.
                let node = self.fields.rules.node_at(&request.map, position);
                let is_inside = (0..2).all(|axis| {
                    (request.area[0][axis]..=request.area[1][axis]).contains(&node[axis])
                });
                courses.lost |= u64::from(!is_inside || heading == Vec2::ZERO) << lane;
            }
        });
    }

    fn heading(&self, row: usize, position: Vec2) -> Vec2 {
        let Some(Route { goal, followed: Some((_, finished)), .. }) = self.route(row) else {
            return Vec2::ZERO;
        };
        finished.lookup(std::slice::from_ref(goal)).course(position).0
    }

    fn goals(&self, row: usize) -> &[Vec2] {
        self.route(row).map_or(&[], |route| std::slice::from_ref(&route.goal))
    }

    fn walls(&self) -> Option<(&TileMap, Layers)> {
        self.fields.map.as_ref().map(|map| (map, self.fields.rules.layers))
    }
}

impl Default for FlowFields {
    fn default() -> Self {
        Self::new()
    }
}

/// Routes follow from what was asked for, so only that is compared.
impl PartialEq for FlowFields {
    fn eq(&self, other: &Self) -> bool {
        fn asked(route: &Route) -> impl PartialEq {
            (
                route.goal.to_array().map(f32::to_bits),
                route.is_stale,
                route.doublings,
                route.followed.as_ref().map(|(request, _)| request),
            )
        }
        let [own, others] = [self, other]
            .map(|fields| fields.pending.as_ref().map(|(request, _, given)| (request, given)));
        (self.rules, &self.map, self.turn, own) == (other.rules, &other.map, other.turn, others)
            && self.routes.iter().map(asked).eq(other.routes.iter().map(asked))
    }
}

impl fmt::Debug for FlowFields {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let goals =
            (0..self.routes.len() as u32).filter_map(|route| Some((route, self.goal(route)?)));
        f.debug_map().entries(goals).finish()
    }
}

/// A request, as the number of its map, its goal, its area and its start.
#[cfg(feature = "serde")]
type SavedRequest = (u32, [i32; 2], Area, [i32; 2]);

/// The rules; each map once, the latest first; each route's goal, staleness, doublings and followed search; whose turn it is; its search.
#[cfg(feature = "serde")]
pub(crate) type FlowsParts = (
    (Layers, f32, u32),
    Vec<TileMap>,
    Vec<(Option<Vec2>, bool, u8, Option<SavedRequest>)>,
    u32,
    Option<(SavedRequest, u32)>,
);

#[cfg(feature = "serde")]
impl FlowFields {
    pub(crate) fn to_parts(&self) -> FlowsParts {
        let mut maps: Vec<_> = self.map.iter().cloned().collect();
        let mut saved = |Request { map, goal, area, start }: &Request| {
            let number = maps.iter().position(|known| known == map).unwrap_or(maps.len());
            maps.extend((number == maps.len()).then(|| map.clone()));
            (number as u32, *goal, *area, *start)
        };
        let routes = (0..).zip(&self.routes).map(|(number, route)| {
            (
                self.goal(number),
                route.is_stale,
                route.doublings,
                route.followed.as_ref().map(|(request, _)| saved(request)),
            )
        });
        let routes = routes.collect();
        let pending = self.pending.as_ref().map(|(request, _, given)| (saved(request), *given));
        let Rules { layers, clearance, budget, .. } = self.rules;
        ((layers, clearance.min(f32::MAX), budget), maps, routes, self.turn, pending)
    }

    /// Unless it `searches`, the result has no routes, and is good only for comparing and writing.
    pub(crate) fn from_parts(
        ((layers, clearance, budget), maps, routes, turn, pending): FlowsParts,
        searches: bool,
    ) -> Option<Self> {
        let empty = Self::new().with_layers(layers).with_clearance(clearance).with_budget(budget);
        let request = |(number, goal, area, start): SavedRequest| {
            let map = maps.get(number as usize).filter(|map| map.has_tiles_of(&maps[0]))?.clone();
            let is_inside = |node: [i32; 2]| {
                (0..2).all(|axis| (area[0][axis]..=area[1][axis]).contains(&node[axis]))
            };
            (area.iter().all(|&node| map.contains(node)) && is_inside(goal) && is_inside(start))
                .then_some(Request { map, goal, area, start })
        };
        let route = |(goal, is_stale, doublings, followed): (
            Option<Vec2>,
            bool,
            u8,
            Option<SavedRequest>,
        )| {
            let goal = goal.filter(|goal| !goal.is_nan()).unwrap_or(Vec2::NAN);
            let followed = followed.map_or(Some(None), |saved| {
                let request = request(saved)?;
                let finished = if searches {
                    request.begin(empty.rules).finished_in(u32::MAX, request.start)?
                } else {
                    Arc::default()
                };
                Some(Some((request, finished)))
            })?;
            (doublings <= MOST_DOUBLINGS && !(is_stale && goal.is_nan())).then_some(Route {
                goal,
                is_stale,
                doublings,
                followed,
            })
        };
        let has_turn = (turn as usize) < routes.len() || turn == 0 && pending.is_none();
        (has_turn && routes.len() <= Self::MAX_ROUTES as usize).then_some(())?;
        let pending = pending.map_or(Some(None), |(saved, given)| {
            let request = request(saved)?;
            let mut search = request.begin(empty.rules);
            search.finishes_in(if searches { given } else { 0 });
            Some(Some((request, Arc::new(Mutex::new(search)), given)))
        })?;
        Some(Self {
            map: maps.first().cloned(),
            routes: routes.into_iter().map(route).collect::<Option<_>>()?,
            turn,
            pending,
            ..empty
        })
    }
}
