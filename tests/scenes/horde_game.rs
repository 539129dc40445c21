//! The horde, played by its autopilot.

use crate::allocator::measure;
use crate::common::{at_every_vector_level, on_threads};
use crate::determinism::pinned;
use crate::horde::measure::{discs, in_walls, spacing};
use crate::horde::{self, Autopilot, Game, Grass, Input, Player, Spawner, Tuft, art, rules};
use sward::{Handle, Level, Save, prelude::*};

fn new(enemies: u32, seed: u64) -> (Handle<Level>, Game, art::Art) {
    let level: Handle<Level> = art::embedded().get(art::LEVEL).unwrap();
    let mut game = horde::new(&level, enemies, seed, false).unwrap();
    let art = art::Art::dress(&mut game, &level).unwrap();
    (level, game, art)
}

/// Gives the inputs.
fn play(game: &mut Game, ticks: usize, mut check: impl FnMut(&Game)) -> Vec<Input> {
    let (mut schedule, mut autopilot) = (rules::schedule(), Autopilot::new(1));
    let tick = |_| {
        let input = autopilot.input(game).unwrap();
        *game.get_mut().unwrap() = input;
        schedule.run(game).unwrap();
        check(game);
        input
    };
    (0..ticks).map(tick).collect()
}

#[test]
fn pinned_and_out_of_the_walls_in_every_tick() {
    let mut game = new(5000, 1).1;
    play(&mut game, 600, |game| {
        assert_eq!(in_walls(discs(game.get().unwrap()), game.get().unwrap()), 0)
    });
    let (spawner, player) = (game.get::<Spawner>().unwrap(), game.get::<Player>().unwrap());
    assert!(spawner.killed > 0 && spawner.spawned - spawner.killed == 5000 && player.gems > 0);
    assert!(!game.get::<Field<Tuft>>().unwrap().query(Grass::Flat).is_empty());
    assert!(spacing(discs(game.get().unwrap())) > 0.8);
    assert_eq!(game.state_hash().unwrap(), pinned("horde"));
}

#[test]
fn a_large_horde_is_the_same_on_any_number_of_threads_and_any_vectors() {
    let hashes = [1, 3].map(|threads| {
        on_threads(threads, || {
            let mut game = new(80_000, 2).1;
            play(&mut game, 10, |_| {});
            game.state_hash().unwrap()
        })
    });
    assert_eq!(hashes[0], hashes[1]);
    at_every_vector_level(&["horde_game::pinned_"]);
}

/// The door opens at tick 500, so the walls and the routes change in what is played again.
#[test]
fn a_save_or_a_rollback_changes_nothing_and_a_steady_frame_allocates_nothing() {
    on_threads(1, || {
        let (level, mut game, art) = new(3000, 1);
        play(&mut game, 450, |_| {});
        let (snapshot, mut loaded) = (game.clone(), new(5, 9).1);
        loaded.load_bytes(&game.to_bytes().unwrap()).unwrap();
        let inputs = play(&mut game, 90, |_| {});
        let expected = game.state_hash().unwrap();
        play(&mut loaded, 90, |_| {});
        assert_eq!(loaded.state_hash().unwrap(), expected);

        let (mut schedule, mut list) = (rules::schedule(), DrawList::new());
        let mut replay = || {
            game.clone_from(&snapshot);
            let frame = |&input: &Input| {
                let run = || {
                    *game.get_mut().unwrap() = input;
                    schedule.run(&mut game).unwrap();
                    art.draw(&mut game, &level, &mut list, Vec2::new(640.0, 360.0), 0.5).unwrap();
                    assert!(list.commands().count() > 0);
                };
                measure(run).1.allocations
            };
            inputs.iter().map(frame).collect::<Vec<_>>()
        };
        // A snapshot keeps its routes and its walls, so the first search and the first edit after a rollback take new buffers.
        let allocations = [(); 4].map(|()| replay());
        assert!(
            allocations[3].iter().filter(|&&count| count > 0).count() <= 4,
            "{:?}",
            allocations[3]
        );
        assert_eq!(game.state_hash().unwrap(), expected);
    });
}
