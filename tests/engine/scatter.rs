//! Scattered points, measured.

use crate::common::panic_of;
use crate::tile_maps::drawn;
use sward::prelude::*;

fn square(side: f32) -> Bounds {
    Bounds::centered([37.0, -500.0], [side, side])
}

#[test]
fn points_keep_their_spacing_and_leave_no_large_hole() {
    for seed in 0..3 {
        let mut points = Scatter::spacing(5.0).with_seed(seed).in_shape(square(700.0));
        points.sort_by(|a, b| a.x.total_cmp(&b.x));
        for (index, point) in points.iter().enumerate() {
            assert!(
                points[index + 1..]
                    .iter()
                    .take_while(|other| other.x < point.x + 5.0)
                    .all(|other| other.distance(*point) >= 5.0)
            );
        }
        let probes = Scatter::spacing(4.0).with_seed(99).in_shape(square(680.0));
        for probe in probes {
            let near = &points[points.partition_point(|point| point.x < probe.x - 9.0)..];
            assert!(
                near.iter()
                    .take_while(|point| point.x < probe.x + 9.0)
                    .any(|point| point.distance(probe) < 9.0),
                "{probe}"
            );
        }
    }
}

#[test]
fn a_density_gives_its_count() {
    assert!(Scatter::density(0.25).in_shape(square(2000.0)).len().abs_diff(1_000_000) < 1000);
    let disc = Scatter::density(0.1).in_shape(Shape::circle([0.0, 0.0], 100.0));
    assert!(disc.len().abs_diff(3142) < 40 && disc.iter().all(|point| point.length() <= 100.0));
}

#[test]
fn every_kind_of_area_picks_from_the_same_points() {
    let scatter = Scatter::spacing(1.5).with_seed(4);
    let all = scatter.in_shape(Bounds::new([-50.0, -50.0], [150.0, 150.0]));
    let those = |test: &dyn Fn(Vec2) -> bool| {
        all.iter().copied().filter(|&at| test(at)).collect::<Vec<_>>()
    };
    let notched = [[0.0, 0.0], [100.0, 0.0], [100.0, 100.0], [50.0, 50.0], [0.0, 100.0]];
    let in_notched =
        |at: Vec2| (0.0..100.0).contains(&at.x) && at.y > 0.0 && at.y < 50.0 + (at.x - 50.0).abs();
    assert!(those(&in_notched).len() > 1500 && scatter.in_polygon(notched) == those(&in_notched));
    let on_tiles = |at: Vec2| [[0.0, 0.0], [2.0, 1.0]].contains(&(at / 16.0).floor().to_array());
    assert_eq!(
        scatter.in_tiles(&drawn(&["...", "..."]), [[0, 0], [2, 1], [2, 1], [3, 1]]),
        those(&on_tiles)
    );
    assert_ne!(all, scatter.with_seed(5).in_shape(Bounds::new([-50.0, -50.0], [150.0, 150.0])));
}

/// Saves and replays depend on these, so they may not change with the random generator's version.
#[test]
fn the_points_are_pinned() {
    let points = Scatter::spacing(3.0).with_seed(1).in_shape(square(500.0));
    let hash = points.iter().fold(0_u64, |hash, at| {
        hash.wrapping_mul(0x100_0000_01b3)
            ^ u64::from(at.x.to_bits()) << 32
            ^ u64::from(at.y.to_bits())
    });
    assert_eq!((points.len(), hash), (16_284, 10_128_573_963_016_240_731));
}

#[test]
fn bad_areas() {
    let scatter = Scatter::spacing(1.0);
    assert!(
        scatter.in_polygon([[0.0, 0.0]; 0]).is_empty()
            && scatter.in_polygon([[0.0, 0.0], [9.0, f32::NAN], [0.0, 9.0]]).is_empty()
    );
    assert!(
        scatter.in_shape(Shape::circle(Vec2::NAN, 5.0)).is_empty()
            && scatter.in_tiles(&drawn(&["."]), []).is_empty()
    );
    assert!(
        panic_of(|| scatter.in_shape(Shape::circle(Vec2::ZERO, f32::INFINITY)))
            .contains("past the limit")
    );
    assert!(panic_of(|| Scatter::density(0.0)).contains("must be positive"));
}

#[test]
fn chunks_side_by_side_have_each_point_once_at_any_origin() {
    // Far out, an `f32` has only whole numbers, so many points fall on an edge.
    for (far, origin) in [(0.0, 0.0), (9e6, 0.0), (0.0, 1e9)] {
        let scatter = Scatter::spacing(3.0).with_seed(5).with_origin([origin, 0.0]);
        let area =
            |x: f32, y: f32, side: f32| Bounds::new([far + x, y], [far + x + side, y + side]);
        let chunks = (0..64).flat_map(|index| {
            scatter.in_shape(area((index % 8 * 32) as f32, (index / 8 * 32) as f32, 32.0))
        });
        let [parts, whole] = [chunks.collect(), scatter.in_shape(area(0.0, 0.0, 256.0))].map(
            |mut points: Vec<_>| {
                points.sort_by(|a, b| a.to_array().partial_cmp(&b.to_array()).unwrap());
                points
            },
        );
        assert!(parts == whole && whole.len() > 3000);
    }
    let [near, shifted] = [0.0, 64.0].map(|x: f32| {
        Scatter::spacing(3.0)
            .with_origin([x.into(), 0.0])
            .in_shape(Bounds::new([64.0 - x, 0.0], [128.0 - x, 64.0]))
    });
    assert!(
        near.len() == shifted.len()
            && near.iter().zip(shifted).all(|(a, b)| a.distance(b + Vec2::X * 64.0) < 1e-4)
    );
}
