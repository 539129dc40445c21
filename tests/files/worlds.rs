//! What a game needs to travel between levels and to spawn in them.

use crate::walls::{layer, map_with};
use crate::{common::scratch_folder, json_sheets::png};
use std::io;
use sward::{Assets, Embedded, Folder, Level, Property, Source, prelude::*};

pub const PROJECT: &str = r##"{ "propertyTypes": [
  { "name": "Mood", "type": "enum", "values": ["calm"] },
  { "name": "Rock", "type": "class", "members": [{ "name": "solid", "type": "bool", "value": true }] },
  { "name": "Loot", "type": "class", "members": [{ "name": "gold", "type": "int", "value": 5 }, { "name": "luck", "type": "float", "value": 1 }] },
  { "name": "Chest", "type": "class", "members": [{ "name": "icon", "type": "file", "value": "maps/t.png" },
    { "name": "loot", "type": "class", "propertyType": "Loot", "value": { "luck": 2 } }] }] }"##;

pub fn classy_map(properties: &str) -> String {
    let inside = format!(
        r#"{properties}<tileset firstgid="1" name="stones" class="Loot" tilewidth="16" tileheight="16"><image source="t.png"/><tile id="0" type="Rock"/>
        <tile id="1" type="Rock"><properties><property name="solid" type="bool" value="false"/></properties></tile></tileset>{}
        <objectgroup><object type="Chest"><point/><properties><property name="loot" type="class" propertytype="Loot">
        <properties><property name="gold" type="int" value="9"/></properties></property></properties></object></objectgroup>"#,
        layer("", &[(0, 1), (1, 2)])
    );
    map_with(r#"orientation="orthogonal" tilewidth="16" tileheight="16""#, &inside)
}

pub fn classy_files(map: &str) -> Embedded {
    Embedded::new()
        .with("maps/t.png", png(32, 16, 0))
        .with("maps/a.tmx", map.as_bytes().to_vec())
        .with("game.tiled-project", PROJECT.as_bytes())
}

/// As a web server, it cannot list a folder.
struct Unlisted(Embedded);

impl Source for Unlisted {
    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        self.0.read(name)
    }
}

fn requested(mut assets: Assets, name: &str) -> Level {
    loop {
        if let Some(level) = assets.request::<Level>(name).unwrap() {
            return Level::clone(&level);
        }
        assets.drain();
    }
}

