//! The examples' scenes as whole games: their results, their determinism and their memory.

#[path = "../../examples/support/allocator.rs"]
mod allocator;
#[path = "../common/mod.rs"]
mod common;
mod determinism;
#[allow(dead_code)]
#[path = "../../examples/grass/game/mod.rs"]
mod game;
mod grass;
#[path = "../../examples/scenes/horde/mod.rs"]
mod horde;
mod horde_game;
#[path = "../../examples/scenes/meadow/mod.rs"]
mod meadow;
mod memory;
mod screens;
#[path = "../../examples/scenes/storm.rs"]
mod storm;
#[path = "../../examples/support/mod.rs"]
mod support;

fn new_game(seed: u64, tufts: u32) -> game::Game {
    game::Game::new(meadow::land::Land { seed, tufts }, sward::Assets::new(game::art::embedded()))
        .unwrap()
}

fn tour(game: &mut game::Game, ticks: usize) {
    (0..ticks).for_each(|_| game.tick(game.tour_input()));
}
