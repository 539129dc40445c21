//! Finds a level in its project, and its place in its world.

use super::reader::Reader;
use crate::asset::resolve;
use crate::geom::Bounds;
use crate::level::error::{LevelError, Result, not_found, refuse, within};
use crate::level::neighbor::{self, Neighbor};
use crate::level::node::{self, Node};
use crate::level::{contents::Level, draft::Draft};
use glam::Vec2;
use std::collections::{BTreeMap, HashMap};

pub(in crate::level) fn is_ldtk(root: &Node) -> bool {
    root.raw("defs").is_some() || root.raw("layerInstances").is_some()
}

/// Reads the level whose name or iid is `wanted`, or else the first.
pub(in crate::level) fn read<'a>(
    draft: Draft<'a, '_>,
    file: &'a str,
    project: &Node,
    wanted: Option<&str>,
) -> Result<Level> {
    let Some(definitions) = project.child("defs")? else {
        refuse!(
            Invalid,
            "it is one level of an LDtk project: load the project, with `#` and the level's name after it"
        );
    };
    // Find the level. A project lists its levels either itself or in its worlds.
    let (mut levels, mut worlds) = (Vec::new(), Vec::new());
    for world in [Ok(project.clone())].into_iter().chain(project.list("worlds")?) {
        let (world, first) = (world?, levels.len());
        levels.extend(world.list("levels")?.collect::<Result<Vec<_>, _>>()?);
        worlds.push((world, first..levels.len()));
    }
    let siblings: Vec<_> =
        levels.iter().map(|level| level.string("identifier")).collect::<Result<_, _>>()?;
    let is_wanted = |&place: &usize| {
        wanted.is_none_or(|wanted| {
            siblings[place] == wanted || levels[place].string("iid").is_ok_and(|iid| iid == wanted)
        })
    };
    let Some(place) = (0..levels.len()).find(is_wanted) else {
        return Err(wanted.map_or(LevelError::Invalid("it has no levels".into()), |wanted| {
            not_found("level", wanted, siblings.iter().map(String::as_str))
        }));
    };
    let by_uid = |key| {
        definitions
            .list(key)?
            .map(|node| node.and_then(|node| Ok((node.need("uid")?, node))))
            .collect::<Result<_, _>>()
    };
    let mut reader = Reader {
        draft,
        file,
        size: Vec2::ZERO,
        layer_definitions: by_uid("layers")?,
        entity_definitions: by_uid("entities")?,
        tileset_definitions: by_uid("tilesets")?,
        tilesets: HashMap::new(),
        entity_tiles: HashMap::new(),
        finest: None,
        level_names: levels
            .iter()
            .zip(&siblings)
            .map(|(level, name)| Ok((level.string("iid")?, name.clone())))
            .collect::<Result<_>>()?,
        references: BTreeMap::new(),
    };
    let grid = project.float("defaultGridSize")?.unwrap_or(16.0);
    let (level, name) = (&levels[place], siblings[place].clone());
    // With "Save levels to separate files", the project has only the path of the level's layers.
    let level = within("level", &name, || {
        match level.text("externalRelPath")?.filter(|_| level.raw("layerInstances").is_none()) {
            Some(path) => {
                let path = resolve(file, &path);
                within("file", &path, || {
                    node::parse(reader.draft.read(&path)?, |level| reader.level(&level, grid))
                })
            }
            None => reader.level(level, grid),
        }
    })?;
    let (world, own) = worlds.swap_remove(worlds.partition_point(|(_, own)| own.end <= place));
    let (places, place) = (places_in(&world, &levels[own.clone()])?, place - own.start);
    Ok(Level {
        name,
        siblings,
        world_position: Some(places[place].offset),
        neighbors: neighbor::around(&places, place),
        ..level
    })
}

/// Where each of the levels of a world lies. In a linear world the file has no places, and they lie edge to edge.
fn places_in(world: &Node, levels: &[Node]) -> Result<Vec<Neighbor>> {
    let axes = [("LinearHorizontal", Vec2::X), ("LinearVertical", Vec2::Y)];
    let (layout, mut next) = (world.string("worldLayout")?, Vec2::ZERO);
    let along = axes.into_iter().find(|(name, _)| *name == layout).map(|(_, axis)| axis);
    let place = |level: &Node| {
        let size = level.point(["pxWid", "pxHei"], Vec2::ZERO)?;
        let offset =
            if along.is_some() { next } else { level.point(["worldX", "worldY"], Vec2::ZERO)? };
        next += size * along.unwrap_or_default();
        let floor = level.whole::<i16>("worldDepth")?.unwrap_or(0).into();
        Ok(Neighbor {
            name: level.string("identifier")?,
            bounds: Bounds::new(offset, offset + size),
            offset,
            floor,
        })
    };
    levels.iter().map(place).collect()
}
