//! Draws what the engine goes by: hitboxes, cells, walls and routes.

use crate::field::Field;
use crate::geom::{Bounds, Hitbox, Layers};
use crate::sprite::{Clip, DrawList, Sprite};
use crate::table::Row;
use crate::tiles::{FlowField, FlowFields, Guide, TileMap};
use glam::Vec2;
use std::f32::consts::FRAC_PI_2;

/// A view is taken to be this many lines wide, along its longer side.
const LINES_ACROSS: f32 = 1000.0;
/// Cells and arrows that would be closer together than this many lines are left out or thinned.
const LEAST_SPACING: f32 = 6.0;
/// The most cells or arrows along one side of the view, whatever the width of a line.
const MOST_ACROSS: f32 = 512.0;

const HITBOX: [u8; 4] = [90, 255, 120, 230];
const FOOTPRINT: [u8; 4] = [255, 220, 70, 230];
const SLEEPER: [u8; 4] = [90, 170, 255, 255];
const CELL: [u8; 4] = [255, 255, 255, 70];
const WALL: [u8; 4] = [255, 60, 60, 110];
const ROUTE: [u8; 4] = [255, 130, 255, 220];

/// Which parts [`DrawList::add_overlay`] draws. Start from [`ALL`](Self::ALL) or [`NONE`](Self::NONE), and set the members.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Overlay {
    /// A field's hitboxes, in green. A point is a dot.
    pub hitboxes: bool,
    /// The footprints of the rows that have one, in yellow.
    pub footprints: bool,
    /// A blue cross on each row that is asleep in a crowd.
    pub sleepers: bool,
    /// A field's grid, in white.
    pub cells: bool,
    /// The tiles of a map that are solid on any of these layers, in red.
    pub walls: Layers,
    /// The way that routes lead from each tile, in pink, with a cross on each goal.
    pub routes: bool,
    /// The width of a line in world units. With `None` it is a thousandth of the view.
    pub line: Option<f32>,
}

impl Overlay {
    /// Every part.
    pub const ALL: Self = Self {
        hitboxes: true,
        footprints: true,
        sleepers: true,
        cells: true,
        walls: Layers::ALL,
        routes: true,
        line: None,
    };
    /// No part.
    pub const NONE: Self = Self {
        hitboxes: false,
        footprints: false,
        sleepers: false,
        cells: false,
        walls: Layers::NONE,
        routes: false,
        line: None,
    };
}

/// What an overlay can show: a reference to a [`Field`], a [`TileMap`], a [`FlowField`] or [`FlowFields`], or a tuple of up to six. This
/// trait is sealed.
pub trait Outlined: Outline {}

impl<T: Outline> Outlined for T {}

pub(crate) trait Outline {
    fn outline(self, pen: &mut Pen);
}

/// Draws boxes and lines in a view.
pub(crate) struct Pen<'a> {
    parts: Overlay,
    view: Bounds,
    line: f32,
    /// It adds one white pixel that has its top left at a place.
    add: &'a mut dyn FnMut(Vec2, Sprite),
    /// The sign of y down the screen.
    down: f32,
}

