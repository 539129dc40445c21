//! States and tags, which `table!` declares beside the columns.

use std::convert::Infallible;
use std::fmt;

/// An enum declared with [`table!`](crate::table), which is the only way to implement this.
pub trait State: Copy + Eq + fmt::Debug + Send + Sync + 'static {
    /// Every state, in the order declared.
    const ALL: &'static [Self];

    #[doc(hidden)]
    const __FROM_THE_TABLE_MACRO: ();

    /// Its name as declared.
    fn name(self) -> &'static str;

    /// Its place in [`ALL`](Self::ALL).
    fn index(self) -> usize;
}

/// The `tags` of a [`table!`](crate::table), which is the only way to implement this.
///
/// A row of a [`Field`](crate::Field) is in one state, and beside that can have any number of tags, each for a time of its own.
/// A tag lasts through changes of state, selects and filters as a state does, and costs nothing while it waits.
///
/// ```
/// use sward::prelude::*;
///
/// table! {
///     struct Unit { health: f32 = 10.0, speed: f32 = 40.0 }
///     enum Mind { Walking, Fighting }
///     tags Effect { Poisoned, Slowed }
/// }
///
/// let mut units = Field::<Unit>::new(16.0);
/// let unit = units.spawn(Mind::Walking, [0.0, 0.0], Unit::default());
/// units.select(Shape::circle([0.0, 0.0], 9.0))
///     .tag(Effect::Poisoned, 4.0)
///     .tag(Effect::Slowed, 1.0)
///     .column(Unit::speed).set(20.0);
///
/// for _ in 0..12 {
///     units.select(Effect::Poisoned).column(Unit::health).subtract(0.5);
///     units.step(0.5);
///     units.select(Ended(Effect::Slowed)).column(Unit::speed).set(40.0);
/// }
/// assert_eq!((*units.get(unit).unwrap().health, *units.get(unit).unwrap().speed), (6.0, 40.0));
/// ```
#[doc(alias = "status effect", alias = "buff", alias = "cooldown", alias = "marker")]
pub trait Tag: Label + Eq + fmt::Debug + Send + Sync + 'static {
    /// Every tag, in the order declared.
    const ALL: &'static [Self];

    /// Its name as declared.
    fn name(self) -> &'static str;

    /// Its place in [`ALL`](Self::ALL).
    fn index(self) -> usize;
}

/// A [`State`] or a [`Tag`], for the calls that take either.
pub trait Label: Copy {
    /// The states of the table that it belongs to.
    type State: State;

    #[doc(hidden)]
    const __IS_TAG: bool;
    #[doc(hidden)]
    fn __index(self) -> usize;
    #[doc(hidden)]
    fn __name(self) -> &'static str;
}

#[diagnostic::do_not_recommend]
impl<S: State> Label for S {
    type State = S;
    const __IS_TAG: bool = false;

    #[inline(always)]
    fn __index(self) -> usize {
        self.index()
    }

    fn __name(self) -> &'static str {
        self.name()
    }
}

/// The tags of a table that declares none. It has no values.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NoTags<S>(Infallible, S);

impl<S: State> Tag for NoTags<S> {
    const ALL: &'static [Self] = &[];

    fn name(self) -> &'static str {
        match self.0 {}
    }

    fn index(self) -> usize {
        match self.0 {}
    }
}

impl<S: State> Label for NoTags<S> {
    type State = S;
    const __IS_TAG: bool = true;

    fn __index(self) -> usize {
        match self.0 {}
    }

    fn __name(self) -> &'static str {
        match self.0 {}
    }
}

/// One bit for each state, or for each tag.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct StateSet(pub u128);

impl StateSet {
    #[inline]
    pub fn of<const N: usize>(labels: [impl Label; N]) -> Self {
        Self(labels.iter().fold(0, |bits, label| bits | 1 << label.__index()))
    }

    #[inline(always)]
    pub fn contains(self, index: u8) -> bool {
        self.0.unbounded_shr(index.into()) & 1 != 0
    }

    /// The index of each member, ascending.
    #[inline]
    pub fn members(self) -> impl Iterator<Item = usize> + Clone {
        let rests = std::iter::successors(Some(self.0), |&rest| Some(rest & rest.wrapping_sub(1)));
        rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
    }
}
