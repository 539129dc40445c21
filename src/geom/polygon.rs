//! Whether a point is in a polygon.

use glam::{DVec2, Vec2};

/// Its upper end and then its lower.
pub(crate) type Edge = [DVec2; 2];

pub(crate) fn edges(corners: &[Vec2]) -> impl Iterator<Item = Edge> {
    let ends = corners.iter().zip(corners.iter().cycle().skip(1));
    ends.map(|(a, b)| if a.y < b.y { [a, b] } else { [b, a] }.map(|end| end.as_dvec2()))
}

/// By whether an odd number of edges are to its right. Of two polygons that share an edge, only one has the points on it.
#[inline]
pub(crate) fn contains(edges: &[Edge], point: Vec2) -> bool {
    let at = point.as_dvec2();
    let is_crossed = |&[top, bottom]: &Edge| {
        (top.y <= at.y) & (at.y < bottom.y) & ((bottom - top).perp_dot(at - top) > 0.0)
    };
    edges.iter().fold(false, |is_inside, edge| is_inside ^ is_crossed(edge))
}
