//! Why a level cannot be read.

use crate::asset::AssetError;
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

pub(super) type Result<T> = std::result::Result<T, LevelError>;

/// Returns a [`LevelError`] of this kind, with a formatted message.
macro_rules! refuse {
    ($kind:ident, $($message:tt)*) => {
        return Err($crate::level::LevelError::$kind(format!($($message)*)))
    };
}
pub(super) use refuse;

/// Runs `read`, and says in any error of its which part of the level it was reading.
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

/// Cut short, since a damaged file can make any value huge.
pub(super) fn quoted(text: &str) -> String {
    let start: String = text.chars().take(200).collect();
    format!("\"{start}{}\"", if start.len() < text.len() { "..." } else { "" })
}

/// That there is no `kind` called `name`, and which there are.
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

impl From<SpriteError> for LevelError {
    fn from(error: SpriteError) -> Self {
        Self::Invalid(error.to_string())
    }
}
