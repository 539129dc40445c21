//! y-sorted animated sprites, as rows and as Bevy's `Sprite` entities: `cargo bench --bench sprites`.
//!
//! It times `App::update`, which runs every schedule of both worlds and submits the frame. The wait
//! for the GPU is left out. With `--check` it only sees that both draw the same picture.

#[path = "../examples/meadow/offscreen.rs"]
mod offscreen;

use bevy::asset::RenderAssetUsages;
use bevy::camera::{RenderTarget, ScalingMode};
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use bevy::render::renderer::{RenderDevice, RenderGraph, RenderGraphSystems};
use bevy::render::{RenderApp, render_resource::PollType};
use bevy::sprite::Anchor;
use bevy::{log::LogPlugin, time::TimeUpdateStrategy};
use bevy_sward::prelude::*;
use std::time::{Duration, Instant};
use support::{cli, dice::Dice};
use sward_examples::support;

const FRAMES: u32 = 8;
/// Eight frames a second, and a whole number of ticks.
const FRAME_SECONDS: f32 = 0.125;
const SIDE: u32 = 16;
const TARGET: [u32; 2] = [640, 360];
const ROUNDS: usize = 15;

table! { struct Walker { velocity: Vec2 } enum Gait { Walking } }

#[derive(Component)]
struct Velocity(Vec2);

/// A head start in the animation, in seconds.
#[derive(Component)]
struct Phase(f32);

/// What the sprites stay within. All of it is in view.
#[derive(Resource, Clone, Copy)]
struct Land(Rect);

#[derive(Clone, Copy, PartialEq)]
enum Contestant {
    Sward,
    Bevy,
    /// No sprites: what Bevy takes for any frame.
    Empty,
}

/// A strip of diamonds, each in its own colour.
fn pixels() -> Vec<u8> {
    let pixel = |index: u32| {
        let (frame, x, y) = (index / SIDE % FRAMES, index % SIDE, index / SIDE / FRAMES);
        let is_inside = x.abs_diff(8) + y.abs_diff(8) < 8;
        [frame * 36, 255 - frame * 30, frame % 2 * 200, u32::from(is_inside) * 255]
            .map(|value| value as u8)
    };
    (0..SIDE * SIDE * FRAMES).flat_map(pixel).collect()
}

/// Each one's position, velocity and phase.
fn walkers(rows: usize, Land(land): Land) -> impl Iterator<Item = (Vec2, Vec2, f32)> {
    let mut dice = Dice(1);
    (0..rows).map(move |_| {
        let at = dice.point(land.min.to_array().into(), land.max.to_array().into()).to_bevy();
        (at, dice.direction().to_bevy() * 40.0, (dice.below(64) as f32 + 0.5) / 64.0)
    })
}

fn add_rows(app: &mut App, rows: usize, land: Land, is_moving: bool) {
    let texture = sward::Texture::new(SIDE * FRAMES, SIDE, pixels()).expect("the size is right");
    let mut field = Field2d::<Walker>::new(32.0);
    field
        .rules(Gait::Walking)
        .clip(Clip::strip(&texture, FRAMES, FRAME_SECONDS).expect("it divides"));
    let row = |(at, velocity, phase)| {
        (Body::at(at).with_sprite(RowSprite::new().with_phase(phase)), Walker { velocity })
    };
    field.spawn_many(Gait::Walking, walkers(rows, land).map(row));
    app.add_plugins(SwardPlugin).world_mut().spawn(field);
    if is_moving {
        app.add_systems(
            FixedUpdate,
            |mut field: Single<&mut Field2d<Walker>>, land: Res<Land>, time: Res<Time>| {
                let land = Bounds::new(land.0.min, land.0.max);
                field.select(..).integrate(Walker::velocity, time.delta_secs()).bounce(
                    land,
                    Walker::velocity,
                    1.0,
                );
            },
        );
    }
}

