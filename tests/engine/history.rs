//! Two containers with the same contents give the same bits, however each came by them.

use crate::dice::Dice;
use sward::{Grid, Matches, prelude::*};

table! {
    struct Disc { heat: f32, total: f32, way: Vec2 }
    enum Life { Alive }
}

/// 400 discs of one size, which overlap a good deal.
fn discs() -> (Field<Disc>, Vec<Id<Disc>>) {
    let mut dice = Dice(1);
    let mut field = Field::new(16.0);
    let mut spawn = || {
        let body = Body::at(dice.point(Vec2::ZERO, Vec2::splat(120.0)));
        let values = Disc { heat: dice.between(0.0, 9.0), ..Disc::default() };
        field.spawn(Life::Alive, body.with_hitbox(Hitbox::circle(4.0)), values)
    };
    let ids = (0..400).map(|_| spawn()).collect();
    (field, ids)
}

fn bits(values: impl Iterator<Item = Vec2>) -> Vec<[u32; 2]> {
    values.map(|value| value.to_array().map(f32::to_bits)).collect()
}

#[test]
fn a_crowd_is_pushed_alike_after_a_change_that_was_undone() {
    type Detour = fn(&mut Field<Disc>, Id<Disc>);
    let detours: [Detour; 4] = [
        |_, _| {},
        |field, id| {
            field.set_layers(id, Layers::only(3));
            field.set_layers(id, Layers::default());
        },
        |field, id| {
            field.set_hitbox(id, Hitbox::rect(300.0, 2.0));
            field.set_hitbox(id, Hitbox::circle(4.0));
        },
        |field, id| {
            field.set_footprint(id, Hitbox::circle(9.0));
            field.set_footprint(id, None);
        },
    ];
    let ends = detours.map(|detour| {
        let (mut field, ids) = discs();
        detour(&mut field, ids[7]);
        for _ in 0..5 {
            field.select(..).move_by([1.0, 0.0]).separate(Crowding::new());
            field.step(0.1);
        }
        bits(field.query(..).positions())
    });
    assert!(ends.iter().all(|end| *end == ends[0]));
}

#[test]
fn sums_over_neighbors_ignore_where_dead_rows_stood() {
    let graves = [[50.0, 50.0], [-9e4, -7e4], [3e5, 20.0], [f32::NAN, 0.0]];
    let sums = graves.map(|grave| {
        let (mut field, ids) = discs();
        field.teleport(ids[7], grave);
        field.despawn(ids[7]);
        let mut all = field.select(..);
        all.neighborhood(9.0, ..).sum(Disc::heat, Disc::total).mean_offset(Disc::way);
        let rows = ids.iter().filter_map(|&id| field.get(id));
        bits(rows.flat_map(|row| [*row.way, Vec2::splat(*row.total)]))
    });
    assert!(sums.iter().all(|sum| *sum == sums[0]));
}

#[test]
fn equal_hitboxes_are_stored_alike() {
    // Turning a centred circle half way round gives it an offset of -0.
    let turned = Hitbox::circle(4.0).rotated(3.0);
    let stored = [Hitbox::circle(4.0), Hitbox::circle(5.0)].map(|before| {
        let (mut field, ids) = discs();
        field.set_hitbox(ids[0], before);
        field.set_hitbox(ids[0], turned);
        format!("{:?}", field.hitbox(ids[0]))
    });
    assert_eq!(stored[0], stored[1]);
}

#[test]
fn a_grid_gives_its_keys_in_ascending_order() {
    for cell_size in [1.0, 16.0, 300.0] {
        let mut dice = Dice(2);
        let mut grid = Grid::new(cell_size);
        for key in 0..500 {
            let hitbox = Hitbox::circle([0.0, 3.0, 40.0][dice.below(3) as usize]);
            grid.insert(key, dice.point(Vec2::ZERO, Vec2::splat(300.0)), hitbox);
        }
        let (mut found, mut matches) = (Vec::new(), Matches::new());
        // Enough queries that the grid goes from scanning to cells on the way.
        for round in 0..120 {
            if round % 40 == 0 {
                found.clear();
                grid.move_all(|key, at| (found.push(key), at + 1.0).1);
                assert!(found.iter().copied().eq(0..500));
            }
            let shape = Shape::circle([150.0, 150.0], 1.0 + 2.0 * round as f32);
            grid.query(shape, Layers::ALL, &mut found);
            grid.query_many([shape], Layers::ALL, &mut matches);
            assert!(found.len() > 1 && found.is_sorted() && matches[0] == found);
        }
    }
}

#[test]
fn a_long_ray_into_a_seam_has_one_normal_at_any_cell_size() {
    let mut dice = Dice(3);
    let walls = [1e-6, 16.0, 1e4].map(|cell_size| {
        let mut grid = Grid::new(cell_size);
        grid.insert(0, [-8.0, 8.0], Hitbox::rect(16.0, 16.0));
        grid.insert(1, [8.0, 8.0], Hitbox::rect(16.0, 16.0));
        grid
    });
    for _ in 0..300 {
        let way = Vec2::new(dice.below(41) as f32 - 20.0, 1.0 + dice.below(20) as f32);
        let ray = Ray::between(way * -7000.0, way * (1 + dice.below(900)) as f32);
        let normals = walls.each_ref().map(|wall| wall.cast(ray, Layers::ALL).unwrap().normal);
        assert_eq!(normals, [Vec2::NEG_Y; 3], "{ray:?}");
    }
}

#[test]
fn a_row_from_nowhere_is_put_out_of_a_wall_however_many_rows_are_selected() {
    let mut walls = TileMap::new([8, 8], [16.0, 16.0]);
    walls.set_solid([1, 0], Layers::ALL);
    for rows in [1, 400] {
        let (mut field, ids) = discs();
        field.teleport(ids[0], Vec2::NAN);
        field.step(0.1);
        field.move_to(ids[0], [14.0, 8.0]);
        field.select(0..rows).slide(&walls);
        assert_eq!(field.position(ids[0]), Some(Vec2::new(12.0, 8.0)), "among {rows}");
    }
}
