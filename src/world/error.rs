//! What can be wrong with a set of claims.

use std::fmt;

/// Why a view or a schedule does not fit a [`World`](super::World).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are what the message says")]
pub enum WorldError {
    /// A system or a view asks for a type that the world does not hold.
    #[non_exhaustive]
    Missing { system: String, resource: String },
    /// A system or a view asks for one type twice.
    #[non_exhaustive]
    ClaimedTwice { system: String, resource: String },
}

impl fmt::Display for WorldError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing { system, resource } => {
                write!(f, "`{system}` needs `{resource}`, which is not in the world")
            }
            Self::ClaimedTwice { system, resource } => {
                write!(f, "`{system}` claims `{resource}` twice")
            }
        }
    }
}

impl std::error::Error for WorldError {}
