//! Tile layers in a draw list.

use crate::{clips::strip, dice::Dice, draw_list::instances};
use sward::{Instance, Tile, TileLayer, Tileset, Work, prelude::*};

/// Four tiles of 8 x 12, of which the last is animated.
fn tileset() -> Tileset {
    Tileset::from_grid(&Texture::external(32, 12).unwrap(), [8, 12])
        .unwrap()
        .with_animation(3, [(0, 0.25), (1, 0.0), (2, 0.5)])
        .unwrap()
}

fn listed(list: &mut DrawList, layer: &TileLayer, view: Bounds, seconds: f32) -> Vec<Instance> {
    list.begin(view).add_tiles(layer, seconds);
    instances(list)
}

#[test]
fn each_flip_moves_the_corners_exactly() {
    for bits in 0..8 {
        let flips = [1, 2, 4].map(|bit| bits & bit != 0);
        let mut layer = TileLayer::new(&tileset(), [8.0, 8.0]).with_origin([100.0, 0.0]);
        layer.set([1, 2], Tile::new(1).with_flips(flips));
        let size = if flips[2] { Vec2::new(12.0, 8.0) } else { Vec2::new(8.0, 12.0) };
        let expected = [[0.0_f32, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(|[u, v]| {
            let [u, v] = if flips[2] { [v, u] } else { [u, v] };
            Vec2::new(108.0, 24.0 - size.y)
                + Vec2::new(if flips[0] { 1.0 - u } else { u }, if flips[1] { 1.0 - v } else { v })
                    * size
        });
        let shown = listed(
            &mut DrawList::<()>::new(),
            &layer,
            Bounds::new([0.0, 0.0], [200.0, 200.0]),
            0.0,
        );
        assert_eq!((shown[0].corners(), shown[0].rect), (expected, [8, 0, 8, 12]), "{flips:?}");
    }
}

#[test]
fn a_kept_list_agrees_with_a_model_under_edits_pans_and_time() {
    table! { struct Post {} enum Stand { Upright } }
    let (mut dice, mut list, mut posts) =
        (Dice(1), DrawList::<()>::new(), Field::<Post>::new(16.0));
    posts.rules(Stand::Upright).clip(strip(1, 1.0));
    posts.spawn_many(
        Stand::Upright,
        (0..300).map(|_| (dice.point(Vec2::splat(-80.0), Vec2::splat(80.0)).round(), Post {})),
    );
    let empty = TileLayer::new(&tileset(), [8.0, 8.0]);
    let mut layers = [
        empty.clone().with_tint([1; 4]),
        empty.clone().y_sorted().with_tint([2; 4]),
        empty.with_depth(f32::MIN).with_tint([3; 4]),
    ];
    let mut model = std::collections::BTreeMap::new();
    let (mut view, mut seconds, mut shown_layers) =
        (Bounds::centered([0.0, 0.0], [70.0, 50.0]), 0.0, 3);
    for frame in 0..1500 {
        match dice.below(8) {
            0 => view = Bounds::centered(dice.direction() * 40.0, view.size()),
            1 => seconds = dice.below(40) as f32 * 0.125,
            2 => shown_layers = 1 + dice.below(3) as usize,
            3 | 4 => {}
            _ => {
                let (layer, cell) = (
                    dice.below(3) as usize,
                    [dice.below(16) as i32 - 8, dice.below(16) as i32 - 8],
                );
                let tile = Some(Tile::new(dice.below(6))).filter(|tile| tile.index() < 5);
                layers[layer].set(cell, tile);
                assert_eq!(layers[layer].get(cell), tile);
                model.insert(
                    (layer, cell[1], cell[0]),
                    tile.map(Tile::index).filter(|&index| index < 4),
                );
            }
        }
        list.begin(view).add(&posts);
        layers[..shown_layers].iter().for_each(|layer| _ = list.add_tiles(layer, seconds));
        let shown = instances(&mut list);
        let is_in_view = |foot: Vec2| {
            (foot + Vec2::X * 8.0).cmpgt(view.min).all()
                && (foot - Vec2::Y * 12.0).cmplt(view.max).all()
        };
        let tiles = shown
            .iter()
            .filter(|shown| shown.tint[0] < 4)
            .map(|shown| (usize::from(shown.tint[0]) - 1, shown.corners()[3], shown.rect[0] / 8));
        let expected = model.iter().filter_map(|(&(layer, y, x), &index)| {
            let frame = if index? < 3 {
                index?
            } else if seconds % 0.75 < 0.25 {
                0
            } else {
                2
            };
            Some((layer, Vec2::new(x as f32, y as f32 + 1.0) * 8.0, frame as u16))
        });
        assert!(
            tiles
                .filter(|tile| is_in_view(tile.1))
                .eq(expected.filter(|tile| tile.0 < shown_layers && is_in_view(tile.1))),
            "frame {frame}"
        );
        let depth = |shown: &Instance| match shown.tint[0] {
            1 => (f32::MIN, 0),
            2 => (shown.corners()[3].y, 0),
            3 => (f32::MAX, 0),
            _ => (shown.position.y, 1),
        };
        assert!(shown.is_sorted_by_key(depth), "frame {frame}");
    }
}

#[test]
fn it_costs_what_is_in_view_and_nothing_while_that_stays() {
    let mut layer = TileLayer::new(&tileset(), [8.0, 12.0]);
    (0..500).for_each(|y| {
        (0..500).for_each(|x| layer.set([x, y], Tile::new(if x == 102 { 3 } else { 0 })))
    });
    let mut list = DrawList::<()>::new();
    let mut frame = |x: f32, seconds| {
        Work::measure(|| {
            _ = listed(&mut list, &layer, Bounds::new([x, 1200.0], [x + 80.0, 1320.0]), seconds)
        })
        .sprites_filled
    };
    assert!((110..250).contains(&frame(801.0, 0.0)));
    assert_eq!([frame(801.0, 0.0), frame(803.0, 0.2)], [0, 0]);
    assert!(frame(803.0, 0.3) == 0 && frame(2001.0, 0.3) > 0 && frame(2001.0, 99.0) == 0);
    for view in [
        Bounds::new(Vec2::NAN, Vec2::ONE),
        Bounds::new(Vec2::ONE, Vec2::ZERO),
        Bounds::new([1e30, 1e30], [f32::INFINITY; 2]),
    ] {
        assert!(listed(&mut list, &layer, view, 0.0).is_empty());
    }
    assert_eq!(
        listed(&mut list, &layer, Bounds::new(Vec2::NEG_INFINITY, Vec2::INFINITY), 0.0).len(),
        250_000
    );
}

#[test]
fn scale_and_parallax() {
    let mut layer = TileLayer::new(&tileset(), [1.0, 1.5])
        .with_scale(0.125)
        .with_parallax([0.5, 1.0], [2.0, 0.0]);
    layer.set([4, 0], Tile::new(0));
    let shown = listed(
        &mut DrawList::<()>::new(),
        &layer,
        Bounds::centered([10.0, 3.0], [20.0, 20.0]),
        0.0,
    );
    assert_eq!(
        [shown[0].corners()[0], shown[0].corners()[2]],
        [Vec2::new(8.0, 0.0), Vec2::new(9.0, 1.5)]
    );
    assert!(
        tileset().with_animation(0, [(4, 1.0)]).is_err()
            && Tileset::from_grid(&Texture::external(4, 4).unwrap(), [0, 4]).is_err()
    );
}
