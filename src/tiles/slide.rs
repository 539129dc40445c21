//! Moving bodies so that they never end in a wall.
//!
//! | the body | what it takes |
//! | --- | --- |
//! | has no wall in the box round its path | three loads, 64 bodies at a time |
//! | is a circle that took a short step | a push out of the nearest tiles, since its centre cannot have crossed one |
//! | anything else | exact sweeps, from one wall to the next |

use super::map::TileMap;
use super::mask::Mask;
use super::math::{floor_within, ring};
use super::walls::{Touch, Walls};
use crate::collections::WORD;
use crate::geom::{Edges, Hit, Hitbox, Layers, Ray, RoundedBox, point};
use glam::{DVec2, Vec2};

/// The most walls that one move slides along, and bounces off. The rest of the move is dropped.
const MOST_SLIDES: usize = 4;
const MOST_BOUNCES: usize = 32;
/// How many tiles away a body in a wall looks for room.
const FURTHEST_WAY_OUT: i32 = 64;
/// How many tiles beyond the first open one it looks, for a place that is wide enough. A body that fits nowhere then costs little.
const BEYOND_FIRST_OPENING: i32 = 2;
/// A wedged body that is wider than this many tiles does not look for room.
const LARGEST_ROOM: i32 = 8;
/// A sliding body that catches a corner by up to this share of a tile is moved past it. One that just fits a gap would otherwise have to
/// be lined up to the last bit.
const CORNER_SLACK: f64 = 1.0 / 64.0;

/// One move of each of 64 bodies, and a circle that holds each.
pub(crate) struct Paths<'a> {
    pub from: &'a [Vec2; WORD],
    pub to: &'a [Vec2; WORD],
    pub radii: &'a [f32; WORD],
}

/// How a body ends that has bounced, and where it last did so.
pub(crate) struct Bounce {
    pub position: Vec2,
    pub velocity: Vec2,
    pub last_wall: Option<Vec2>,
}

/// `vector` after it meets a wall, keeping `restitution` of the part that goes into it.
#[inline]
fn reflected(vector: DVec2, normal: DVec2, restitution: f32) -> DVec2 {
    vector - normal * vector.dot(normal).min(0.0) * (1.0 + f64::from(restitution))
}

/// Moving a single body that is in no field, such as the player. The ray is its move in this tick, from [`Ray::between`], with its
/// radius or its hitbox. Each call costs O(tiles that the body sweeps).
///
/// A body whose centre starts in a wall is first put out by the shortest way, if there is room for it within 64 tiles, or less for one
/// over 4 tiles wide. One whose centre is in the open is pushed clear, and stays where it is if there is no room in sight
/// within two tiles. A move with a NaN
/// or an infinity in it is left as it is.
impl TileMap {
    /// Where a body ends that slides along the walls that it meets.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// let mut walls = TileMap::new([8, 8], [16.0, 16.0]);
    /// walls.fill((0..8).map(|x| [x, 4]), Layers::ALL);
    /// let step = Ray::between([10.0, 50.0], [40.0, 80.0]).with_hitbox(Hitbox::rect(8.0, 8.0));
    /// assert_eq!(walls.slide(step, Layers::ALL), Vec2::new(40.0, 60.0));
    /// ```
    #[doc(alias = "move_and_slide")]
    pub fn slide(&self, step: Ray, layers: Layers) -> Vec2 {
        let (from, to, hitbox) = step.as_step();
        self.slide_between(from, to, hitbox, layers)
    }

    /// Where a body ends that bounces off the walls that it meets, and its velocity then. It keeps `restitution` of its speed
    /// into each.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// let mut walls = TileMap::new([8, 8], [16.0, 16.0]);
    /// walls.fill((0..8).map(|x| [x, 4]), Layers::ALL);
    /// let step = Ray::between([8.0, 40.0], [8.0, 80.0]).with_radius(4.0);
    /// let (position, velocity) = walls.bounce(step, Layers::ALL, [0.0, 100.0], 0.5);
    /// assert_eq!((position.y, velocity.y), (50.0, -50.0));
    /// ```
    pub fn bounce(
        &self,
        step: Ray,
        layers: Layers,
        velocity: impl Into<[f32; 2]>,
        restitution: f32,
    ) -> (Vec2, Vec2) {
        let (from, to, hitbox) = step.as_step();
        let Bounce { position, velocity, .. } =
            self.bounce_between(from, to, hitbox, layers, point(velocity), restitution);
        (position, velocity)
    }

