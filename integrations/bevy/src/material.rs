//! A material's shader as a component.

use bevy::prelude::*;
use sward::{Hooks, Material};

/// Gives a [`Material`] its hooks, in WGSL, for as long as this is on some entity. Insert it again
/// to change them. If they do not compile, wgpu's message is logged and the old ones stay.
/// [The front page](crate#levels-deaths-and-wind) has an example.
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
