//! The clips of one field, by state.

use crate::sprite::art::{BatchKey, Clip, Material, Sprite, Texture};
use crate::sprite::kept::{Ageing, Cycle, Rule, Table};
use std::{
    ops::Range,
    sync::{Arc, OnceLock},
};

/// A field's clips, with what drawing needs of them worked out ahead.
///
/// ```text
/// states          [ 0..2 ]  [ 2..2 ]  [ 2..3 ]      the second state is not drawn
/// clips           [ sway a ][ sway b ][ burn ]      a sprite's variant picks one of its state's
/// batch_of_clip   [ 0      ][ 0      ][ 1    ]      indices into `batch_keys`
/// ```
///
/// It is shared with draw lists and snapshots, and replaced whole when a rule changes. So a list can tell by
/// its address that the clips are the same.
#[derive(Clone, Debug, Default)]
pub(crate) struct ClipTable {
    states: Vec<Range<u32>>,
    pub(crate) clips: Vec<Clip>,
    pub(crate) batch_of_clip: Vec<u32>,
    pub(crate) batch_keys: Vec<BatchKey>,
    /// By state. It is empty until one is set.
    ageings: Vec<Ageing>,
    /// The distinct reaches of the clips, ascending.
    pub(crate) reaches: Vec<f32>,
    /// The clips and the ageings as a shader reads them. Each clip that a shader can play has a cycle there, and each state that ages
    /// has a rule.
    pub(crate) table: Table,
    pub(crate) cycles: Vec<Option<Cycle>>,
    pub(crate) rules: Vec<Rule>,
    /// Whether every state has a clip, so that culling need not read the states.
    pub(crate) shows_all: bool,
    /// The field's material, for the clips that have none of their own.
    pub material: Option<Material>,
    /// The field's own table, if this one [overrides](Self::overridden) it.
    original: Option<Arc<Self>>,
    names: OnceLock<Arc<Self>>,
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

    /// A table in which each state that is drawn shows `clip`. It has this table's reaches, since the field's
    /// margins are based on those.
    pub(crate) fn overridden(self: &Arc<Self>, clip: &Clip) -> Self {
        let clips = |state| &std::slice::from_ref(clip)[..self.clips_of(state).len().min(1)];
        Self {
            reaches: self.reaches.clone(),
            original: Some(self.clone()),
            ..self.rebuilt(None, clips)
        }
    }

    /// A table with just the names of these clips, which are all that a save needs. It keeps none of their textures alive.
    pub(crate) fn names_only(&self) -> &Arc<Self> {
        self.names.get_or_init(|| {
            let texture = Texture::external(1, 1).expect("it is small");
            let blank = Clip::strip(&texture, 1, 1.0).expect("it has one frame");
            let named = |clip: &Clip| blank.clone().with_name(clip.name());
            let clips: Vec<Vec<_>> = (0..self.states.len())
                .map(|state| self.clips_of(state).iter().map(named).collect())
                .collect();
            Arc::new(Self::new(clips.len()).rebuilt(None, |state| &clips[state]))
        })
    }

    pub(crate) fn has_original(&self) -> bool {
        self.original.is_some()
    }

    /// Whether this table is `original.overridden(clip)`.
    pub(crate) fn is_override(&self, original: &Arc<Self>, clip: &Clip) -> bool {
        self.original.as_ref().is_some_and(|own| Arc::ptr_eq(own, original))
            && self.clips.first().is_none_or(|own| own.is_same(clip))
    }

    /// A table with the same states and ageing, and the clips that `clips` gives for each state.
    fn rebuilt<'a>(
        &self,
        material: Option<&Material>,
        clips: impl Fn(usize) -> &'a [Clip],
    ) -> Self {
        let mut clip_table =
            Self { ageings: self.ageings.clone(), material: material.cloned(), ..Self::default() };
        for ageing in &self.ageings {
            let ages = ageing != Ageing::NONE;
            clip_table.rules.push(if ages {
                clip_table.table.add_ageing(ageing)
            } else {
                Rule::default()
            });
        }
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
                let steps: Vec<_> =
                    clip.steps().iter().map(|step| (step.into(), step.end)).collect();
                let rest = clip.rest().map_or(0, |(step, _)| step);
                let is_animated = clip.still().is_none();
                clip_table
                    .cycles
                    .push(is_animated.then(|| clip_table.table.add_cycle(&steps, rest)).flatten());
                clip_table.reaches.push(clip_table.reach(index, clip));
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
    pub fn ageing(&self, state: usize) -> &Ageing {
        self.ageings.get(state).unwrap_or(Ageing::NONE)
    }

    /// A copy in which the rows of `state` age in this way.
    pub fn with_ageing(&self, state: usize, ageing: Ageing) -> Self {
        let mut changed = self.clone();
        changed.ageings.resize(self.states.len(), Ageing::default());
        changed.ageings[state] = ageing;
        changed.with_material(self.material.as_ref())
    }

    /// If false, no state's look changes with age. It stays true once one has.
    #[inline]
    pub(crate) fn has_ageing(&self) -> bool {
        !self.ageings.is_empty()
    }

    /// The least reach of the field's own clips, before any growth.
    pub(crate) fn least_reach(&self) -> f32 {
        let own = self.original.as_deref().unwrap_or(self);
        own.clips.iter().map(Clip::reach).reduce(f32::min).map_or(1.0, |least| least.max(1e-3))
    }

    /// How many clips `state` has. The state byte of a dead row has none.
    #[inline]
    pub(crate) fn variants(&self, state: u8) -> usize {
        self.states.get(usize::from(state)).map_or(0, Range::len)
    }

    /// The reach of `clip` in `state` at its largest, with the margin of the field's material if it uses that.
    #[inline]
    fn reach(&self, state: usize, clip: &Clip) -> f32 {
        let material = self.material.as_ref().filter(|_| clip.material().is_none());
        (clip.reach() + material.map_or(0.0, Material::margin)) * self.ageing(state).most_growth()
    }

    /// How far a sprite in `state` is drawn from its position.
    #[inline]
    pub fn reach_of(&self, state: u8, sprite: &Sprite) -> f32 {
        self.clip(state, sprite.variant).map_or(0.0, |clip| {
            self.reach(state.into(), clip) * sprite.max_scale() + sprite.lift().abs()
        })
    }

    pub fn clips_of(&self, state: usize) -> &[Clip] {
        let Range { start, end } = self.states[state];
        &self.clips[start as usize..end as usize]
    }

    /// The index into `clips` of what a sprite shows, if its state is drawn. Variants wrap round.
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
