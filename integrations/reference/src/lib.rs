//! What the tests of the Bevy and wgpu packages draw, and how they hold a picture to the CPU painter's.

use sward::prelude::*;
use sward_examples::support::{canvas, dice::Dice, picture::Picture};

pub const SIZE: [u32; 2] = [256, 192];
pub const BACKGROUND: [u8; 4] = [40, 90, 60, 255];
pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];

table! {
    pub struct Thing {}
    pub enum Stand { Still }
}

/// A plain rectangle that stands on its position.
pub fn block(width: u32, height: u32, color: [u8; 4]) -> Clip {
    let pixels = color.repeat((width * height) as usize);
    Clip::strip(&Texture::new(width, height, pixels).unwrap(), 1, 1.0).unwrap()
}

/// A row at each place, all with one clip.
pub fn field_of(clip: &Clip, places: impl IntoIterator<Item = [f32; 2]>) -> Field<Thing> {
    let mut field = Field::new(16.0);
    field.rules(Stand::Still).clip(clip);
    field.spawn_many(Stand::Still, places.into_iter().map(|at| (at, Thing {})));
    field
}

/// Translucent sprites in every blend mode, turned, flipped, tinted and flashed. `down` is the sign
/// of y down the screen, and the picture is the same for either.
pub fn jumble(down: f32) -> Field<Thing> {
    let mut dice = Dice(7);
    let blends = [Blend::Alpha, Blend::Additive, Blend::Multiply, Blend::Premultiplied];
    let clips = blends.map(|blend| {
        let texel = |_| {
            let alpha = [0, 90, 200, 255][dice.below(4) as usize];
            let most = if blend == Blend::Premultiplied { alpha } else { 255 };
            [dice.below(most + 1), dice.below(most + 1), dice.below(most + 1), alpha]
        };
        let pixels: Vec<_> = (0..12 * 7).flat_map(texel).map(|value| value as u8).collect();
        Clip::strip(&Texture::new(12, 7, pixels).unwrap(), 2, 0.1).unwrap().with_blend(blend)
    });
    let mut field = Field::new(16.0);
    field.rules(Stand::Still).clips(clips);
    for index in 0..160 {
        let at = dice.point(shown().min, shown().max).round() * Vec2::new(1.0, down);
        let mut sprite = Sprite::new()
            .with_variant(index % 4)
            .with_phase(f32::from(index % 3) * 0.075)
            .with_scale([if index % 3 == 0 { -3.0 } else { 2.0 }, 3.0]);
        match index % 5 {
            0 => sprite.rotation = dice.between(-3.0, 3.0) * down,
            1 => sprite.lean = dice.between(-0.5, 0.5),
            2 => sprite.tint = [255, 128, 60, 180],
            3 => sprite.flash = 150,
            _ => {}
        }
        field.spawn(Stand::Still, Body::at(at).with_sprite(sprite), Thing {});
    }
    field
}

/// What a picture shows, at a world unit to the pixel.
pub fn shown() -> Bounds {
    Bounds::centered([0.0, 0.0], SIZE.map(|side| side as f32))
}

/// The CPU painter's picture of a list in which y points down.
pub fn painted<M>(list: &mut DrawList<M>, shown: Bounds) -> Picture {
    let mut picture = Picture::new(SIZE[0], SIZE[1], BACKGROUND);
    canvas::paint(&mut picture, list, shown);
    picture
}

/// Holds a picture to the tolerance that the READMEs state.
#[track_caller]
pub fn assert_alike(drawn: &Picture, expected: &Picture) {
    assert!(expected.pixels.iter().any(|&pixel| pixel != BACKGROUND), "the scene is empty");
    assert_eq!((drawn.width, drawn.height), (expected.width, expected.height));
    let differs = |(a, b): &(&[u8; 4], &[u8; 4])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 2);
    let wrong = drawn.pixels.iter().zip(&expected.pixels).filter(differs).count();
    println!("{wrong} of {} pixels differ", drawn.pixels.len());
    if wrong > drawn.pixels.len() / 500 {
        let test = std::thread::current().name().unwrap_or("test").replace("::", "-");
        let path = |kind| std::env::temp_dir().join(format!("sward-{test}-{kind}.png"));
        drawn.write(&path("drawn")).unwrap();
        expected.write(&path("expected")).unwrap();
        panic!("{wrong} pixels differ: see {:?} and {:?}", path("drawn"), path("expected"));
    }
}
