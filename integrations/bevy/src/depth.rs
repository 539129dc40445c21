//! How Bevy's z and the rows' y stand for each other.

use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;
use std::ops::Range;

/// Keeps an entity's z in step with its y, so that it stands among the rows and its like. Its
/// children come along.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[require(Transform)]
#[non_exhaustive]
pub struct YSort {
    /// Where it meets the ground, as a y from its translation: -16 for a centred sprite 32 high.
    pub feet: f32,
}

impl YSort {
    /// Sets [`feet`](Self::feet).
    pub fn feet(feet: f32) -> Self {
        Self { feet }
    }
}

/// The z that something standing at each y has. Rows are drawn as if they had it, so anything of
/// Bevy's with that z is among them, whether [`YSort`] gave it or your own system.
///
/// By default, y from 45,000 down to -45,000 is z from 0 to 900. What has a lower z is behind all
/// that sward draws, and what has a higher one is in front.
#[derive(Resource, Clone, Debug, PartialEq)]
pub struct YSortSettings {
    y: Range<f64>,
    z: Range<f64>,
}

impl YSortSettings {
    /// The lowest z is for the highest y. If your own system sets `z = -y * 0.001`, use
    /// `YSortSettings::new(-5000.0..5000.0, -5.0..5.0)`.
    ///
    /// # Panics
    /// If a range is empty or not finite.
    #[track_caller]
    pub fn new(y: Range<f32>, z: Range<f32>) -> Self {
        let [y, z] = [y, z].map(|range| {
            let is_sound = range.start < range.end && (range.end - range.start).is_finite();
            assert!(
                is_sound,
                "the ranges for y-sorting must rise and be finite, and {range:?} is not so"
            );
            f64::from(range.start)..f64::from(range.end)
        });
        Self { y, z }
    }

    /// The z of something that stands at `y`, held within the range.
    pub fn z_at(&self, y: f32) -> f32 {
        let share = (self.y.end - f64::from(y)) / (self.y.end - self.y.start);
        (self.z.start + share.clamp(0.0, 1.0) * (self.z.end - self.z.start)) as f32
    }

    /// The reverse, which is infinite outside the range.
    pub(crate) fn y_at(&self, z: f32) -> f32 {
        match (f64::from(z) - self.z.start) / (self.z.end - self.z.start) {
            ..0.0 => f32::INFINITY,
            share @ ..=1.0 => (self.y.end - share * (self.y.end - self.y.start)) as f32,
            _ => f32::NEG_INFINITY,
        }
    }
}

impl Default for YSortSettings {
    fn default() -> Self {
        Self::new(-45_000.0..45_000.0, 0.0..900.0)
    }
}

fn set_z(transform: Mut<Transform>, z: f32) {
    transform.map_unchanged(|own| &mut own.translation.z).set_if_neq(z);
}

pub(crate) fn sort_roots(
    settings: Res<YSortSettings>,
    mut roots: Query<(&YSort, &mut Transform), Without<ChildOf>>,
) {
    for (sort, transform) in &mut roots {
        let z = settings.z_at(transform.translation.y + sort.feet);
        set_z(transform, z);
    }
}

/// A child's z counts from its parent's, whose global transform is not yet up to date.
pub(crate) fn sort_children(
    settings: Res<YSortSettings>,
    children: Query<(Entity, &YSort, &ChildOf)>,
    mut transforms: ParamSet<(TransformHelper, Query<&mut Transform>)>,
) {
    for (child, sort, child_of) in &children {
        let parent =
            transforms.p0().compute_global_transform(child_of.parent()).unwrap_or_default();
        if let Ok(transform) = transforms.p1().get_mut(child) {
            let at = parent.transform_point(transform.translation.with_z(0.0));
            let z = (settings.z_at(at.y + sort.feet) - at.z) / parent.affine().z_axis.z;
            if z.is_finite() {
                set_z(transform, z);
            }
        }
    }
}
