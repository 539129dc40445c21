//! Rabbits, sheep and foxes, which wander and keep away from fire.

use super::wilds::Wilds;
use crate::meadow::{DT, News, Touch, land::Land};
use crate::support::dice::Dice;
use sward::prelude::*;

/// By variant.
const SPEEDS: [f32; 3] = [42.0, 18.0, 34.0];

table! {
    pub struct Creature {
        velocity: Vec2,
        /// The seconds until it does something else.
        patience: f32,
    }
    pub enum Gait { Resting, Roaming }
}

/// A few round the start, and then one for each thousand tufts.
pub fn populate(land: Land, dice: &mut Dice) -> Field<Creature> {
    let mut creatures = Field::new(64.0);
    let all = land.bounds();
    let near =
        Bounds::new(all.min.max(Vec2::new(-170.0, -90.0)), all.max.min(Vec2::new(170.0, 90.0)));
    let herd = (0..6 + land.tufts / 1000).map(|index| {
        let area = if index < 6 { near } else { all };
        let body = Body::at(dice.point(area.min, area.max))
            .with_sprite(Sprite::new().with_variant((index % 3) as u16));
        (body, Creature { velocity: Vec2::ZERO, patience: dice.between(0.0, 3.0) })
    });
    creatures.spawn_many(Gait::Resting, herd);
    creatures
}

pub fn wander(
    creatures: &mut Field<Creature>,
    land: &Land,
    wilds: &Wilds,
    news: &News,
    dice: &mut Dice,
) {
    let set_off = |row: &mut sward::Cursor<Field<Creature>>, direction: Vec2| {
        row.switch(Gait::Roaming);
        row.sprite_mut().scale.x = direction.x.signum();
        direction * SPEEDS[usize::from(row.sprite().variant) % 3]
    };
    creatures.select(..).count_down(Creature::patience, DT).each(|creature, row| {
        *creature.patience = dice.between(1.0, 3.5);
        if row.state() == Gait::Roaming {
            row.switch(Gait::Resting);
        } else if wilds.bounds(land).contains(row.position()) {
            *creature.velocity = set_off(row, dice.direction());
        } else {
            *creature.velocity = set_off(row, -row.position().normalize_or_zero());
        }
    });
    if let Some(&(fire, _)) = news.lit.first() {
        creatures.select(Shape::circle(fire, 40.0)).each(|creature, row| {
            *creature.patience = 1.2;
            *creature.velocity = 2.0 * set_off(row, (row.position() - fire).normalize_or_zero());
        });
    }
    creatures.select(Gait::Roaming).integrate(Creature::velocity, DT);
    creatures.step(DT);
}

pub fn brush(creatures: &Field<Creature>, touches: &mut Vec<Touch>) {
    let roaming = creatures.query(Gait::Roaming);
    for (at, (_, creature)) in roaming.positions().zip(roaming.iter()) {
        touches.push(Touch::Brush { at, radius: 6.5, leftwards: creature.velocity.x < 0.0 });
    }
}
