//! The battle, with both armies commanding themselves.

use crate::allocator::measure;
use crate::battle::{self, FEET, Game, Gate, RADIUS, Soldier, art, rules};
use crate::common::{at_every_vector_level, on_threads};
use crate::determinism::pinned;
use sward::{Handle, Level, Save, prelude::*};

fn new(count: u32, seed: u64) -> Game {
    let level: Handle<Level> = art::embedded().get(art::LEVEL).unwrap();
    let mut game = battle::new(&level, count, seed, true).unwrap();
    art::Art::dress(&mut game, &level).unwrap();
    game
}

fn play(game: &mut Game, ticks: usize) -> [usize; 2] {
    let mut schedule = rules::schedule();
    (0..ticks).for_each(|_| schedule.run(game).unwrap());
    battle::strengths(game.get().unwrap())
}

#[test]
fn pinned_and_out_of_the_walls() {
    let mut game = new(1000, 1);
    assert!(play(&mut game, 1500).iter().all(|left| (1..1000).contains(left)));
    let (walls, soldiers): (&TileMap, &Field<Soldier>) = (game.get().unwrap(), game.get().unwrap());
    assert!(soldiers.query(..).positions().all(|at| !walls.overlaps(
        at,
        Hitbox::circle(RADIUS - 0.01),
        FEET
    )));
    assert!(game.get::<Gate>().unwrap().health < 1.0);
    assert_eq!(game.state_hash().unwrap(), pinned("battle"));
}

#[test]
fn it_is_the_same_on_any_vectors() {
    at_every_vector_level(&["battle_game::pinned_"]);
}

/// `SWARD_BATTLES=400` runs the long form.
#[test]
fn mirror_image_armies_win_equally_often() {
    let battles = std::env::var("SWARD_BATTLES").map_or(16, |count| count.parse().unwrap());
    let mut wins = [0.0_f32; 2];
    for seed in 0..battles {
        let mut game = new(120, seed);
        let ends = (0..100).map(|_| play(&mut game, 120)).find(|left| left.contains(&0));
        let [red, blue] = ends.unwrap_or_else(|| panic!("battle {seed} has no end"));
        wins[usize::from(blue > red)] += f32::from(red != blue);
    }
    println!("red and blue won {wins:?}");
    // A fair coin is within this in 99 trials of 100.
    assert!((wins[0] - wins[1]).abs() <= 2.6 * (battles as f32).sqrt(), "{wins:?}");
}

#[test]
fn a_save_or_a_rollback_changes_nothing_and_most_ticks_allocate_nothing() {
    on_threads(1, || {
        let mut game = new(600, 3);
        play(&mut game, 1400);
        let (snapshot, mut loaded) = (game.clone(), new(5, 9));
        loaded.load_bytes(&game.to_bytes().unwrap()).unwrap();
        play(&mut loaded, 120);
        let mut schedule = rules::schedule();
        let allocating = [(); 3].map(|()| {
            game.clone_from(&snapshot);
            (0..120)
                .filter(|_| measure(|| schedule.run(&mut game).unwrap()).1.allocations > 0)
                .count()
        });
        assert_eq!(game.state_hash().unwrap(), loaded.state_hash().unwrap());
        // A search takes memory when it begins and when it ends. In this time, two squads get orders in each of 20 ticks.
        assert!(allocating[2] <= 2 * 20, "{allocating:?}");
    });
}
