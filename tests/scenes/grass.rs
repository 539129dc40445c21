use crate::game::{Tally, hero::Input, rewind::Rewind};
use crate::meadow::{Grass, Tuft};
use crate::support::dice::Dice;
use crate::{allocator, new_game, tour};
use sward::{Save, prelude::*};

#[test]
fn the_tour_walks_cuts_and_burns_on_any_seed_and_objects_agree() {
    for (seed, tufts) in (0..40).zip([100, 1000, 5000, 20_000].into_iter().cycle()) {
        let mut bulk = new_game(seed, tufts);
        let mut objects = new_game(seed, tufts);
        objects.set_per_object(true);
        [&mut bulk, &mut objects].into_iter().for_each(|game| tour(game, 600));
        let tally = bulk.get::<Tally>();
        assert!(tally.rustled > 0 && tally.cut > 0 && tally.burnt > 0, "seed {seed}: {tally:?}");
        assert_eq!(bulk.json(0), objects.json(0));
    }
}

#[test]
fn swapping_implementations_live_changes_nothing() {
    let mut steady = new_game(2, 5000);
    let mut swapped = new_game(2, 5000);
    for _ in 0..40 {
        swapped.set_per_object(!swapped.is_per_object());
        [&mut steady, &mut swapped].into_iter().for_each(|game| tour(game, 29));
        assert_eq!(steady.json(0), swapped.json(0));
    }
}

#[test]
fn rewinding_reaches_each_earlier_tick() {
    let mut game = new_game(3, 2000);
    let mut rewind = Rewind::default();
    let mut hashes = Vec::new();
    for steps in [1, 7, 100, 90, 5, 1000] {
        for _ in 0..110 {
            hashes.push(game.world.state_hash().unwrap());
            rewind.record(&game, game.tour_input());
            tour(&mut game, 1);
        }
        rewind.back(&mut game, steps);
        let expected = hashes.drain(hashes.len().saturating_sub(steps as usize)..).next();
        assert_eq!(game.world.state_hash().ok(), expected);
    }
}

/// `SWARD_SOAK_TICKS` makes it longer.
#[test]
fn random_input_keeps_the_game_whole_and_its_memory_flat() {
    let ticks: usize =
        std::env::var("SWARD_SOAK_TICKS").map_or(20_000, |ticks| ticks.parse().unwrap());
    crate::common::on_threads(1, || {
        let mut game = new_game(4, 20_000);
        let mut dice = Dice(4);
        let mut list = DrawList::new();
        let mut input = Input::default();
        let mut half = || {
            for tick in 0..ticks / 2 {
                if dice.below(20) == 0 {
                    input = Input {
                        walk: dice.direction(),
                        aim: Some(dice.direction()),
                        swing: dice.below(2) == 0,
                        cast: dice.below(4) == 0,
                    };
                }
                game.tick(input);
                let view = game.view(Vec2::new(1280.0, 720.0), 3.0, 0.5);
                game.draw(&mut list, view, 0.5);
                assert!(list.commands().count() > 0);
                if tick % 2500 == 0 {
                    // A save checks every list as it loads, and gives a grid, timers and a draw list made afresh.
                    let grass = game.get::<Field<Tuft>>();
                    let mut fresh = game.get::<Field<Tuft>>().clone();
                    fresh.load_bytes(&grass.to_bytes().unwrap()).unwrap();
                    assert!(fresh == *grass && fresh.query(view).ids().eq(grass.query(view).ids()));
                    assert_eq!(
                        Grass::ALL.iter().map(|&state| grass.count(state)).sum::<usize>(),
                        20_000
                    );
                    let overdue = |id| {
                        grass.state(id).unwrap().exit().is_some_and(|exit| {
                            grass.age(id).unwrap() * 60.0 > f32::from(exit.0) - 0.5
                        })
                    };
                    assert!(!grass.query(..).ids().any(overdue));
                    let mut afresh = DrawList::new();
                    game.draw(&mut afresh, view, 0.5);
                    assert_eq!(
                        format!("{:?}", afresh.commands().collect::<Vec<_>>()),
                        format!("{:?}", list.commands().collect::<Vec<_>>())
                    );
                }
            }
        };
        let growth = [allocator::measure(&mut half).1.bytes, allocator::measure(&mut half).1.bytes];
        println!("the heap grew by {growth:?} bytes in the two halves");
        assert!(growth[1] < 300_000);
    });
}
