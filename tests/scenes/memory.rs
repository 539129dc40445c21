use crate::allocator::measure;
use crate::common::on_threads;
use crate::meadow::{Grass, Tuft};
use crate::{game, new_game, storm};
use sward::{Assets, Grid, Sheet, Work, prelude::*};

fn frames(game: &mut game::Game, list: &mut DrawList, count: usize) {
    for _ in 0..count {
        game.tick(game.tour_input());
        game.draw(list, game.view(Vec2::new(1280.0, 720.0), 2.0, 0.5), 0.5);
        assert!(list.commands().count() > 0);
        game.assets.drain();
    }
}

/// Buffers grow to their high-water marks, so the frames that are measured have been played before.
#[test]
fn a_steady_frame_and_a_rollback_allocate_nothing() {
    on_threads(1, || {
        let mut game = new_game(1, 100_000);
        let mut list = DrawList::new();
        frames(&mut game, &mut list, 100);
        let snapshot = game.world.clone();
        let mut replay = || {
            game.world.clone_from(&snapshot);
            frames(&mut game, &mut list, 601);
        };
        let allocations = [(); 4].map(|()| measure(&mut replay).1.allocations);
        assert!(allocations[0] > 0 && allocations[3] == 0, "{allocations:?}");
    });
}

/// A buffer that meets a new high-water mark doubles, so under input that never repeats, frames that
/// allocate die out.
#[test]
fn new_input_hardly_ever_allocates() {
    on_threads(1, || {
        let mut game = new_game(5, 20_000);
        let mut list = DrawList::new();
        let mut dice = crate::support::dice::Dice(5);
        let mut input = game::hero::Input::default();
        let mut frame = || {
            if dice.below(20) == 0 {
                input = game::hero::Input {
                    walk: dice.direction(),
                    aim: Some(dice.direction()),
                    swing: dice.below(2) == 0,
                    cast: dice.below(4) == 0,
                };
            }
            game.tick(input);
            game.draw(&mut list, game.view(Vec2::new(1280.0, 720.0), 3.0, 0.5), 0.5);
            assert!(list.commands().count() > 0);
        };
        let allocating =
            [(); 2].map(|()| (0..3000).filter(|_| measure(&mut frame).1.allocations > 0).count());
        assert!(allocating[0] > 0 && allocating[1] <= 10, "{allocating:?}");
    });
}

#[test]
fn a_steady_storm_allocates_nothing() {
    on_threads(1, || {
        let mut game = storm::new(20_000, 1);
        let mut schedule = storm::schedule();
        let mut list = DrawList::<()>::new();
        storm::dress(&mut game).unwrap();
        let snapshot = game.clone();
        let mut replay = || {
            game.clone_from(&snapshot);
            for _ in 0..301 {
                *game.get_mut().unwrap() = storm::autopilot(&game);
                schedule.run(&mut game).unwrap();
                list.begin(Bounds::centered([0.0, 0.0], [1280.0, 720.0]))
                    .interpolate(0.5)
                    .add(game.get::<Field<storm::Bullet>>().unwrap());
                assert_eq!(list.commands().count(), 1);
            }
        };
        assert_eq!([(); 4].map(|()| measure(&mut replay).1.allocations)[3], 0);
    });
}

#[test]
fn a_tuft_takes_at_most_100_bytes() {
    let bytes = on_threads(1, || {
        let mut game = None;
        let mut list = DrawList::new();
        measure(|| frames(game.insert(new_game(1, 1_000_000)), &mut list, 600));
        let grass = game.unwrap().world.into_resources().9;
        assert_eq!(grass.len(), 1_000_000);
        -measure(|| drop(grass)).1.bytes
    });
    println!("{} bytes per tuft", bytes as f64 / 1e6);
    assert!((40_000_000..=100_000_000).contains(&bytes), "{bytes}");
}

#[test]
fn memory_comes_back_after_a_burst() {
    let left_after = |survivors: fn(usize) -> bool, give_back: fn(&mut Field<Tuft>)| {
        let (field, usage) = measure(|| {
            let mut field = Field::new(16.0);
            let body = |row| Body::at([row as f32, 0.0]).with_sprite(Sprite::new().with_lean(1.0));
            field
                .spawn_many(Grass::Idle, (0..1_000_000).map(|row| (body(row), Tuft::default())))
                .move_by([0.0, 1.0]);
            field.select(..).each(|_, row| _ = (!survivors(row.id().row())).then(|| row.despawn()));
            field.step(0.1);
            give_back(&mut field);
            field
        });
        assert_eq!(field.query(Bounds::new([0.0, 1.0], [1e6, 1.0])).len(), 1000);
        usage.bytes
    };
    on_threads(1, || {
        assert!(left_after(|row| row < 1000, Field::shrink_to_fit) < 150_000);
        assert!(left_after(|row| row % 1000 == 999, |field| field.compact(|_, _| {})) < 150_000);
    });
}

/// Even the narrowest column has a byte for each row, so no smaller allocation can be the copy of one.
const ROWS: usize = 200_000;
/// More than the sixteenth that `spawn_many` leaves room for.
const MORE: usize = ROWS / 10;

