//! Cuts each list at Bevy's items, and draws the parts between them.

use super::{CameraState, Gpu};
use crate::YSortSettings;
use bevy::camera::{CompositingSpace, Viewport};
use bevy::core_pipeline::core_2d::{CORE_2D_DEPTH_FORMAT, Transparent2d};
use bevy::ecs::entity::{EntityGeneration, EntityIndex};
use bevy::math::FloatOrd;
use bevy::prelude::*;
use bevy::render::camera::ExtractedCamera;
use bevy::render::render_phase::{
    Draw, DrawError, DrawFunctions, PhaseItemExtraIndex, TrackedRenderPass, ViewSortedRenderPhases,
};
use bevy::render::render_resource::{CachedRenderPipelineId, CompareFunction};
use bevy::render::view::ExtractedView;
use sward_wgpu::{ColorSpace, v29::Target};

pub(super) fn queue_parts(
    gpu: ResMut<Gpu>,
    mut phases: ResMut<ViewSortedRenderPhases<Transparent2d>>,
    functions: Res<DrawFunctions<Transparent2d>>,
    views: Query<(&ExtractedView, &ExtractedCamera, &Msaa)>,
    mut zs: Local<Vec<f32>>,
) {
    let Gpu { renderer, cameras, settings, .. } = gpu.into_inner();
    let draw_function = functions.read().id::<DrawPart>();
    for (view, camera, msaa) in &views {
        let key = &view.retained_view_entity;
        let (Some(state), Some(phase)) =
            (cameras.get_mut(&key.main_entity.id()), phases.get_mut(key))
        else {
            continue;
        };
        if !state.list.is_empty() {
            zs.clear();
            zs.extend(
                phase
                    .items
                    .values()
                    .map(|item| item.sort_key.0)
                    .chain(state.mesh_zs.iter().copied()),
            );
            mark(state, &mut zs, settings);
        }

        // Every part is drawn at z = 0, and given its depth by the viewport.
        let flat = Mat4::from_diagonal(vec4(1.0, 1.0, 0.0, 1.0)) * clip_from_world(view);
        let target = target(view, camera, *msaa);
        let error = renderer
            .prepare(&mut state.view, &mut state.list, flat.to_cols_array_2d(), target)
            .err();
        if let Some(new) = error.as_ref().filter(|_| error != state.error) {
            let is_shader = matches!(new, sward_wgpu::RenderError::Shader { .. });
            error!(
                "{new}{}",
                if is_shader {
                    "; its `MaterialHooks` failed to compile above, or is on no entity"
                } else {
                    ""
                }
            );
        }
        state.error = error;

        for part in state.view.parts() {
            phase.add_transient(Transparent2d {
                sort_key: FloatOrd(z_of_part(state.view.marks(), part, settings)),
                entity: (Entity::PLACEHOLDER, key_of_part(part).into()),
                pipeline: CachedRenderPipelineId::INVALID,
                draw_function,
                // The phase skips ahead by its length.
                batch_range: 0..1,
                extracted_index: usize::MAX,
                extra_index: PhaseItemExtraIndex::None,
                indexed: false,
            });
        }
    }
}

/// In rising order, which is how those with the same y come back.
fn mark(state: &mut CameraState, zs: &mut Vec<f32>, settings: &YSortSettings) {
    zs.retain(|z| z.is_finite());
    zs.sort_unstable_by(f32::total_cmp);
    zs.dedup();
    for &z in &*zs {
        state.list.mark(settings.y_at(z), z);
    }
}

/// Midway between its marks, which leaves the depth buffer the most to tell them apart by. If no
/// float lies between, the sort is stable and the part was added later.
fn z_of_part(marks: &[f32], part: usize, settings: &YSortSettings) -> f32 {
    match (part.checked_sub(1).map(|mark| marks[mark]), marks.get(part).copied()) {
        (Some(behind), Some(ahead)) => behind.midpoint(ahead).min(ahead.next_down()),
        (Some(behind), None) => behind + 1.0,
        (None, Some(ahead)) => (ahead - 1.0).min(ahead.next_down()),
        (None, None) => settings.z_at(0.0),
    }
}

/// Each item needs an entity of its own. One of the last generation is taken for no real mesh.
fn key_of_part(part: usize) -> Entity {
    let index =
        EntityIndex::from_raw_u32(part as u32).expect("there are fewer parts than entities");
    Entity::from_index_and_generation(index, EntityGeneration::from_bits(u32::MAX))
}

fn clip_from_world(view: &ExtractedView) -> Mat4 {
    view.clip_from_world
        .unwrap_or_else(|| view.clip_from_view * view.world_from_view.to_matrix().inverse())
}

fn target(view: &ExtractedView, camera: &ExtractedCamera, msaa: Msaa) -> Target {
    let color_space = match camera.compositing_space {
        Some(CompositingSpace::Srgb) => ColorSpace::Srgb,
        Some(CompositingSpace::Oklab) => ColorSpace::Oklab,
        Some(CompositingSpace::Linear) | None => ColorSpace::Linear,
    };
    Target::new(view.target_format)
        .with_samples(msaa.samples())
        .with_depth(CORE_2D_DEPTH_FORMAT, CompareFunction::GreaterEqual)
        .with_color_space(color_space)
}

pub(super) struct DrawPart;

impl Draw<Transparent2d> for DrawPart {
    fn draw<'w>(
        &mut self,
        world: &'w World,
        pass: &mut TrackedRenderPass<'w>,
        view: Entity,
        item: &Transparent2d,
    ) -> Result<(), DrawError> {
        let found = world.get::<ExtractedView>(view).zip(world.get::<ExtractedCamera>(view));
        let (view, camera) = found.ok_or(DrawError::ViewEntityNotFound)?;
        let state = &world.resource::<Gpu>().cameras[&view.retained_view_entity.main_entity.id()];

        let whole = || Viewport { physical_size: view.viewport.zw(), ..default() };
        let viewport = camera.viewport.clone().unwrap_or_else(whole);
        let at = view.world_from_view.translation().with_z(item.sort_key.0);
        let share = clip_from_world(view).project_point3(at).z.clamp(0.0, 1.0);
        let depth = viewport.depth.start.lerp(viewport.depth.end, share);
        pass.set_camera_viewport(&Viewport { depth: depth..depth, ..viewport });
        state.view.render_part(pass.wgpu_pass(), item.entity.1.index_u32() as usize);
        pass.set_camera_viewport(&viewport);
        Ok(())
    }
}
