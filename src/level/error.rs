//! Why a level cannot be read.

use crate::asset::AssetError;
use crate::sheet::SheetError;
pub(super) use crate::sheet::quoted;
use crate::sprite::SpriteError;
use std::fmt;

/// Why a level cannot be read, or has no answer. Loading through [`Assets`](crate::Assets) adds the file's name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LevelError {
    /// A file is cut off, corrupt or of another kind, or one that it names cannot be read.
    Invalid(String),
    /// It uses something that would be drawn wrongly.
    Unsupported(String),
    /// It is past one of the [limits](crate::Level#limits).
    TooLarge(String),
    /// It has nothing of that name. The message lists what it has.
    NotFound(String),
}

pub(super) type Result<T, E = LevelError> = std::result::Result<T, E>;

/// Returns a [`LevelError`] of this kind, with a formatted message.
macro_rules! refuse {
    ($kind:ident, $($message:tt)*) => {
        return Err($crate::level::error::LevelError::$kind(format!($($message)*)))
    };
}
pub(super) use refuse;

/// Runs `read`, and starts any error's message with the part of the level that it was reading.
pub(super) fn within<T>(kind: &str, name: &str, read: impl FnOnce() -> Result<T>) -> Result<T> {
    read().map_err(|mut error| {
        let (LevelError::Invalid(message)
        | LevelError::Unsupported(message)
        | LevelError::TooLarge(message)
        | LevelError::NotFound(message)) = &mut error;
        *message = format!("in {kind} {}: {message}", quoted(name));
        error
    })
}

/// An error that says that there is no `kind` called `name`, and lists the `known` names.
pub(super) fn not_found<'a>(
    kind: &str,
    name: &str,
    known: impl Iterator<Item = &'a str>,
) -> LevelError {
    let known: Vec<_> = known.take(40).map(quoted).collect();
    let known = if known.is_empty() { "none".into() } else { known.join(", ") };
    LevelError::NotFound(format!("there is no {kind} called {}; it has {known}", quoted(name)))
}

impl fmt::Display for LevelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Invalid(message)
        | Self::Unsupported(message)
        | Self::TooLarge(message)
        | Self::NotFound(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for LevelError {}

impl From<AssetError> for LevelError {
    fn from(error: AssetError) -> Self {
        Self::Invalid(error.to_string())
    }
}

impl From<SheetError> for LevelError {
    fn from(error: SheetError) -> Self {
        match error {
            SheetError::Invalid(message) => Self::Invalid(message),
            SheetError::Unsupported(message) => Self::Unsupported(message),
            SheetError::TooLarge(message) => Self::TooLarge(message),
        }
    }
}

impl From<SpriteError> for LevelError {
    fn from(error: SpriteError) -> Self {
        Self::Invalid(error.to_string())
    }
}
