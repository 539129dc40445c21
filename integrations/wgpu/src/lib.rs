#![doc = include_str!("../README.md")]
#![forbid(unsafe_code)]
// One source serves every version of wgpu, so its files are compiled once for each.
#![allow(clippy::duplicate_mod)]

#[cfg(not(any(feature = "wgpu-29", feature = "wgpu-31")))]
compile_error!("turn on the feature for your version of wgpu: `wgpu-29` or `wgpu-31`");

mod camera;
mod error;

mod source;

pub use camera::orthographic;
pub use error::RenderError;
pub use source::ColorSpace;

/// Defines the function of that name, given the optional fields that this version has.
macro_rules! texture_descriptor {
    ($($unset:ident),*) => {
        /// Not in an sRGB format, so that hooks see the colours that they would with macroquad.
        fn texture_descriptor(width: u32, height: u32) -> wgpu::TextureDescriptor<'static> {
            wgpu::TextureDescriptor {
                label: Some("sward"),
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: wgpu::TextureFormat::Rgba8Unorm,
                usage: wgpu::TextureUsages::TEXTURE_BINDING,
                view_formats: &[],
                $($unset: None,)*
            }
        }
    };
}

/// For wgpu 29, which Bevy 0.19 and ggez 0.10 use. It needs the feature `wgpu-29`.
#[cfg(feature = "wgpu-29")]
#[path = "gpu"]
pub mod v29 {
    pub use wgpu29 as wgpu;
    mod programs;
    mod renderer;
    mod store;
    mod target;
    mod textures;
    mod view;
    pub use {renderer::Renderer, target::Target, view::View};

    texture_descriptor!();
}

/// For wgpu 31. It needs the feature `wgpu-31`, which is on by default.
#[cfg(feature = "wgpu-31")]
#[path = "gpu"]
pub mod v31 {
    pub use wgpu31 as wgpu;
    mod programs;
    mod renderer;
    mod store;
    mod target;
    mod textures;
    mod view;
    pub use {renderer::Renderer, target::Target, view::View};

    texture_descriptor!(texture_binding_view_dimension);
}