/// It sorts as it moves, touches a sprite only when its frame changes, and does not interpolate.
fn add_entities(app: &mut App, rows: usize, land: Land, is_moving: bool) {
    let size = Extent3d { width: SIDE * FRAMES, height: SIDE, depth_or_array_layers: 1 };
    let image = Image::new(
        size,
        TextureDimension::D2,
        pixels(),
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::all(),
    );
    let world = app.world_mut();
    let layout =
        world.add_asset(TextureAtlasLayout::from_grid(UVec2::splat(SIDE), FRAMES, 1, None, None));
    let sprite =
        Sprite::from_atlas_image(world.add_asset(image), TextureAtlas { layout, index: 0 });
    let mut walkers: Vec<_> = walkers(rows, land).collect();
    // Bevy sorts them in every frame, and does so soonest when they are in order.
    walkers.sort_by(|a, b| b.0.y.total_cmp(&a.0.y));
    world.spawn_batch(walkers.into_iter().map(move |(at, velocity, phase)| {
        let transform = Transform::from_translation(at.extend(-at.y * 0.001));
        // All are in view, so culling would be waste.
        let unculled = bevy::camera::visibility::NoFrustumCulling;
        (
            sprite.clone(),
            Anchor::BOTTOM_CENTER,
            transform,
            Velocity(velocity),
            Phase(phase),
            unculled,
        )
    }));
    app.add_systems(Update, animate);
    if is_moving {
        app.add_systems(FixedUpdate, walk);
    }
}

fn walk(mut walkers: Query<(&mut Transform, &mut Velocity)>, land: Res<Land>, time: Res<Time>) {
    let (Land(land), dt) = (*land, time.delta_secs());
    walkers.par_iter_mut().for_each(|(mut transform, mut velocity)| {
        let to = transform.translation.xy() + velocity.0 * dt;
        let held = to.clamp(land.min, land.max);
        if held != to {
            velocity.0 = Vec2::select(held.cmpne(to), -velocity.0, velocity.0);
        }
        transform.translation = held.extend(-held.y * 0.001);
    });
}

fn animate(mut sprites: Query<(&mut Sprite, &Phase)>, time: Res<Time<Fixed>>) {
    let now = time.elapsed_secs();
    sprites.par_iter_mut().for_each(|(mut sprite, phase)| {
        let index = ((now + phase.0) / FRAME_SECONDS) as usize % FRAMES as usize;
        if sprite.texture_atlas.as_ref().is_some_and(|atlas| atlas.index != index) {
            sprite.texture_atlas.iter_mut().for_each(|atlas| atlas.index = index);
        }
    });
}

fn stage(contestant: Contestant, rows: usize, is_moving: bool) -> (App, Handle<Image>) {
    // One sprite to 256 square units.
    let land = Land(Rect::from_center_size(
        Vec2::ZERO,
        vec2(16.0, 9.0) * (rows as f32 * 256.0 / 144.0).sqrt(),
    ));
    let mut app = App::new();
    app.add_plugins(offscreen::plugins().disable::<LogPlugin>())
        .insert_resource(land)
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    match contestant {
        Contestant::Sward => add_rows(&mut app, rows, land, is_moving),
        Contestant::Bevy => add_entities(&mut app, rows, land, is_moving),
        Contestant::Empty => {}
    }
    app.sub_app_mut(RenderApp)
        .init_resource::<Waited>()
        .add_systems(RenderGraph, wait_for_gpu.in_set(RenderGraphSystems::Finish));
    offscreen::start(&mut app);
    let target = offscreen::target(app.world_mut(), TARGET);
    let scaling_mode = ScalingMode::Fixed { width: land.0.width(), height: land.0.height() };
    let projection = Projection::from(OrthographicProjection {
        scaling_mode,
        ..OrthographicProjection::default_2d()
    });
    app.world_mut().spawn((Camera2d, Msaa::Off, projection, RenderTarget::from(target.clone())));
    (app, target)
}

