//! The visible sprites of one field, kept in order between frames and patched.
//!
//! However it got there, the result is what culling, sorting and filling from nothing would give.

use super::Changed;
use super::cull::Cull;
use super::order::{EPOCH_LENGTH, Order, Ranking};
use super::sorted::{Segment, SortedSprites, gallop, row_of};
use super::staging::Staging;
use crate::collections::{Bits, LazyColumn};
use crate::geom::Bounds;
use crate::kernel::{filter, sort, vectorised};
use crate::sprite::art::{Clip, Instance};
use crate::sprite::rows::{Bookmark, Change, ClipTable, DrawSource, Flashes};
use crate::work::Counter;
use std::sync::Arc;

/// Patching a sprite costs about as much as filling this many afresh.
const PATCH_COST: usize = 8;

#[derive(Debug, Default)]
pub(crate) struct VisibleCache {
    pub shown: SortedSprites,
    pub clip_table: Arc<ClipTable>,
    pub ranking: Ranking,
    /// If the field is drawn as another clip: that, the field's own table, and the one made from both.
    stand_in: Option<(Clip, Arc<ClipTable>, Arc<ClipTable>)>,
    /// `shown.instances` after the caller's effect, if there is one this frame.
    pub styled: Option<Vec<Instance>>,
    /// Whether there was one at the last merge.
    pub was_styled: bool,
    pub changed: Changed,
    pub touched: Vec<u32>,
    bookmark: Option<Bookmark>,
    /// The view with the usual margin.
    area: Bounds,
    /// The rows of `shown`, and those of them that need a wider margin.
    rows: Bits,
    larger: Bits,
    /// Whether `shown` has been made ready for patching, which is wasted on a field that keeps moving.
    is_kept: bool,
    /// If so, the rank of each of its rows, by which that row is found.
    ranks: LazyColumn<u32>,
    staging: Staging,
    patch: Patch,
}

/// The working space of one frame.
#[derive(Debug, Default)]
struct Patch {
    moved: Bits,
    restyled: Bits,
    /// Rows that have not changed, but may have come into view or left it.
    suspects: Bits,
    /// Rows that were shown and may have another key, and rows that are shown now and need one.
    leaving: Vec<u32>,
    coming: Vec<u32>,
    keys: Vec<u64>,
    spare_keys: Vec<u64>,
    indices: Vec<u32>,
    segments: Vec<Segment>,
}

