//! serde for the plain values, so that they can be columns and resources.
//!
//! Each goes by way of a tuple, which is part of the save format. Inside a game's own column the format's
//! version is out of reach, so those that may grow start with a revision of their own.

use super::purpose::Purpose;
use crate::clock::Clock;
use crate::geom::{Bounds, Hitbox, Layers};
use crate::sprite::{Sprite, Tile};
use crate::table::Id;
use crate::tiles::{FlowField, FlowFields, FlowParts, FlowsParts, MapParts, TileMap};
use glam::Vec2;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Gives every NaN the same bits, since processors differ in those of the NaNs that they produce.
pub fn tidy<const N: usize>(values: [f32; N]) -> [f32; N] {
    values.map(|value| if value.is_nan() { f32::from_bits(0x7fc0_0000) } else { value })
}

/// Implements serde for a type by converting it to and from a tuple. `from` gives `None` for a tuple that no value has.
macro_rules! by_way_of {
    ($type:ident $(<$row:ident>)? as $tuple:ty: |$value:pat_param| $into:expr, |$parts:pat_param| $from:expr) => {
        impl<$($row)?> Serialize for $type<$($row)?> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let $value = self;
                <$tuple>::serialize(&$into, serializer)
            }
        }

        impl<'de, $($row)?> Deserialize<'de> for $type<$($row)?> {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let $parts = <$tuple>::deserialize(deserializer)?;
                $from.ok_or_else(|| de::Error::custom(concat!("impossible ", stringify!($type))))
            }
        }
    };
}

by_way_of!(Id<R> as u64: |id| id.to_bits(), |bits| Id::from_bits(bits));
by_way_of!(Layers as u32: |layers| layers.to_bits(), |bits| Some(Layers::from_bits(bits)));
by_way_of!(Bounds as (Vec2, Vec2): |bounds| (bounds.min, bounds.max), |(min, max)| Some(Bounds { min, max }));
by_way_of!(FlowField as (u8, FlowParts):
    |field| (0, field.to_parts()),
    |(revision, parts)| (revision == 0).then(|| FlowField::from_parts(parts, Purpose::current() != Purpose::Checking)).flatten()
);
by_way_of!(FlowFields as (u8, FlowsParts):
    |fields| (0, fields.to_parts()),
    |(revision, parts)| (revision == 0).then(|| FlowFields::from_parts(parts, Purpose::current() != Purpose::Checking)).flatten()
);
by_way_of!(Tile as (u32, [bool; 3]): |tile| (tile.index(), tile.flips()), |(index, flips)| Some(Tile::new(index).with_flips(flips)));
by_way_of!(Clock as (u8, (u64, f64, f32, bool, u32)):
    |clock| (0, clock.to_parts()),
    |(revision, parts)| Clock::from_parts(parts).filter(|_| revision == 0)
);

impl Serialize for TileMap {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match Purpose::current() {
            Purpose::Hashing => self.summary().serialize(serializer),
            _ => ((self.split() - 1) as u8, self.to_parts()).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for TileMap {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (more_splits, parts) = <(u8, MapParts)>::deserialize(deserializer)?;
        let map =
            Self::from_parts(parts).and_then(|map| map.with_split(u32::from(more_splits) + 1));
        map.ok_or_else(|| de::Error::custom("impossible TileMap"))
    }
}

/// This is revision 1. Revision 0 had only the size, of a centred circle or an upright box.
impl Serialize for Hitbox {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { half, radius, offset, axis } = *self;
        (1_u8, ([half.x, half.y, radius], offset, axis)).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Hitbox {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_tuple(2, HitboxVisitor)
    }
}

struct HitboxVisitor;

impl<'de> de::Visitor<'de> for HitboxVisitor {
    type Value = Hitbox;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a hitbox")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut parts: A) -> Result<Hitbox, A::Error> {
        let hitbox = match parts.next_element::<u8>()? {
            Some(0) => parts.next_element()?.map(|[x, y, radius]: [f32; 3]| {
                if radius > 0.0 { Hitbox::circle(radius) } else { Hitbox::rect(2.0 * x, 2.0 * y) }
            }),
            Some(1) => parts.next_element()?.and_then(
                |([x, y, radius], offset, axis): ([f32; 3], _, _)| {
                    Hitbox::from_parts(Vec2::new(x, y), radius, offset, axis)
                },
            ),
            _ => None,
        };
        hitbox.ok_or_else(|| de::Error::custom("impossible Hitbox"))
    }
}

/// This is revision 2. Revision 1 had no `height`, and revision 0 no `data` either.
impl Serialize for Sprite {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { tint, flash, scale, rotation, lean, speed, phase, depth, variant, data, height } =
            *self;
        let (floats, depth) = (
            tidy([scale.x, scale.y, rotation, lean, speed, phase]),
            depth.map(|depth| tidy([depth])),
        );
        (2_u8, tint, flash, floats, depth, (variant, data, tidy([height]))).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Sprite {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_tuple(6, SpriteVisitor)
    }
}

struct SpriteVisitor;

impl<'de> de::Visitor<'de> for SpriteVisitor {
    type Value = Sprite;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a sprite")
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut parts: A) -> Result<Sprite, A::Error> {
        let impossible = || de::Error::custom("impossible Sprite");
        macro_rules! next {
            () => {
                parts.next_element()?.ok_or_else(impossible)?
            };
        }
        let (revision, tint, flash): (u8, _, _) = (next!(), next!(), next!());
        let ([x, y, rotation, lean, speed, phase], depth): ([f32; 6], Option<[f32; 1]>) =
            (next!(), next!());
        let (variant, data, [height]) = match revision {
            0 => (next!(), [0; 3], [0.0]),
            1 => {
                let (variant, data) = next!();
                (variant, data, [0.0])
            }
            2 => next!(),
            _ => return Err(impossible()),
        };
        let (scale, depth) = (Vec2::new(x, y), depth.map(|[depth]| depth));
        Ok(Sprite {
            tint,
            flash,
            scale,
            rotation,
            lean,
            speed,
            phase,
            depth,
            variant,
            data,
            height,
        })
    }
}
