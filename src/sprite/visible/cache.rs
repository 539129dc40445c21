//! The visible sprites of one field, kept in order between frames.
//!
//! Each frame either *rebuilds* them from nothing (`staging.rs`) or *patches* those of the last frame
//! (`patch.rs`). Both give the same sprites in the same order.

use super::attached::{Attached, WithParts};
use super::cull::{Candidates, Cull};
use super::order::{Order, Ranking};
use super::patch::{InView, Patch};
use super::showing::Showing;
use super::sorted::SortedSprites;
use super::staging::Staging;
use super::{Changed, Run};
use crate::collections::Bits;
use crate::geom::Bounds;
use crate::kernel::{sort, vectorised};
use crate::sprite::art::Instance;
use crate::sprite::rows::{Bookmark, ClipTable, DrawSource, Flashes};
use crate::sprite::tuning;
use std::sync::Arc;

/// What a draw list remembers of one field that was added to it.
#[derive(Debug, Default)]
pub(crate) struct VisibleCache {
    sorted: SortedSprites,
    in_view: InView,
    /// What `sorted` was made with: the clips, the order and the field's time.
    clip_table: Arc<ClipTable>,
    ranking: Ranking,
    now: u64,
    /// How far the field's journal has been read. `None` while the cache follows no field.
    bookmark: Option<Bookmark>,
    /// Whether `sorted` has been prepared for patching. That waits for the first patch, since it would be
    /// wasted on a field that is rebuilt in every frame.
    is_patchable: bool,
    /// If `is_styled`, a copy of the sorted instances that the game's effect has altered for this frame.
    styled: Vec<Instance>,
    is_styled: bool,
    /// If `has_parts`, the sprites of this frame with what is attached to them.
    with_parts: WithParts,
    has_parts: bool,
    /// The rows that the last update was allowed to show, if `is_filtered`, and those of the update before.
    allowed: [Bits; 2],
    is_filtered: bool,
    is_grounded: bool,
    /// What the next merge has to take over, as in [`Run`].
    changed: Changed,
    touched: Vec<u32>,
    candidates: Candidates,
    staging: Staging,
    patch: Patch,
}

impl VisibleCache {
    /// Whether it was last updated from this field, in this order.
    pub fn follows(&self, source: &DrawSource, order: Order) -> bool {
        self.ranking.order == order
            && self.bookmark.as_ref().is_some_and(|bookmark| source.journal.owns(bookmark))
    }

    pub fn is_free(&self) -> bool {
        self.bookmark.is_none()
    }

    /// Lets go of the field and its textures, and keeps the buffers.
    pub fn release(&mut self) {
        if self.bookmark.take().is_some() {
            self.clip_table = Arc::default();
            self.with_parts.release();
        }
    }