impl Pen<'_> {
    /// A box whose first edge runs along `across` from `corner`, and whose second is `width` long, to the left of that if y is up.
    fn quad(&mut self, corner: Vec2, across: Vec2, width: f32, color: [u8; 4]) {
        let sprite = Sprite::new()
            .with_scale([across.length(), width * self.down])
            .with_rotation(libm::atan2f(across.y, across.x));
        (self.add)(corner, sprite.with_tint(color).with_depth(f32::MIN));
    }

    fn fill(&mut self, area: Bounds, color: [u8; 4]) {
        self.quad(area.min, Vec2::X * area.size().x, area.size().y, color);
    }

    fn stroke(&mut self, from: Vec2, to: Vec2, color: [u8; 4]) {
        if let Some(along) = (to - from).try_normalize() {
            self.quad(from - along.perp() * self.line / 2.0, to - from, self.line, color);
        }
    }

    fn cross(&mut self, center: Vec2, arm: f32, color: [u8; 4]) {
        [Vec2::splat(arm), Vec2::new(arm, -arm)]
            .into_iter()
            .for_each(|arm| self.stroke(center - arm, center + arm, color));
    }

    /// The four rounded corners in turn, each joined to the next.
    fn hitbox(&mut self, position: Vec2, hitbox: Hitbox, color: [u8; 4]) {
        let Hitbox { half, radius, offset, axis } = hitbox;
        if half.max_element() + radius < 1.5 * self.line {
            return self
                .fill(Bounds::centered(position + offset, Vec2::splat(2.0 * self.line)), color);
        }
        // With this many steps to a corner, an arc strays from its circle by about half a line at most.
        let steps = if radius > 0.0 {
            (0.8 * (radius / self.line).sqrt()).clamp(2.0, 16.0) as u32
        } else {
            0
        };
        let corner = |(quarter, signs): (u32, [f32; 2])| {
            (0..=steps).map(move |step| {
                let (sin, cos) =
                    libm::sincosf((quarter as f32 + step as f32 / steps.max(1) as f32) * FRAC_PI_2);
                position
                    + offset
                    + axis.rotate(half * Vec2::from(signs) + Vec2::new(cos, sin) * radius)
            })
        };
        let points =
            (0..).zip([[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]]).flat_map(corner);
        for (from, to) in points.clone().zip(points.cycle().skip(1)) {
            // Two corners of a circle meet at one point, give or take rounding.
            if from.distance(to) > 0.01 * self.line {
                self.stroke(from, to, color);
            }
        }
    }

    /// The multiples of `spacing` from `first` that are in view along one axis.
    fn multiples(
        &self,
        axis: usize,
        first: f32,
        spacing: f32,
    ) -> impl Iterator<Item = f32> + use<> {
        let [from, to] =
            [self.view.min[axis], self.view.max[axis]].map(|edge| (edge - first) / spacing);
        (0..=((to - from.ceil()).floor() as i32).min(MOST_ACROSS as i32))
            .map(move |index| first + (from.ceil() + index as f32) * spacing)
    }

    fn least_spacing(&self) -> f32 {
        (LEAST_SPACING * self.line).max(self.view.size().max_element() / MOST_ACROSS)
    }

    /// `route` is the number by which `guide` is asked.
    fn routes(&mut self, guide: &dyn Guide, route: usize) {
        let Some((map, _)) = guide.walls().filter(|_| self.parts.routes) else { return };
        let (tile, first) = (map.tile_size(), map.bounds_of([0, 0]).center());
        let spacing = tile * (3.0 * self.least_spacing() / tile).ceil();
        for y in self.multiples(1, first.y, spacing.y) {
            for at in self.multiples(0, first.x, spacing.x).map(|x| Vec2::new(x, y)) {
                if let Some(way) =
                    guide.heading(route, at).try_normalize().filter(|_| map.bounds().contains(at))
                {
                    let tip = at + way * 0.4 * spacing.min_element();
                    self.stroke(at, tip, ROUTE);
                    self.stroke(
                        tip,
                        tip + (way.perp() * 0.6 - way) * 0.15 * spacing.min_element(),
                        ROUTE,
                    );
                }
            }
        }
        guide.goals(route).iter().for_each(|&goal| self.cross(goal, 8.0 * self.line, ROUTE));
    }
}

