//! Whether a point is in a polygon.

use glam::{DVec2, Vec2};

/// A side of a polygon: the end with the lesser y, and then the other.
pub(crate) type Edge = [DVec2; 2];

pub(crate) fn edges(corners: &[Vec2]) -> impl Iterator<Item = Edge> {
    let ends = corners.iter().zip(corners.iter().cycle().skip(1));
    ends.map(|(a, b)| if a.y < b.y { [a, b] } else { [b, a] }.map(|end| end.as_dvec2()))
}

/// Whether `point` is inside, which it is if an odd number of edges lie to its right. A point on an
/// edge that two polygons share is inside exactly one of them.
#[inline]
pub(crate) fn contains(edges: &[Edge], point: Vec2) -> bool {
    let at = point.as_dvec2();
    let is_crossed = |&[top, bottom]: &Edge| {
        (top.y <= at.y) & (at.y < bottom.y) & ((bottom - top).perp_dot(at - top) > 0.0)
    };
    edges.iter().fold(false, |is_inside, edge| is_inside ^ is_crossed(edge))
}