    pub fn run(&self) -> Run<'_> {
        let own = self.run_of_rows();
        if self.has_parts { self.with_parts.run(own.flat) } else { own }
    }

    fn run_of_rows(&self) -> Run<'_> {
        Run {
            keys: &self.sorted.keys,
            flat: if let Order::Flat { rank, .. } = self.ranking.order { Some(rank) } else { None },
            instances: if self.is_styled { &self.styled } else { &self.sorted.instances },
            batch_ids: &self.sorted.batch_ids,
            batch_keys: &self.clip_table.batch_keys,
            changed: self.changed,
            touched: &self.touched,
        }
    }

    /// Notes that a merge has taken over all the changes so far.
    pub fn mark_merged(&mut self) {
        self.changed = Changed::Touched;
        self.touched.clear();
    }

    /// Brings the sprites up to date with the field and the view.
    pub fn update(&mut self, source: &DrawSource, view: Bounds, showing: Showing) {
        let Showing { order, clip, is_grounded, allow, attached_reach, margin } = showing;
        let (mut source, no_flashes) = (*source, Flashes::default());
        let reach = clip.map_or(0.0, |clip| clip.reach()).max(attached_reach);
        let extra = if reach > 0.0 { source.extra_margin(reach) } else { 0.0 };
        let overridden =
            clip.map(|clip| match self.clip_table.is_override(source.clip_table, clip) {
                true => self.clip_table.clone(),
                false => Arc::new(source.clip_table.overridden(clip)),
            });
        if let Some(clip_table) = &overridden {
            (source.clip_table, source.flashes) = (clip_table, &no_flashes);
        }
        if is_grounded {
            source.heights = &[];
        }
        let [mut before, mut allowed] = std::mem::take(&mut self.allowed);
        source.allowed = allow.map(|allow| {
            allow(&mut allowed);
            &allowed
        });
        // The journal knows nothing of these options, so a change in them needs a rebuild.
        let options = (allow.is_some(), is_grounded);
        let is_alike = options == (self.is_filtered, self.is_grounded);
        (self.is_filtered, self.is_grounded) = options;
        let view = if extra + margin > 0.0 { view.widened(extra + margin) } else { view };
        self.refresh(&source, view, order, is_alike.then_some(&before));
        before.clear();
        self.allowed = [allowed, before];
    }

    /// `allowed_before` is `None` if the last frame's sprites are of no use.
    fn refresh(
        &mut self,
        source: &DrawSource,
        view: Bounds,
        order: Order,
        allowed_before: Option<&Bits>,
    ) {
        // If no merge took the last frame's changes, they cannot be told from this frame's.
        // The same goes for a run that has had parts in it.
        if std::mem::take(&mut self.has_parts)
            || self.changed > Changed::Touched
            || !self.touched.is_empty()
        {
            self.changed = Changed::Order;
            self.touched.clear();
        }
        // The last frame's effect is over, which changes every instance back.
        if std::mem::take(&mut self.is_styled) {
            self.changed = self.changed.max(Changed::Looks);
        }
        // With room for every row, a moving view allocates nothing.
        let InView { rows, large, .. } = &mut self.in_view;
        let Patch { moved, restyled, .. } = &mut self.patch;
        for set in [rows, large, moved, restyled, &mut self.candidates.rows] {
            set.reserve(source.states.len());
        }

        let cull = Cull::new(source, view);
        let ranking = Ranking::new(order, source.clip_table, source.now);
        if allowed_before.is_some_and(|before| self.plan_patch(cull, ranking, before)) {
            self.apply_patch(source);
        } else {
            self.clip_table = source.clip_table.clone();
            self.ranking = ranking;
            cull.find_all(&mut self.in_view.rows, &mut self.candidates);
            self.staging.fill(source, &self.in_view.rows, ranking, &mut self.sorted);
            self.is_patchable = false;
            self.changed = Changed::Order;
        }
        cull.find_large_among(&self.in_view.rows, &mut self.in_view.large);
        self.in_view.area = cull.area;
        self.bookmark = Some(source.journal.bookmark());
        self.now = source.now;
    }

    /// Finds what has changed since the last update, and says whether a patch can and should make up for it.
    fn plan_patch(&mut self, cull: Cull, ranking: Ranking, allowed_before: &Bits) -> bool {
        let (source, shown) = (cull.source, self.sorted.len());
        let changes = self.bookmark.as_ref().and_then(|bookmark| source.journal.since(bookmark));
        let Some(changes) = changes else { return false };
        // A patch keeps the ranks and clips of unchanged rows, and only plays animations forwards.
        let is_possible = ranking == self.ranking
            && Arc::ptr_eq(&self.clip_table, source.clip_table)
            && source.now >= self.now;
        let still = source.live.len().saturating_sub(source.moving_count());
        if !(is_possible && tuning::tries_patch(self.in_view.area, cull.area, still, shown)) {
            return false;
        }
        self.patch.read_journal(source, changes, ranking.order);
        // A row that has been hidden or shown is tested again, as one that has moved is.
        for [one, other] in source
            .allowed
            .into_iter()
            .flat_map(|now| [[now, allowed_before], [allowed_before, now]])
        {
            one.words()
                .for_each(|word| self.patch.moved.insert_word(word.and(!other.mask_at(word.base))));
        }
        let budget = tuning::patch_budget(shown, source.states.len());
        self.patch.plan(cull, &mut self.in_view, &mut self.candidates, budget)
    }

    fn apply_patch(&mut self, source: &DrawSource) {
        if !std::mem::replace(&mut self.is_patchable, true) {
            self.staging.put_rows_in_keys(&mut self.sorted.keys);
            self.patch.set_ranks(self.staging.ranked_rows(), source.states.len());
            self.sorted.prepare_for_patches(source);
        }
        let changed = self.patch.apply(source, self.ranking, &mut self.sorted, &mut self.touched);
        self.changed = self.changed.max(changed);
    }

    /// Attaches `parts` to the sprites as they are now, until the next update.
    pub fn attach(&mut self, source: &DrawSource, parts: &[Attached]) {
        self.staging.put_rows_in_keys(&mut self.sorted.keys);
        let mut with_parts = std::mem::take(&mut self.with_parts);
        with_parts.fill(source, self.run_of_rows(), parts);
        (self.with_parts, self.has_parts) = (with_parts, true);
    }

    /// Lets `effect` alter a copy of each instance, which is drawn until the next update. `effect` is also
    /// given the sprite's row, but that is meaningless unless `needs_rows`, which costs a pass after a rebuild.
    #[inline]
    pub fn style(&mut self, needs_rows: bool, mut effect: impl FnMut(usize, &mut Instance)) {
        if needs_rows {
            self.staging.put_rows_in_keys(&mut self.sorted.keys);
        }
        self.styled.clone_from(&self.sorted.instances);
        vectorised!(|_| {
            for (instance, &key) in self.styled.iter_mut().zip(&self.sorted.keys) {
                effect(sort::index_of(key), instance);
            }
        });
        self.is_styled = true;
        self.changed = self.changed.max(Changed::Looks);
    }
}
