//! What can go wrong in painting.

use std::fmt;

/// Why a batch could not be painted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PaintError {
    /// A texture is larger than the graphics driver allows.
    #[non_exhaustive]
    TextureTooLarge {
        /// Its longer side.
        size: u32,
        /// The driver's limit.
        limit: u32,
    },
    /// A texture has no pixels, and did not come from this painter's [`import`](crate::Painter::import).
    UnknownTexture,
    /// A material's shader does not compile, or was never given to [`compile`](crate::Painter::compile).
    #[non_exhaustive]
    Shader {
        /// The material's name.
        material: String,
        /// What the driver said.
        message: String,
    },
}

impl fmt::Display for PaintError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TextureTooLarge { size, limit } => {
                write!(
                    f,
                    "a texture is {size} pixels a side, and this graphics driver allows {limit}"
                )
            }
            Self::Shader { material, message } => {
                write!(f, "cannot use the material \"{material}\": {message}")
            }
            Self::UnknownTexture => {
                f.write_str("an external texture was not imported by this painter")
            }
        }
    }
}

impl std::error::Error for PaintError {}
