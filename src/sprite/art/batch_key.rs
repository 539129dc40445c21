//! What the sprites of one draw call share.

use super::{Blend, Material, Texture};

/// The state that a draw call needs. Neighbouring sprites with equal keys are drawn as one batch.
///
/// A sprite refers to its key by a *batch id*, which is an index into a list of the distinct keys.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct BatchKey {
    pub texture: Texture,
    pub blend: Blend,
    pub material: Option<Material>,
}

impl BatchKey {
    /// The index of this key in `known`, to which it is added if it is new.
    pub fn intern(
        texture: &Texture,
        blend: Blend,
        material: Option<&Material>,
        known: &mut Vec<Self>,
    ) -> u32 {
        let found = known.iter().rposition(|known| {
            known.texture == *texture && known.blend == blend && known.material.as_ref() == material
        });
        found.unwrap_or_else(|| {
            known.push(Self { texture: texture.clone(), blend, material: material.cloned() });
            known.len() - 1
        }) as u32
    }
}