/// How long the last frame waited for the GPU.
#[derive(Resource, Default)]
struct Waited(Duration);

/// Straight after the frame is submitted, since a software driver makes Bevy's next submission wait for it.
fn wait_for_gpu(device: Res<RenderDevice>, mut waited: ResMut<Waited>) {
    let start = Instant::now();
    device.poll(PollType::wait_indefinitely()).expect("the device finishes its work");
    waited.0 = start.elapsed();
}

fn frame(app: &mut App) -> u64 {
    let start = Instant::now();
    app.update();
    let time = start.elapsed() - app.sub_app(RenderApp).world().resource::<Waited>().0;
    offscreen::wait_for_gpu(app);
    time.as_nanos() as u64
}

/// The share of pixels that differ. Rows are interpolated, so they are stopped where they are for it.
fn difference([(rows, a), (entities, b), _]: &mut [(App, Handle<Image>); 3]) -> f64 {
    let field =
        rows.world_mut().query_filtered::<Entity, With<Field2d<Walker>>>().single(rows.world());
    rows.world_mut().entity_mut(field.expect("there is one")).insert(ManualStep);
    let [a, b] = [(rows, a), (entities, b)].map(|(app, target)| {
        offscreen::screenshot(app.insert_resource(TimeUpdateStrategy::FixedTimesteps(0)), target)
            .pixels
    });
    assert!(a.iter().filter(|&&pixel| pixel != a[0]).count() > a.len() / 5, "nothing was drawn");
    let differs = |(a, b): &(&[u8; 4], &[u8; 4])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 2);
    a.iter().zip(&b).filter(differs).count() as f64 / a.len() as f64
}

fn race(scene: &str, rows: usize, rounds: usize) -> cli::Result {
    let contestants = [Contestant::Sward, Contestant::Bevy, Contestant::Empty];
    let mut stages = contestants.map(|contestant| stage(contestant, rows, scene == "bevy-moving"));
    // A round is the median of eight frames, in which every sprite changes its picture once.
    let mut round = || {
        stages.each_mut().map(|(app, _)| support::times::median(&mut [(); 8].map(|()| frame(app))))
    };
    round();
    let times: Vec<_> = (0..rounds).map(|_| round()).collect();
    let differing = difference(&mut stages);
    if differing > 0.02 {
        return Err(format!("{scene}: {:.1}% of the pixels differ", differing * 100.0).into());
    }
    let median = |of: &dyn Fn(&[u64; 3]) -> u64| {
        support::times::median(&mut times.iter().map(of).collect::<Vec<_>>())
    };
    for (index, contestant) in ["sward", "bevy", "empty"].into_iter().enumerate() {
        let ns = median(&|round| round[index]);
        println!(
            "{{\"scene\":\"{scene}\",\"rows\":{rows},\"contestant\":\"{contestant}\",\"ns\":{ns}}}"
        );
    }
    let ratio = median(&|round| round[1] * 10 / round[0]) as f64 / 10.0;
    eprintln!(
        "{scene}: {ratio} times as fast as Bevy's sprites; {:.2}% of the pixels differ",
        differing * 100.0
    );
    Ok(())
}

fn run() -> cli::Result {
    use lexopt::Arg::{Long, Value};
    let (mut rows, mut rounds, mut scenes) = (100_000, ROUNDS, vec!["bevy-moving", "bevy-still"]);
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Long("bench") => {}
            Long("check") => (rows, rounds) = (1000, 1),
            Long("rows") => rows = cli::number(&mut parser, "--rows", 100..=10_000_000)?,
            Long("help") => cli::help("[bevy-moving | bevy-still] [--rows N] [--check]"),
            Value(name) if scenes.iter().any(|&scene| name == scene) => {
                scenes.retain(|&scene| name == scene)
            }
            other => return cli::unexpected(other),
        }
    }
    scenes.into_iter().try_for_each(|scene| race(scene, rows, rounds))
}

fn main() {
    cli::or_exit(run());
}
