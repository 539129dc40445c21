//! LDtk's files, with answers worked out by hand from its schema.

use crate::{json_sheets::png, tiled::drawn};
use sward::{AssetError, Assets, Embedded, Handle, LayerKind, Level, Property, Source, prelude::*};

/// The tileset is two by two tiles of 4, with a padding of 1 and a spacing of 2.
pub const PROJECT: &str = r##"{ "jsonVersion": "1.5.3", "defaultGridSize": 8, "externalLevels": false, "worlds": [],
"defs": {
  "layers": [{ "uid": 1, "intGridValues": [{ "value": 1, "identifier": "rock" }, { "value": 3, "identifier": "water" }] }, { "uid": 2 }],
  "tilesets": [{ "uid": 7, "identifier": "Ground", "relPath": "art/ground.png", "tileGridSize": 4, "padding": 1, "spacing": 2,
      "enumTags": [{ "enumValueId": "Spikes", "tileIds": [3] }], "customData": [{ "tileId": 0, "data": "soft" }] },
    { "uid": 8, "identifier": "Internal_Icons", "relPath": null, "embedAtlas": "LdtkIcons", "tileGridSize": 16 }] },
"levels": [
  { "identifier": "Cave", "iid": "a-1", "worldX": 32, "worldY": -8, "pxWid": 16, "pxHei": 8, "__bgColor": "#40465B", "bgRelPath": null,
    "externalRelPath": null, "fieldInstances": [{ "__identifier": "depth", "__type": "Float", "__value": 2 }],
    "layerInstances": [
      { "__identifier": "Things", "__type": "Entities", "__gridSize": 8, "__pxTotalOffsetX": 1, "__pxTotalOffsetY": 0, "entityInstances": [
        { "__identifier": "Player", "iid": "e-1", "px": [4, 8], "width": 4, "height": 6, "__pivot": [0.5, 1],
          "__tile": { "tilesetUid": 8, "x": 0, "y": 0, "w": 16, "h": 16 }, "fieldInstances": [
            { "__identifier": "path", "__type": "Array<Point>", "__value": [{ "cx": 1, "cy": 0 }] },
            { "__identifier": "key", "__type": "EntityRef", "__value": { "entityIid": "e-2" } },
            { "__identifier": "cloak", "__type": "Color", "__value": "#FF8000" },
            { "__identifier": "pet", "__type": "LocalEnum.Pet", "__value": null }] }] },
      { "__identifier": "Decor", "__type": "Tiles", "__gridSize": 4, "layerDefUid": 2, "__tilesetDefUid": 7, "__opacity": 1, "visible": true,
        "__pxTotalOffsetX": 1, "__pxTotalOffsetY": -1, "autoLayerTiles": [], "gridTiles": [
          { "px": [4, 4], "src": [7, 7], "f": 0, "t": 3, "a": 1 }, { "px": [4, 4], "src": [1, 7], "f": 1, "t": 2, "a": 0.5 }] },
      { "__identifier": "Walls", "__type": "IntGrid", "__gridSize": 8, "__cWid": 2, "__cHei": 1, "layerDefUid": 1, "__tilesetDefUid": 7,
        "intGridCsv": [3, 1], "gridTiles": [], "autoLayerTiles": [{ "px": [10, 1], "src": [7, 1], "f": 2, "t": 1 }] }] },
  { "identifier": "Shaft", "iid": "a-2", "pxWid": 8, "pxHei": 8, "externalRelPath": "world/Shaft.ldtkl", "layerInstances": null }] }"##;

const SHAFT: &str = r#"{ "identifier": "Shaft", "pxWid": 8, "pxHei": 16, "layerInstances": [{ "__identifier": "Walls", "__type": "IntGrid",
"__gridSize": 8, "__cWid": 1, "__cHei": 2, "layerDefUid": 1, "__tilesetDefUid": null, "intGridCsv": [0, 1] }] }"#;

pub fn load(project: impl Into<Vec<u8>>, level: &str) -> Result<Handle<Level>, AssetError> {
    let files = Embedded::new()
        .with("game/art/ground.png", png(12, 12, 0))
        .with("game/world/Shaft.ldtkl", SHAFT.as_bytes());
    Assets::new(files.with("game/world.ldtk", project.into()))
        .get(&format!("game/world.ldtk{level}"))
}

#[test]
fn stacked_tiles_offsets_and_mixed_grids_land_where_the_editor_shows_them() {
    let windows = format!("\u{feff}{}", PROJECT.replace('\n', "\r\n").replace("art/", r"art\\"));
    for project in [PROJECT, &windows] {
        let level = load(project, "").unwrap();
        let layers = level.layers().iter().map(|layer| (&*layer.name, layer.kind));
        assert!(layers.eq([
            ("Walls", LayerKind::IntGrid),
            ("Decor", LayerKind::Tiles),
            ("Things", LayerKind::Objects)
        ]));
        // The first corner is the picture's top left, wherever a flip has put that.
        let tiles: Vec<_> = drawn(&level, 0.0)
            .iter()
            .map(|tile| (tile.corners()[0].to_array(), tile.rect, tile.tint[3]))
            .collect();
        assert_eq!(
            tiles,
            [
                ([10.0, 5.0], [7, 1, 4, 4], 255),
                ([5.0, 3.0], [7, 7, 4, 4], 255),
                ([9.0, 3.0], [1, 7, 4, 4], 128)
            ]
        );
    }
}

