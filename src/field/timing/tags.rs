//! Giving rows tags, and taking those off when their time is up.

use crate::clock::{self, FOREVER};
use crate::field::bodies::ENDLESS;
use crate::field::parts::{Arrivals, Length, Tagging};
use crate::field::{Arrival, Field, Seconds};
use crate::kernel::sort;
use crate::table::{Cursor, Id, Query, Row, Selection, Tag};
use crate::work::{Counter, span};

/// The moment at which a tag ends that is given `now` for so many clock `units`.
#[inline]
fn end_after(now: u64, units: u64) -> u64 {
    if units < FOREVER { now + units } else { ENDLESS }
}

/// [Tags](Tag), by id. Reading is O(1), and a change is O(log tagged rows) at worst.
impl<R: Row> Field<R> {
    /// As [`Selection::tag`] for one row, and says whether it was alive.
    pub fn tag(&mut self, id: Id<R>, tag: R::Tag, seconds: impl Seconds<R>) -> bool {
        self.bodies.tags.prefetch(tag.index(), id.row());
        self.row_of(id).map(|row| self.tag_row(row, tag.index(), seconds.length())).is_some()
    }

    /// As [`Selection::untag`] for one row, and says whether it had the tag.
    pub fn untag(&mut self, id: Id<R>, tag: R::Tag) -> bool {
        self.row_of(id).is_some_and(|row| self.untag_row(row, tag.index()))
    }

    /// Whether it is alive and has `tag`.
    #[inline]
    pub fn has_tag(&self, id: Id<R>, tag: R::Tag) -> bool {
        self.row_of(id).is_some_and(|row| self.bodies.tags.rows(tag.index()).contains(row))
    }

    /// The seconds until it loses `tag`, which can be infinity, if it is alive and has that.
    pub fn tag_time_left(&self, id: Id<R>, tag: R::Tag) -> Option<f64> {
        Some(match self.bodies.tags.end(tag.index(), self.row_of(id)?)? {
            ENDLESS => f64::INFINITY,
            end => clock::exact_seconds(end - self.bodies.ages().now),
        })
    }

    /// The rows that lost `tag` in the tick that the last [`step`](Self::step) ended, because it ran out or was taken off, and
    /// where. A row that was despawned while it had the tag is not listed. To act on them, select [`Ended`](crate::Ended).
    #[inline]
    pub fn ended(&self, tag: R::Tag) -> &[Arrival<R>] {
        &self.arrivals.published[Arrivals::<R>::list_of_tag(tag.index())]
    }

    #[inline]
    fn tag_row(&mut self, row: usize, tag: usize, length: Length<R>) {
        let units = length.of(self.table.columns.read(), row, || self.random_now(row, 1 + tag));
        self.grant_tag(Tagging {
            row: row as u32,
            tag: tag as u8,
            end: Some(end_after(self.bodies.ages().now, units)),
        });
    }

    #[inline]
    fn untag_row(&mut self, row: usize, tag: usize) -> bool {
        let had_it = self.bodies.tags.remove(tag, row);
        had_it.then(|| self.note_arrival(row, Arrivals::<R>::list_of_tag(tag))).is_some()
    }

    #[inline]
    pub(in crate::field) fn grant_tag(&mut self, Tagging { row, tag, end }: Tagging) {
        let (row, tag, capacity) = (row as usize, tag.into(), self.bodies.capacity());
        match end {
            Some(end) => self.bodies.tags.extend(tag, row, end, capacity),
            None => _ = self.untag_row(row, tag),
        }
    }

    /// Takes off every tag that has run out. The rows are listed in row order, since that of the queues is a matter of history.
    #[inline]
    pub(in crate::field) fn end_tags(&mut self) {
        span!("end_tags");
        for tag in 0..R::Tag::ALL.len() {
            let mut rows = std::mem::take(&mut self.scratch.0.rows);
            rows.clear();
            self.bodies.remove_due_tag(tag, &mut rows, &self.table.roster);
            Counter::RowsVisited.add(rows.len());
            sort::rows(&mut rows, &mut self.scratch.0.spare_rows);
            rows.iter()
                .for_each(|&row| self.note_arrival(row as usize, Arrivals::<R>::list_of_tag(tag)));
            self.scratch.0.rows = rows;
        }
    }

