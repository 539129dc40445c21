//! The visible sprites of one field, kept between frames.
//!
//! Every frame takes the same steps, on the rows that need them. In the first, or after a load, that is every row in view.
//!
//! 1. `changes.rs` finds the rows that came into view, left it, moved or look different.
//! 2. `slots.rs` frees the slots that are out of date, and gives one to each newcomer.
//! 3. `fill.rs` writes their cells, and the planes note those that differ from what they held.
//! 4. `sorted.rs` puts the order right.

use super::altered::{Altered, Attached};
use super::changes::{Changes, InView, Task};
use super::cull::{Candidates, Cull};
use super::fill;
use super::order::{Order, Ranking};
use super::showing::Showing;
use super::slots::Slots;
use super::sorted::Sorted;
use crate::collections::{Bits, Word};
use crate::geom::Bounds;
use crate::kernel::{preload, sort, vectorised};
use crate::sprite::art::{Instance, Texture};
use crate::sprite::kept::{Layer, Player};
use crate::sprite::rows::{Bookmark, ClipTable, DrawSource, Flashes};
use crate::sprite::tuning::{self, MOST_SCATTERED, TASKS_PRELOADED};
use crate::work::{Counter, span};
use fearless_simd::Simd;
use glam::{DVec2, Vec2};
use std::sync::Arc;

/// What a draw list remembers of one field that was added to it.
#[derive(Debug, Default)]
pub(crate) struct VisibleCache {
    layer: Layer,
    /// It is drawn in place of `layer` if `is_altered`.
    altered: Altered,
    is_altered: bool,
    in_view: InView,
    slots: Slots,
    sorted: Sorted,
    /// The kept rows whose picture the CPU has to choose again whenever time has passed.
    restless: Bits,
    changes: Changes,

