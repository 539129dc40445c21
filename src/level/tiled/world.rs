//! A world file, which says where each of several maps lies.

use super::{grid, map};
use crate::asset::resolve;
use crate::geom::Bounds;
use crate::level::contents::Level;
use crate::level::draft::Draft;
use crate::level::error::{LevelError, Result, not_found, quoted, refuse, within};
use crate::level::limits::Total;
use crate::level::neighbor::{self, Neighbor};
use crate::level::node::{self, Node, bounded};
use glam::Vec2;
use std::collections::HashMap;

pub(in crate::level) fn is_world(root: &Node) -> bool {
    root.raw("orientation").is_none()
        && (root.raw("maps").is_some() || root.raw("patterns").is_some())
}

/// Reads the map whose name or path is `wanted`, or else the first.
pub(in crate::level) fn read_world(
    mut draft: Draft,
    file: &str,
    world: &Node,
    wanted: Option<&str>,
) -> Result<Level> {
    // Each map's path as it is written, its place and its size.
    let mut maps = Vec::new();
    for map in world.list("maps")? {
        let map = map?;
        maps.push((
            map.string("fileName")?,
            map.point(["x", "y"], Vec2::ZERO)?,
            map.point(["width", "height"], Vec2::ZERO)?,
        ));
    }
    for pattern in world.list("patterns")? {
        let pattern = pattern?;
        let text = pattern.string("regexp")?;
        within("pattern", &text, || {
            let expression = regex_lite::Regex::new(&text)
                .map_err(|error| LevelError::Invalid(error.to_string()))?;
            if expression.captures_len() != 3 {
                refuse!(Invalid, "it does not capture just two numbers");
            }
            let step = pattern.point(["multiplierX", "multiplierY"], Vec2::ONE)?;
            let (first, size) = (
                pattern.point(["offsetX", "offsetY"], Vec2::ZERO)?,
                pattern.point(["mapWidth", "mapHeight"], step.abs())?,
            );
            for name in draft.files_beside(file)? {
                draft.budget.spend(Total::Bytes, name.len() as u64 + 64)?;
                let Some(found) = expression.captures(&name) else { continue };
                let [x, y] = [1, 2].map(|group| {
                    bounded(&quoted(&name), found.get(group).map_or("", |digits| digits.as_str()))
                });
                maps.push((name.clone(), first + Vec2::new(x? as f32, y? as f32) * step, size));
            }
            Ok(())
        })?;
    }

    let siblings = names_of(maps.iter().map(|map| map.0.as_str()));
    let Some(own) = (0..maps.len())
        .find(|&map| wanted.is_none_or(|wanted| siblings[map] == wanted || maps[map].0 == wanted))
    else {
        let known = siblings.iter().map(String::as_str);
        return Err(wanted.map_or(LevelError::Invalid("it has no maps".into()), |wanted| {
            not_found("map", wanted, known)
        }));
    };
    let mut places = Vec::new();
    for ((path, offset, size), name) in maps.iter().zip(&siblings) {
        // Old worlds leave out the sizes. A map that cannot tell its own is at fault only when it is loaded.
        let read_size = || {
            node::parse(draft.read(&resolve(file, path))?, |map| {
                Ok(grid::bounds_of(&grid::cells_of(&map)?).size())
            })
        };
        let size = Some(*size)
            .filter(|size| size.min_element() > 0.0)
            .map_or_else(read_size, Ok)
            .unwrap_or_default();
        places.push(Neighbor {
            name: name.clone(),
            bounds: Bounds::new(*offset, *offset + size),
            offset: *offset,
            floor: 0,
        });
    }
    let path = resolve(file, &maps[own].0);
    let level = within("map", &path, || {
        node::parse(draft.read(&path)?, |map| map::read(draft, &path, &map))
    })?;
    Ok(Level {
        name: siblings[own].clone(),
        siblings,
        world_position: Some(places[own].offset),
        neighbors: neighbor::around(&places, own),
        ..level
    })
}

/// A map is called by its file, or by its whole path if another has that name too. A name after `#` can have no dot or slash.
fn names_of<'a>(paths: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    let mut counts = HashMap::new();
    paths.clone().for_each(|path| *counts.entry(map::stem(path)).or_insert(0) += 1);
    let whole = |path: &'a str| path.rsplit_once('.').map_or(path, |(start, _)| start);
    paths
        .map(|path| {
            if counts[map::stem(path)] == 1 { map::stem(path) } else { whole(path) }
                .replace(['.', '/', '\\', '#'], "_")
        })
        .collect()
}
