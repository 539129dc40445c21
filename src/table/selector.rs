//! The ways to pick rows that need no geometry.

use super::{Container, Id, Label, Picked, Row, State, StateSet};
use std::ops::{self, Bound, RangeBounds};

/// A way to pick rows, for `select` and `query`. This trait is sealed.
///
/// | selector | picks | order |
/// | --- | --- | --- |
/// | `..` | every live row | by row |
/// | `10..20`, or any other range | the live rows among these; cut to the table | by row |
/// | `Grass::Idle`, `[Grass::Idle, Grass::Bent]` | the rows in these states | reproducible |
/// | `Effect::Poisoned`, `[Effect::Poisoned, Effect::Slowed]` | the rows of a field that have one of these [tags](crate::Tag) | by row |
/// | a [`Layers`](crate::Layers) | the rows of a field that are on one of these layers | by row |
/// | `id`, `Some(id)`, `&ids` | those that are alive, each once | by row |
/// | a [`Shape`](crate::Shape) or [`Bounds`](crate::Bounds) | the rows of a field whose hitbox touches it | by row |
/// | [`Within(bounds)`](crate::Within) | the rows of a field whose position is in it, with its far edges left out | by row |
/// | `(Grass::Idle, shape)`, or any [`Filter`](crate::Filter) and a shape | those of them that pass, starting from the cheaper side | by row |
/// | [`Entered`](crate::Entered), [`Ended`](crate::Ended) | the rows of a field that entered a state, or lost a tag, in the last tick | by row |
///
/// Picking costs what is picked, not what exists: for ids, `Entered` and `Ended`, those listed; for a shape, the rows in the cells that its
/// bounds cover; and for a tag, a layer, or a range of a table with holes, one step for 4,096 rows besides.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot pick rows from `{S}`",
    note = "use `..`, a row range, one of its states or tags, one of its ids, `&ids`, or for a field a `Shape` or `Layers`"
)]
pub trait Selector<S: Container>: Pick<S> {}

#[diagnostic::do_not_recommend]
impl<S: Container, T: Pick<S>> Selector<S> for T {}

pub(crate) trait Pick<S> {
    /// A chance to get ready with all threads, when the container is not shared.
    #[inline]
    fn prepare(&self, _store: &mut S) {}

    fn pick(self, container: &S, picked: &mut Picked);
}

/// One state, or an array of them. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not one or more states of `{S}`",
    note = "for a tag, use `with_tag`"
)]
pub trait States<S: State>: StateBits<S> {}

impl<S: State> States<S> for S {}
impl<S: State, const N: usize> States<S> for [S; N] {}

pub(crate) trait StateBits<S> {
    fn set(self) -> StateSet;
}

impl<S: State> StateBits<S> for S {
    #[inline]
    fn set(self) -> StateSet {
        StateSet::of([self])
    }
}

impl<S: State, const N: usize> StateBits<S> for [S; N] {
    #[inline]
    fn set(self) -> StateSet {
        StateSet::of(self)
    }
}

impl<L: Label, S: Container<Row: Row<State = L::State>>> Pick<S> for L {
    #[inline]
    fn pick(self, container: &S, picked: &mut Picked) {
        let roster = &container.table().roster;
        match L::__IS_TAG.then(|| container.tagged(self.__index())) {
            None => picked.pick_state(roster, self.__index()),
            Some(Some(rows)) => picked.pick_set(roster, rows),
            Some(None) => _ = picked.start_list(),
        }
    }
}

impl<L: Label, S: Container<Row: Row<State = L::State>>, const N: usize> Pick<S> for [L; N] {
    fn pick(self, container: &S, picked: &mut Picked) {
        let set = StateSet::of(self);
        match L::__IS_TAG {
            true => picked.pick_union(set.members().filter_map(|tag| container.tagged(tag))),
            false => picked.pick_states(&container.table().roster, set),
        }
    }
}

#[inline]
fn half_open(range: &impl RangeBounds<usize>) -> ops::Range<usize> {
    let start = match range.start_bound() {
        Bound::Included(&row) => row,
        _ => 0,
    };
    match range.end_bound() {
        Bound::Included(&row) => start..row.saturating_add(1),
        Bound::Excluded(&row) => start..row,
        Bound::Unbounded => start..usize::MAX,
    }
}

macro_rules! ranges {
    ($($range:ty),*) => {$(
        impl<S: Container> Pick<S> for $range {
            #[inline]
            fn pick(self, container: &S, picked: &mut Picked) {
                picked.pick_range(&container.table().roster, half_open(&self));
            }
        }
    )*};
}

ranges!(ops::RangeFull, ops::Range<usize>, ops::RangeFrom<usize>, ops::RangeTo<usize>);
ranges!(ops::RangeInclusive<usize>, ops::RangeToInclusive<usize>);

impl<S: Container> Pick<S> for &[Id<S::Row>] {
    fn pick(self, container: &S, picked: &mut Picked) {
        let live = self.iter().filter_map(|&id| container.table().roster.find(id));
        picked.start_list().extend(live.map(|row| row as u32));
        picked.sort_list();
    }
}

impl<S: Container> Pick<S> for &Vec<Id<S::Row>> {
    fn pick(self, container: &S, picked: &mut Picked) {
        self.as_slice().pick(container, picked);
    }
}

impl<S: Container, const N: usize> Pick<S> for &[Id<S::Row>; N] {
    fn pick(self, container: &S, picked: &mut Picked) {
        self.as_slice().pick(container, picked);
    }
}

impl<S: Container> Pick<S> for Id<S::Row> {
    fn pick(self, container: &S, picked: &mut Picked) {
        [self].as_slice().pick(container, picked);
    }
}

impl<S: Container> Pick<S> for Option<Id<S::Row>> {
    fn pick(self, container: &S, picked: &mut Picked) {
        self.as_slice().pick(container, picked);
    }
}
