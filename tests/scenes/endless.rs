//! The meadow with no edge.

use crate::game::wilds::Wilds;
use crate::game::{Game, Tally, art, hero::Hero, hero::Input, rewind::Rewind};
use crate::meadow::{Grass, Tuft, land::Land};
use crate::{allocator, common, tour};
use sward::{Assets, Save, prelude::*};

fn endless(tufts: u32) -> Game {
    Game::endless(Land { seed: 1, tufts }, Assets::new(art::embedded())).unwrap()
}

#[test]
fn what_was_cut_and_burnt_has_grown_back_as_far_as_if_it_had_stayed_loaded() {
    let mut unfinished = 0;
    for away in [110, 150, 220, 300, 700] {
        let seen = [0.0, 5000.0].map(|jump| {
            let mut game = endless(0);
            game.world.get_mut::<Field<crate::game::creatures::Creature>>().unwrap().clear();
            // The fire has stopped spreading by then.
            tour(&mut game, 140);
            (0..130).for_each(|_| game.tick(Input::default()));
            for (jump, ticks) in [(jump, away), (-jump, 110)] {
                game.world.get_mut::<Hero>().unwrap().position.x += jump;
                (0..ticks).for_each(|_| game.tick(Input::default()));
                let parcels = game.get::<Wilds>().parcels.len();
                assert_eq!(parcels > 0, jump > 0.0 && away < 600, "{away}");
            }
            let grass = game.get::<Field<Tuft>>();
            let tuft = |id| {
                let state = grass.state(id).unwrap();
                let at = grass.position(id).unwrap() + Vec2::X * grass.origin()[0] as f32;
                (
                    at.to_array().map(|part| part as i32),
                    state as u8,
                    state.exit().map(|_| grass.age(id).unwrap().to_bits()),
                )
            };
            unfinished += grass.len() - grass.count(Grass::Idle);
            grass.query(..).ids().map(tuft).collect::<std::collections::BTreeSet<_>>()
        });
        assert!(seen[0] == seen[1] && seen[0].len() > 5000, "{away}");
    }
    assert!(unfinished > 200, "{unfinished}");
}

#[test]
fn a_save_and_a_rewind_across_a_shift_play_on_alike() {
    let (mut game, mut loaded, mut rewind) =
        (endless(0), crate::new_game(9, 10), Rewind::default());
    game.world.get_mut::<Hero>().unwrap().position.x = 3900.0;
    tour(&mut game, 100);
    let (save, before) = (game.world.to_bytes().unwrap(), game.world.state_hash().unwrap());
    loaded.load_with(|world| world.load_bytes(&save)).unwrap();
    for _ in 0..300 {
        rewind.record(&game, game.tour_input());
        [&mut game, &mut loaded].into_iter().for_each(|game| tour(game, 1));
    }
    assert_eq!(game.get::<Field<Tuft>>().origin(), [4096.0, 0.0]);
    assert_eq!(
        (game.json(0), game.scenery.props.len()),
        (loaded.json(0), loaded.scenery.props.len())
    );
    rewind.back(&mut game, 300);
    assert_eq!((game.world.state_hash().unwrap(), game.scenery.props.origin()), (before, [0.0; 2]));
}

#[test]
fn an_hours_walk_holds_its_memory_steady() {
    common::on_threads(1, || {
        let (mut game, mut list) = (endless(0), DrawList::new());
        let mut walk = |minutes: usize| {
            for _ in 0..minutes * 60 {
                tour(&mut game, 60);
                game.draw(&mut list, game.view(Vec2::new(1280.0, 720.0), 3.0, 1.0), 1.0);
                assert!(list.batch_count() > 0);
            }
        };
        let growth = [(); 6].map(|()| allocator::measure(|| walk(10)).1.bytes);
        println!("in each ten minutes the heap grew by {growth:?} bytes");
        // A buffer doubles at a new high-water mark, which comes ever more seldom. One leaked byte a tuft would be 500 KB each time.
        assert!(
            growth[1..].iter().sum::<isize>() < 500_000
                && growth[1..].iter().any(|&bytes| bytes < 4000)
        );
        let tally = game.get::<Tally>();
        assert!(
            game.get::<Wilds>().window.chunks_seen > 10_000
                && tally.cut > 10_000
                && tally.burnt > 10_000
        );
    });
}
