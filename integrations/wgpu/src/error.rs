//! Why something was not drawn.

use std::fmt;

/// Why a batch could not be drawn, or a material compiled.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RenderError {
    /// A texture is larger than the device allows.
    #[non_exhaustive]
    TextureTooLarge {
        /// Its longer side.
        size: u32,
        /// The device's limit.
        limit: u32,
    },
    /// A texture has no pixels, and did not come from this renderer's `import`.
    UnknownTexture,
    /// A material's hooks do not compile, or were never given to `compile`.
    #[non_exhaustive]
    Shader {
        /// The material's name.
        material: String,
        /// What wgpu said.
        message: String,
    },
    /// The device cannot blend sprites into the target: it is `Rgba32Float` or of integers, say, or has too many samples.
    #[non_exhaustive]
    Target {
        /// What wgpu said.
        message: String,
    },
    /// A list does not fit a [`SpriteStore`](sward::SpriteStore) on this device, so none of its sprites is drawn.
    #[non_exhaustive]
    TooManySprites {
        /// About how many would fit.
        limit: usize,
    },
}

impl fmt::Display for RenderError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TextureTooLarge { size, limit } => {
                write!(f, "a texture is {size} pixels a side, and this device allows {limit}")
            }
            Self::UnknownTexture => {
                f.write_str("an external texture was not imported by this renderer")
            }
            Self::Shader { material, message } => {
                write!(f, "cannot use the material \"{material}\": {message}")
            }
            Self::Target { message } => {
                write!(f, "cannot draw sprites into this target: {message}")
            }
            Self::TooManySprites { limit } => {
                write!(
                    f,
                    "this device holds at most {limit} sprites of one list, and fewer if they are turned or fade"
                )
            }
        }
    }
}

impl std::error::Error for RenderError {}
