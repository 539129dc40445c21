//! The state hash, at the cost of what has changed since the last one.

use super::error::SaveError;
use super::saving::Save;
use super::schema::Schema;
use super::serial::Purpose;
use super::sums::{Hashing, Sums};
use crate::work::span;

/// Works out [`state_hash`](Save::state_hash) in every tick, for spotting desyncs. Keep one for each game. It needs the feature `serde`.
///
/// ```
/// use sward::{Checksum, Save, prelude::*};
///
/// table! { struct Coin { worth: u32 } enum Loot { Lying } }
/// let (mut coins, mut checksum) = (Field::<Coin>::new(16.0), Checksum::new());
/// coins.track_changes();
/// let (snapshot, before) = (coins.clone(), checksum.of(&coins)?);
///
/// coins.spawn(Loot::Lying, [4.0, 2.0], Coin { worth: 5 });
/// assert_eq!(checksum.of(&coins)?, coins.state_hash()?);
/// coins.clone_from(&snapshot);
/// assert_eq!(checksum.of(&coins)?, before);
/// # Ok::<(), sward::SaveError>(())
/// ```
///
/// A table or a field that [tracks its changes](crate::Field::track_changes) costs the values that have changed since the last
/// call. For that, this keeps 4 bytes for each row of each column, and 16 more for each row of a field. A tile map or a flow field
/// is O(1), and anything else costs all of itself.
#[doc(alias = "desync", alias = "lockstep")]
#[derive(Debug, Default)]
pub struct Checksum(Sums);

impl Checksum {
    /// One that has seen nothing, so its first sum costs every row.
    pub fn new() -> Self {
        Self::default()
    }

    /// The hash of a table, a field, a struct of them or a world.
    ///
    /// # Errors
    /// As [`Save::state_hash`].
    pub fn of(&mut self, game: &impl Save) -> Result<u64, SaveError> {
        span!("checksum");
        let schema = Schema::new();
        Purpose::Hashing.during(|| game.hash_parts(&mut Hashing::new(&schema, Some(&mut self.0))))
    }
}
