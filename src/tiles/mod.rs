//! Tile maps as plain data, and what is worked out from them: sweeps, routes and scatter.

mod flow;
mod map;
mod mask;
mod routes;
mod scatter;
mod search;
mod sidestep;
mod sight;
mod slide;
mod walls;
mod ways;

pub use flow::FlowField;
#[cfg(feature = "serde")]
pub(crate) use flow::FlowParts;
#[cfg(feature = "serde")]
pub(crate) use map::MapParts;
pub use map::TileMap;
pub use scatter::Scatter;
pub(crate) use sidestep::Sidesteps;
pub(crate) use slide::Paths;

/// Rounds down to a whole number from 0 to `most`, and gives 0 for NaN. A cast would not be vector code.
#[inline(always)]
fn floor_within(value: f32, most: f32) -> u32 {
    /// Adding this leaves the nearest whole number in the low bits.
    const SHIFT: f32 = (1 << 23) as f32;
    let value = if value > 0.0 { value } else { 0.0 };
    let value = if value < most { value } else { most };
    let nearest = value + SHIFT;
    nearest.to_bits() - SHIFT.to_bits() - u32::from(nearest - SHIFT > value)
}

/// The tiles that are exactly `radius` from `center` along one axis, and no more along the other.
fn ring([x, y]: [i32; 2], radius: i32) -> impl Iterator<Item = [i32; 2]> {
    (-radius..=radius).flat_map(move |down| {
        let step = if down.abs() == radius { 1 } else { 2 * radius as usize };
        (-radius..=radius).step_by(step).map(move |across| [x + across, y + down])
    })
}
