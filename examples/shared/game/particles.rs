//! Clippings, embers and smoke.

use super::hero::Hero;
use crate::meadow::{DT, News};
use crate::support::dice::Dice;
use sward::prelude::*;

const GRAVITY: Vec2 = Vec2::new(0.0, 210.0);

table! {
    pub struct Particle { velocity: Vec2 }
    pub enum Matter { Clipping, Ember, Smoke }
}

pub fn field() -> Field<Particle> {
    let mut particles = Field::new(32.0);
    particles.rules(Matter::Clipping).after(0.6, Despawn);
    particles.rules(Matter::Ember).after(0.95, Despawn);
    particles.rules(Matter::Smoke).after(1.2, Despawn);
    particles
}

pub fn scatter(particles: &mut Field<Particle>, news: &News, hero: &Hero) {
    // Seeded by the place, so that the order of the news does not matter.
    let mut throw = |matter, count, from: Vec2, drift: Vec2, spread: f32| {
        let mut dice = Dice(u64::from(from.x.to_bits()) << 32 | u64::from(from.y.to_bits()));
        // It flies above the spot that it came from, so it keeps that spot's depth.
        let body =
            Body::at(from - Vec2::Y * 7.0).with_sprite(Sprite::new().with_depth(-from.y - 14.0));
        for _ in 0..count {
            particles.spawn(
                matter,
                body,
                Particle { velocity: drift + dice.direction() * dice.between(0.2, 1.0) * spread },
            );
        }
    };
    for &at in &news.cut {
        throw(
            Matter::Clipping,
            4,
            at,
            (at - hero.position).normalize_or_zero() * 30.0 - Vec2::Y * 62.0,
            34.0,
        );
    }
    for &(at, _) in &news.lit {
        throw(Matter::Ember, 2, at, Vec2::new(8.0, -30.0), 16.0);
        throw(Matter::Smoke, 1, at, Vec2::new(11.0, -24.0), 7.0);
    }
    for ball in hero.fireballs() {
        throw(Matter::Ember, 1, ball.position, Vec2::ZERO, 18.0);
    }
    particles.select(Matter::Clipping).column(Particle::velocity).add(GRAVITY * DT);
    particles.select(..).integrate(Particle::velocity, DT);
    particles.step(DT);
}
