//! What can go wrong in the asset store.

use std::{error::Error, fmt, io};

/// Why the store could not do what was asked. Its message names the file and the cause.
#[derive(Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are what the message says")]
pub enum AssetError {
    /// The name is empty or absolute, or leads out of the source's root.
    #[non_exhaustive]
    BadName { name: String },
    /// The source could not read this file.
    #[non_exhaustive]
    Read { name: String, cause: io::Error },
    /// The type's loader failed, or something that it asked for did.
    #[non_exhaustive]
    Load { name: String, cause: Box<dyn Error + Send + Sync> },
    /// The asset needs itself, or loaders ask for each other more than 32 deep.
    #[non_exhaustive]
    Circular { name: String },
    /// The base scope cannot be popped.
    BaseScope,
    /// The source's folder cannot be watched.
    #[non_exhaustive]
    Watch { cause: Box<dyn Error + Send + Sync> },
}

impl fmt::Display for AssetError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BadName { name } => write!(f, "\"{name}\" is not a path inside the asset folder"),
            Self::Read { name, cause } if cause.kind() == io::ErrorKind::WouldBlock => {
                write!(f, "{name} has not arrived yet: use `Assets::request` with this source")
            }
            Self::Read { name, cause } => write!(f, "cannot read {name}: {cause}"),
            Self::Load { name, cause } => write!(f, "cannot load {name}: {cause}"),
            Self::Circular { name } => write!(f, "{name} needs itself, or is nested too deeply"),
            Self::BaseScope => f.write_str("the base scope cannot be popped"),
            Self::Watch { cause } => write!(f, "cannot watch for edits: {cause}"),
        }
    }
}

impl Error for AssetError {}
