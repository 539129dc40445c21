//! Pinned hashes. They change only when a scene's rules do, and `.ci` holds the release builds and the
//! browser to the same values.

use crate::common::{at_every_vector_level, on_threads, scratch_folder};
use crate::{new_game, storm, tour};
use sward::{Field, Save};

pub fn pinned(name: &str) -> u64 {
    let line =
        include_str!("../fixtures/hashes.txt").lines().find_map(|line| line.strip_prefix(name));
    u64::from_str_radix(line.unwrap().trim(), 16).unwrap()
}

#[test]
fn pinned_grass_on_any_number_of_threads() {
    for threads in [1, 2, 8] {
        let hash = on_threads(threads, || {
            let mut game = new_game(1, 100_000);
            tour(&mut game, 600);
            game.hash()
        });
        assert_eq!(hash, pinned("grass"));
    }
}

#[test]
fn pinned_storm_on_any_number_of_threads() {
    for threads in [1, 2, 8] {
        let game = on_threads(threads, || {
            let mut game = storm::new(5000, 1);
            let mut schedule = storm::schedule();
            for _ in 0..600 {
                *game.get_mut().unwrap() = storm::autopilot(&game);
                schedule.run(&mut game).unwrap();
            }
            game
        });
        let (storm, live) = (
            game.get::<storm::Storm>().unwrap(),
            game.get::<Field<storm::Bullet>>().unwrap().len(),
        );
        assert_eq!((live, storm.spawned - storm.despawned), (5000, 5000));
        assert!(
            game.get::<storm::Score>().unwrap().kills > 0
                && game.get::<storm::Ship>().unwrap().hits_taken > 0
        );
        assert_eq!(game.state_hash().unwrap(), pinned("bullets"));
    }
}

#[test]
fn every_vector_level_gives_the_same_hashes() {
    at_every_vector_level(&["determinism::pinned_"]);
}

#[test]
fn a_save_half_way_changes_nothing() {
    let path = scratch_folder("half-way").join("save");
    let mut whole = new_game(1, 100_000);
    let mut resumed = new_game(9, 10);
    tour(&mut whole, 300);
    whole.save(&path).unwrap();
    resumed.load(&path).unwrap();
    [&mut whole, &mut resumed].into_iter().for_each(|game| tour(game, 300));
    assert_eq!(
        (resumed.hash(), resumed.world.state_hash().unwrap()),
        (pinned("grass"), whole.world.state_hash().unwrap())
    );
}
