//! The grass demo's meadow in Bevy: `cargo run --release --example meadow`.

mod offscreen;
mod play;

use bevy::camera::RenderTarget;
use bevy::prelude::*;
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::time::TimeUpdateStrategy;
use bevy_sward::prelude::*;
use meadow::{Tuft, bulk, land::Land};
use play::{Art, Game};
use support::cli::{self, RunFlags};
use sward_examples::{game::hero, meadow, support};

const USAGE: &str = "\
A meadow to walk in with the arrows or WASD, cut with Space and burn with F.

  --tufts N          how many tufts, up to 50,000,000 (100,000)
  --seed S           which meadow (1)
  --ticks T          follow a scripted tour for T ticks, then exit
  --headless         run the tour with no window (600 ticks, unless --ticks)
  --screenshot FILE  write a PNG of the tour's last frame
  --json             print the grass's hash after a headless tour";

/// Time stands still while the art loads and the picture is taken, so that a tour is the same on every run.
fn run_headless(mut app: App, flags: &RunFlags) -> cli::Result {
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(0));
    offscreen::start(&mut app);
    offscreen::update_until(&mut app, |world| {
        world.get_resource::<Art>().is_some_and(|art| art.has_loaded(world.resource()))
    });
    // No camera draws until the end, since it has no window.
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
    offscreen::update_until(&mut app, |world| world.resource::<Game>().is_over());
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(0));

    let world = app.world_mut();
    let target = offscreen::target(world, [1280, 720]);
    *world.query::<&mut RenderTarget>().single_mut(world)? = target.clone().into();
    let hash = bulk::hash(world.query::<&Field2d<Tuft>>().single(world)?);
    flags.write_screenshot(|| offscreen::screenshot(&mut app, &target))?;
    if flags.json {
        println!("{{\"hash\":\"{hash:016x}\"}}");
    }
    Ok(())
}

fn run_in_window(mut app: App, flags: RunFlags) {
    let leave = move |mut commands: Commands,
                      game: Res<Game>,
                      keys: Res<ButtonInput<KeyCode>>,
                      mut is_leaving: Local<bool>| {
        if (game.is_over() || keys.just_pressed(KeyCode::Escape))
            && !std::mem::replace(&mut *is_leaving, true)
        {
            let path = flags.screenshot.clone();
            commands.spawn(Screenshot::primary_window()).observe(
                move |taken: On<ScreenshotCaptured>, mut exit: MessageWriter<AppExit>| -> Result {
                    if let Some(path) = &path {
                        taken.image.clone().try_into_dynamic()?.to_rgb8().save(path)?;
                    }
                    exit.write(AppExit::Success);
                    Ok(())
                },
            );
        }
    };
    app.add_systems(Update, leave).run();
}

fn run() -> cli::Result {
    let mut tufts = 100_000;
    let flags = RunFlags::parse(USAGE, |flag, parser| {
        if flag == "tufts" {
            tufts = cli::number(parser, "--tufts", 0..=50_000_000)?;
        }
        Ok(flag == "tufts")
    })?;
    let tour = flags.ticks.or(flags.headless.then_some(600));
    let window = Window { title: "sward: meadow".into(), ..default() };
    let windowed = || {
        offscreen::default_plugins().set(WindowPlugin { primary_window: Some(window), ..default() })
    };
    let mut app = App::new();
    app.add_plugins((
        if flags.headless { offscreen::plugins() } else { windowed() },
        SwardPlugin,
        play::plugin,
    ))
    .insert_resource(Game::new(Land { seed: flags.seed, tufts }, tour));
    if flags.headless {
        return run_headless(app, &flags);
    }
    run_in_window(app, flags);
    Ok(())
}

fn main() {
    cli::or_exit(run());
}
