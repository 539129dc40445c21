//! Why a sheet cannot be read.

use crate::sprite::SpriteError;
use std::fmt;

/// Why a sheet or an image cannot be read. Loading through [`Assets`](crate::Assets) adds the file's name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SheetError {
    /// The file is cut off, corrupt or of another kind, or contradicts itself or its image.
    Invalid(String),
    /// It uses something that would be drawn wrongly.
    Unsupported(String),
    /// It is past one of the [limits](crate::Sheet#limits).
    TooLarge(String),
}

pub(super) type Result<T> = std::result::Result<T, SheetError>;

/// Returns a [`SheetError`] of this kind, with a formatted message.
macro_rules! refuse {
    ($kind:ident, $($message:tt)*) => {
        return Err($crate::sheet::error::SheetError::$kind(format!($($message)*)))
    };
}
pub(super) use refuse;

impl fmt::Display for SheetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Invalid(message) | Self::Unsupported(message) | Self::TooLarge(message)) = self;
        f.write_str(message)
    }
}

impl std::error::Error for SheetError {}

impl From<SpriteError> for SheetError {
    fn from(error: SpriteError) -> Self {
        Self::Invalid(error.to_string())
    }
}

/// Quotes a value for a message, cut short since a damaged file can make any value huge.
pub(crate) fn quoted(text: &str) -> String {
    let start: String = text.chars().take(200).collect();
    format!("\"{start}{}\"", if start.len() < text.len() { "..." } else { "" })
}

/// Lists the first few names for a message, each cut short.
pub(super) fn quoted_list(names: impl IntoIterator<Item: AsRef<str>>) -> String {
    let names: Vec<_> =
        names.into_iter().take(40).map(|name| format!("{:.80}", name.as_ref())).collect();
    format!("{names:?}")
}

/// Adds the place in the file to the message of an `Invalid` error.
pub(super) fn within<T>(place: impl fmt::Display, result: Result<T>) -> Result<T> {
    result.map_err(|error| match error {
        SheetError::Invalid(message) => SheetError::Invalid(format!("in {place}, {message}")),
        error => error,
    })
}
