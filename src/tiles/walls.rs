//! Exact tests and sweeps against the solid tiles.

use super::map::TileMap;
use super::mask::RUN;
use crate::geom::{Bounds, Edges, Hit, Hitbox, Layers, Ray, RoundedBox, point, sweep};
use crate::work::Counter;
use glam::{DVec2, Vec2, Vec2Swizzles};

/// A long sweep is searched this many tiles at a time, and ends at the first piece with a hit.
const PIECE: f64 = 4.0;
/// For a line of up to this many tiles, a look at the box round it is quicker than a sweep. Walls are measured as far.
const NEAR_SIGHT: i32 = 24;

/// The tiles of a map that are solid on any of some layers.
#[derive(Clone, Copy)]
pub(super) struct Walls<'a> {
    pub map: &'a TileMap,
    layers: Layers,
    /// An overlap that is no deeper than this is only the rounding of an `f32` on this map.
    pub slop: f32,
}

/// Where a sweep meets a wall.
#[derive(Clone, Copy, Debug)]
pub(super) struct Touch {
    pub tile: [i32; 2],
    pub time: f64,
    pub normal: DVec2,
}

/// Queries. Each sees the tiles that are solid on any of `layers`.
impl TileMap {
    /// The first wall that `ray` hits. The normal is never that of a seam between two tiles, and nothing passes along one,
    /// or between two tiles that touch at a corner. It costs O(tiles along the ray, as far as the hit).
    ///
    /// ```
    /// # use sward::prelude::*;
    /// let mut walls = TileMap::new([8, 8], [16.0, 16.0]);
    /// walls.set_solid([4, 0], Layers::ALL);
    /// let hit = walls.cast(Ray::new([8.0, 8.0], [1.0, 0.0]), Layers::ALL).unwrap();
    /// assert_eq!((hit.target, hit.position.x, hit.normal), ([4, 0], 64.0, Vec2::NEG_X));
    /// ```
    #[doc(alias = "raycast", alias = "sweep")]
    pub fn cast(&self, ray: Ray, layers: Layers) -> Option<Hit<[i32; 2]>> {
        let (from, motion, hitbox, edges) = ray.parts()?;
        let walls = self.walls(layers);
        let hitbox = if edges == Edges::Excluded { walls.thickened(hitbox) } else { hitbox };
        let body = hitbox.at_exactly(from);
        // A ray that starts inside a wall hits it at once. A sweep would miss that, since it ignores seams.
        let [tile, next] = [0.0, 8.0].map(|slops| {
            walls.tile_at(body.center + motion.normalize_or_zero() * slops * f64::from(walls.slop))
        });
        let buried = (walls.is_solid(tile) && walls.is_solid(next)).then_some(Touch {
            tile,
            time: 0.0,
            normal: DVec2::ZERO,
        });
        let Touch { tile, time, normal } =
            buried.or_else(|| walls.first_touch(&body, motion, ray.end(), edges))?;
        Some(Hit {
            target: tile,
            time: time as f32,
            position: (from + motion * time).as_vec2(),
            normal: normal.as_vec2(),
        })
    }

    /// Whether the line between two points touches no wall. It costs O(tiles along the line).
    #[doc(alias = "line of sight")]
    pub fn is_in_sight(
        &self,
        from: impl Into<[f32; 2]>,
        to: impl Into<[f32; 2]>,
        layers: Layers,
    ) -> bool {
        let ray = Ray::between(from, to);
        ray.is_valid() && self.cast(ray, layers).is_none()
    }

    /// If the two points are not [in sight](Self::is_in_sight), a box inside the first wall between them, as long as that runs straight.
    pub(crate) fn obstacle_between(&self, from: Vec2, to: Vec2, layers: Layers) -> Option<Bounds> {
        let walls = self.walls(layers);
        let slack = 16.0 * walls.slop;
        let first = walls.tile_at((from.min(to) - slack).as_dvec2());
        let last = walls.tile_at((from.max(to) + slack).as_dvec2());
        if (last[0] - first[0]).max(last[1] - first[1]) <= NEAR_SIGHT {
            // Most walls in the box round a short line are well to one side of it, which spares the ray.
            let (way, mut is_open) = (to.as_dvec2() - from.as_dvec2(), true);
            let width = way.abs().dot((self.tile_size / 2.0 + slack).yx().as_dvec2());
            walls.for_each_between(first, last, |tile| {
                is_open &=
                    way.perp_dot(walls.solid_of(tile).center - from.as_dvec2()).abs() > width;
            });
            if is_open {
                return None;
            }
        }
        let tile = self.cast(Ray::between(from, to), layers)?.target;
        let end = |axis: usize, sign: i32| {
            let along = (0..=NEAR_SIGHT).map(|step| {
                [0, 1].map(|own| tile[own] + if own == axis { sign * step } else { 0 })
            });
            along.take_while(|&tile| walls.is_solid(tile)).last().unwrap_or(tile)
        };
        let [across, down] = [0, 1].map(|axis| [end(axis, -1), end(axis, 1)]);
        let [first, last] =
            if across[1][0] - across[0][0] >= down[1][1] - down[0][1] { across } else { down };
        Some(Bounds::new(self.bounds_of(first).min + slack, self.bounds_of(last).max - slack))
    }