    #[inline]
    pub(crate) fn slide_between(
        &self,
        from: Vec2,
        to: Vec2,
        hitbox: Hitbox,
        layers: Layers,
    ) -> Vec2 {
        let walls = self.simplest().walls(layers);
        walls.slide_disc(from, to, hitbox).unwrap_or_else(|| {
            let step = (to - from).as_dvec2();
            walls.travel(from, to, hitbox, MOST_SLIDES, |body, rest, touch| {
                let rest = walls
                    .past_corner(body, rest, touch)
                    .unwrap_or_else(|| reflected(rest, touch.normal, 0.0));
                Some(rest).filter(|rest| rest.dot(step) > 0.0)
            })
        })
    }

    pub(crate) fn bounce_between(
        &self,
        from: Vec2,
        to: Vec2,
        hitbox: Hitbox,
        layers: Layers,
        velocity: Vec2,
        restitution: f32,
    ) -> Bounce {
        let restitution = if restitution > 0.0 { restitution } else { 0.0 };
        let (mut velocity, mut last_wall) = (velocity.as_dvec2(), None);
        let position = self.simplest().walls(layers).travel(
            from,
            to,
            hitbox,
            MOST_BOUNCES,
            |body, rest, Touch { normal, .. }| {
                velocity = reflected(velocity, normal, restitution);
                last_wall = Some((body.center - hitbox.offset.as_dvec2()).as_vec2());
                Some(reflected(rest, normal, restitution))
            },
        );
        Bounce { position, velocity: velocity.as_vec2(), last_wall }
    }

    /// Where a body stops and at which tile, if it starts in a wall or goes into one.
    pub(crate) fn stop_between(
        &self,
        from: Vec2,
        to: Vec2,
        hitbox: Hitbox,
        layers: Layers,
    ) -> Option<Hit<[i32; 2]>> {
        let walls = self.walls(layers);
        let body = walls.thickened(hitbox).at(from);
        if !(from.is_finite() && to.is_finite()) {
            return None;
        }
        if let Some(target) = walls.overlapped(&body) {
            return Some(Hit { target, time: 0.0, position: from, normal: Vec2::ZERO });
        }
        let motion = to.as_dvec2() - from.as_dvec2();
        let touch = walls.first_touch(&body, motion, 1.0, Edges::Excluded)?;
        let position = (from.as_dvec2() + motion * touch.time).as_vec2();
        Some(Hit {
            target: touch.tile,
            time: touch.time as f32,
            position,
            normal: touch.normal.as_vec2(),
        })
    }

    /// The quick test that spares most rows a sweep. For each mask that is solid on any of `layers`, it calls `visit`
    /// with the mask's layers and a bit for each path that may come near one of its walls.
    #[inline(always)]
    pub(crate) fn find_near_walls(
        &self,
        paths: Paths,
        layers: Layers,
        mut visit: impl FnMut(Layers, u64),
    ) {
        let map = self.roughly();
        let slack = 8.0 * map.walls(layers).slop;
        let scale = map.tile_size.recip();
        let last = map.size.map(|side| (side - 1) as f32);
        let stride = Mask::stride_for(map.size[0]) as u32;
        // First, as vector code, find the box of tiles round each path: the mask's byte at the left of its top,
        // middle and bottom lines, and which bits from there on it covers. A box of over 16 × 3 tiles counts as near.
        let (mut lines, mut tiles, mut too_large) = ([[0; WORD]; 3], [0_u32; WORD], [0_u32; WORD]);
        for lane in 0..WORD {
            let reach = paths.radii[lane] + slack;
            let span = |from: f32, to: f32, axis: usize| {
                // A path from NaN is just its end.
                let least = if from < to { from } else { to };
                let most = if from > to { from } else { to };
                [least - reach, most + reach]
                    .map(|edge| floor_within((edge - map.origin[axis]) * scale[axis], last[axis]))
            };
            let [left, right] = span(paths.from[lane].x, paths.to[lane].x, 0);
            let [top, bottom] = span(paths.from[lane].y, paths.to[lane].y, 1);
            let width = right.wrapping_sub(left);
            lines[0][lane] = top * stride + left / 8;
            lines[1][lane] = (top + bottom) / 2 * stride + left / 8;
            lines[2][lane] = bottom * stride + left / 8;
            tiles[lane] = ((2 << (width % 16)) - 1) << (left % 8);
            too_large[lane] = u32::from((width >= 16) | (bottom.wrapping_sub(top) > 2));
        }
        // Then three loads from each mask tell whether the box holds a wall.
        for (own, mask) in map.masks.iter().filter(|(own, _)| own.intersects(layers)) {
            let mut near = 0;
            for lane in 0..WORD {
                let solid = lines
                    .iter()
                    .fold(0, |solid, line| solid | mask.load(line[lane] as usize) as u32);
                near |= u64::from(solid & tiles[lane] | too_large[lane] != 0) << lane;
            }
            visit(*own, near);
        }
    }
}

