//! The sprites and the uniforms of one view on the device, which are bind group 0.

use super::{textures, wgpu};
use sward::{CacheKey, Material, SpriteStore, Upload};

/// A material's uniforms.
pub(super) type Values = [[f32; 4]; Material::MAX_UNIFORMS];

/// Changes with no more than this many bytes between them are sent as one, since wgpu makes a staging buffer for each write.
const GAP: usize = 32 << 10;
/// The least width in cells that a device allows.
const WIDTH: u32 = 2048;
const CELL_BYTES: u32 = 16;

/// The buffer has the store's uniforms, and then a *block* for each material in the view: the matrix, and the material's values.
/// Both lengths are multiples of the largest alignment that a device may ask for.
const BLOCKS_START: usize = (16 * SpriteStore::UNIFORMS).next_multiple_of(BLOCK_STRIDE);
pub(super) const BLOCK_STRIDE: usize = 512;
const BLOCK_SIZE: Option<wgpu::BufferSize> = wgpu::BufferSize::new(64 + size_of::<Values>() as u64);

pub(super) struct Store {
    pub contents: SpriteStore,
    pub cells: Cells,
    /// It stands for the renderer that made it. Another may be on another device, and has to start again.
    pub owner: CacheKey,
    layout: wgpu::BindGroupLayout,
    uniforms: Option<wgpu::Buffer>,
    pub group: Option<wgpu::BindGroup>,
}

/// The texture of a store.
#[derive(Default)]
pub(super) struct Cells {
    texture: Option<wgpu::Texture>,
    is_bound: bool,
}

pub(super) fn layout(device: &wgpu::Device) -> wgpu::BindGroupLayout {
    let uniforms = |has_dynamic_offset, min_binding_size| wgpu::BindingType::Buffer {
        ty: wgpu::BufferBindingType::Uniform,
        has_dynamic_offset,
        min_binding_size,
    };
    let cells = wgpu::BindingType::Texture {
        sample_type: wgpu::TextureSampleType::Uint,
        view_dimension: wgpu::TextureViewDimension::D2,
        multisampled: false,
    };
    textures::layout(device, &[uniforms(true, BLOCK_SIZE), uniforms(false, None), cells])
}

/// The most cells a side.
fn most(device: &wgpu::Device) -> [u32; 2] {
    let limit = device.limits().max_texture_dimension_2d;
    [WIDTH.min(limit), limit.min(8192)]
}

/// How many of the smallest sprites a store holds.
pub(super) fn sprite_limit(device: &wgpu::Device) -> usize {
    let [width, height] = most(device);
    (width * height * CELL_BYTES / 52) as usize
}

impl Cells {
    /// It gives the number of bytes sent.
    pub fn apply(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, upload: Upload) -> usize {
        match upload {
            Upload::Create { size: [width, height] } => {
                let texture = device.create_texture(&wgpu::TextureDescriptor {
                    format: wgpu::TextureFormat::Rgba32Uint,
                    usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST,
                    ..super::texture_descriptor(width, height)
                });
                *self = Self { texture: Some(texture), is_bound: false };
                0
            }
            Upload::Write { rect: [x, y, width, height], bytes } => {
                let texture =
                    self.texture.as_ref().expect("a store asks for its texture before it writes");
                queue.write_texture(
                    wgpu::TexelCopyTextureInfo {
                        origin: wgpu::Origin3d { x, y, z: 0 },
                        ..texture.as_image_copy()
                    },
                    bytes,
                    wgpu::TexelCopyBufferLayout {
                        offset: 0,
                        bytes_per_row: Some(width * CELL_BYTES),
                        rows_per_image: None,
                    },
                    wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                );
                bytes.len()
            }
        }
    }
}

impl Store {
    pub fn new(device: &wgpu::Device, layout: &wgpu::BindGroupLayout, owner: CacheKey) -> Self {
        let contents = SpriteStore::new(most(device), GAP);
        Self {
            contents,
            cells: Cells::default(),
            owner,
            layout: layout.clone(),
            uniforms: None,
            group: None,
        }
    }

    /// Sends the uniforms, with a block for each of `materials`, and brings the bind group up to date.
    pub fn bind(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        clip_from_world: [[f32; 4]; 4],
        materials: impl Iterator<Item = Values>,
    ) {
        let mut vectors = self.contents.uniforms().to_vec();
        for (block, values) in materials.enumerate() {
            vectors.resize((BLOCKS_START + block * BLOCK_STRIDE) / 16, [0.0; 4]);
            vectors.extend(clip_from_world.into_iter().chain(values));
        }
        let data: &[u8] = bytemuck::cast_slice(&vectors);
        self.uniforms.take_if(|own| own.size() < data.len() as u64);
        self.cells.is_bound &= self.uniforms.is_some();
        let buffer = &*self.uniforms.get_or_insert_with(|| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("sward"),
                size: data.len() as u64,
                usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        });
        queue.write_buffer(buffer, 0, data);

        if !std::mem::replace(&mut self.cells.is_bound, true) {
            use wgpu::BindingResource::{Buffer, TextureView};
            let cells = self
                .cells
                .texture
                .as_ref()
                .expect("it has sprites")
                .create_view(&Default::default());
            let blocks =
                wgpu::BufferBinding { buffer, offset: BLOCKS_START as u64, size: BLOCK_SIZE };
            let shared = wgpu::BufferBinding {
                buffer,
                offset: 0,
                size: wgpu::BufferSize::new(BLOCKS_START as u64),
            };
            self.group = Some(textures::group(
                device,
                &self.layout,
                [Buffer(blocks), Buffer(shared), TextureView(&cells)],
            ));
        }
    }
}
