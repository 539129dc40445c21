//! Ways for the game to play itself.

use super::{Enemy, Game, HERO_RADIUS, Input, Player};
use crate::support::cli::Result;
use crate::support::dice::{Dice, heading};
use sward::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tactic {
    /// From one spot near by to another, working the door now and then.
    Stroll,
    Stand,
    /// Always towards the side that has the most enemies.
    Charge,
    /// Into the spot near the start that has the most wall round it.
    Cover,
}

pub struct Autopilot {
    pub tactic: Tactic,
    routes: FlowField,
    dice: Dice,
    goal: Vec2,
}

impl Autopilot {
    pub fn new(seed: u64) -> Self {
        let routes = FlowField::new().with_clearance(HERO_RADIUS).with_range(700.0);
        Self { tactic: Tactic::Stroll, routes, dice: Dice(!seed), goal: Vec2::ZERO }
    }

    pub fn input(&mut self, game: &mut Game) -> Result<Input> {
        let (walls, enemies, player) = game.view::<(&TileMap, &Field<Enemy>, &Player)>()?;
        self.goal = match self.tactic {
            Tactic::Stroll if player.ticks % 240 == 0 => {
                player.position + self.dice.direction() * 160.0
            }
            Tactic::Stand => player.position,
            Tactic::Charge if player.ticks % 30 == 0 => {
                let spots = (0..8).map(|eighth| {
                    player.position + heading(eighth as f32 * std::f32::consts::FRAC_PI_4) * 120.0
                });
                spots
                    .max_by_key(|&spot| enemies.query(Shape::circle(spot, 60.0)).len())
                    .unwrap_or(self.goal)
            }
            Tactic::Cover if player.ticks == 0 => best_cover(walls, player.position),
            _ => self.goal,
        };
        self.routes.aim(walls, self.goal);
        let is_there = player.position.distance(self.goal) < 4.0;
        let steer = if is_there { Vec2::ZERO } else { self.routes.direction(player.position) };
        Ok(Input {
            steer,
            aim: Vec2::ZERO,
            uses_door: self.tactic == Tactic::Stroll && player.ticks % 500 == 499,
        })
    }
}

/// The open spot near `start` from which the fewest others can be seen.
fn best_cover(walls: &TileMap, start: Vec2) -> Vec2 {
    let open_round = |at: Vec2, side: f32| {
        let tiles = walls
            .tiles_in(Bounds::centered(at, [side; 2]))
            .filter(|&tile| walls.solid(tile) == Layers::NONE);
        tiles.map(|tile| walls.bounds_of(tile).center())
    };
    let exposure = |&at: &Vec2| {
        open_round(at, 100.0).filter(|&other| walls.is_in_sight(at, other, Layers::ALL)).count()
    };
    open_round(start, 500.0).min_by_key(exposure).unwrap_or(start)
}