impl VisibleCache {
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
            self.stand_in = None;
        }
    }

    /// As [`update`](Self::update), with `clip` for every row that is drawn, and no timed flashes.
    pub fn update_as(&mut self, source: &DrawSource, clip: &Clip, view: Bounds, order: Order) {
        let kept = self
            .stand_in
            .take()
            .filter(|(old, table, _)| old.is_same(clip) && Arc::ptr_eq(table, source.clip_table));
        let stand_in = kept.unwrap_or_else(|| {
            (clip.clone(), source.clip_table.clone(), source.clip_table.drawn_as(clip).into())
        });
        // The field's margins are for its own clips, so a larger one needs as much more again as it may exceed them by.
        let least = source.clip_table.reaches.first().map_or(1.0, |reach| reach.max(1e-3));
        let more = source.reaches.most() * (clip.reach() / least - 1.0).max(0.0);
        let view = if view.is_empty() { view } else { view.expand(more) };
        self.update(
            &DrawSource { clip_table: &stand_in.2, flashes: &Flashes::default(), ..*source },
            view,
            order,
        );
        self.stand_in = Some(stand_in);
    }

    /// Shows `visit` each of `styled` with its row.
    #[inline]
    pub fn for_each_styled(&mut self, mut visit: impl FnMut(usize, &mut Instance)) {
        for (place, (instance, &key)) in
            self.styled.iter_mut().flatten().zip(&self.shown.keys).enumerate()
        {
            visit(
                if self.is_kept { row_of(key) } else { self.staging.row_at(place, key) },
                instance,
            );
        }
    }

    pub fn update(&mut self, source: &DrawSource, view: Bounds, order: Order) {
        let cull = Cull::new(source, view);
        if self.changed > Changed::Listed || !self.touched.is_empty() {
            // No merge has taken the last frame's changes.
            self.changed = Changed::Order;
            self.touched.clear();
        }
        let Patch { moved, restyled, suspects, .. } = &mut self.patch;
        [&mut self.rows, &mut self.larger, moved, restyled, suspects]
            .into_iter()
            .for_each(|set| set.reserve(source.states.len()));
        let moving = source.unsettled[0].len() + source.unsettled[1].len();
        let changes = self.bookmark.take().and_then(|bookmark| source.journal.since(&bookmark));
        let changes = changes.filter(|_| {
            self.ranking.order == order && Arc::ptr_eq(&self.clip_table, source.clip_table)
&& source.now.wrapping_sub(self.ranking.epoch) < EPOCH_LENGTH
                && mostly_shared(self.area, cull.area)
                // Otherwise most of what is shown has moved.
                && 2 * (source.live.len() - moving) >= self.shown.len()
        });
        if changes.is_some_and(|changes| self.find_changes(source, cull, changes)) {
            self.apply_changes(source);
        } else {
            self.rebuild(source, cull, order);
        }
        self.larger.clear();
        cull.add_shown_larger(&self.rows, &mut self.larger);
        self.bookmark = Some(source.journal.bookmark());
        self.area = cull.area;
    }

    fn rebuild(&mut self, source: &DrawSource, cull: Cull, order: Order) {
        self.clip_table = source.clip_table.clone();
        self.ranking = Ranking::new(order, &self.clip_table, source.now);
        cull.all(&mut self.rows, &mut self.patch.indices, &mut self.patch.suspects);
        self.staging.fill(source, &self.rows, self.ranking, &mut self.shown);
        self.is_kept = false;
        self.changed = Changed::Order;
    }

    /// Lists the rows that leave and come, and says whether they are few enough to patch.
    fn find_changes(
        &mut self,
        source: &DrawSource,
        cull: Cull,
        changes: impl Iterator<Item = Change>,
    ) -> bool {
        let Patch { moved, restyled, suspects, leaving, coming, indices, .. } = &mut self.patch;
        [&mut *moved, restyled, suspects].into_iter().for_each(Bits::clear);
        leaving.clear();
        coming.clear();
        for change in changes {
            // In a flat layer, a new state means a new place.
            let is_move = change.is_move || self.ranking.order != Order::ByDepth;
            if is_move { &mut *moved } else { &mut *restyled }.insert_word(change.rows());
        }
        source.unsettled.iter().for_each(|rows| moved.insert_all(rows));
        for edge in uncovered(self.area, cull.area).chain(uncovered(cull.area, self.area)) {
            cull.add_located(edge, indices, suspects);
        }
        cull.add_larger(indices, suspects);
        [&self.larger, moved, restyled].into_iter().for_each(|rows| suspects.insert_all(rows));
        Counter::RowsVisited.add(suspects.len());

        // A view of a few scattered rows is all cache misses, however it is filled.
        let budget = 64
            + self.shown.len()
                / if 16 * self.shown.len() < source.states.len() { 2 } else { PATCH_COST };
        let mut spent = 0;
        vectorised!(|simd| {
            for word in suspects.words() {
                let was = word.and(self.rows.mask_at(word.base));
                let is = cull.visible(simd, word);
                let stays = was.mask & is.mask & !moved.mask_at(word.base);
                restyled.remove_word(word.and(!stays));
                if was.mask | is.mask == 0 {
                    continue;
                }
                spent += ((was.mask | is.mask) & !stays | restyled.mask_at(word.base)).count_ones()
                    as usize;
                if spent > budget {
                    return false;
                }
                filter::append(was.and(!stays), leaving);
                filter::append(is.and(!stays), coming);
                self.rows.remove_word(was);
                self.rows.insert_word(is);
            }
            true
        })
    }

    fn apply_changes(&mut self, source: &DrawSource) {
        if !std::mem::replace(&mut self.is_kept, true) {
            self.keep(source);
        }
        let epoch = self.ranking.epoch;
        let Patch { restyled, leaving, coming, keys, spare_keys, indices, segments, .. } =
            &mut self.patch;
        let mut find = |rows: &mut dyn Iterator<Item = usize>,
                        shown: &[u64],
                        ranks: &LazyColumn<u32>,
                        out: &mut Vec<u32>| {
            keys.clear();
            keys.extend(rows.map(|row| u64::from(ranks.get(row)) << 32 | row as u64));
            sort::by_high_half(keys, spare_keys);
            let mut index = 0;
            out.extend(keys.iter().map(|&key| {
                index += gallop(&shown[index..], |shown| shown < key);
                index as u32
            }));
        };
        find(&mut restyled.iter(), &self.shown.keys, &self.ranks, &mut self.touched);
        if self.shown.refill_all(&self.touched, source, epoch) {
            self.changed = Changed::Order;
        }
        if leaving.len() + coming.len() > 0 {
            indices.clear();
            find(
                &mut leaving.iter().map(|&row| row as usize),
                &self.shown.keys,
                &self.ranks,
                indices,
            );
            keys.clear();
            for row in coming.iter().map(|&row| row as usize) {
                let rank = rank_of(source, self.ranking, row);
                self.ranks.set(row, rank, source.states.len());
                keys.push(u64::from(rank) << 32 | row as u64);
            }
            sort::by_high_half(keys, spare_keys);
            self.shown.splice(indices, keys, segments);
            self.shown.refill_all(indices, source, epoch);
            self.changed = Changed::Order;
        }
        self.shown.animate(source, epoch, &mut self.touched, indices);
    }

    fn keep(&mut self, source: &DrawSource) {
        Counter::SpritesCopied.add(self.shown.len());
        self.staging
            .ranked_rows()
            .for_each(|(row, rank)| self.ranks.set(row, rank, source.states.len()));
        self.staging.name_rows(&mut self.shown.keys);
        self.shown.keep(source);
    }
}