impl Walls<'_> {
    /// Slides a circle by pushing it out of the nearest wall, a few times over. It gives `None` where only a sweep
    /// is sure to be right: for a long step, another shape, or a centre that is in a wall.
    #[inline]
    fn slide_disc(self, from: Vec2, to: Vec2, hitbox: Hitbox) -> Option<Vec2> {
        let TileMap { origin, tile_size, size, .. } = *self.map;
        let radius = hitbox.radius;
        // After a step shorter than its radius, the centre cannot have crossed a wall. A circle that is wider than
        // a tile could still hop through a gap that is too narrow for it, so its limit is lower.
        let longest =
            if 2.0 * radius <= tile_size.min_element() { radius * 0.99 } else { radius / 4.0 };
        if hitbox.half != Vec2::ZERO
            || radius < 4.0 * self.slop
            || radius > 4.0 * tile_size.min_element()
        {
            return None;
        }
        let is_short = from.distance_squared(to) < longest * longest;
        let scale = tile_size.recip();
        let tile_at = |at: Vec2| {
            [0, 1].map(|axis| {
                floor_within((at[axis] - origin[axis]) * scale[axis], (size[axis] - 1) as f32)
                    as i32
            })
        };
        // One that stands still is not moved for a mere rounding error.
        let (mut position, mut clear) =
            (is_short.then_some(to)?, if from == to { radius - self.slop } else { radius });
        for _ in 0..MOST_SLIDES {
            let center = position + hitbox.offset;
            let mut nearest = (clear * clear, None);
            self.for_each_between(tile_at(center - radius), tile_at(center + radius), |tile| {
                let bounds = self.map.bounds_of(tile);
                let gap = center - center.max(bounds.min).min(bounds.max);
                if gap.length_squared() < nearest.0 {
                    nearest = (gap.length_squared(), Some(gap));
                }
            });
            let (squared, Some(gap)) = nearest else { return Some(position) };
            let distance = Some(squared.sqrt()).filter(|&distance| distance > self.slop)?;
            position += gap / distance * (radius - distance);
            clear = radius - self.slop;
        }
        None
    }

    /// Sweeps from wall to wall. At each, `respond` is given the body, what is left of the move and the touch, and
    /// returns the move to go on with, or `None` to stop.
    fn travel(
        self,
        from: Vec2,
        to: Vec2,
        hitbox: Hitbox,
        most_walls: usize,
        mut respond: impl FnMut(&mut RoundedBox, DVec2, Touch) -> Option<DVec2>,
    ) -> Vec2 {
        if !(from.is_finite() && to.is_finite()) {
            return to;
        }
        let start = self.thickened(hitbox).at(from);
        let Some(mut body) =
            (if self.overlaps(&start) { self.put_out(&start) } else { Some(start) })
        else {
            return from;
        };
        let is_wedged = body.center != start.center && self.overlaps(&body);
        let mut rest = if is_wedged { DVec2::ZERO } else { to.as_dvec2() - from.as_dvec2() };
        for walls_met in 0..most_walls {
            let Some(touch) = self.first_touch(&body, rest, 1.0, Edges::Excluded) else {
                // An unhindered body ends exactly at `to`, with no rounding through `f64`.
                if walls_met == 0 && body.center == start.center {
                    return to;
                }
                body.center += rest;
                break;
            };
            body.center += rest * touch.time;
            let Some(turned) = respond(&mut body, rest * (1.0 - touch.time), touch)
                .filter(|rest| rest.is_finite())
            else {
                break;
            };
            rest = turned;
        }
        (body.center - hitbox.offset.as_dvec2()).as_vec2()
    }

    /// If `body` has only just caught the corner of a tile, and is not heading further along it, this moves it clear and gives the rest of
    /// its move.
    fn past_corner(self, body: &mut RoundedBox, rest: DVec2, touch: Touch) -> Option<DVec2> {
        let along = [touch.normal.x, touch.normal.y].iter().position(|&part| part == 0.0)?;
        let tile = self.solid_of(touch.tile);
        let apart = body.center[along] - tile.center[along];
        let (caught, mut moved) = (body.extent()[along] + tile.half[along] - apart.abs(), *body);
        moved.center[along] += caught.copysign(apart);
        let mut beside = touch.tile;
        beside[along] += apart.signum() as i32;
        let is_slight = caught > 0.0
            && caught <= 2.0 * tile.half[along] * CORNER_SLACK
            && rest[along] * apart >= 0.0;

        (is_slight && !self.is_solid(beside) && !self.overlaps(&moved)).then(|| {
            *body = moved;
            let mut rest = rest;
            rest[along] = (rest[along].abs() - caught).max(0.0).copysign(apart);
            rest
        })
    }

    /// The nearest place with room for `body`, by trying each open tile, ring by ring.
    #[cold]
    fn put_out(self, body: &RoundedBox) -> Option<RoundedBox> {
        if !self.is_solid(self.tile_at(body.center)) {
            return self.settle(*body).or_else(|| self.find_room(body));
        }
        let (mut best, mut opening) = ((f64::INFINITY, None), None);
        // Each try costs the tiles under the body, so a huge one gets few.
        let tiles_across = (2.0 * body.extent() / self.map.tile_size.as_dvec2()).max_element();
        for radius in
            1..=FURTHEST_WAY_OUT.min((4.0 * f64::from(FURTHEST_WAY_OUT) / tiles_across) as i32)
        {
            if f64::from(radius - 1) * f64::from(self.map.tile_size.min_element()) >= best.0
                || opening.is_some_and(|(first, _)| {
                    radius > first + tiles_across as i32 + BEYOND_FIRST_OPENING
                })
            {
                break;
            }
            for tile in ring(self.tile_at(body.center), radius).filter(|&tile| !self.is_solid(tile))
            {
                let RoundedBox { center, half, .. } = self.solid_of(tile);
                let inside = (half - f64::from(self.slop)).max(half / 2.0);
                let center = body.center.clamp(center - inside, center + inside);
                if opening.is_none_or(|(_, nearest): (i32, DVec2)| {
                    center.distance(body.center) < nearest.distance(body.center)
                }) {
                    opening = Some((opening.map_or(radius, |(first, _)| first), center));
                }
                if center.distance(body.center) < best.0
                    && let Some(placed) = self.settle(RoundedBox { center, ..*body })
                    && placed.center.distance(body.center) < best.0
                {
                    best = (placed.center.distance(body.center), Some(placed));
                }
            }
        }
        // With no room anywhere near, its centre at least comes out of the wall, so that this search is not made in every tick.
        best.1.or(opening.map(|(_, center)| RoundedBox { center, ..*body }))
    }

    /// For a body that is wedged with its centre in the open: the nearest block of open tiles that holds it, close by and in sight.
    fn find_room(self, body: &RoundedBox) -> Option<RoundedBox> {
        let (size, extent) = (self.map.tile_size.as_dvec2(), body.extent());
        let block =
            ((2.0 * extent - f64::from(self.slop)) / size).ceil().max(DVec2::ONE).as_ivec2();
        let (home, reach) = (self.tile_at(body.center), BEYOND_FIRST_OPENING);
        if block.max_element() > LARGEST_ROOM {
            return None;
        }
        let firsts = (home[1] - block.y + 1 - reach..=home[1] + reach)
            .flat_map(|y| (home[0] - block.x + 1 - reach..=home[0] + reach).map(move |x| [x, y]));
        let rooms = firsts.filter_map(|first| {
            let (last, mut is_open) = ([first[0] + block.x - 1, first[1] + block.y - 1], true);
            self.for_each_between(first, last, |_| is_open = false);
            let [min, max] =
                [self.solid_of(first).center - size / 2.0, self.solid_of(last).center + size / 2.0];
            (is_open && self.map.contains(first) && self.map.contains(last))
                .then(|| body.center.max(min + extent).min(max - extent))
        });
        let eye = self.thickened(Hitbox::POINT).at_exactly(body.center);
        let rooms = rooms.filter(|&center| {
            self.first_touch(&eye, center - body.center, 1.0, Edges::Excluded).is_none()
        });
        let center =
            rooms.min_by(|a, b| a.distance(body.center).total_cmp(&b.distance(body.center)))?;
        Some(RoundedBox { center, ..*body })
    }

    /// Pushes a body whose centre is in the open away from the walls round it, if that makes room.
    fn settle(self, mut body: RoundedBox) -> Option<RoundedBox> {
        let extent = body.extent();
        for _ in 0..2 * MOST_SLIDES {
            let home = Some(self.tile_at(body.center)).filter(|&home| !self.is_solid(home))?;
            // Tiles in the body's own row or column go first, and push straight. Otherwise the corner of the next
            // tile of a flat wall would push the body along that wall.
            let mut deepest = ((false, 0.0), None);
            self.for_each_in(body.center - extent, body.center + extent, |tile| {
                let solid = self.solid_of(tile);
                let (distance, normal) = solid.separation(&body);
                let apart = body.center - solid.center;
                let straight = (solid.half + extent - apart.abs()).copysign(apart);
                let (rank, push) = match [tile[0] == home[0], tile[1] == home[1]] {
                    [true, _] => ((true, -distance), straight * DVec2::Y),
                    [_, true] => ((true, -distance), straight * DVec2::X),
                    _ => ((false, -distance), normal * -distance),
                };
                if distance < -f64::from(self.slop) / 4.0 && rank > deepest.0 {
                    deepest = (rank, Some(push));
                }
            });
            let Some(push) = deepest.1 else { return Some(body) };
            body.center += push;
        }
        None
    }
}
