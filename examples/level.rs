//! Shows a Tiled or LDtk level: `cargo run --release --example level -- FILE`.

mod shared {
    pub mod support;
    pub mod horde {
        #[allow(dead_code, reason = "it has no doors")]
        pub mod ground;
    }
}

use macroquad::prelude::*;
use serde_json::{Value, json};
use shared::{horde::ground, support};
use std::path::PathBuf;
use support::cli::{self, Result};
use support::controls::Controls;
use support::{canvas, files, font::Font, picture::Picture, window};
use sward::{
    Assets, Handle, LayerKind, Level, LevelLayer, LevelObject, ObjectShape, Overlay, Properties,
    Property, prelude::*,
};

/// Of a painted map: a gibibyte.
const MOST_PIXELS: f32 = (1 << 28) as f32;
const USAGE: &str = "\
level FILE [--root FOLDER] [--level NAME] [--json] [--png OUT]

Shows a Tiled map (.tmx, .tmj), a map of a Tiled world or a level of an LDtk project in a window, with its walls:
all that is `solid`, and any layer called walls or collision.

  --root FOLDER  the folder that holds it and all that it uses (the file's own)
  --level NAME   which of a project's or a world's levels (the first)
  --json         print its size, layers and objects, with no window
  --png OUT      paint its visible tiles, images and tile objects at time zero, with no window";

fn describe(level: &Level) -> Value {
    let bounds = level.bounds();
    let neighbor = |own: &sward::Neighbor| json!({ "name": own.name, "offset": pair(own.offset), "floor": own.floor });
    let layer = |layer: &LevelLayer| {
        let kind = match layer.kind {
            LayerKind::Tiles => "tiles",
            LayerKind::IntGrid => "intgrid",
            LayerKind::Objects => "objects",
            _ => "image",
        };
        json!({
            "name": layer.name, "path": layer.path, "kind": kind, "class": layer.class, "visible": layer.is_visible,
            "opacity": number(layer.opacity), "offset": pair(layer.offset), "properties": properties(&layer.properties),
            "tiles": layer.tiles.iter().flat_map(|tiles| tiles.tiles()).count(), "values": layer.values().count(), "objects": layer.objects.len(),
        })
    };
    let objects = level
        .layers()
        .iter()
        .flat_map(|layer| layer.objects.iter().map(move |own| object(level, layer, own)));
    json!({
        "name": level.name(), "levels": level.siblings(), "width": level.size()[0], "height": level.size()[1],
        "tile_width": number(level.tile_size().x), "tile_height": number(level.tile_size().y),
        "world_position": level.world_position().map(pair), "neighbors": level.neighbors().iter().map(neighbor).collect::<Value>(),
        "wall_tile": pair(level.tile_map().tile_size()), "origin": pair(bounds.min), "pixels": pair(bounds.size()), "properties": properties(level.properties()),
        "layers": level.layers().iter().map(layer).collect::<Value>(), "objects": objects.collect::<Value>(),
    })
}

fn object(level: &Level, layer: &LevelLayer, object: &LevelObject) -> Value {
    let (shape, detail) = match &object.shape {
        ObjectShape::Ellipse => ("ellipse", Value::Null),
        ObjectShape::Capsule => ("capsule", Value::Null),
        ObjectShape::Point => ("point", Value::Null),
        ObjectShape::Polygon(corners) => ("polygon", corners.iter().copied().map(pair).collect()),
        ObjectShape::Polyline(corners) => ("polyline", corners.iter().copied().map(pair).collect()),
        ObjectShape::Text(text) => ("text", json!(text)),
        _ => ("rect", Value::Null),
    };
    let tile = object.tile.map(|tile| {
        let (tileset, id) = level.id_of(tile).unzip();
        json!({ "tileset": tileset, "id": id, "flips": tile.flips() })
    });
    json!({
        "id": object.id, "name": object.name, "class": object.class, "layer": layer.path, "visible": object.is_visible,
        "x": number(object.position.x), "y": number(object.position.y), "width": number(object.size.x), "height": number(object.size.y),
        "anchor": pair(object.anchor), "rotation": number(object.rotation.to_degrees()), "shape": shape, "detail": detail, "tile": tile,
        "bounds": [pair(object.bounds().min), pair(object.bounds().max)], "properties": properties(&object.properties),
        "tags": object.tags, "references": references(level, &object.properties),
    })
}

/// The level of each object that these properties refer to.
fn references(level: &Level, properties: &Properties) -> Value {
    let values = properties.iter().flat_map(|(_, value)| {
        if let Property::List(items) = value {
            items.as_slice()
        } else {
            std::slice::from_ref(value)
        }
    });
    values
        .filter_map(|value| {
            if let Property::Object(id) = value {
                Some((id.clone(), level.level_of(id)?))
            } else {
                None
            }
        })
        .collect()
}

fn properties(properties: &Properties) -> Value {
    properties.iter().map(|(name, value)| (name.to_owned(), property(value))).collect()
}

fn property(value: &Property) -> Value {
    match value {
        Property::Bool(flag) => json!(flag),
        Property::Int(whole) => json!(whole),
        Property::Float(float) => json!(float),
        Property::String(text) | Property::File(text) | Property::Object(text) => json!(text),
        Property::Color([red, green, blue, alpha]) => {
            json!(format!("#{alpha:02x}{red:02x}{green:02x}{blue:02x}"))
        }
        Property::Point(point) => pair(*point),
        Property::List(items) => items.iter().map(property).collect(),
        Property::Class(members) => properties(members),
        _ => Value::Null,
    }
}

/// To a thousandth, which hides the last bits of an `f32`.
fn number(value: f32) -> Value {
    let rounded = (f64::from(value) * 1000.0).round() / 1000.0;
    if rounded.fract() == 0.0 { json!(rounded as i64) } else { json!(rounded) }
}

fn pair(point: Vec2) -> Value {
    json!([number(point.x), number(point.y)])
}

/// The picture has room for the layers' offsets, as Tiled's has, and ignores parallax and depth, as Tiled does.
fn paint(level: &Level, is_tiled: bool) -> Result<Picture> {
    let offsets = level.layers().iter().map(|layer| layer.offset).filter(|_| is_tiled);
    let [before, after] = offsets.fold([Vec2::ZERO; 2], |[least, most], offset| {
        [least.min(offset.floor()), most.max(offset.ceil())]
    });
    let view = Bounds::new(level.bounds().min + before, level.bounds().max + after);
    if view.size().element_product() > MOST_PIXELS {
        return Err(format!(
            "{} is {} x {} pixels, and the limit for a picture is {MOST_PIXELS}",
            level.name(),
            view.size().x,
            view.size().y
        )
        .into());
    }
    let (mut picture, mut list) =
        (Picture::new(view.size().x as u32, view.size().y as u32, [0; 4]), DrawList::<()>::new());
    for layer in level.layers().iter().filter(|layer| layer.is_visible) {
        list.begin(view).add_objects(layer, 0.0);
        if let Some(tiles) = layer.tiles.clone().map(|tiles| tiles.with_depth(0.0)) {
            list.add_tiles(
                &if is_tiled { tiles.with_parallax(Vec2::ONE, Vec2::ZERO) } else { tiles },
                0.0,
            );
        }
        canvas::paint(&mut picture, &mut list, view);
    }
    Ok(picture)
}

async fn show(mut assets: Assets, file: String, mut level: Handle<Level>) -> Result {
    let (mut painter, font) = (Painter::new(), Font::new());
    let (mut list, mut hud) = (DrawList::new(), DrawList::new());
    let fitted = |level: &Level| {
        (level.bounds().center(), (window::size() / level.bounds().size()).min_element() * 0.9)
    };
    let ((mut center, mut zoom), mut walls) =
        (fitted(&level), ground::walls(&level, Layers::NONE)?);
    let (mut shows_outlines, mut shows_walls, mut last_mouse) = (true, true, Vec2::ZERO);
    #[cfg(feature = "hot-reload")]
    assets.watch()?;
    let mut controls = Controls::new(&[]);
    println!("ready");
    while !window::wants_to_quit() {
        controls.poll();
        #[cfg(feature = "hot-reload")]
        for report in assets.reload() {
            println!(
                "{}",
                report.map_or_else(|error| error.to_string(), |name| format!("reloaded {name}"))
            );
            walls = ground::walls(&level, Layers::NONE)?;
        }
        if controls.is_pressed(KeyCode::N) && level.siblings().len() > 1 {
            let place = level.siblings().iter().position(|name| name == level.name()).unwrap_or(0);
            level = assets.get(&format!(
                "{file}#{}",
                level.siblings()[(place + 1) % level.siblings().len()]
            ))?;
            ((center, zoom), walls) = (fitted(&level), ground::walls(&level, Layers::NONE)?);
        }
        shows_outlines ^= controls.is_pressed(KeyCode::O);
        shows_walls ^= controls.is_pressed(KeyCode::G);
        let mouse = Vec2::from(mouse_position());
        let drag =
            if is_mouse_button_down(MouseButton::Left) { last_mouse - mouse } else { Vec2::ZERO };
        last_mouse = mouse;
        center += (drag + controls.steering() * 600.0 * get_frame_time()) / zoom;
        zoom = (zoom * 1.2_f32.powf(controls.notches()))
            .clamp(fitted(&level).1 / 4.0, fitted(&level).1.max(32.0));

        let view = Bounds::centered(center, window::size() / zoom);
        list.begin(view).add_level(&level, get_time());
        level.layers().iter().for_each(|layer| _ = list.add_objects(layer, get_time()));
        if shows_walls {
            list.add_overlay(&walls, Overlay::ALL);
        }
        clear_background(level.background().unwrap_or([40, 44, 52, 255]).into());
        window::paint(&mut painter, &mut list, view)?;
        if shows_outlines {
            outline(&level, view, zoom);
        }
        let screen = controls.screen();
        let next = if level.siblings().len() > 1 { "  [N] next level" } else { "" };
        let keys = format!(
            "{}  [drag] or [WASD] move  [wheel] zoom  [O] outlines  [G] walls{next}",
            level.name()
        );
        support::hud::key_bar(&font, hud.begin(screen), screen, &keys);
        window::paint(&mut painter, &mut hud, screen)?;
        next_frame().await;
    }
    Ok(())
}

/// Objects, and the cells of IntGrids that have no tiles to show them.
fn outline(level: &Level, view: Bounds, zoom: f32) {
    for layer in level.layers().iter().filter(|layer| layer.is_visible && layer.tiles.is_none()) {
        for (cell, value) in
            layer.values().filter(|(cell, _)| view.expand(cell.size().x).contains(cell.min))
        {
            let color = Color { a: 0.4, ..[RED, BLUE, GREEN, ORANGE, PURPLE][value as usize % 5] };
            draw_rectangle(cell.min.x, cell.min.y, cell.size().x, cell.size().y, color);
        }
    }
    for object in level.objects().filter(|object| object.is_visible) {
        let mut corners = object.outline();
        corners.extend(
            corners.first().copied().filter(|_| !matches!(object.shape, ObjectShape::Polyline(_))),
        );
        corners.windows(2).for_each(|ends| {
            draw_line(ends[0].x, ends[0].y, ends[1].x, ends[1].y, 1.5 / zoom, YELLOW)
        });
        draw_circle(object.position.x, object.position.y, 3.0 / zoom, YELLOW);
    }
}

fn run() -> Result {
    use lexopt::Arg::{Long, Short, Value};
    let (mut file, mut root, mut wanted, mut png, mut prints) =
        (None::<PathBuf>, None::<PathBuf>, None, None::<PathBuf>, false);
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Long("root") => root = Some(parser.value()?.into()),
            Long("level") => wanted = Some(format!("#{}", parser.value()?.display())),
            Long("png") => png = Some(parser.value()?.into()),
            Long("json") => prints = true,
            Long("help") | Short('h') => cli::help(USAGE),
            Value(path) if file.is_none() => file = Some(path.into()),
            other => return cli::unexpected(other),
        }
    }
    let (mut assets, name) =
        files::store_for(&file.ok_or("which level? Try --help")?, root.as_deref())?;
    let level =
        assets.get::<Level>(&format!("{name}{}", wanted.unwrap_or_default())).map_err(|error| {
            let hint = if error.to_string().contains("inside the asset folder") {
                "; give a wider --root"
            } else {
                ""
            };
            format!("{error}{hint}")
        })?;
    if let Some(path) = &png {
        paint(&level, !name.ends_with(".ldtk"))?.write(path)?;
    }
    if prints {
        println!("{}", describe(&level));
    }
    if png.is_none() && !prints {
        window::open("sward: level", show(assets, name, level));
    }
    Ok(())
}

fn main() {
    cli::or_exit(run());
}
