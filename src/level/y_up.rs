//! A level for a world in which y points up.

use super::properties::{Properties, Property};
use super::{contents::Level, object::ObjectShape};
use glam::Vec2;

impl Level {
    /// The same level with every y negated, for a game in which y points up, and a draw list [`with_y_up`](crate::DrawList::with_y_up).
    /// It hangs down from its top left at zero, and row 0 of its [`tile_map`](Self::tile_map) is the lowest. The cells of its tile
    /// layers and the collision shapes of its tiles still count down from the top, as in the editor.
    #[must_use]
    pub fn with_y_up(mut self) -> Self {
        if std::mem::replace(&mut self.is_y_up, true) {
            return self;
        }
        self.bounds = self.bounds.mirrored();
        self.map = self.map.clone().with_origin(self.map.bounds().mirrored().min);
        self.world_position.iter_mut().for_each(mirror);
        for neighbor in &mut self.neighbors {
            neighbor.bounds = neighbor.bounds.mirrored();
            mirror(&mut neighbor.offset);
        }
        self.properties.mirror();
        for layer in &mut self.layers {
            mirror(&mut layer.offset);
            layer
                .forget_pictures()
                .pictures
                .iter_mut()
                .for_each(|pictures| pictures.is_y_up = true);
            layer.values.iter_mut().for_each(|values| values.is_y_up = true);
            for object in &mut layer.objects {
                mirror(&mut object.position);
                object.rotation = 0.0 - object.rotation;
                object.anchor.y = 1.0 - object.anchor.y;
                object.properties.mirror();
                if let ObjectShape::Polygon(corners) | ObjectShape::Polyline(corners) =
                    &mut object.shape
                {
                    corners.iter_mut().for_each(mirror);
                }
            }
        }
        self
    }
}

fn mirror(point: &mut Vec2) {
    point.y = 0.0 - point.y;
}

impl Properties {
    fn mirror(&mut self) {
        self.values.values_mut().for_each(Property::mirror);
    }
}

impl Property {
    fn mirror(&mut self) {
        match self {
            Self::Point(point) => mirror(point),
            Self::List(items) => items.iter_mut().for_each(Self::mirror),
            Self::Class(members) => members.mirror(),
            _ => {}
        }
    }
}
