//! What follows a state.

use crate::sprite::Wait;

/// What a state shows is in the clip table, which draw lists share.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rule<S> {
    pub wait: Wait,
    /// The state that rows go to when the wait is over, or `None` to despawn them.
    pub next: Option<S>,
    pub keeps_playhead: bool,
}
