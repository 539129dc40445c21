//! The player, with a sword and fireballs.

use super::wilds::Wilds;
use crate::meadow::{DT, Touch, Tuft, land::Land};
use crate::support::dice::heading;
use serde::{Deserialize, Serialize};
use sward::{Bounds, Vec2};

const WALK_SPEED: f32 = 72.0;
const FIREBALL_SPEED: f32 = 170.0;
const FIREBALL_TICKS: u8 = 32;
pub const SWING_TICKS: u8 = 15;

/// All that the player does in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// At unit length, or zero.
    pub walk: Vec2,
    /// Where to attack, if not the way that the hero faces.
    pub aim: Option<Vec2>,
    pub swing: bool,
    pub cast: bool,
}

impl Input {
    /// Walks round the start, swinging and casting inwards, where there is grass on every seed.
    pub fn tour(tick: u64, hero: &Hero) -> Self {
        let beat = tick % 600;
        let goal = heading((tick % 1500) as f32 / 1500.0 * std::f32::consts::TAU * 3.0)
            * Vec2::new(62.0, 40.0);
        let walk = if goal.distance(hero.position) > 2.0 {
            (goal - hero.position).normalize()
        } else {
            Vec2::ZERO
        };
        let swing = beat.is_multiple_of(35) && !(150..385).contains(&beat) || beat == 593;
        let cast = matches!(beat, 200 | 470);
        let aim = if beat == 470 { Vec2::new(0.8, 0.45) } else { -hero.position };
        Self { walk, aim: Some(aim).filter(|_| cast), swing, cast }
    }

    /// Winds away to the south-east for ever, swinging and casting ahead.
    pub fn journey(tick: u64) -> Self {
        let bend = heading((tick % 1500) as f32 / 1500.0 * std::f32::consts::TAU).y;
        Self {
            walk: heading(0.5 + 0.6 * bend),
            aim: None,
            swing: tick.is_multiple_of(35),
            cast: tick % 270 == 100,
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Fireball {
    pub position: Vec2,
    pub velocity: Vec2,
    ticks_left: u8,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hero {
    pub position: Vec2,
    /// What the last tick added to the position.
    pub stride: Vec2,
    pub facing: Vec2,
    pub swing_ticks_left: u8,
    pub swing_facing: Vec2,
    cast_ticks_left: u8,
    /// One ends before the third is cast.
    fireballs: [Option<Fireball>; 2],
}

impl Hero {
    pub fn fireballs(&self) -> impl Iterator<Item = &Fireball> {
        self.fireballs.iter().flatten()
    }

    pub fn shift_origin(&mut self, by: Vec2) {
        self.position -= by;
        self.fireballs.iter_mut().flatten().for_each(|ball| ball.position -= by);
    }

    pub fn touches(&self) -> impl Iterator<Item = Touch> {
        let brush = Touch::Brush { at: self.position, radius: 9.0, leftwards: self.facing.x < 0.0 };
        let cut = Touch::Cut { at: self.position, facing: self.swing_facing };
        let flames = self.fireballs().map(|ball| match ball.ticks_left {
            0 => Touch::Ignite { at: ball.position, radius: 15.0, vigour: Tuft::BLAZE },
            _ => Touch::Ignite { at: ball.position, radius: 5.0, vigour: Tuft::BLAZE / 2 },
        });
        let own = [
            (self.stride != Vec2::ZERO).then_some(brush),
            (self.swing_ticks_left == SWING_TICKS - 3).then_some(cut),
        ];
        own.into_iter().flatten().chain(flames)
    }
}

pub fn act(hero: &mut Hero, input: &Input, land: &Land, wilds: &Wilds) {
    act_within(hero, input, wilds.bounds(land));
}

pub fn act_within(hero: &mut Hero, input: &Input, bounds: Bounds) {
    let from = hero.position;
    hero.position = (from + input.walk * WALK_SPEED * DT).clamp(bounds.min, bounds.max);
    hero.stride = hero.position - from;
    let aim = input.aim.and_then(Vec2::try_normalize).or(input.walk.try_normalize());
    hero.facing = aim.or(hero.facing.try_normalize()).unwrap_or(Vec2::X);

    hero.swing_ticks_left = hero.swing_ticks_left.saturating_sub(1);
    if input.swing && hero.swing_ticks_left == 0 {
        hero.swing_ticks_left = SWING_TICKS;
        hero.swing_facing = hero.facing;
    }

    hero.fireballs = hero.fireballs.map(|ball| ball.filter(|ball| ball.ticks_left > 0));
    for ball in hero.fireballs.iter_mut().flatten() {
        ball.position += ball.velocity * DT;
        ball.ticks_left -= 1;
    }
    hero.cast_ticks_left = hero.cast_ticks_left.saturating_sub(1);
    if input.cast && hero.cast_ticks_left == 0 {
        hero.cast_ticks_left = 24;
        let position = hero.position + hero.facing * 14.0;
        let velocity = hero.facing * FIREBALL_SPEED;
        hero.fireballs =
            [hero.fireballs[1], Some(Fireball { position, velocity, ticks_left: FIREBALL_TICKS })];
    }
}