#[test]
fn a_class_has_the_defaults_of_the_nearest_project() {
    let (files, folder) = (classy_files(&classy_map("")), scratch_folder("project"));
    std::fs::create_dir(folder.join("maps")).unwrap();
    for name in ["maps/t.png", "maps/a.tmx", "game.tiled-project"] {
        std::fs::write(folder.join(name), files.read(name).unwrap()).unwrap();
    }
    let named = classy_map(
        r#"<properties><property name="project" type="file" value="../game.tiled-project"/></properties>"#,
    );
    for assets in [
        Assets::new(files.clone()),
        Assets::new(Folder::new(folder)),
        Assets::new(Unlisted(classy_files(&named))),
    ] {
        let level = requested(assets, "maps/a.tmx");
        assert_eq!(level.tiles_with("solid"), [[0, 0]]);
        assert_eq!(level.tileset_properties("stones").unwrap().number("gold"), Some(5.0));
        let chest = &level.object("Chest").unwrap().properties;
        let Some(Property::Class(loot)) = chest.get("loot") else { panic!("it is a class") };
        assert_eq!((chest.text("icon"), loot.number("gold")), (Some("maps/t.png"), Some(9.0)));
        assert_eq!(loot.get("luck"), Some(&Property::Float(2.0)));
    }

    let error =
        |files: Embedded| Assets::new(files).get::<Level>("maps/a.tmx").unwrap_err().to_string();
    let other =
        files.clone().with("old.tiled-project", PROJECT.replace("true", "false").into_bytes());
    assert!(
        error(other)
            .contains(r#"game.tiled-project and old.tiled-project differ about the class "Rock""#)
    );
    let endless = PROJECT.replace(r#""propertyType": "Loot""#, r#""propertyType": "Chest""#);
    assert!(
        error(files.clone().with("game.tiled-project", endless.into_bytes()))
            .contains("nested deeper")
    );
    let cut_off = files.with("game.tiled-project", &PROJECT.as_bytes()[..90]);
    assert!(
        error(cut_off.clone()).contains(r#"project "game.tiled-project": the JSON is cut off"#)
    );
    let plain = map_with(r#"orientation="orthogonal" tilewidth="16" tileheight="16""#, "");
    Assets::new(cut_off.with("maps/a.tmx", plain.into_bytes())).get::<Level>("maps/a.tmx").unwrap();
}

fn neighbors(level: &Level) -> Vec<(&str, [f32; 2])> {
    level.neighbors().iter().map(|own| (own.name.as_str(), own.offset.to_array())).collect()
}

pub const WORLD: &str = r#"{ "type": "world", "maps": [{ "fileName": "town/a.tmx", "x": 0, "y": -160, "width": 192, "height": 160 },
    { "fileName": "cave/a.tmx", "x": -192, "y": 0 }, { "fileName": "gone.tmx", "x": 900, "y": 0, "width": 9, "height": 9 }],
    "patterns": [{ "regexp": "land-(\\d+)-(\\d+)\\.tmx", "multiplierX": 192, "multiplierY": 160, "offsetX": 0, "offsetY": 0 }] }"#;

pub fn world_files() -> Embedded {
    let map = map_with(r#"orientation="orthogonal" tilewidth="16" tileheight="16""#, "");
    let names =
        ["w/town/a.tmx", "w/cave/a.tmx", "w/land-0-0.tmx", "w/land-1-0.tmx", "w/land-5-0.tmx"];
    names.into_iter().fold(Embedded::new().with("w/all.world", WORLD.as_bytes()), |files, name| {
        files.with(name, map.clone().into_bytes())
    })
}

#[test]
fn a_tiled_world_places_its_maps() {
    let mut assets = Assets::new(world_files());
    let land = assets.get::<Level>("w/all.world#land-0-0").unwrap();
    assert_eq!(land.siblings(), ["town_a", "cave_a", "gone", "land-0-0", "land-1-0", "land-5-0"]);
    assert_eq!(
        neighbors(&land),
        [("town_a", [0.0, -160.0]), ("cave_a", [-192.0, 0.0]), ("land-1-0", [192.0, 0.0])]
    );
    assert_eq!(neighbors(&Level::clone(&land).with_y_up())[0], ("town_a", [0.0, 160.0]));
    assert_eq!(
        assets.get::<Level>("w/all.world").unwrap().world_position(),
        Some(Vec2::new(0.0, -160.0))
    );
    assert_eq!(assets.get::<Level>("w/all.world#cave/a.tmx").unwrap().name(), "cave_a");
    assert!(
        assets.get::<Level>("w/all.world#gone").unwrap_err().to_string().contains("w/gone.tmx")
    );
    assert!(
        assets
            .get::<Level>("w/all.world#moon")
            .unwrap_err()
            .to_string()
            .contains(r#"no map called "moon"; it has "town_a""#)
    );
    let error =
        Assets::new(Unlisted(world_files())).get::<Level>("w/all.world").unwrap_err().to_string();
    assert!(error.contains("in pattern") && error.contains("cannot list the folder"), "{error}");
}

#[test]
fn an_ldtk_level_knows_its_place_its_neighbors_and_where_its_doors_lead() {
    let level = |name: &str, width: u32, x: i32, entities: &str| {
        format!(
            r#"{{ "identifier": "{name}", "iid": "id-{name}", "pxWid": {width}, "pxHei": 8, "worldX": {x}, "worldY": -1, "layerInstances": [
            {{ "__identifier": "Things", "__type": "Entities", "__gridSize": 8, "entityInstances": [{entities}] }}] }}"#
        )
    };
    let door = r#"{ "__identifier": "Door", "px": [0, 0], "__tags": ["locked"], "fieldInstances": [
        { "__identifier": "to", "__type": "EntityRef", "__value": { "entityIid": "far", "levelIid": "id-C" } }] }"#;
    let levels =
        [level("A", 16, -1, ""), level("B", 24, 15, door), level("C", 8, 200, "")].join(",");
    for (layout, position, expected) in [
        ("LinearHorizontal", [16.0, 0.0], vec![("A", [-16.0, 0.0]), ("C", [24.0, 0.0])]),
        ("LinearVertical", [0.0, 8.0], vec![("A", [0.0, -8.0]), ("C", [0.0, 8.0])]),
        ("Free", [15.0, -1.0], vec![("A", [-16.0, 0.0])]),
    ] {
        let (world, other) =
            (format!(r#""worldLayout": "{layout}", "levels": [{levels}]"#), level("D", 99, 0, ""));
        for project in [
            format!(r#"{{ "defs": {{}}, {world} }}"#),
            format!(r#"{{ "defs": {{}}, "worlds": [{{ "levels": [{other}] }}, {{ {world} }}] }}"#),
        ] {
            let level = crate::ldtk::load(project, "#B").unwrap();
            assert_eq!(
                (level.world_position(), neighbors(&level)),
                (Some(position.into()), expected.clone())
            );
            let door = level.object("Door").unwrap();
            assert_eq!(
                (level.level_of(door.properties.text("to").unwrap()), door.tags.as_slice()),
                (Some("C"), &["locked".to_owned()][..])
            );
        }
    }
}