#[test]
fn walls_come_from_a_value_a_layer_or_a_tag_on_the_finest_grid() {
    let level = Level::clone(&load(PROJECT, "#Cave").unwrap()).with_wall_split(1).unwrap();
    assert_eq!((level.tile_map().size(), level.tile_map().tile_size().x), ([4, 2], 4.0));
    let rock = level.layer("Walls").unwrap().value_named("rock").unwrap();
    assert_eq!(level.tiles_of_value("Walls", rock).unwrap(), [[2, 0], [3, 0], [2, 1], [3, 1]]);
    // The offset of their layer puts the spikes across four tiles.
    assert_eq!(
        (level.tiles_of_layer("Walls").unwrap().len(), level.tiles_with("Spikes")),
        (8, vec![[1, 0], [2, 0], [1, 1], [2, 1]])
    );
    assert!(level.tiles_of_value("Decor", 1).unwrap_err().to_string().contains("not an IntGrid"));
    assert_eq!(
        level.details_of(level.tile("Ground", 0).unwrap()).unwrap().properties.text("data"),
        Some("soft")
    );
}

#[test]
fn entities_have_their_class_and_fields() {
    let level = load(PROJECT, "#a-1").unwrap();
    let player = level.object("Player").unwrap();
    assert_eq!(
        (&*player.id, player.position, player.bounds()),
        ("e-1", Vec2::new(5.0, 8.0), Bounds::new([3.0, 2.0], [7.0, 8.0]))
    );
    let values: Vec<_> = player.properties.iter().map(|(_, value)| value.clone()).collect();
    let path = Property::List(vec![Property::Point(Vec2::new(13.0, 4.0))]);
    assert_eq!(
        values,
        [Property::Color([255, 128, 0, 255]), Property::Object("e-2".into()), path, Property::Null]
    );
    assert_eq!(
        (level.properties().get("depth"), level.world_position()),
        (Some(&Property::Float(2.0)), Some(Vec2::new(32.0, -8.0)))
    );
}

#[test]
fn a_level_may_be_in_its_own_file_or_in_one_of_several_worlds() {
    let in_a_world = PROJECT
        .replace(r#""worlds": [],"#, "")
        .replace(r#""levels": ["#, r#""levels": [], "worlds": [{ "levels": ["#)
        + "] }";
    for project in [PROJECT, &in_a_world] {
        let level = load(project, "#Shaft").unwrap();
        assert_eq!(
            (level.name(), level.siblings()),
            ("Shaft", &["Cave".to_owned(), "Shaft".into()][..])
        );
        assert_eq!(level.tiles_of_value("Walls", 1).unwrap(), [[0, 1]]);
    }
}

/// Like a web server, it never sees what follows a `#`.
struct Server(Embedded);

impl Source for Server {
    fn read(&self, name: &str) -> std::io::Result<Vec<u8>> {
        self.0.read(name.split('#').next().unwrap())
    }
}

#[test]
fn a_level_or_a_layer_is_picked_even_if_the_source_ignores_the_fragment() {
    let files = Embedded::new()
        .with("world.ldtk", PROJECT.as_bytes())
        .with("world/Shaft.ldtkl", SHAFT.as_bytes())
        .with("hero.aseprite", crate::aseprite::layered());
    let mut assets = Assets::new(Server(files));
    assert_eq!(assets.get::<Level>("world.ldtk#Shaft").unwrap().name(), "Shaft");
    let error = assets.get::<sward::Sheet>("hero.aseprite#cape #2").unwrap_err().to_string();
    assert!(error.contains("no layer called \"cape #2\""), "{error}");
}

#[test]
fn a_bad_project_is_named_with_its_cause() {
    let changed = |old: &str, new: &str| PROJECT.replacen(old, new, 1);
    for (project, level, cause) in [
        (PROJECT.into(), "#Attic", "no level called \"Attic\"; it has \"Cave\", \"Shaft\""),
        (changed("Shaft.ldtkl", "Gone.ldtkl"), "#Shaft", "game/world/Gone.ldtkl"),
        (changed("ground.png", "gone.png"), "", "game/art/gone.png"),
        (PROJECT[..900].into(), "", "cut off"),
        (SHAFT.into(), "", "load the project"),
        (changed("[3, 1]", "[3]"), "", "one value for each of its 2 x 1 cells"),
        (changed("[7, 1]", "[6, 1]"), "", "no tile at [6.0, 1.0]"),
        (changed("\"pxWid\": 16", "\"pxWid\": 900000000"), "", "outside the limits"),
        (changed("\"__gridSize\": 4", "\"__gridSize\": 0"), "", "outside the limits"),
    ] {
        let error = load(project, level).unwrap_err().to_string();
        assert!(error.contains("game/world.ldtk") && error.contains(cause), "{error}");
    }
}
