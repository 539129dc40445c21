//! Draws into a texture and reads it back, for screenshots and tests.

use super::wgpu;
use crate::support::{cli::Result, picture::Picture};

/// A device for `surface`, or for no window.
pub fn open(
    instance: &wgpu::Instance,
    surface: Option<&wgpu::Surface>,
) -> Result<(wgpu::Adapter, wgpu::Device, wgpu::Queue)> {
    let options = wgpu::RequestAdapterOptions { compatible_surface: surface, ..Default::default() };
    let adapter = pollster::block_on(instance.request_adapter(&options)).map_err(|error| {
        format!("there is no GPU, nor a software driver such as lavapipe: {error}")
    })?;
    let required_limits =
        wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits());
    let descriptor = wgpu::DeviceDescriptor { required_limits, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;
    Ok((adapter, device, queue))
}

pub fn instance() -> wgpu::Instance {
    wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env())
}

/// Clears `target`, lets `draw` draw into it, and resolves it if there is a texture for that.
pub fn run_pass(
    (device, queue): (&wgpu::Device, &wgpu::Queue),
    target: &wgpu::Texture,
    resolved: Option<&wgpu::Texture>,
    clear: wgpu::Color,
    draw: impl FnOnce(&mut wgpu::RenderPass),
) {
    let mut encoder = device.create_command_encoder(&Default::default());
    let resolved = resolved.map(|texture| texture.create_view(&Default::default()));
    let attachment = wgpu::RenderPassColorAttachment {
        view: &target.create_view(&Default::default()),
        depth_slice: None,
        resolve_target: resolved.as_ref(),
        ops: wgpu::Operations { load: wgpu::LoadOp::Clear(clear), store: wgpu::StoreOp::Store },
    };
    let descriptor =
        wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
    draw(&mut encoder.begin_render_pass(&descriptor));
    queue.submit([encoder.finish()]);
}

/// The pixels of a texture with four bytes to each, and a width that is a multiple of 64.
pub fn read((device, queue): (&wgpu::Device, &wgpu::Queue), texture: &wgpu::Texture) -> Picture {
    let (width, height) = (texture.width(), texture.height());
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: u64::from(4 * width * height),
        usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::COPY_SRC,
        mapped_at_creation: false,
    });
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() };
    let mut encoder = device.create_command_encoder(&Default::default());
    let to = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
    encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size());
    queue.submit([encoder.finish()]);

    let (sender, receiver) = std::sync::mpsc::channel();
    wgpu::util::DownloadBuffer::read_buffer(device, queue, &buffer.slice(..), move |bytes| {
        _ = sender.send(bytes.expect("the buffer can be mapped").as_chunks().0.to_vec());
    });
    device.poll(wgpu::PollType::wait_indefinitely()).expect("the device finishes its work");
    Picture { width, height, pixels: receiver.recv().expect("the wait ran the callback") }
}
