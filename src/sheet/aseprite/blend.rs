//! Aseprite's blend modes: the W3C's formulas, in the 8-bit rounding that Aseprite has.

pub(super) type Pixel = [u8; 4];

/// The blend modes, in the order of their numbers in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    Normal,
    Multiply,
    Screen,
    Overlay,
    Darken,
    Lighten,
    ColorDodge,
    ColorBurn,
    HardLight,
    SoftLight,
    Difference,
    Exclusion,
    Hue,
    Saturation,
    Color,
    Luminosity,
    Addition,
    Subtract,
    Divide,
}
use Mode::*;

impl Mode {
    #[rustfmt::skip]
    pub const ALL: [Self; 19] = [
        Normal, Multiply, Screen, Overlay, Darken, Lighten, ColorDodge, ColorBurn, HardLight, SoftLight,
        Difference, Exclusion, Hue, Saturation, Color, Luminosity, Addition, Subtract, Divide,
    ];

    /// Whether it works on whole colours, and so does nothing special in a grey sprite.
    pub fn needs_color(self) -> bool {
        matches!(self, Hue | Saturation | Color | Luminosity)
    }
}

/// `a * b / 255`, rounded.
#[inline]
pub(super) fn times(a: i32, b: i32) -> i32 {
    let product = a * b + 128;
    (product + (product >> 8)) >> 8
}

/// Draws `front` on `back`. Neither is premultiplied.
#[inline]
pub(super) fn blend(back: Pixel, front: Pixel, opacity: u8, mode: Mode) -> Pixel {
    let alpha = times(front[3].into(), opacity.into());
    let plain = over(back, front, alpha);
    if mode == Normal || back[3] == 0 {
        return plain;
    }
    // The mode counts for less where what is behind is partly clear.
    let (mixed, cover) = (over(back, mix(back, front, mode), alpha), back[3].into());
    towards(towards(plain, mixed, cover), mixed, times(cover, alpha))
}

/// Normal alpha compositing, of a colour with this `alpha` over `back`.
#[inline]
fn over(back: Pixel, [red, green, blue, _]: Pixel, alpha: i32) -> Pixel {
    if back[3] == 0 || alpha == 255 {
        return [red, green, blue, alpha as u8];
    }
    let total = alpha + i32::from(back[3]) - times(back[3].into(), alpha);
    let channel = |back: u8, front: u8| {
        (i32::from(back) + (i32::from(front) - i32::from(back)) * alpha / total) as u8
    };
    [channel(back[0], red), channel(back[1], green), channel(back[2], blue), total as u8]
}

/// Interpolates each channel, where a `share` of 255 gives `to`.
fn towards(from: Pixel, to: Pixel, share: i32) -> Pixel {
    std::array::from_fn(|at| {
        (i32::from(from[at]) + times(i32::from(to[at]) - i32::from(from[at]), share)) as u8
    })
}

/// The colour that the mode gives where both are opaque.
fn mix(back: Pixel, front: Pixel, mode: Mode) -> Pixel {
    if !mode.needs_color() {
        return std::array::from_fn(|at| {
            mix_channel(back[at].into(), front[at].into(), mode) as u8
        });
    }
    let [back, front] = [back, front].map(|color| [0, 1, 2].map(|at| f64::from(color[at]) / 255.0));
    let (color, light) = match mode {
        Hue => (with_saturation(front, saturation(back)), luminosity(back)),
        Saturation => (with_saturation(back, saturation(front)), luminosity(back)),
        Color => (front, luminosity(back)),
        _ => (back, luminosity(front)),
    };
    // Aseprite rounds down. The nudge keeps a whole number from falling by a rounding error.
    let [red, green, blue] =
        with_luminosity(color, light).map(|share| (share * 255.0 + 1e-9) as u8);
    [red, green, blue, 255]
}

fn mix_channel(back: i32, front: i32, mode: Mode) -> i32 {
    let ratio = |part: i32, whole: i32| match part {
        0 => 0,
        _ if part >= whole => 255,
        _ => (part * 255 + whole / 2) / whole,
    };
    match mode {
        Multiply => times(back, front),
        Screen => back + front - times(back, front),
        Overlay => mix_channel(front, back, HardLight),
        Darken => back.min(front),
        Lighten => back.max(front),
        ColorDodge => ratio(back, 255 - front),
        ColorBurn => 255 - ratio(255 - back, front),
        HardLight if front < 128 => times(back, 2 * front),
        HardLight => mix_channel(back, 2 * front - 255, Screen),
        SoftLight => {
            let [back, front] = [back, front].map(|value| f64::from(value) / 255.0);
            let lifted =
                if back <= 0.25 { ((16.0 * back - 12.0) * back + 4.0) * back } else { back.sqrt() };
            let reach = if front <= 0.5 { back * (1.0 - back) } else { lifted - back };
            ((back + (2.0 * front - 1.0) * reach) * 255.0 + 0.5) as i32
        }
        Difference => (back - front).abs(),
        Exclusion => back + front - 2 * times(back, front),
        Addition => (back + front).min(255),
        Subtract => (back - front).max(0),
        Divide => ratio(back, front),
        Normal | Hue | Saturation | Color | Luminosity => front,
    }
}

fn luminosity([red, green, blue]: [f64; 3]) -> f64 {
    0.3 * red + 0.59 * green + 0.11 * blue
}

fn extremes([red, green, blue]: [f64; 3]) -> (f64, f64) {
    (red.min(green).min(blue), red.max(green).max(blue))
}

fn saturation(color: [f64; 3]) -> f64 {
    let (least, most) = extremes(color);
    most - least
}

fn with_saturation(color: [f64; 3], wanted: f64) -> [f64; 3] {
    let (least, most) = extremes(color);
    color.map(|value| if most > least { (value - least) * wanted / (most - least) } else { 0.0 })
}

/// A colour that would leave the range is drawn towards grey until it fits.
fn with_luminosity(color: [f64; 3], wanted: f64) -> [f64; 3] {
    let moved = color.map(|value| value + wanted - luminosity(color));
    let (least, most) = extremes(moved);
    let scale = match (least < 0.0, most > 1.0) {
        (true, _) => wanted / (wanted - least),
        (_, true) => (1.0 - wanted) / (most - wanted),
        _ => return moved,
    };
    moved.map(|value| wanted + (value - wanted) * scale)
}