    /// How far the field's journal has been read. `None` while the cache follows no field.
    bookmark: Option<Bookmark>,
    // The rest is what the layer was made with, of which the journal knows nothing.
    clip_table: Arc<ClipTable>,
    ranking: Ranking,
    is_grounded: bool,
    /// How much further than the field's own margins the view was widened.
    margin: f32,
    /// The rows that the last update was allowed to show, if `is_filtered`, and a spare set.
    allowed: [Bits; 2],
    is_filtered: bool,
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
            self.layer.release();
            self.altered.layer.release();
        }
    }

    pub fn layer(&self) -> &Layer {
        if self.is_altered { &self.altered.layer } else { &self.layer }
    }

    pub fn layer_mut(&mut self) -> &mut Layer {
        if self.is_altered { &mut self.altered.layer } else { &mut self.layer }
    }

    /// Brings the sprites up to date with the field and the view. It is free, or follows that field in that order.
    pub fn update(&mut self, source: &DrawSource, view: Bounds, showing: Showing) {
        span!("add_field");
        let Showing { order, clip, is_grounded, wind, allow, attached_reach, margin } = showing;
        let (mut source, no_flashes) = (*source, Flashes::default());
        let reach = clip.map_or(0.0, |clip| clip.reach()).max(attached_reach);
        let extra = if reach > 0.0 { source.extra_margin(reach) } else { 0.0 };
        let swing = wind.strength().abs();
        // The usual margin counts too, so that the wind's holds still while the largest sprites come and go.
        let widest = || source.reaches.most().max(source.reaches.usual(source.clip_table));
        let extra = margin + extra + if swing > 0.0 { (widest() + extra) * swing } else { 0.0 };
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
        let [before, mut allowed] = std::mem::take(&mut self.allowed);
        allowed.clear();
        source.allowed = allow.map(|allow| {
            allow(&mut allowed);
            &allowed
        });

        let can_splice = self.begin(&source, order, is_grounded, &before);
        let cull = Cull::new(&source, if extra > 0.0 { view.widened(extra) } else { view });
        self.changes.plan(cull, &mut self.in_view, &self.slots.kept);
        self.give_slots(&source);
        self.sorted.begin(&self.layer, source.states.len(), can_splice);
        vectorised!(|simd| self.fill(simd, &source));
        self.sorted.finish(&mut self.layer, &self.in_view.rows, self.slots.of_rows(), self.ranking);

        let wind = if swing > 0.0 {
            wind.seen_from(source.origin * DVec2::new(1.0, source.down.into()))
        } else {
            wind
        };
        (self.layer.now, self.layer.alpha, self.layer.wind) = (source.now, source.alpha, wind);
        self.margin = extra;
        self.bookmark = Some(source.journal.bookmark());
        self.allowed = [allowed, before];
        if !std::mem::take(&mut self.is_altered) {
            self.altered.layer.release();
        }
    }

    /// Collects what has changed since the last update, and says whether the order from then can be edited.
    fn begin(
        &mut self,
        source: &DrawSource,
        order: Order,
        is_grounded: bool,
        allowed_before: &Bits,
    ) -> bool {
        let (ranking, detail) =
            (Ranking::new(order, source.clip_table, source.now), fill::detail(source));
        let is_new = self.is_free() || detail != self.layer.detail;
        if is_new {
            self.in_view.clear();
            self.slots.clear();
            self.restless.clear();
            self.layer.detail = detail;
            self.layer.flat = if let Order::Flat { rank, .. } = order { Some(rank) } else { None };
        }
        let has_new_clips = is_new || !Arc::ptr_eq(&self.clip_table, source.clip_table);
        if has_new_clips {
            self.clip_table = source.clip_table.clone();
            self.layer.table.assign(self.clip_table.table.cells().as_flattened());
            self.layer.batch_keys.clone_from(&self.clip_table.batch_keys);
        }
        let is_alike = !has_new_clips && (ranking, is_grounded) == (self.ranking, self.is_grounded);
        (self.ranking, self.is_grounded) = (ranking, is_grounded);
        self.changes.begin(source, self.bookmark.as_ref().filter(|_| is_alike), &self.slots.kept);

        if source.now != self.layer.now {
            self.changes.restyle(&self.restless);
        }
        match (source.allowed, std::mem::replace(&mut self.is_filtered, source.allowed.is_some())) {
            (Some(allowed), true) => self.changes.retest_differing(allowed, allowed_before),
            (None, false) => {}
            _ => self.in_view.forget_area(),
        }
        !has_new_clips
    }

    /// Frees the slots of the rows that have changed out of view, and makes room for those in view that have none.
    fn give_slots(&mut self, source: &DrawSource) {
        let mut needed = 0;
        for task in &self.changes.tasks {
            let stale = task.word((task.moved | task.restyled) & !task.is_shown);
            self.slots.free(stale);
            if self.restless.len() > 0 {
                self.restless.remove_word(task.word(task.restyled | stale.mask));
            }
            needed += (task.is_shown & !self.slots.kept.mask_at(task.base)).count_ones() as usize;
        }
        if needed == 0 {
            return;
        }
        self.slots.prepare(needed, &self.in_view.rows, source.states.len());
        for task in &mut self.changes.tasks {
            let new = task.is_shown & !self.slots.kept.mask_at(task.base);
            if new != 0 {
                self.slots.give(task.word(new));
                task.moved |= new;
                task.restyled |= new;
            }
        }
        self.layer.set_slot_count(self.slots.count, self.layer.detail);
    }

    /// Writes the cells of the rows in view that have changed, and lists the edits to the order.
    #[inline(always)]
    fn fill<S: Simd>(&mut self, simd: S, source: &DrawSource) {
        let (slots, mut filled) = (self.slots.of_rows(), 0);
        let tasks = self.changes.tasks.as_slice();
        for (index, task) in tasks.iter().enumerate() {
            if index % TASKS_PRELOADED == 0 {
                let next = &tasks[index..tasks.len().min(index + TASKS_PRELOADED)];
                preload_tasks(next, source, slots, &self.sorted, &self.layer);
            }
            let [moved, restyled] =
                [task.moved, task.restyled].map(|mask| task.word(mask & task.is_shown));
            filled += (moved.mask | restyled.mask).count_ones() as usize;
            if moved.mask != 0 {
                fill::places(source, moved, slots, &mut self.layer.places);
            }
            let mut rebatched = 0;
            for row in restyled {
                let (batch, is_restless) =
                    fill::look(source, row, slots[row] as usize, &mut self.layer);
                if is_restless {
                    self.restless.insert(row);
                }
                if self.sorted.set_batch(row, batch) {
                    rebatched |= Word::of(row).mask;
                }
            }
            // A flat layer is ordered by age and batch key, which only a change of look can alter.
            let stale = if self.ranking.order == Order::ByDepth { moved } else { restyled };
            if stale.mask | rebatched | task.was_shown ^ task.is_shown != 0 {
                self.sorted.update(
                    simd,
                    source,
                    self.ranking,
                    stale,
                    [task.was_shown, task.is_shown, rebatched],
                );
            }
        }
        Counter::SpritesFilled.add(filled);
    }

    /// Whether it shows this field with that field's own clips, and not as a shadow or as bars.
    pub fn shows_own_clips(&self, source: &DrawSource) -> bool {
        self.follows(source, self.ranking.order) && !self.clip_table.has_original()
    }

    /// Whether the last update was allowed to show `row`.
    pub fn allows(&self, row: usize) -> bool {
        !self.is_filtered || self.allowed[0].contains(row)
    }

    /// How `row` looks before any effect, if it is in view, with its texture, and a key that grows towards the front.
    pub fn sprite_of(&self, row: usize, down: f32) -> Option<(Instance, &Texture, (u32, u64))> {
        self.in_view.rows.contains(row).then_some(())?;
        let mut instance = [Instance::default()];
        Player::new(&self.layer, down).play(&self.slots.of_rows()[row..=row], &mut instance);
        let (key, batch) = self.sorted.place_of(row);
        Some((
            instance[0],
            &self.layer.batch_keys[batch as usize].texture,
            (self.layer.rank_of(key), key),
        ))
    }

    /// At least the rows whose sprites cover `point`.
    pub fn rows_near(&self, source: &DrawSource, point: Vec2) -> Bits {
        let (cull, mut candidates) = (
            Cull::new(source, Bounds::new(point, point).widened(self.margin)),
            Candidates::default(),
        );
        cull.add_located(cull.area, &mut candidates);
        cull.add_large(&mut candidates);
        source.unsettled.iter().for_each(|rows| candidates.rows.insert_all(rows));
        // A row may have moved on since it was drawn, so the moving ones are kept whatever their place.
        candidates.rows.retain_words(|word| {
            word.mask & self.in_view.rows.mask_at(word.base) & source.live.mask_at(word.base)
        });
        candidates.rows
    }

    /// Draws a copy of the sprites until the next update, which `effect` has altered, and which has `parts` attached. `effect` is
    /// also given the sprite's row.
    #[inline]
    pub fn alter(
        &mut self,
        source: &DrawSource,
        parts: &[Attached],
        mut effect: impl FnMut(usize, &mut Instance),
    ) {
        self.sorted.put_rows_in_keys(&mut self.layer);
        self.altered.fill(source, &self.layer, parts, &mut |keys, instances| {
            vectorised!(|_| {
                for (instance, &key) in instances.iter_mut().zip(keys) {
                    effect(sort::index_of(key), instance);
                }
            })
        });
        self.is_altered = true;
    }
}

/// Loads what filling will read of the scattered rows of `tasks` that look different. Each would otherwise wait for memory once
/// for each column, and then again for its slot.
#[inline(never)]
fn preload_tasks(
    tasks: &[Task],
    source: &DrawSource,
    slots: &[u32],
    sorted: &Sorted,
    layer: &Layer,
) {
    let (mut rows, mut count) = ([0; TASKS_PRELOADED * MOST_SCATTERED], 0);
    for row in
        tasks.iter().flat_map(|task| tuning::if_scattered(task.word(task.restyled & task.is_shown)))
    {
        rows[count] = row as u32;
        count += 1;
    }
    let rows = &mut rows[..count];
    if rows.is_empty() {
        return;
    }
    fill::preload_rows(source, rows);
    sorted.preload(rows);
    rows.iter_mut().for_each(|row| *row = slots[*row as usize] * layer.detail as u32);
    preload(layer.looks.cells(), rows);
}
