//! What follows a state.

use super::length::Length;
use crate::table::Row;

/// What a state shows is in the clip table, and its kind of wait with the ages, since draw lists and passes read those.
pub(crate) struct Rule<R: Row> {
    /// Where each row gets its wait from as it enters, if the state's wait is `Wait::Own`.
    pub length: Option<Length<R>>,

    /// The state that rows go to when the wait is over, or `None` to despawn them.
    pub next: Option<R::State>,
    pub keeps_playhead: bool,
}

impl<R: Row> Copy for Rule<R> {}

impl<R: Row> Clone for Rule<R> {
    fn clone(&self) -> Self {
        *self
    }
}
