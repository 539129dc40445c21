//! The examples' scenes as whole games: their results, their determinism and their memory.

mod battle_game;
#[path = "../common/mod.rs"]
mod common;
mod determinism;
mod endless;
mod grass;
#[cfg(feature = "macroquad")]
#[path = "../../examples/grass/hud.rs"]
#[allow(dead_code, reason = "the tests show only a part of it")]
mod grass_hud;
mod horde_game;
mod memory;
#[cfg(feature = "macroquad")]
mod screens;

#[path = "../../examples/shared"]
mod shared {
    pub mod allocator;
    pub mod battle;
    #[allow(dead_code, reason = "the tests play only a part of it")]
    pub mod game;
    pub mod horde;
    pub mod meadow;
    pub mod storm;
    pub mod support;
}

use shared::{allocator, battle, game, horde, meadow, storm, support};

fn new_game(seed: u64, tufts: u32) -> game::Game {
    game::Game::new(meadow::land::Land { seed, tufts }, sward::Assets::new(game::art::embedded()))
        .unwrap()
}

fn tour(game: &mut game::Game, ticks: usize) {
    (0..ticks).for_each(|_| game.tick(game.tour_input()));
}
