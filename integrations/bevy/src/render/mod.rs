//! Draws each camera's list among the items of Bevy's transparent 2D phase.
//!
//! ```text
//! Bevy's items, by z      z0       z1 z2        z3
//! the list, cut there   ----|--------|--|---------|----
//! one item for each part  0      1     (2)    3      4     (2 is empty, so z1 and z2 still batch)
//! ```

mod extract;
mod queue;

use bevy::core_pipeline::core_2d::Transparent2d;
use bevy::ecs::entity::EntityHashMap;
use bevy::prelude::*;
use bevy::render::render_phase::{DrawFunctions, sort_phase_system};
use bevy::render::render_resource::DefaultImageSamplerDescriptor;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::{Render, RenderApp, RenderStartup, RenderSystems};
use sward::DrawList;
use sward_wgpu::v29::{Renderer, View};

/// All that the plugin keeps in the render world.
#[derive(Resource)]
struct Gpu {
    renderer: Renderer,
    /// By the camera's entity in the main world.
    cameras: EntityHashMap<CameraState>,
    settings: crate::YSortSettings,
    /// False until the first extraction, and again after the device is lost.
    has_materials: bool,
}

/// A mark is the z of one of Bevy's items.
struct CameraState {
    list: DrawList<f32>,
    view: View<f32>,
    /// The z of each mesh in view. The opaque ones are in no sorted phase, but hide what is behind them.
    mesh_zs: Vec<f32>,
    /// The last that was logged, so as not to log it in every frame.
    error: Option<sward_wgpu::RenderError>,
}

pub(crate) fn register(app: &mut App) {
    let Some(render_app) = app.get_sub_app_mut(RenderApp) else { return };
    let Some(functions) = render_app.world().get_resource::<DrawFunctions<Transparent2d>>() else {
        return;
    };
    functions.write().add(queue::DrawPart);
    let queue = queue::queue_parts
        .in_set(RenderSystems::PhaseSort)
        .before(sort_phase_system::<Transparent2d>);
    render_app
        .add_systems(RenderStartup, start)
        .add_systems(
            ExtractSchedule,
            (extract::materials, extract::lists).run_if(resource_exists::<Gpu>),
        )
        .add_systems(Render, queue);
}

fn start(
    mut commands: Commands,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    sampler: Res<DefaultImageSamplerDescriptor>,
) {
    let mut renderer = Renderer::new(device.wgpu_device(), &queue);
    renderer.set_filter(sampler.0.mag_filter.into());
    commands.insert_resource(Gpu {
        renderer,
        cameras: default(),
        settings: default(),
        has_materials: false,
    });
}