    /// Whether `hitbox`, standing at `position`, is in a wall. One that rests against a wall is not. It costs the tiles under it.
    pub fn overlaps(&self, position: impl Into<[f32; 2]>, hitbox: Hitbox, layers: Layers) -> bool {
        let walls = self.walls(layers);
        let position = point(position);
        position.is_finite() && walls.overlaps(&walls.thickened(hitbox).at(position))
    }

    #[inline(always)]
    pub(super) fn walls(&self, layers: Layers) -> Walls<'_> {
        let far = self.origin.abs()
            + Vec2::new(self.size[0] as f32, self.size[1] as f32) * self.tile_size;
        Walls { map: self, layers, slop: far.max_element() * 4e-7 }
    }
}

impl Walls<'_> {
    /// A bit for `tile` and for each of at least [`RUN`] tiles from it rightwards, set where they are solid.
    #[inline(always)]
    pub fn run(self, tile: [i32; 2]) -> u64 {
        let masks = self.map.masks.iter().filter(|(layers, _)| layers.intersects(self.layers));
        masks.fold(0, |run, (_, mask)| run | mask.run(tile))
    }

    #[inline(always)]
    pub fn is_solid(self, tile: [i32; 2]) -> bool {
        self.map.contains(tile) && self.run(tile) & 1 != 0
    }

    /// Calls `visit` with the solid tiles from `first` to `last`, which may be off the map.
    #[inline(always)]
    pub fn for_each_between(
        self,
        first: [i32; 2],
        last: [i32; 2],
        mut visit: impl FnMut([i32; 2]),
    ) {
        let right = last[0].min(self.map.size[0] - 1);
        for y in first[1].max(0)..last[1].min(self.map.size[1] - 1) + 1 {
            let mut x = first[0].max(0);
            while x <= right {
                let mut run = self.run([x, y]) & ((2 << (right - x).min(RUN - 1)) - 1);
                while run != 0 {
                    visit([x + run.trailing_zeros() as i32, y]);
                    run &= run - 1;
                }
                x += RUN;
            }
        }
    }

    /// Calls `visit` with the solid tiles that touch a box, and perhaps some within the slop of it.
    #[inline]
    pub fn for_each_in(self, min: DVec2, max: DVec2, visit: impl FnMut([i32; 2])) {
        let (first, last) =
            (self.tile_at(min - f64::from(self.slop)), self.tile_at(max + f64::from(self.slop)));
        Counter::TilesVisited
            .add((last[0] - first[0] + 1) as usize * (last[1] - first[1] + 1) as usize);
        self.for_each_between(first, last, visit);
    }

    /// The tile under `position`, clamped to the ring of tiles just outside the map.
    #[inline]
    pub fn tile_at(self, position: DVec2) -> [i32; 2] {
        let tiles = (position - self.map.origin.as_dvec2()) / self.map.tile_size.as_dvec2();
        let along =
            |axis: usize| ((tiles[axis] + 1.0) as i32).clamp(0, self.map.size[axis] + 1) - 1;
        [along(0), along(1)]
    }

    #[inline]
    pub fn solid_of(self, [x, y]: [i32; 2]) -> RoundedBox {
        let size = self.map.tile_size.as_dvec2();
        let center = self.map.origin.as_dvec2() + (DVec2::new(x.into(), y.into()) + 0.5) * size;
        RoundedBox { center, half: size / 2.0, axis: DVec2::X, radius: 0.0 }
    }

    /// Gives a little width to a point or a line, which would otherwise fit along the seam between two tiles.
    #[inline]
    pub fn thickened(self, hitbox: Hitbox) -> Hitbox {
        let least = 4.0 * self.slop;
        if hitbox.half.min_element() + hitbox.radius < least {
            Hitbox { radius: least, ..hitbox }
        } else {
            hitbox
        }
    }

    pub fn overlaps(self, body: &RoundedBox) -> bool {
        self.overlapped(body).is_some()
    }

    /// The first wall that `body` is in.
    pub fn overlapped(self, body: &RoundedBox) -> Option<[i32; 2]> {
        let mut first = None;
        self.for_each_in(body.center - body.extent(), body.center + body.extent(), |tile| {
            first = first.or_else(|| {
                (self.solid_of(tile).separation(body).0 < -f64::from(self.slop)).then_some(tile)
            });
        });
        first
    }

    /// The first wall that `body` meets by time `end`, where it covers `motion` in each unit of time.
    pub fn first_touch(
        self,
        body: &RoundedBox,
        motion: DVec2,
        end: f64,
        edges: Edges,
    ) -> Option<Touch> {
        // Clip the sweep to the times at which the body is over the map.
        let tile_size = self.map.tile_size.as_dvec2();
        let half = DVec2::from(self.map.size.map(f64::from)) * tile_size / 2.0;
        let extent = body.extent() + f64::from(self.slop);
        let over = sweep::through_box(
            body.center - (self.map.origin.as_dvec2() + half),
            motion,
            half + extent,
        )?;
        let span = if motion == DVec2::ZERO { 0.0 } else { over.end.min(end) - over.start };
        if span < 0.0 {
            return None;
        }
        // Cut it into pieces, and test the walls in the box round each piece in turn. A large body takes long
        // pieces, since each costs its whole area.
        let length = (motion * span).abs() / (tile_size * PIECE).max(extent);
        let pieces = (length.max_element() as u32).min(TileMap::MAX_SIDE) + 1;
        let mut first: Option<Touch> = None;
        for piece in 0..pieces {
            let times = [piece, piece + 1]
                .map(|piece| over.start + span * f64::from(piece) / f64::from(pieces));
            let [from, to] = times.map(|time| body.center + motion * time);
            self.for_each_in(from.min(to) - extent, from.max(to) + extent, |tile| {
                let solid = self.solid_of(tile);
                let latest = first.map_or(end, |first| first.time);
                // A cheap test of boxes comes before the exact one. Of two touches at one time the first found
                // stays, unless it has no normal.
                if sweep::through_box(body.center - solid.center, motion, solid.half + extent)
                    .is_some_and(|near| near.start <= latest)
                    && let Some(touch) = self.touch(tile, body, motion, edges)
                    && (touch.time < latest
                        || touch.time == latest
                            && first.map_or(edges == Edges::Included, |first| {
                                first.normal == DVec2::ZERO
                            }))
                {
                    first = Some(touch);
                }
            });
            if first.is_some_and(|first| first.time <= times[1]) {
                break;
            }
        }
        first
    }

    /// Where `body` meets one tile. Without edges, a touch counts only if the body is moving into the wall.
    fn touch(
        self,
        tile: [i32; 2],
        body: &RoundedBox,
        motion: DVec2,
        edges: Edges,
    ) -> Option<Touch> {
        let solid = self.solid_of(tile);
        let impact = match edges {
            Edges::Included => sweep::impact(body, motion, &solid),
            Edges::Excluded => sweep::penetration(body, motion, &solid),
        }?;
        let normal =
            self.exposed(tile, impact.normal, body.center + motion * impact.time - solid.center);
        let goes_in = normal.dot(motion) < -1e-6 * motion.length();

        (edges == Edges::Included || goes_in).then_some(Touch { tile, time: impact.time, normal })
    }

    /// `normal`, without any part that points into the next tile of the wall. Such a part would make a body catch on a
    /// seam. If nothing is left, the normal is taken along the other axis, on the side that the body is `apart`.
    fn exposed(self, tile: [i32; 2], normal: DVec2, apart: DVec2) -> DVec2 {
        let if_open = |way: DVec2| {
            DVec2::from([0, 1].map(|axis| {
                let mut next = tile;
                next[axis] += if way[axis] < 0.0 { -1 } else { 1 };
                if self.is_solid(next) { 0.0 } else { way[axis] }
            }))
        };
        match if_open(normal) {
            kept if kept == normal => normal,
            DVec2::ZERO => {
                let across = DVec2::select(normal.cmpeq(DVec2::ZERO), apart, DVec2::ZERO);
                if_open(across).normalize_or_zero()
            }
            kept => kept.normalize_or_zero(),
        }
    }
}
