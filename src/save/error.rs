//! Why a save cannot be written or opened.

use std::{fmt, io, path::PathBuf};

/// The version of the format that is written.
pub(super) const FORMAT: u8 = 3;

/// Why saving or loading failed. A failed load leaves the game as it was, and a failed save leaves the
/// old file as it was.
#[derive(Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are what the message says")]
pub enum SaveError {
    /// The file could not be read or written.
    #[non_exhaustive]
    Io { path: PathBuf, cause: io::Error },
    /// It does not start as a save does.
    NotASave,
    /// It was written in a later version of the format.
    #[non_exhaustive]
    Newer { version: u32 },
    /// It is shorter than its header says.
    #[non_exhaustive]
    CutOff { expected: u64, found: u64 },
    /// It is over the limit of 4 GiB.
    #[non_exhaustive]
    TooLarge { bytes: u64 },
    /// Its checksum is wrong, or what it says is impossible.
    #[non_exhaustive]
    Corrupt { detail: String },
    /// It has a resource, column or state that this game cannot take.
    #[non_exhaustive]
    Mismatch { name: String, detail: String },
    /// A value cannot be saved just now, or at all.
    #[non_exhaustive]
    Unsaveable { name: String, detail: String },
}

impl SaveError {
    pub(super) fn corrupt(detail: impl fmt::Display) -> Self {
        Self::Corrupt { detail: detail.to_string() }
    }

    pub(super) fn mismatch(name: impl fmt::Display, detail: impl fmt::Display) -> Self {
        Self::Mismatch { name: name.to_string(), detail: detail.to_string() }
    }

    pub(super) fn unsaveable(name: impl fmt::Display, detail: impl fmt::Display) -> Self {
        Self::Unsaveable { name: name.to_string(), detail: detail.to_string() }
    }
}

impl fmt::Display for SaveError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io { path, cause } => write!(f, "{}: {cause}", path.display()),
            Self::NotASave => f.write_str("this is not a sward save"),
            Self::Newer { version } => {
                write!(
                    f,
                    "the save is in format version {version}, and this game reads up to {}",
                    FORMAT
                )
            }
            Self::CutOff { expected, found } => {
                write!(f, "the save is cut off: it has {found} of {expected} bytes")
            }
            Self::TooLarge { bytes } => {
                write!(f, "the save is {bytes} bytes, over the limit of 4 GiB")
            }
            Self::Corrupt { detail } => write!(f, "the save is corrupt: {detail}"),
            Self::Mismatch { name, detail } => {
                write!(f, "the save does not fit this game: `{name}` {detail}")
            }
            Self::Unsaveable { name, detail } => write!(f, "cannot save `{name}`: {detail}"),
        }
    }
}

impl std::error::Error for SaveError {}
