//! Uploads textures, and frees them once the game has dropped them.

use super::wgpu;
use crate::RenderError;
use std::collections::{HashMap, hash_map::Entry};
use sward::{CacheKey, Texture};

pub(super) const FLOAT_TEXTURE: wgpu::BindingType = wgpu::BindingType::Texture {
    sample_type: wgpu::TextureSampleType::Float { filterable: true },
    view_dimension: wgpu::TextureViewDimension::D2,
    multisampled: false,
};

/// A texture on the device.
pub(super) struct Upload {
    pub view: wgpu::TextureView,
    /// With the sampler, made when it is first drawn.
    group: Option<wgpu::BindGroup>,
    /// Whether sampling gives linear light.
    pub is_decoded: bool,
    pub is_premultiplied: bool,
}

pub(super) struct Textures {
    device: wgpu::Device,
    queue: wgpu::Queue,
    pub layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    uploads: HashMap<CacheKey, Upload>,
}

/// A layout whose bindings are these, in order, for both stages.
pub(super) fn layout(device: &wgpu::Device, types: &[wgpu::BindingType]) -> wgpu::BindGroupLayout {
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entry =
        |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
    let entries: Vec<_> = (0..).zip(types).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: Some("sward"),
        entries: &entries,
    })
}

/// A group whose bindings are these, in order.
pub(super) fn group<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    resources: impl IntoIterator<Item = wgpu::BindingResource<'a>>,
) -> wgpu::BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let entries: Vec<_> = (0..).zip(resources).map(entry).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: Some("sward"),
        layout,
        entries: &entries,
    })
}

impl Textures {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let sampler = wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        Self {
            device: device.clone(),
            queue: queue.clone(),
            layout: layout(device, &[FLOAT_TEXTURE, sampler]),
            sampler: device.create_sampler(&Default::default()),
            uploads: HashMap::new(),
        }
    }

    pub fn set_filter(&mut self, filter: wgpu::FilterMode) {
        let descriptor = wgpu::SamplerDescriptor {
            mag_filter: filter,
            min_filter: filter,
            ..Default::default()
        };
        self.sampler = self.device.create_sampler(&descriptor);
        self.uploads.values_mut().for_each(|upload| upload.group = None);
    }

    pub fn import(&mut self, key: CacheKey, texture: &wgpu::Texture, is_premultiplied: bool) {
        let is_decoded =
            super::Target::new(texture.format()).color_space == crate::ColorSpace::Linear;
        let view = texture.create_view(&Default::default());
        self.uploads.insert(key, Upload { view, group: None, is_decoded, is_premultiplied });
    }

    pub fn free_unused(&mut self) {
        self.uploads.retain(|key, _| key.is_alive());
    }

    /// Uploads it if it is new.
    pub fn get(&mut self, texture: &Texture) -> Result<(&Upload, &wgpu::BindGroup), RenderError> {
        let upload = match self.uploads.entry(texture.key()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(upload(&self.device, &self.queue, texture)?),
        };
        if upload.group.is_none() {
            use wgpu::BindingResource::{Sampler, TextureView};
            let resources = [TextureView(&upload.view), Sampler(&self.sampler)];
            upload.group = Some(group(&self.device, &self.layout, resources));
        }
        Ok((upload, upload.group.as_ref().expect("it has just been made")))
    }
}

fn upload(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    texture: &Texture,
) -> Result<Upload, RenderError> {
    let pixels = texture.rgba().ok_or(RenderError::UnknownTexture)?;
    let (width, height) = (texture.width(), texture.height());
    let limit = device.limits().max_texture_dimension_2d;
    if width.max(height) > limit {
        return Err(RenderError::TextureTooLarge { size: width.max(height), limit });
    }
    let descriptor = super::texture_descriptor(width, height);
    let uploaded = wgpu::util::DeviceExt::create_texture_with_data(
        device,
        queue,
        &descriptor,
        Default::default(),
        pixels,
    );
    let view = uploaded.create_view(&Default::default());
    Ok(Upload { view, group: None, is_decoded: false, is_premultiplied: false })
}