/// For a row that is in view.
#[inline]
fn rank_of(source: &DrawSource, ranking: Ranking, row: usize) -> u32 {
    let sprite = source.sprites.get(row);
    if ranking.order == Order::ByDepth {
        return Ranking::by_depth(source.position(row).y * source.down, sprite.depth);
    }
    let clip = source
        .clip_table
        .index_of(source.states[row], sprite.variant)
        .expect("a row in view has a clip");
    ranking.by_age(source.since[row], source.clip_table.batch_of_clip[clip as usize])
}

fn mostly_shared(old: Bounds, new: Bounds) -> bool {
    let extent = |size: glam::Vec2| size.max(glam::Vec2::ZERO).as_dvec2().element_product();
    let shared = extent(old.max.min(new.max) - old.min.max(new.min));
    old == new || shared > 0.8 * extent(old.size()).max(extent(new.size()))
}

/// Boxes that together cover what is in `new` and not in `old`.
fn uncovered(old: Bounds, new: Bounds) -> impl Iterator<Item = Bounds> {
    let edges = [
        (new.min.x < old.min.x, Bounds::new(new.min, [old.min.x, new.max.y])),
        (new.max.x > old.max.x, Bounds::new([old.max.x, new.min.y], new.max)),
        (new.min.y < old.min.y, Bounds::new(new.min, [new.max.x, old.min.y])),
        (new.max.y > old.max.y, Bounds::new([new.min.x, old.max.y], new.max)),
    ];
    edges.into_iter().filter_map(|(exposed, edge)| exposed.then_some(edge))
}
