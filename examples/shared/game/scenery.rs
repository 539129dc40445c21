//! Turf and bare soil in the clearings, with rocks, mushrooms and trees. It follows from the land, so it is neither saved nor rewound.

use super::scene::GROUND;
use super::wilds::{self, Wilds};
use crate::meadow::land::{CHUNK_SIZE, Chunk, Land};
use crate::support::dice::Dice;
use std::collections::BTreeSet;
use sward::prelude::*;

table! {
    pub struct Prop {}
    pub enum Stand { Turf, Soil, Upright }
}

pub struct Scenery {
    pub props: Field<Prop>,
    /// Those of an endless meadow that it has.
    chunks: BTreeSet<Chunk>,
}

impl Scenery {
    /// For an endless meadow it is empty until it follows that.
    pub fn new(land: Land, wilds: &Wilds) -> Self {
        const SPACING: f32 = 17.0;
        let mut scenery = Self { props: Field::new(64.0), chunks: BTreeSet::new() };
        let (mut dice, bounds) = (Dice(land.seed), land.bounds());
        let side = if wilds.is_endless() { 0 } else { (bounds.size().x / SPACING) as u32 };
        for square in squares(side) {
            let at = (bounds.min + (square + dice.point(Vec2::ZERO, Vec2::ONE)) * SPACING).round();
            scenery.furnish(at, land.openness(at), &mut dice);
        }
        scenery
    }

    /// Takes on the origin and the chunks that the grass has.
    pub fn follow(&mut self, land: Land, wilds: &Wilds, origin: [f64; 2]) {
        const SPACING: f32 = 16.0;
        if origin != self.props.origin() {
            self.props
                .shift_origin([0, 1].map(|axis| (origin[axis] - self.props.origin()[axis]) as f32));
        }
        let differing: Vec<_> =
            self.chunks.symmetric_difference(&wilds.window.loaded).copied().collect();
        for chunk in differing {
            if self.chunks.remove(&chunk) {
                self.props.select(wilds::within(chunk, origin)).despawn();
                continue;
            }
            self.chunks.insert(chunk);
            let (mut dice, corner) = land.chunk(chunk);
            for square in squares((CHUNK_SIZE / SPACING) as u32) {
                let at = square * SPACING + (dice.point(Vec2::ZERO, Vec2::ONE) * SPACING).floor();
                self.furnish(
                    wilds::corner_of(chunk, origin) + at,
                    land.openness(corner + at),
                    &mut dice,
                );
            }
            // Only a step forgets which rows have come.
            self.props.step(0.0);
        }
    }

    fn furnish(&mut self, at: Vec2, openness: f32, dice: &mut Dice) {
        let sprite = Sprite::new().with_variant(dice.below(3) as u16);
        let mut place =
            |stand, sprite| self.props.spawn(stand, Body::at(at).with_sprite(sprite), Prop {});
        if openness > 0.0 {
            place(Stand::Turf, sprite.with_depth(GROUND / 2.0));
        }
        if openness > 0.075 {
            place(Stand::Soil, sprite.with_depth(GROUND / 4.0));
        }
        match dice.below(22) {
            0..3 if openness > 0.02 => _ = place(Stand::Upright, sprite),
            3 | 4 if (-0.03..0.05).contains(&openness) => {
                _ = place(Stand::Upright, sprite.with_variant(3 + sprite.variant % 2))
            }
            _ => {}
        }
    }
}

fn squares(side: u32) -> impl Iterator<Item = Vec2> {
    (0..side * side).map(move |index| Vec2::new((index % side) as f32, (index / side) as f32))
}
