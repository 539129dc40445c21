//! The clips of one field, by state.

use super::{Blend, Clip, Texture};
use std::ops::Range;

/// What a batch has in common.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Material {
    pub texture: Texture,
    pub blend: Blend,
}

impl Material {
    /// The place of the clip's material in `known`, where it is added if it is new.
    pub fn intern(clip: &Clip, known: &mut Vec<Self>) -> u32 {
        let found = known
            .iter()
            .rposition(|known| known.texture == *clip.texture() && known.blend == clip.blend());
        found.unwrap_or_else(|| {
            known.push(Self { texture: clip.texture().clone(), blend: clip.blend() });
            known.len() - 1
        }) as u32
    }
}

#[derive(Debug, Default)]
pub(crate) struct ClipTable {
    /// Each state's variants, one state after another.
    pub(super) clips: Vec<Clip>,
    pub(super) material_of_clip: Vec<u32>,
    pub(super) materials: Vec<Material>,
    states: Vec<Range<u32>>,
    pub(super) reach: f32,
}

impl ClipTable {
    pub fn new(states: usize) -> Self {
        Self { states: vec![0..0; states], ..Self::default() }
    }

    /// A copy in which `state` has these clips.
    pub fn with(&self, state: usize, clips: &[Clip]) -> Self {
        let mut clip_table = Self::default();
        for index in 0..self.states.len() {
            let start = clip_table.clips.len() as u32;
            for clip in if index == state { clips } else { self.clips_of(index) } {
                clip_table.material_of_clip.push(Material::intern(clip, &mut clip_table.materials));
                clip_table.reach = clip_table.reach.max(clip.reach());
                clip_table.clips.push(clip.clone());
            }
            clip_table.states.push(start..clip_table.clips.len() as u32);
        }
        clip_table
    }

    pub fn clips_of(&self, state: usize) -> &[Clip] {
        let Range { start, end } = self.states[state];
        &self.clips[start as usize..end as usize]
    }

    #[inline]
    pub(super) fn index_of(&self, state: u8, variant: u16) -> Option<u32> {
        let Range { start, end } = *self.states.get(usize::from(state))?;
        let variant = u32::from(variant);
        let count = end - start;
        Some(start + if variant < count { variant } else { variant.checked_rem(count)? })
    }

    #[inline]
    pub fn clip(&self, state: u8, variant: u16) -> Option<&Clip> {
        self.index_of(state, variant).map(|index| &self.clips[index as usize])
    }
}
