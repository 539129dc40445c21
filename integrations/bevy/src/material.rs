//! A material's shader as a component.

use bevy::prelude::*;
use sward::{Hooks, Material};

/// Gives a [`Material`] its hooks, in WGSL, for as long as this is on some entity. Insert it again
/// to change them. If they do not compile, wgpu's message is logged and the old ones stay.
///
/// ```
/// # use {bevy::prelude::*, bevy_sward::prelude::*};
/// # table! { struct Tuft {} enum Grass { Idle } }
/// fn plant(mut commands: Commands) {
///     let wind = RowMaterial::new("wind").with_uniform("time", [0.0; 4]).with_reach(4.0);
///     let hooks = Hooks::new().with_vertex("
///         fn vertex(own: Vertex) -> vec2f {
///             let height = own.position.y - own.origin.y;
///             return own.position + vec2f(0.2 * height * sin(own.origin.x / 40.0 - time.x), 0.0);
///         }");
///     let mut grass = Field2d::<Tuft>::new(16.0);
///     grass.set_material(&wind);
///     commands.spawn((grass, MaterialHooks::new(&wind, hooks)));
/// }
///
/// fn blow(wind: Single<&MaterialHooks>, time: Res<Time>) {
///     wind.material().set("time", [time.elapsed_secs_wrapped(), 0.0, 0.0, 0.0]);
/// }
/// ```
#[derive(Component, Clone, Debug)]
#[doc(alias = "shader")]
pub struct MaterialHooks {
    material: Material,
    pub(crate) hooks: Hooks,
}

impl MaterialHooks {
    /// The hooks for `material` and its clones.
    pub fn new(material: &Material, hooks: Hooks) -> Self {
        Self { material: material.clone(), hooks }
    }

    /// To set its uniforms.
    pub fn material(&self) -> &Material {
        &self.material
    }
}
