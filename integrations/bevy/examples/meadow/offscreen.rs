//! Bevy with no window, stepped by hand: for screenshots, tests and the benchmark.
#![allow(dead_code, reason = "each program uses a part")]

use crate::support::picture::Picture;
use bevy::app::{PluginGroupBuilder, PluginsState, TerminalCtrlCHandlerPlugin};
use bevy::prelude::*;
use bevy::render::render_resource::{PollType, TextureFormat};
use bevy::render::view::screenshot::{Screenshot, ScreenshotCaptured};
use bevy::render::{
    RenderPlugin, pipelined_rendering::PipelinedRenderingPlugin, renderer::RenderDevice,
};
use bevy::window::ExitCondition;
use bevy::winit::WinitPlugin;

/// Bevy's plugins, for pixel art and with the repository's assets.
pub fn default_plugins() -> PluginGroupBuilder {
    let file_path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets").into();
    DefaultPlugins.set(ImagePlugin::default_nearest()).set(AssetPlugin { file_path, ..default() })
}

/// With these, a frame is wholly drawn by the update that made it.
pub fn plugins() -> PluginGroupBuilder {
    default_plugins()
        .set(WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<WinitPlugin>()
        .disable::<PipelinedRenderingPlugin>()
        .disable::<TerminalCtrlCHandlerPlugin>()
}

/// Does what `App::run` does before its first update.
pub fn start(app: &mut App) {
    while app.plugins_state() == PluginsState::Adding {
        bevy::tasks::tick_global_task_pools_on_main_thread();
    }
    app.finish();
    app.cleanup();
}

/// An image for a camera to draw into.
pub fn target(world: &mut World, [width, height]: [u32; 2]) -> Handle<Image> {
    world.add_asset(Image::new_target_texture(width, height, TextureFormat::Rgba8UnormSrgb, None))
}

pub fn wait_for_gpu(app: &App) {
    app.world()
        .resource::<RenderDevice>()
        .poll(PollType::wait_indefinitely())
        .expect("the device finishes its work");
}

/// Updates until `is_done`, and panics if that takes a minute.
pub fn update_until(app: &mut App, mut is_done: impl FnMut(&mut World) -> bool) {
    let start = std::time::Instant::now();
    while !is_done(app.world_mut()) {
        assert!(start.elapsed().as_secs() < 60, "Bevy did not get there in a minute");
        app.update();
        wait_for_gpu(app);
    }
}

/// Takes a few updates.
pub fn screenshot(app: &mut App, target: &Handle<Image>) -> Picture {
    #[derive(Resource)]
    struct Taken(Image);

    // Bevy's own shaders and images take some frames to reach the device.
    (0..4).for_each(|_| app.update());
    let keep = |taken: On<ScreenshotCaptured>, mut commands: Commands| {
        commands.insert_resource(Taken(taken.image.clone()))
    };
    app.world_mut().spawn(Screenshot::image(target.clone())).observe(keep);
    update_until(app, |world| world.contains_resource::<Taken>());
    let Taken(image) = app.world_mut().remove_resource().expect("it was waited for");
    let pixels = image.data.as_deref().unwrap_or_default().as_chunks().0.to_vec();
    Picture { width: image.width(), height: image.height(), pixels }
}
