//! The walls and doors of a level, as the horde and the battle both read them.

use crate::support::cli::Result;
use sward::{Level, LevelObject, prelude::*};

/// Walls are the tiles that are `solid`, and any layer called walls or collision. The tiles of `water` stop only `waders`.
pub fn walls(level: &Level, waders: Layers) -> Result<TileMap> {
    let mut walls = level.tile_map();
    walls.fill(level.tiles_with("water"), waders);
    walls.fill(level.tiles_with("solid"), Layers::ALL);
    for layer in level.layers().iter().filter(|layer| {
        ["wall", "collision"].iter().any(|word| layer.name.to_lowercase().starts_with(word))
    }) {
        walls.fill(level.tiles_of_layer(&layer.path)?, Layers::ALL);
    }
    Ok(walls)
}

/// The tiles under the objects of the class `door`.
pub fn door_tiles(level: &Level) -> Vec<[i32; 2]> {
    let doors = level.objects().filter(|object| object.class == "door");
    // A door's picture is taller than the ground that it stands on, which is one of the editor's tiles.
    let foot = |door: &LevelObject| {
        Bounds::centered(
            door.position + Vec2::new(0.5, -0.5) * level.tile_size(),
            level.tile_size(),
        )
    };
    let walls = level.tile_map();
    doors
        .flat_map(|door| {
            if door.tile.is_some() {
                walls.tiles_in(foot(door)).collect()
            } else {
                level.tiles_of_object(door)
            }
        })
        .collect()
}

/// How to draw those objects.
pub fn door_sprites(level: &Level) -> Vec<(Vec2, Clip, Sprite)> {
    let doors = level.objects().filter(|object| object.class == "door");
    doors
        .filter_map(|door| {
            level.sprite_of(door).ok().map(|(clip, sprite)| (door.position, clip, sprite))
        })
        .collect()
}