impl<R: Row> Outline for &Field<R> {
    fn outline(self, pen: &mut Pen) {
        let (Overlay { hitboxes, footprints, sleepers, cells, .. }, view) = (pen.parts, pen.view);
        if cells && self.cell_size() >= pen.least_spacing() {
            for x in pen.multiples(0, 0.0, self.cell_size()) {
                pen.stroke(Vec2::new(x, view.min.y), Vec2::new(x, view.max.y), CELL);
            }
            for y in pen.multiples(1, 0.0, self.cell_size()) {
                pen.stroke(Vec2::new(view.min.x, y), Vec2::new(view.max.x, y), CELL);
            }
        }
        let mut rows = Vec::new();
        if hitboxes || footprints || sleepers {
            self.bodies.grid().close_to(view, 1, &mut rows);
        }
        rows.sort_unstable();
        for row in rows.into_iter().map(|row| row as usize) {
            let (position, outfit) = (self.bodies.positions()[row], self.bodies.outfit(row));
            if hitboxes {
                pen.hitbox(position, outfit.hitbox, HITBOX);
            }
            if let Some(footprint) = outfit.footprint.filter(|_| footprints) {
                pen.hitbox(position, footprint, FOOTPRINT);
            }
            if sleepers && self.bodies.walkers().asleep().contains(row) {
                pen.cross(position, 3.0 * pen.line, SLEEPER);
            }
        }
    }
}

impl Outline for &TileMap {
    /// Walls that lie side by side in a line are one box.
    fn outline(self, pen: &mut Pen) {
        let layers = pen.parts.walls;
        let mut walls = self
            .tiles_in(pen.view)
            .filter(|&tile| layers != Layers::NONE && self.solid(tile).intersects(layers))
            .peekable();
        while let Some(first) = walls.next() {
            let mut last = first;
            while let Some(next) = walls.next_if_eq(&[last[0] + 1, last[1]]) {
                last = next;
            }
            pen.fill(Bounds::new(self.bounds_of(first).min, self.bounds_of(last).max), WALL);
        }
    }
}

impl Outline for &FlowField {
    fn outline(self, pen: &mut Pen) {
        self.with_guide(|guide| pen.routes(guide, 0));
    }
}

impl Outline for &FlowFields {
    fn outline(self, pen: &mut Pen) {
        for route in self.aimed() {
            pen.routes(&self.guide(&[route]), 0);
        }
    }
}

macro_rules! tuples {
    ($($type:ident $index:tt)*) => {
        impl<$($type: Outline),*> Outline for ($($type,)*) {
            fn outline(self, pen: &mut Pen) {
                $(self.$index.outline(pen);)*
            }
        }
    };
}

tuples!(A 0 B 1);
tuples!(A 0 B 1 C 2);
tuples!(A 0 B 1 C 2 D 3);
tuples!(A 0 B 1 C 2 D 3 E 4);
tuples!(A 0 B 1 C 2 D 3 E 4 F 5);

impl<M> DrawList<M> {
    /// Draws what the engine goes by, in front of everything, as plain sprites in one batch: for finding faults. Rows are shown where they
    /// stand, with no interpolation. It costs a few sprites for each row, line of walls and tile in view, in every frame.
    ///
    /// ```
    /// use sward::{Overlay, prelude::*};
    /// # table! { struct Imp {} enum Life { Alive } }
    /// # let (imps, walls, routes) = (Field::<Imp>::new(16.0), TileMap::new([9, 9], [16.0, 16.0]), FlowField::new());
    /// # let (mut list, view) = (DrawList::<()>::new(), Bounds::new([0.0, 0.0], [99.0, 99.0]));
    /// list.begin(view).add(&imps).add_overlay((&imps, &walls, &routes), Overlay::ALL);
    /// ```
    #[doc(alias = "debug draw", alias = "gizmos")]
    pub fn add_overlay(&mut self, things: impl Outlined, parts: Overlay) -> &mut Self {
        let (view, down, pixel): (_, _, Clip) = (self.view(), self.down(), self.pixel());
        let line = parts
            .line
            .filter(|&line| line > 0.0 && line.is_finite())
            .unwrap_or(view.size().max_element() / LINES_ACROSS);
        if !view.is_empty() && view.size().is_finite() && line > 0.0 {
            let add = &mut |corner, sprite| _ = self.sprite(&pixel, 0.0, corner, sprite);
            things.outline(&mut Pen { parts, view, line, add, down });
        }
        self
    }
}