    /// For a row whose life ended at `moment`, in the middle of a step: takes off the tags that had run out by then.
    #[inline]
    pub(super) fn end_tags_of(&mut self, row: usize, moment: u64) {
        for tag in 0..R::Tag::ALL.len() {
            if self.bodies.tags.end(tag, row).is_some_and(|end| end <= moment) {
                self.untag_row(row, tag);
            }
        }
    }
}

macro_rules! by_tag {
    () => {
        /// Keeps the rows that have `tag`.
        #[must_use = "this only narrows or orders the rows"]
        pub fn with_tag(self, tag: R::Tag) -> Self {
            self.narrow(|field, picked| {
                let tagged = field.bodies.tags.rows(tag.index());
                picked
                    .retain_words(&field.table.roster, |word| word.and(tagged.mask_at(word.base)));
            })
        }

        /// Keeps the rows that do not have `tag`.
        #[must_use = "this only narrows or orders the rows"]
        pub fn without_tag(self, tag: R::Tag) -> Self {
            self.narrow(|field, picked| {
                let tagged = field.bodies.tags.rows(tag.index());
                picked
                    .retain_words(&field.table.roster, |word| word.and(!tagged.mask_at(word.base)));
            })
        }
    };
}

impl<R: Row> Query<'_, Field<R>> {
    by_tag!();
}

/// [Tags](Tag). Each of these costs the selected rows.
impl<R: Row> Selection<'_, Field<R>> {
    by_tag!();

    /// Gives each row `tag` for `seconds`, or with infinity until it is taken off. It comes off in the first step that reaches its
    /// end, so zero lasts until the next step.
    ///
    /// A row that has it already keeps whichever end is later, so a weak poison never cuts a strong one short. To shorten a tag,
    /// [`untag`](Self::untag) first. The time counts from this call, so a cooldown that is renewed as it ends lasts whole ticks. For a
    /// rate of fire that does not depend on the tick rate, use a state that repeats.
    #[doc(alias = "buff", alias = "status effect", alias = "cooldown")]
    pub fn tag(mut self, tag: R::Tag, seconds: impl Seconds<R>) -> Self {
        span!("tag");
        let length = seconds.length();
        self.change(|field, picked| {
            picked.detach(&field.table.roster);
            Counter::RowsVisited.add(picked.detached().len());
            for block in picked.detached().blocks() {
                block.for_each(|_, row| field.bodies.tags.prefetch(tag.index(), row));
                block.for_each(|_, row| field.tag_row(row, tag.index(), length));
            }
        });
        self
    }

    /// Takes `tag` off the rows that have it, which [`Field::ended`] then lists after the next step.
    pub fn untag(mut self, tag: R::Tag) -> Self {
        span!("untag");
        self.change(|field, picked| {
            picked.detach(&field.table.roster);
            Counter::RowsVisited.add(picked.detached().len());
            picked.detached().for_each(|row| _ = field.untag_row(row, tag.index()));
        });
        self
    }
}

/// Changes of tags take effect when the pass ends.
impl<R: Row> Cursor<'_, Field<R>> {
    /// Whether it has `tag`, or will once this pass has ended.
    #[inline]
    pub fn has_tag(&self, tag: R::Tag) -> bool {
        let own = self
            .commands
            .extra
            .tags
            .iter()
            .rev()
            .take_while(|asked| asked.row as usize == self.row);
        let asked = own.into_iter().find(|asked| usize::from(asked.tag) == tag.index());
        asked.map_or_else(
            || self.context.tags.rows(tag.index()).contains(self.row),
            |asked| asked.end.is_some(),
        )
    }

    /// As [`Field::tag`], for a number of seconds.
    #[inline]
    pub fn tag(&mut self, tag: R::Tag, seconds: f32) {
        let end = Some(end_after(self.context.ages().now, clock::units(seconds)));
        self.commands.extra.tags.push(Tagging {
            row: self.row as u32,
            tag: tag.index() as u8,
            end,
        });
    }

    /// As [`Field::untag`].
    #[inline]
    pub fn untag(&mut self, tag: R::Tag) {
        self.commands.extra.tags.push(Tagging {
            row: self.row as u32,
            tag: tag.index() as u8,
            end: None,
        });
    }
}
