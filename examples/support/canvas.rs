//! Paints a draw list on the CPU: for screenshots with no window, and to check the GPU against.

use super::picture::Picture;
use sward::{Batch, Blend, Bounds, Command, DrawList, Instance, Vec2};

/// As in the shaders: a pixel centre exactly between two texels takes the later one.
const BIAS: f32 = 1.0 / 256.0;

/// Paints `list` so that `view` fills the picture. Marks are passed over.
pub fn paint<M>(picture: &mut Picture, list: &mut DrawList<M>, view: Bounds) {
    for command in list.commands() {
        if let Command::Batch(batch) = command {
            batch.instances.iter().for_each(|instance| paint_one(picture, batch, instance, view));
        }
    }
}

fn paint_one(picture: &mut Picture, batch: Batch, instance: &Instance, view: Bounds) {
    let size = Vec2::new(picture.width as f32, picture.height as f32);
    let corners = instance.corners().map(|corner| (corner - view.min) * (size / view.size()));
    let origin = corners[0];
    let across = corners[1] - corners[0];
    let down = corners[3] - corners[0];
    let area = across.perp_dot(down);
    let texels = batch.texture.rgba().unwrap_or_default().as_chunks::<4>().0;
    let min = corners.into_iter().fold(size, Vec2::min).max(Vec2::ZERO);
    let max = corners.into_iter().fold(Vec2::ZERO, Vec2::max).min(size).ceil();
    let [left, top, width, height] = instance.rect.map(usize::from);
    for (x, y) in
        (min.y as i32..max.y as i32).flat_map(|y| (min.x as i32..max.x as i32).map(move |x| (x, y)))
    {
        let at = Vec2::new(x as f32 + 0.5, y as f32 + 0.5) - origin;
        let u = at.perp_dot(down) / area;
        let v = across.perp_dot(at) / area;
        if (0.0..1.0).contains(&u) && (0.0..1.0).contains(&v) {
            let texel = |share: f32, length: usize| {
                ((share * length as f32 + BIAS) as usize).min(length - 1)
            };
            let index =
                (top + texel(v, height)) * batch.texture.width() as usize + left + texel(u, width);
            if let Some(&texel) = texels.get(index) {
                picture.set(x, y, blend(picture.get(x, y), texel, instance, batch.blend));
            }
        }
    }
}

fn blend(behind: [u8; 4], texel: [u8; 4], instance: &Instance, mode: Blend) -> [u8; 4] {
    let tinted = |channel: usize| {
        let value = f32::from(texel[channel]);
        let flash = if channel < 3 { f32::from(instance.flash) / 255.0 } else { 0.0 };
        (value + (255.0 - value) * flash) * f32::from(instance.tint[channel]) / 255.0
    };
    let alpha = tinted(3) / 255.0;
    let kept = if mode == Blend::Additive { 1.0 } else { 1.0 - alpha };

    // The picture's own alpha is not premultiplied either, which matters only where it is not opaque.
    let cover = f32::from(behind[3]) / 255.0 * kept;
    let whole = (alpha + cover).clamp(f32::MIN_POSITIVE, 1.0);
    std::array::from_fn(|channel| match channel {
        3 => (whole * 255.0 + 0.5) as u8,
        _ => ((tinted(channel) * alpha + f32::from(behind[channel]) * cover) / whole + 0.5) as u8,
    })
}
