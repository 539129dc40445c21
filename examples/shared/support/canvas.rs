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
    let [behind, texel, tint] =
        [behind, texel, instance.tint].map(|color| color.map(|value| f32::from(value) / 255.0));
    let alpha = texel[3] * tint[3];
    // Times its alpha.
    let own = |channel: usize| {
        let value = texel[channel] * if mode == Blend::Premultiplied { 1.0 } else { texel[3] };
        (value + (texel[3] - value) * f32::from(instance.flash) / 255.0) * tint[channel] * tint[3]
    };
    // The picture's own colours are not premultiplied, which matters only where it is not opaque.
    let kept = behind[3] * if mode == Blend::Additive { 1.0 } else { 1.0 - alpha };
    let whole = if mode == Blend::Multiply { behind[3] } else { alpha + kept }
        .clamp(f32::MIN_POSITIVE, 1.0);
    std::array::from_fn(|channel| {
        let lit = if mode == Blend::Multiply { behind[channel] * behind[3] } else { 1.0 };
        let value = if channel == 3 {
            whole
        } else {
            (own(channel) * lit + behind[channel] * kept) / whole
        };
        (value * 255.0 + 0.5) as u8
    })
}
