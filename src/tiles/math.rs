//! Small helpers on tile coordinates, and branch-free arithmetic for vector loops.

/// Rounds down to a whole number from 0 to `most`, and gives 0 for NaN. A cast would not be vector code.
#[inline(always)]
pub(super) fn floor_within(value: f32, most: f32) -> u32 {
    /// Adding this leaves the nearest whole number in the low bits.
    const SHIFT: f32 = (1 << 23) as f32;
    let value = if value > 0.0 { value } else { 0.0 };
    let value = if value < most { value } else { most };
    let nearest = value + SHIFT;
    nearest.to_bits() - SHIFT.to_bits() - u32::from(nearest - SHIFT > value)
}

/// The outline of the square of tiles that reaches `radius` tiles from the tile `[x, y]`.
pub(super) fn ring([x, y]: [i32; 2], radius: i32) -> impl Iterator<Item = [i32; 2]> {
    (-radius..=radius).flat_map(move |down| {
        let step = if down.abs() == radius { 1 } else { 2 * radius as usize };
        (-radius..=radius).step_by(step).map(move |across| [x + across, y + down])
    })
}

/// An `if` whose two values are both computed first, so that the compiler can vectorise it as a blend.
#[inline(always)]
pub(super) fn pick<T>(condition: bool, first: T, second: T) -> T {
    if condition { first } else { second }
}
