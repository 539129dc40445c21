//! What a render pass draws into.

use super::wgpu::{self, TextureFormat};
use crate::ColorSpace;

/// The formats of a render pass. It has one colour attachment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub(super) format: TextureFormat,
    pub(super) samples: u32,
    pub(super) depth: Option<(TextureFormat, wgpu::CompareFunction)>,
    pub(super) color_space: ColorSpace,
}

impl Target {
    /// With one sample and no depth buffer. sRGB and floating-point formats are taken as linear light, and the rest as sRGB.
    pub fn new(format: TextureFormat) -> Self {
        use TextureFormat::{Rg11b10Ufloat, Rgba16Float, Rgba32Float};
        let is_linear = format != format.remove_srgb_suffix()
            || matches!(format, Rgba16Float | Rgba32Float | Rg11b10Ufloat);
        let color_space = if is_linear { ColorSpace::Linear } else { ColorSpace::Srgb };
        Self { format, samples: 1, depth: None, color_space }
    }

    /// For MSAA.
    #[must_use]
    #[doc(alias = "msaa")]
    pub fn with_samples(self, samples: u32) -> Self {
        Self { samples, ..self }
    }

    /// For a pass with a depth buffer. Sprites are tested against it at z = 0, and never write to it.
    #[must_use]
    pub fn with_depth(self, format: TextureFormat, compare: wgpu::CompareFunction) -> Self {
        Self { depth: Some((format, compare)), ..self }
    }

    /// Says what its numbers mean, where the format does not tell.
    #[must_use]
    pub fn with_color_space(self, color_space: ColorSpace) -> Self {
        Self { color_space, ..self }
    }
}

impl From<TextureFormat> for Target {
    fn from(format: TextureFormat) -> Self {
        Self::new(format)
    }
}
