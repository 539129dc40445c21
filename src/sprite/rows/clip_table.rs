//! The clips of one field, by state.

use super::Fade;
use super::frame_table::FrameTable;
use crate::sprite::art::{BatchKey, Clip, Material, Sprite};
use std::ops::Range;

/// It is shared with draw lists and snapshots, and replaced whole when a rule changes.
#[derive(Clone, Debug, Default)]
pub(crate) struct ClipTable {
    /// Each state's variants, one state after another.
    pub(crate) clips: Vec<Clip>,
    pub(crate) batch_of_clip: Vec<u32>,
    pub(crate) batch_keys: Vec<BatchKey>,
    states: Vec<Range<u32>>,
    /// By state, and empty until one fades.
    fades: Vec<Fade>,
    /// The different reaches of the clips.
    pub(crate) reaches: Vec<f32>,
    pub(crate) frame_table: FrameTable,
    /// Whether every state has a clip.
    pub(crate) shows_all: bool,
    /// For the clips that have none.
    pub material: Option<Material>,
}

impl ClipTable {
    pub fn new(states: usize) -> Self {
        Self { states: vec![0..0; states], ..Self::default() }
    }

    /// A copy in which `state` has these clips.
    pub fn with(&self, state: usize, clips: &[Clip]) -> Self {
        self.rebuilt(self.material.as_ref(), |index| {
            if index == state { clips } else { self.clips_of(index) }
        })
    }

    pub fn with_material(&self, material: Option<&Material>) -> Self {
        self.rebuilt(material, |state| self.clips_of(state))
    }

    /// A copy in which each state that is drawn has only `clip`. It keeps the reaches, since the field's margins go by those.
    pub(crate) fn drawn_as(&self, clip: &Clip) -> Self {
        let clips = |state| &std::slice::from_ref(clip)[..self.clips_of(state).len().min(1)];
        Self { reaches: self.reaches.clone(), ..self.rebuilt(None, clips) }
    }

    fn rebuilt<'a>(
        &self,
        material: Option<&Material>,
        clips: impl Fn(usize) -> &'a [Clip],
    ) -> Self {
        let mut clip_table =
            Self { fades: self.fades.clone(), material: material.cloned(), ..Self::default() };
        for index in 0..self.states.len() {
            let start = clip_table.clips.len() as u32;
            for clip in clips(index) {
                let batch = BatchKey::intern(
                    clip.texture(),
                    clip.blend(),
                    clip.material().or(material),
                    &mut clip_table.batch_keys,
                );
                clip_table.batch_of_clip.push(batch);
                clip_table.frame_table.add(clip, batch);
                clip_table.reaches.push(clip_table.reach(clip));
                clip_table.clips.push(clip.clone());
            }
            clip_table.states.push(start..clip_table.clips.len() as u32);
        }
        clip_table.reaches.sort_unstable_by(f32::total_cmp);
        clip_table.reaches.dedup();
        clip_table.shows_all = !clip_table.states.iter().any(Range::is_empty);
        clip_table
    }

    #[inline]
    pub fn fade(&self, state: usize) -> Fade {
        self.fades.get(state).copied().unwrap_or_default()
    }

    pub fn set_fade(&mut self, state: usize, fade: Fade) {
        self.fades.resize(self.states.len(), Fade::default());
        self.fades[state] = fade;
    }

    /// False only if no state fades.
    #[inline]
    pub(crate) fn has_fades(&self) -> bool {
        !self.fades.is_empty()
    }

    /// How many clips `state` has. That of a free row has none.
    #[inline]
    pub(crate) fn variants(&self, state: u8) -> usize {
        self.states.get(usize::from(state)).map_or(0, Range::len)
    }

    #[inline]
    fn reach(&self, clip: &Clip) -> f32 {
        clip.reach()
            + self
                .material
                .as_ref()
                .filter(|_| clip.material().is_none())
                .map_or(0.0, Material::margin)
    }

    /// How far a sprite in `state` is drawn from its position.
    #[inline]
    pub fn reach_of(&self, state: u8, sprite: &Sprite) -> f32 {
        self.clip(state, sprite.variant).map_or(0.0, |clip| self.reach(clip) * sprite.max_scale())
    }

    pub fn clips_of(&self, state: usize) -> &[Clip] {
        let Range { start, end } = self.states[state];
        &self.clips[start as usize..end as usize]
    }

    #[inline]
    pub(crate) fn index_of(&self, state: u8, variant: u16) -> Option<u32> {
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
