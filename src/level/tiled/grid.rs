//! The four orientations of a map.

use crate::geom::Bounds;
use crate::level::draft::Cells;
use crate::level::error::{LevelError, Result, quoted, refuse};
use crate::level::node::Node;
use crate::level::object::{LevelObject, ObjectShape};
use crate::sprite::Layout;
use crate::tiles::TileMap;
use glam::Vec2;

/// The cells of a map. An infinite one has just one until its tiles have been read.
pub(super) fn cells_of(map: &Node) -> Result<Cells> {
    let orientation = match (&*map.kind()?, map.text("orientation")?) {
        ("map" | "", Some(orientation)) => orientation,
        (kind @ ("tileset" | "template" | "world"), _) => {
            refuse!(Invalid, "it is a Tiled {kind} and not a map")
        }
        _ => refuse!(Invalid, "it is neither a Tiled map nor an LDtk project"),
    };
    let is_infinite = map.flag("infinite")?.unwrap_or(false);
    let size = if is_infinite { [1, 1] } else { [map.need("width")?, map.need("height")?] };
    let mut tile_size =
        Vec2::new(map.need::<u32>("tilewidth")? as f32, map.need::<u32>("tileheight")? as f32);
    let (mut origin, mut is_reversed) = (Vec2::ZERO, [false; 2]);
    let layout = match &*orientation {
        "orthogonal" => {
            is_reversed = match map.text("renderorder")?.as_deref() {
                None | Some("right-down" | "") => [false, false],
                Some("right-up") => [false, true],
                Some("left-down") => [true, false],
                Some("left-up") => [true, true],
                Some(other) => refuse!(Invalid, "{} is not a render order", quoted(other)),
            };
            Layout::Square
        }
        "isometric" => {
            // The left corner of the last row is at x = 0, even in an infinite map, whose height says nothing else.
            origin.x = (map.whole::<u32>("height")?.unwrap_or(0) as f32 - 1.0) * tile_size.x / 2.0;
            Layout::Isometric
        }
        "staggered" | "hexagonal" => {
            let axis = usize::from(map.string("staggeraxis")? != "x");
            let side = map
                .whole::<u16>("hexsidelength")?
                .filter(|_| orientation == "hexagonal")
                .unwrap_or(0);
            // Tiled keeps every corner on a whole pixel, which can make a cell one smaller.
            let mut sides = Vec2::ZERO;
            sides[axis] = tile_size[axis].min(side.into());
            tile_size = ((tile_size - sides) / 2.0).floor() * 2.0 + sides;
            Layout::Staggered {
                axis,
                shifts_even: map.string("staggerindex")? == "even",
                side: sides[axis].into(),
            }
        }
        other => refuse!(
            Unsupported,
            "it is {}, which is not orthogonal, isometric, staggered or hexagonal",
            quoted(other)
        ),
    };
    TileMap::checked(size, tile_size).map_err(LevelError::TooLarge)?;
    Ok(Cells { layout, size, tile_size, origin, first: [0, 0], is_reversed, is_infinite })
}

/// The box round all the cells.
pub(super) fn bounds_of(cells: &Cells) -> Bounds {
    // The outermost cells are among the first two and the last two of each side.
    let [columns, rows] = [0, 1].map(|axis| {
        let last = cells.size[axis].min(1 << 30) as i32 - 1;
        [0, last.min(1), (last - 1).max(0), last].map(|cell| cells.first[axis] + cell)
    });
    let corners = columns
        .into_iter()
        .flat_map(|x| rows.map(|y| cells.layout.corner(cells.tile_size.as_dvec2(), [x, y])));
    let corners = corners.map(|corner| cells.origin + corner.as_vec2());
    let bounds = corners.fold(Bounds::NOTHING, |all, corner| {
        Bounds::new(all.min.min(corner), all.max.max(corner + cells.tile_size))
    });
    // A single line that is shifted still starts at zero.
    if cells.is_infinite { bounds } else { Bounds::new(Vec2::ZERO, bounds.max) }
}

/// Moves an object of an isometric map to where it shows. The file measures it along the map's two slanted axes, with a tile's height
/// as the length of each side of a tile. `top` is the top corner of cell `[0, 0]`.
pub(super) fn project(object: &mut LevelObject, tile_size: Vec2, top: Vec2) {
    let shown = |at: Vec2| Vec2::new(at.x - at.y, at.x + at.y) / tile_size.y * tile_size / 2.0;
    let position = top + shown(object.position);
    if object.tile.is_none() && !matches!(object.shape, ObjectShape::Point | ObjectShape::Text(_)) {
        let upright = LevelObject {
            shape: object.shape.clone(),
            size: object.size,
            ..LevelObject::default()
        };
        let corners = upright.outline().into_iter().map(shown).collect();
        object.shape = if matches!(object.shape, ObjectShape::Polyline(_)) {
            ObjectShape::Polyline(corners)
        } else {
            ObjectShape::Polygon(corners)
        };
    }
    object.position = position;
}
