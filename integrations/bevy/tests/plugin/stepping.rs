use crate::reference::*;
use crate::stage::Stage;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_sward::prelude::*;
use std::time::Duration;

table! { struct Shot { velocity: Vec2 } enum Flight { Flying } }

fn fly(mut fields: Query<&mut Field2d<Shot>>, time: Res<Time>) {
    for mut shots in &mut fields {
        shots.select(..).integrate(Shot::velocity, time.delta_secs());
    }
}

/// Ticks of a quarter of a second.
fn play(app: &mut App, seconds: f32) {
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(0.125)));
    (0..(seconds * 8.0) as u32).for_each(|_| app.update());
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(0));
}

fn shot(app: &mut App) -> (Field2d<Shot>, Id<Shot>) {
    app.add_systems(FixedUpdate, fly).insert_resource(Time::<Fixed>::from_hz(4.0)).update();
    let mut shots = Field2d::<Shot>::new(16.0);
    shots
        .rules(Flight::Flying)
        .clip(block(4, 4, RED).with_anchor([0.5, 0.5]))
        .after(1.9, DespawnRow);
    let id = shots.spawn(Flight::Flying, Vec2::ZERO, Shot { velocity: vec2(80.0, 40.0) });
    (shots, id)
}

#[test]
fn a_server_steps_every_type_of_field_but_the_manual_ones() {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, SwardPlugin));
    crate::offscreen::start(&mut app);
    let (shots, id) = shot(&mut app);
    let things = || Field2d::<Thing>::new(16.0);
    let both = app.world_mut().spawn((shots, things())).id();
    let manual = app.world_mut().spawn((things(), ManualStep)).id();

    play(&mut app, 1.0);
    assert_eq!(
        app.world().get::<Field2d<Shot>>(both).unwrap().position(id),
        Some(vec2(80.0, 40.0))
    );
    play(&mut app, 1.0);
    assert_eq!(app.world().get::<Field2d<Shot>>(both).unwrap().position(id), None);
    assert_eq!(
        [both, manual].map(|entity| app.world().get::<Field2d<Thing>>(entity).unwrap().time()),
        [2.0, 0.0]
    );
}

#[test]
fn a_row_is_drawn_part_way_through_its_last_tick() {
    let mut stage = Stage::new();
    let (shots, id) = shot(&mut stage.app);
    let entity = stage.spawn(shots);
    play(&mut stage.app, 0.625);
    let world = stage.app.world();
    assert_eq!(
        world.get::<Field2d<Shot>>(entity).unwrap().drawn_position(id, world.resource()),
        Some(vec2(30.0, 15.0))
    );
    assert_eq!(stage.colors([[30, 15], [40, 20]]), [RED, BACKGROUND]);
    stage.insert(entity, ManualStep);
    assert_eq!(stage.colors([[30, 15], [40, 20]]), [BACKGROUND, RED]);
}

#[test]
fn messages_reach_update_once_each_however_many_ticks_a_frame_has() {
    #[derive(Resource, Default)]
    struct Seen(Vec<f32>);

    for ticks in [0.4, 5.0] {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, SwardPlugin, row_messages::<Shot>))
            .init_resource::<Seen>();
        app.add_systems(
            Update,
            |mut rows: MessageReader<RowExpired<Shot>>, mut seen: ResMut<Seen>| {
                seen.0.extend(rows.read().map(|row| row.position.x))
            },
        );
        let mut shots = Field2d::<Shot>::new(16.0);
        shots.rules(Flight::Flying).after(0.01, DespawnRow);
        app.world_mut().spawn(shots);
        app.add_systems(
            FixedUpdate,
            |mut shots: Single<&mut Field2d<Shot>>, mut count: Local<u8>| {
                *count += 1;
                shots.spawn(Flight::Flying, vec2(f32::from(*count), 0.0), Shot::default());
            },
        );
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(
            ticks / 64.0,
        )));
        (0..30).for_each(|_| app.update());
        let seen = &app.world().resource::<Seen>().0;
        assert!(
            seen.len() > 9 && seen.iter().zip(1..).all(|(&x, count)| x == count as f32),
            "{seen:?}"
        );
    }
}
