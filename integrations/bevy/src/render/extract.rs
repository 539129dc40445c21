//! Reads the main world, while the game is stopped for it.

use super::{CameraState, Gpu};
use crate::field::{FieldTypes, HasFields};
use crate::{DrawObjects, Level2d, LevelAsset, ManualStep, MaterialHooks, YSortSettings};
use bevy::camera::visibility::{RenderLayers, VisibleEntities};
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::render::Extract;
use std::any::TypeId;
use sward::{Bounds, DrawList};

pub(super) fn materials(mut gpu: ResMut<Gpu>, materials: Extract<Query<Ref<MaterialHooks>>>) {
    let has_materials = std::mem::replace(&mut gpu.has_materials, true);
    for own in &materials {
        if (own.is_changed() || !has_materials)
            && let Err(error) = gpu.renderer.compile(own.material(), own.hooks.clone())
        {
            error!("{error}");
        }
        gpu.renderer.latch(own.material());
    }
}

/// The entities that sward draws, and what it takes to list them.
#[derive(SystemParam)]
pub(super) struct Scene<'w, 's> {
    entities: Query<'w, 's, EntityRef<'static>, Drawn>,
    types: Res<'w, FieldTypes>,
    levels: Res<'w, Assets<LevelAsset>>,
    settings: Res<'w, YSortSettings>,
    time: Res<'w, Time<Virtual>>,
    fixed: Res<'w, Time<Fixed>>,
}

type Drawn = Or<(With<HasFields>, With<Level2d>)>;
type CameraData<'a> =
    (Entity, &'a Camera, &'a GlobalTransform, &'a VisibleEntities, Option<&'a RenderLayers>);

pub(super) fn lists(
    mut gpu: ResMut<Gpu>,
    scene: Extract<Scene>,
    cameras: Extract<Query<CameraData, With<Camera2d>>>,
    transforms: Extract<Query<&GlobalTransform>>,
) {
    gpu.settings.clone_from(&scene.settings);
    gpu.cameras
        .retain(|&entity, _| cameras.get(entity).is_ok_and(|(_, camera, ..)| camera.is_active));

    let is_visible =
        |entity: &EntityRef| entity.get::<InheritedVisibility>().is_some_and(|own| own.get());
    let mut entities: Vec<_> = scene.entities.iter().filter(is_visible).collect();
    // The order settles ties in depth, so it must not change when an entity gains a component.
    entities.sort_by_key(|entity| entity.id().index_u32());

    for (entity, camera, transform, visible, layers) in
        cameras.iter().filter(|(_, camera, ..)| camera.is_active)
    {
        let state = gpu.cameras.entry(entity).or_insert_with(|| CameraState {
            list: DrawList::with_y_up(),
            view: default(),
            mesh_zs: Vec::new(),
            error: None,
        });
        state.list.begin(shown(camera, transform));
        for &entity in &entities {
            if layers.unwrap_or_default().intersects(entity.get().unwrap_or_default()) {
                scene.add(entity, &mut state.list);
            }
        }
        state.mesh_zs.clear();
        let meshes = transforms.iter_many(visible.get(TypeId::of::<Mesh2d>()));
        state.mesh_zs.extend(meshes.map(|mesh| mesh.translation().z));
    }
}

impl Scene<'_, '_> {
    fn add(&self, entity: EntityRef, list: &mut DrawList<f32>) {
        if let Some(level) = entity.get::<Level2d>().and_then(|level| self.levels.get(&level.0)) {
            list.add_level(level, self.time.elapsed_secs_f64());
            if entity.contains::<DrawObjects>() {
                level
                    .layers()
                    .iter()
                    .for_each(|layer| _ = list.add_objects(layer, self.time.elapsed_secs_f64()));
            }
        }
        list.interpolate(if entity.contains::<ManualStep>() {
            1.0
        } else {
            self.fixed.overstep_fraction()
        });
        self.types.draw(entity, list, &self.settings);
    }
}

/// Bounds on what a camera sees of the plane z = 0, however it is turned or projected.
fn shown(camera: &Camera, transform: &GlobalTransform) -> Bounds {
    let on_plane = |corner: Vec2| {
        let [near, far] =
            [1.0, 0.5].map(|depth| camera.ndc_to_world(transform, corner.extend(depth)));
        let (near, far) = near.zip(far)?;
        Some(near.xy() + (far - near).xy() * (near.z / (near.z - far.z)))
    };
    let corners = [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0)];
    let seen = corners.into_iter().filter_map(on_plane).map(|at| Rect::from_corners(at, at));
    let seen = seen.reduce(|a, b| a.union(b)).unwrap_or_default();
    Bounds::new(seen.min, seen.max)
}