#[test]
fn spawns_into_a_reserved_table_copy_no_column() {
    let largest_allocation = |reserved| {
        let mut table = Table::new();
        table.spawn_many(Grass::Idle, (0..ROWS).map(|_| Tuft::default()));
        table.reserve(reserved);
        let spawn = || (0..MORE).for_each(|_| _ = table.spawn(Grass::Cut, Tuft::default()));
        let usage = measure(spawn).1;
        assert_eq!(table.len(), ROWS + MORE);
        usage.largest
    };
    let [without, with] = [0, MORE].map(largest_allocation);
    assert!(with < ROWS && ROWS < without, "{with} bytes, and {without} with no room reserved");
}

#[test]
fn a_reserved_field_is_binned_and_its_spawns_copy_no_column() {
    let spot = |row: usize| [(row % 500) as f32 * 8.0, (row / 500) as f32 * 8.0];
    let costs = |reserves: bool| {
        let mut field = Field::new(16.0);
        field.spawn_many(Grass::Idle, (0..ROWS).map(|row| (spot(row), Tuft::default())));
        if reserves {
            field.reserve(MORE);
        }
        let query = || assert_eq!(field.query(Shape::circle([80.0, 80.0], 12.0)).len(), 9);
        let binned = Work::measure(query).rows_binned as usize;
        let spawn = |row| _ = field.spawn(Grass::Cut, spot(row), Tuft::default());
        (binned, measure(|| (ROWS..ROWS + MORE).for_each(spawn)).1.largest)
    };
    let [without, with] = on_threads(1, || [false, true].map(costs));
    assert!(without.0 == ROWS && without.1 > ROWS, "{without:?}");
    assert!(with.0 == 0 && with.1 < ROWS, "{with:?}");
}

#[test]
fn a_grid_takes_memory_for_its_entries_not_their_extent() {
    let (_grid, usage) = measure(|| {
        let mut grid = Grid::new(1.0);
        (0..1000)
            .for_each(|key| grid.insert(key, [key as f32 * 1e6, key as f32 * -1e6], Hitbox::POINT));
        grid.insert(1000, [0.0, 0.0], Hitbox::rect(1e6, 1e6));
        grid.rebin();
        grid
    });
    assert!(usage.bytes < 100_000, "{usage:?}");
}

#[test]
fn a_hit_in_the_asset_store_allocates_nothing() {
    let mut assets = Assets::new(game::art::embedded());
    assets.fetch::<Sheet>("./actors.json").unwrap();
    let usage = measure(|| {
        ["actors.json", ".\\actors.json"]
            .map(|name| (assets.get::<Sheet>(name).unwrap(), assets.drain()))
    })
    .1;
    assert_eq!((usage.allocations, assets.stats().hits), (0, 2));
}

#[test]
fn a_steady_crowd_in_many_fields_allocates_nothing() {
    table! {
        struct Walker { velocity: Vec2, center: Vec2, target: Option<Id<Walker>> }
        enum Gait { Walking }
    }
    on_threads(1, || {
        let mut dice = crate::support::dice::Dice(1);
        let clip = Clip::strip(&Texture::external(8, 2).unwrap(), 4, 0.1).unwrap();
        let arena = Bounds::centered([0.0, 0.0], [300.0, 300.0]);
        let mut field = |rows| {
            let mut field = Field::new(16.0);
            field.rules(Gait::Walking).clip(&clip);
            let mut walker = || {
                (
                    Body::at(dice.point(arena.min, arena.max))
                        .with_hitbox(Hitbox::circle(dice.between(1.0, 4.0))),
                    Walker { velocity: dice.direction() * 30.0, ..Walker::default() },
                )
            };
            field.spawn_many(Gait::Walking, (0..rows).map(|_| walker()));
            field
        };
        let (start, others): (_, Vec<_>) = (field(2000), (0..40).map(|_| field(30)).collect());
        let (mut crowd, mut list) = (start.clone(), DrawList::<()>::new());
        let mut replay = || {
            crowd.clone_from(&start);
            for _ in 0..20 {
                let mut all = crowd.select(..).find_nearest(&others[0], .., 90.0, Walker::target);
                all.neighborhood(9.0, ..).mean_offset(Walker::center);
                let all = all
                    .seek(Walker::velocity, others[0].positions_of(Walker::target), 2.0, 0.1)
                    .integrate(Walker::velocity, 0.1);
                all.separate(Crowding::new())
                    .keep_out_of(&others[1], ..)
                    .wrap(arena)
                    .face(Walker::velocity, Facing::Flip);
                crowd.contacts_within(.., .., |_, _, _| {});
                crowd.step(0.1);
                list.begin(arena).interpolate(0.5).add(&crowd);
                others.iter().for_each(|field| _ = list.add(field));
                assert_eq!(list.commands().count(), 1);
            }
        };
        assert_eq!([(); 4].map(|()| measure(&mut replay).1.allocations)[3], 0);
    });
}
