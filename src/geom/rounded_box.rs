//! The one solid that every hitbox is, and the exact tests between two of them.

use glam::DVec2;

/// All within `radius` of a box, its *core*. A circle's core is a point and a capsule's is a segment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RoundedBox {
    pub center: DVec2,
    pub half: DVec2,
    /// The unit vector along its width.
    pub axis: DVec2,
    pub radius: f64,
}

/// Whether things that only touch count as meeting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Edges {
    Included,
    Excluded,
}

/// The circle test, which every query shares: whether `gap` is no longer than `radius`.
#[inline(always)]
pub(crate) fn within(gap: DVec2, radius: f64) -> bool {
    gap.length_squared() <= radius * radius
}

/// Replaces negative components with zero. This form is one instruction, where `max` takes several to
/// handle NaN.
#[inline(always)]
pub(super) fn positive(value: DVec2) -> DVec2 {
    DVec2::from(value.to_array().map(|value| if value > 0.0 { value } else { 0.0 }))
}

/// `vector` as seen from a frame whose x is `axis`.
#[inline(always)]
pub(super) fn unturn(axis: DVec2, vector: DVec2) -> DVec2 {
    if axis == DVec2::X { vector } else { DVec2::new(axis.dot(vector), axis.perp_dot(vector)) }
}

/// The shortest vector from an upright box of half size `half` to the point that lies `offset` from
/// its centre. It is zero inside the box.
#[inline(always)]
pub(super) fn gap(half: DVec2, offset: DVec2) -> DVec2 {
    positive(offset.abs() - half).copysign(offset)
}

impl RoundedBox {
    #[inline(always)]
    pub fn circle(center: DVec2, radius: f64) -> Self {
        Self { center, half: DVec2::ZERO, axis: DVec2::X, radius }
    }

    /// The x axis of a frame in which both cores are upright, if there is one. In that frame, testing the
    /// pair is the same as testing a point against one box that is the sum of their sizes.
    #[inline(always)]
    pub(super) fn shared_axis(&self, other: &Self) -> Option<DVec2> {
        if self.axis == other.axis || other.half == DVec2::ZERO {
            Some(self.axis)
        } else {
            (self.half == DVec2::ZERO).then_some(other.axis)
        }
    }

    /// Half the size of the upright box round it.
    #[inline]
    pub fn extent(&self) -> DVec2 {
        DVec2::new(self.half.dot(self.axis.abs()), self.half.dot(self.axis.perp().abs()))
            + self.radius
    }

    /// The distance from its edge to `point`, or zero inside.
    #[inline]
    pub fn distance(&self, point: DVec2) -> f64 {
        (gap(self.half, unturn(self.axis, point - self.center)).length() - self.radius).max(0.0)
    }

    /// Whether the two overlap. The test is symmetric, and false if either is at NaN or infinity.
    #[inline(always)]
    pub fn meets(&self, other: &Self, edges: Edges) -> bool {
        let apart = other.center - self.center;
        let radius = self.radius + other.radius;
        let is_finite = apart.x.abs() + apart.y.abs() < f64::INFINITY;
        is_finite
            & match (self.shared_axis(other), edges) {
                (Some(axis), Edges::Included) => {
                    within(positive(unturn(axis, apart).abs() - (self.half + other.half)), radius)
                }
                (None, Edges::Included) => self.separation(other).0 <= 0.0,
                (_, Edges::Excluded) => self.separation(other).0 < 0.0,
            }
    }

    /// The distance between their edges, which is negative by the depth of an overlap, and the
    /// direction in which `other` would move to make it greater.
    #[inline]
    pub fn separation(&self, other: &Self) -> (f64, DVec2) {
        let (distance, normal) = match self.shared_axis(other) {
            Some(axis) => {
                let (distance, normal) =
                    from_box(self.half + other.half, unturn(axis, other.center - self.center));
                (distance, axis.rotate(normal))
            }
            None => self.between_turned_cores(other),
        };
        (distance - (self.radius + other.radius), normal)
    }

    /// As [`separation`](Self::separation), without the radii, for cores that are at different angles.
    fn between_turned_cores(&self, other: &Self) -> (f64, DVec2) {
        let apart = other.center - self.center;
        // Two boxes overlap unless one of their four axes parts them.
        let along = |axis: DVec2| {
            let spread = |core: &Self| core.half.dot(unturn(core.axis, axis).abs());
            let reach = apart.dot(axis);
            (reach.abs() - (spread(self) + spread(other)), axis * reach.signum())
        };
        let axes = [self.axis, self.axis.perp(), other.axis, other.axis.perp()].map(along);
        let widest = axes.into_iter().fold(axes[0], |a, b| if b.0 > a.0 { b } else { a });
        if widest.0 <= 0.0 {
            return widest;
        }
        // Once they are apart, one of the two nearest points is a corner.
        let to = |core: &Self, corner| core.axis.rotate(gap(core.half, unturn(core.axis, corner)));
        let theirs = other.corners().map(|corner| to(self, apart + corner));
        let own = self.corners().map(|corner| -to(other, corner - apart));
        let shortest = theirs
            .into_iter()
            .chain(own)
            .fold(theirs[0], |a, b| if b.length_squared() < a.length_squared() { b } else { a });
        (shortest.length(), shortest.try_normalize().unwrap_or(widest.1))
    }

    /// The corners of its core, relative to its centre.
    pub(super) fn corners(&self) -> [DVec2; 4] {
        [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]]
            .map(|signs| self.axis.rotate(self.half * DVec2::from(signs)))
    }
}

/// The signed distance from an upright box to the point `offset` from its centre, and the way out.
#[inline(always)]
pub(super) fn from_box(half: DVec2, offset: DVec2) -> (f64, DVec2) {
    let outside = gap(half, offset);
    if outside != DVec2::ZERO {
        let distance = outside.length();
        return (distance, outside / distance);
    }
    let inside = offset.abs() - half;
    if inside.x >= inside.y {
        (inside.x, DVec2::X * offset.x.signum())
    } else {
        (inside.y, DVec2::Y * offset.y.signum())
    }
}
