//! Holds each version of the renderer to the CPU painter. It needs a GPU or a software driver.
#![allow(clippy::duplicate_mod)]

use sward_examples::{game, meadow, support};
use sward_reference as reference;

macro_rules! for_version {
    ($version:ident $(, $unset:ident)*) => {
        #[path = "."]
        mod $version {
            use sward_wgpu::$version::{Renderer, Target, View, wgpu};
            mod drawing;
            mod gpu;
            mod materials;
            #[path = "../../examples/meadow/offscreen.rs"]
            mod offscreen;
            mod uploads;

            fn target(device: &wgpu::Device, format: wgpu::TextureFormat, samples: u32) -> wgpu::Texture {
                use wgpu::TextureUsages as Usages;
                let [width, height] = crate::reference::SIZE;
                let read = Usages::COPY_SRC | Usages::TEXTURE_BINDING;
                device.create_texture(&wgpu::TextureDescriptor {
                    label: None,
                    size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                    mip_level_count: 1,
                    sample_count: samples,
                    dimension: wgpu::TextureDimension::D2,
                    format,
                    usage: Usages::RENDER_ATTACHMENT | if samples == 1 { read } else { Usages::empty() },
                    view_formats: &[],
                    $($unset: None,)*
                })
            }
        }
    };
}

for_version!(v29);
for_version!(v31, texture_binding_view_dimension);
