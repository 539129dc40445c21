//! Tiled's files, with answers worked out by hand. `.ci/levels.py` holds their pictures to Tiled's own.

use crate::{allocator, json_sheets::png};
use base64::{Engine, prelude::BASE64_STANDARD};
use std::io::Write;
use sward::{
    AssetError, Assets, Command, Embedded, Handle, Instance, Level, ObjectShape, Property, Tile,
    prelude::*,
};

pub const MAP: &str = r##"<?xml version="1.0" encoding="UTF-8"?>
<map version="1.10" orientation="orthogonal" width="3" height="2" tilewidth="4" tileheight="4" backgroundcolor="#102030">
 <properties><property name="story">Two
lines, café</property></properties>
 <tileset firstgid="1" source="../art/ground.tsx"/>
 <tileset firstgid="20" name="things"><tile id="3" class="tree"><image source="../art/tree.png"/></tile></tileset>
 <layer name="floor"><data encoding="csv">
1,2,0,
3221225475,4,536870914
</data></layer>
 <group name="upper" offsetx="4" opacity="0.5">
  <layer name="walls" visible="0"><data encoding="base64">AQAAAAAAAAAAAAAAAAAAAAEAAAAAAAAA</data></layer>
  <objectgroup name="things" offsety="1">
   <object id="1" template="../art/chest.tx" x="2" y="7"><properties><property name="gold" type="int" value="9"/></properties></object>
   <object id="2" name="fence" x="-4" y="-1"><polygon points="0,0 9,0 0,9"/></object>
   <object id="3" gid="2147483671" x="6" y="19" width="12" height="20" rotation="90"/>
  </objectgroup>
 </group>
</map>"##;

pub const JSON: &str = r##"{ "type": "map", "orientation": "orthogonal", "width": 3, "height": 2, "tilewidth": 4, "tileheight": 4,
"backgroundcolor": "#102030", "properties": [{ "name": "story", "type": "string", "value": "Two\nlines, caf\u00e9" }],
"tilesets": [{ "firstgid": 1, "source": "..\/art\/ground.tsx" },
  { "firstgid": 20, "name": "things", "tiles": [{ "id": 3, "type": "tree", "image": "../art/tree.png" }] }],
"layers": [{ "type": "tilelayer", "name": "floor", "data": [1, 2, 0, 3221225475, 4, 536870914] },
  { "type": "group", "name": "upper", "offsetx": 4, "opacity": 0.5, "layers": [
    { "type": "tilelayer", "name": "walls", "visible": false, "encoding": "base64", "data": "AQAAAAAAAAAAAAAAAAAAAAEAAAAAAAAA" },
    { "type": "objectgroup", "name": "things", "offsety": 1, "objects": [
      { "id": 1, "template": "../art/chest.tx", "x": 2, "y": 7, "properties": [{ "name": "gold", "type": "int", "value": 9 }] },
      { "id": 2, "name": "fence", "x": -4, "y": -1, "polygon": [{ "x": 0, "y": 0 }, { "x": 9, "y": 0 }, { "x": 0, "y": 9 }] },
      { "id": 3, "gid": 2147483671, "x": 6, "y": 19, "width": 12, "height": 20, "rotation": 90 }] }] }] }"##;

pub const TILESET: &str = r#"<tileset name="ground" tilewidth="4" tileheight="4"><image source="ground.png"/>
<tile id="1"><properties><property name="solid" type="bool" value="true"/></properties></tile>
<tile id="2"><properties><property name="solid" type="bool" value="false"/></properties></tile>
<tile id="3" type="water"><animation><frame tileid="3" duration="100"/><frame tileid="0" duration="300"/></animation></tile></tileset>"#;

const TEMPLATE: &str = r#"<template><tileset firstgid="5" source="ground.tsx"/><object name="chest" type="loot" gid="6">
<properties><property name="gold" type="int" value="5"/><property name="lid" type="file" value="lid.png"/></properties></object></template>"#;

pub fn files() -> Embedded {
    Embedded::new()
        .with("art/ground.tsx", TILESET.as_bytes())
        .with("art/chest.tx", TEMPLATE.as_bytes())
        .with("art/ground.png", png(8, 8, 0))
        .with("art/tree.png", png(6, 10, 1))
}

pub fn load(files: Embedded, map: impl Into<Vec<u8>>) -> Result<Handle<Level>, AssetError> {
    Assets::new(files.with("maps/glade.tmx", map.into())).get("maps/glade.tmx")
}

pub fn instances(list: &mut DrawList) -> Vec<Instance> {
    let batches = list.commands().filter_map(|command| {
        if let Command::Batch(batch) = command { Some(batch.instances) } else { None }
    });
    batches.flatten().copied().collect()
}

pub fn drawn(level: &Level, seconds: f32) -> Vec<Instance> {
    instances(DrawList::new().begin(level.bounds().expand(50.0)).add_level(level, seconds))
}

/// The map with its first layer's data in another form.
pub fn compressed(name: &str) -> String {
    let raw: Vec<_> =
        [1_u32, 2, 0, 0xc000_0003, 4, 0x2000_0002].into_iter().flat_map(u32::to_le_bytes).collect();
    let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    zlib.write_all(&raw).and(gzip.write_all(&raw)).unwrap();
    let bytes = match name {
        "zlib" => zlib.finish().unwrap(),
        "gzip" => gzip.finish().unwrap(),
        _ => [&[0x28, 0xb5, 0x2f, 0xfd, 0x20, 24, 24 << 3 | 1, 0, 0], &raw[..]].concat(),
    };
    let data = format!(r#""base64" compression="{name}">{}"#, BASE64_STANDARD.encode(bytes));
    MAP.replace("\"csv\">\n1,2,0,\n3221225475,4,536870914", &data)
}

#[track_caller]
fn assert_is_the_glade(level: &Level) {
    assert_eq!((level.name(), level.bounds()), ("glade", Bounds::new([0.0, 0.0], [12.0, 8.0])));
    assert_eq!(
        (level.background(), level.properties().text("story")),
        (Some([16, 32, 48, 255]), Some("Two\nlines, café"))
    );
    let layers = level
        .layers()
        .iter()
        .map(|layer| (&*layer.path, layer.is_visible, layer.opacity, layer.offset.to_array()));
    assert!(layers.eq([
        ("floor", true, 1.0, [0.0, 0.0]),
        ("upper/walls", false, 0.5, [4.0, 0.0]),
        ("upper/things", true, 0.5, [4.0, 1.0])
    ]));
    let tile = |id, flips| level.tile("ground", id).map(|tile: Tile| tile.with_flips(flips));
    let floor = level.layer("floor").unwrap().tiles.as_ref().unwrap();
    assert_eq!(
        [[2, 0], [0, 1], [2, 1]].map(|cell| floor.get(cell)),
        [None, tile(2, [true, true, false]), tile(1, [false, false, true])]
    );

    // The chest is a solid tile too, and lies across two.
    let whole = level.clone().with_wall_split(1).unwrap();
    assert_eq!(
        [whole.tiles_with("solid"), whole.tiles_with("water")],
        [vec![[1, 0], [1, 1], [2, 1]], vec![[1, 1]]]
    );
    assert_eq!(whole.tiles_of_layer("walls").unwrap(), [[1, 0], [2, 1]]);

    let chest = level.object("loot").unwrap();
    assert_eq!(
        (&*chest.name, chest.bounds(), chest.tile),
        ("chest", Bounds::new([6.0, 4.0], [10.0, 8.0]), tile(1, [false; 3]))
    );
    let lid = Property::File("art/lid.png".into());
    assert!(chest.properties.iter().eq([
        ("gold", &Property::Int(9)),
        ("lid", &lid),
        ("solid", &Property::Bool(true))
    ]));
    let fence = level.object("fence").unwrap();
    assert_eq!(
        (fence.position, &fence.shape),
        (Vec2::ZERO, &ObjectShape::Polygon(vec![Vec2::ZERO, Vec2::X * 9.0, Vec2::Y * 9.0]))
    );
    assert_eq!(level.object("tree").unwrap().id, "3");
}

#[test]
fn both_forms_and_every_compression_give_the_same_level() {
    for map in [MAP.into(), JSON.into(), compressed("zlib"), compressed("gzip"), compressed("zstd")]
    {
        assert_is_the_glade(&load(files(), map).unwrap());
    }
}

#[test]
fn a_map_reads_the_same_however_it_was_saved_again() {
    let saves: [fn(&str) -> Vec<u8>; 7] = [
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| {
            text.replace("../art/", if text.starts_with('{') { r"..\\art\\" } else { r"..\art\" })
                .into()
        },
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\n  {text}\n\n").into(),
    ];
    for (save, map) in saves.iter().flat_map(|save| [(save, MAP), (save, JSON)]) {
        let files =
            files().with("art/ground.tsx", save(TILESET)).with("art/chest.tx", save(TEMPLATE));
        assert_is_the_glade(&load(files, save(map)).unwrap());
    }
}

#[test]
fn a_map_in_a_legacy_encoding_is_refused_by_its_line() {
    let latin1 =
        MAP.replace("UTF-8", "ISO-8859-1").chars().map(|letter| letter as u8).collect::<Vec<_>>();
    let error = load(files(), latin1).unwrap_err().to_string();
    assert!(error.contains("line 4 is not valid UTF-8: save the file as UTF-8"), "{error}");
}

/// An engine's loader may make a store on one thread, drop it, and hand what it loaded to another.
#[test]
fn a_level_that_outlives_its_store_frees_its_images_on_any_thread() {
    let pixels = 256 * 256 * 4;
    let image = png(256, 256, 0);
    let level = std::thread::spawn(|| load(files().with("art/tree.png", image), MAP).unwrap());
    let level = level.join().unwrap();
    let ((), usage) = allocator::measure(|| drop(level));
    assert!(usage.bytes <= -pixels, "{usage:?}");
}

#[test]
fn a_tile_object_is_flipped_scaled_and_turned_about_its_bottom_left() {
    let level = load(files(), MAP).unwrap();
    let tree = level.object("tree").unwrap();
    let (clip, sprite) = level.sprite_of(tree).unwrap();
    let shown = instances(DrawList::new().begin(level.bounds().expand(50.0)).sprite(
        &clip,
        0.0,
        tree.position,
        sprite,
    ));
    // It stands at (10, 20) and is 12 by 20. A quarter turn lays its top to the right, and the flip puts its left side lowest.
    let mut corners = shown[0].corners().map(|corner| corner.round().to_array());
    assert_eq!((corners[0], shown[0].rect), ([30.0, 32.0], [0, 0, 6, 10]));
    corners.sort_by(|a, b| a.partial_cmp(b).unwrap());
    assert_eq!(corners, [[10.0, 20.0], [10.0, 32.0], [30.0, 20.0], [30.0, 32.0]]);
    assert!(
        tree.bounds().min.distance(Vec2::new(10.0, 20.0))
            + tree.bounds().max.distance(Vec2::new(30.0, 32.0))
            < 1e-4
    );
}

#[test]
fn animated_tiles_keep_their_times() {
    let level = load(files(), MAP).unwrap();
    let water = |seconds| drawn(&level, seconds)[3].rect;
    assert_eq!([0.0, 0.09, 0.11, 0.39, 0.41].map(water).map(|rect| rect[0]), [4, 4, 0, 0, 4]);
}

pub const INFINITE: &str = r#"<map orientation="orthogonal" infinite="1" tilewidth="4" tileheight="4">
<tileset firstgid="1" source="../art/ground.tsx"/><layer name="floor"><data encoding="csv">
<chunk x="-18" y="-2" width="2" height="1">0,2</chunk><chunk x="0" y="3" width="1" height="1">1</chunk></data></layer></map>"#;

#[test]
fn an_infinite_map_keeps_its_negative_places() {
    let level = load(files(), INFINITE).unwrap();
    let mut walls = level.tile_map();
    walls.fill(level.tiles_with("solid"), Layers::ALL);
    assert_eq!(level.bounds(), Bounds::new([-128.0, -64.0], [64.0, 64.0]));
    assert_eq!(
        walls.cast(Ray::between([0.0, -6.0], [-99.0, -6.0]), Layers::ALL).unwrap().position.x,
        -64.0
    );
    assert_eq!(drawn(&level, 0.0)[0].corners()[0], Vec2::new(-68.0, -8.0));
}

#[test]
fn a_bad_file_is_named_with_its_cause_before_much_is_allocated() {
    let mut bomb = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
    bomb.write_all(&vec![0; 64 << 20]).unwrap();
    let bomb = format!(
        r#""base64" compression="zlib">{}"#,
        BASE64_STANDARD.encode(bomb.finish().unwrap())
    );
    let mut full = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    (0..3000).for_each(|_| full.write_all(&[1, 0, 0, 0].repeat(4000)).unwrap());
    let layer = format!(
        r#"<layer><data encoding="base64" compression="zlib">{}</data></layer>"#,
        BASE64_STANDARD.encode(full.finish().unwrap())
    );
    let too_many = format!(
        r#"<map orientation="orthogonal" width="4000" height="3000" tilewidth="4" tileheight="4">
        <tileset firstgid="1" source="../art/ground.tsx"/>{}</map>"#,
        layer.repeat(3)
    );
    let groups = format!("{}{}</map>", "<group>".repeat(100_000), "</group>".repeat(100_000));
    let lists = format!(r#""value": {}{}"#, "[".repeat(100_000), "]".repeat(100_000));
    let changed = |old: &str, new: &str| MAP.replacen(old, new, 1);
    for (map, causes) in [
        (changed("orthogonal", "oblique"), &["\"oblique\", which is not orthogonal"][..]),
        (MAP[..400].into(), &["the XML is cut off"]),
        (JSON[..400].into(), &["the JSON is cut off"]),
        (String::new(), &["it is empty"]),
        (TILESET.into(), &["a Tiled tileset and not a map"]),
        (changed("ground.tsx", "gone.tsx"), &["art/gone.tsx"]),
        (changed("tree.png", "gone.png"), &["tileset \"things\"", "art/gone.png"]),
        (changed("tree.png", "tree.svg"), &["art/tree.svg", "not a PNG"]),
        (changed("chest.tx", "ground.tsx"), &["template \"art/ground.tsx\"", "no object"]),
        (changed("../art/ground", "../../ground"), &["ground.tsx", "inside the asset folder"]),
        (changed("1,2,0,", "1,2,"), &["layer \"floor\"", "cut off, with 5 of its 3 x 2 tiles"]),
        (changed("1,2,0,", "1,2,9,"), &["cell \"2, 0\"", "tile 9 is in none of the tilesets"]),
        (changed("1,2,0,", "1,x,0,"), &["layer \"floor\"", "\"x\""]),
        (too_many, &["limit of 33554432 tiles"]),
        (compressed("lzma"), &["unknown compression \"lzma\""]),
        (
            changed("width=\"3\" height=\"2\"", "width=\"30000\" height=\"30000\""),
            &["30000 x 30000 tiles is outside the limits"],
        ),
        (
            changed("width=\"3\" height=\"2\"", "width=\"8000\" height=\"8000\""),
            &["cut off, with 6 of"],
        ),
        (
            changed("\"csv\">\n1,2,0,\n3221225475,4,536870914", &bomb),
            &["more than its 3 x 2 tiles"],
        ),
        (INFINITE.replace("-18", "-2000000000"), &["past the limit"]),
        (INFINITE.replace("-18", "-2000000"), &["outside the limits"]),
        (changed("</map>", &groups), &["nested deeper than the limit"]),
        (JSON.replace(r#""type": "int", "value": 9"#, &lists), &["nested deeper than the limit"]),
    ] {
        let (error, usage) = allocator::measure(|| load(files(), map).unwrap_err().to_string());
        assert!(
            error.contains("maps/glade.tmx") && causes.iter().all(|cause| error.contains(cause)),
            "{error}"
        );
        assert!(usage.largest < 32 << 20 && usage.allocations < 9000, "{error}: {usage:?}");
    }
    let level = load(files(), MAP).unwrap();
    assert!(
        level.layer("wall").unwrap_err().to_string().contains("it has \"floor\", \"upper/walls\"")
    );
}

#[test]
fn levels_share_their_images_and_go_with_their_scope() {
    let mut assets =
        Assets::new(files().with("maps/a.tmx", MAP.as_bytes()).with("maps/b.tmj", JSON.as_bytes()));
    assets.push_scope();
    let levels = ["maps/a.tmx", "maps/b.tmj"].map(|name| assets.get::<Level>(name).unwrap());
    let mut list = DrawList::<()>::new();
    list.begin(levels[0].bounds()).add_level(&levels[0], 0.0).add_level(&levels[1], 0.0);
    assert_eq!((list.len(), list.commands().count()), (10, 1));
    assert!(assets.stats().bytes > (8 * 8 + 6 * 10) * 4);
    drop((levels, list));
    assets.pop_scope().unwrap();
    assets.prune(0);
    assets.drain();
    assert_eq!(assets.stats().bytes, 0);
}

#[test]
fn an_animation_from_several_images_is_put_on_one_texture_only_once() {
    let map = r#"<map orientation="orthogonal" width="1" height="1" tilewidth="4" tileheight="4">
<tileset firstgid="1" name="flames" tilewidth="4" tileheight="4">
<tile id="0"><image source="low.png"/><animation><frame tileid="0" duration="100"/><frame tileid="1" duration="100"/></animation></tile>
<tile id="1"><image source="high.png"/></tile></tileset>
<objectgroup name="things"><object id="1" gid="1" x="0" y="4"/><object id="2" gid="1" x="9" y="4"/></objectgroup></map>"#;
    let files = Embedded::new()
        .with("map.tmx", map.as_bytes())
        .with("low.png", png(4, 4, 0))
        .with("high.png", png(4, 4, 1));
    let level = Assets::new(files).get::<Level>("map.tmx").unwrap();
    let clips: Vec<_> = level
        .objects()
        .chain(level.objects())
        .map(|object| level.sprite_of(object).unwrap().0)
        .collect();
    assert_eq!((clips.len(), clips[0].frames().len()), (4, 2));
    assert!(clips.iter().all(|clip| clip.texture() == clips[0].texture()));
}

#[test]
fn with_y_up_everything_is_mirrored() {
    let flip = |at: Vec2| at * Vec2::new(1.0, -1.0);
    for (level, layer) in [
        (load(files(), MAP), "things"),
        (load(files(), INFINITE), "floor"),
        (crate::ldtk::load(crate::ldtk::PROJECT, ""), "Walls"),
    ] {
        let level = level.unwrap();
        let up = Level::clone(&level).with_y_up();
        let centers = |level: &Level, turn: fn(Vec2) -> Vec2| {
            let tiles = [level.tiles_with("solid"), level.tiles_of_layer(layer).unwrap()].concat();
            let mut centers: Vec<_> = tiles
                .iter()
                .map(|&tile| turn(level.tile_map().bounds_of(tile).center()).to_array())
                .collect();
            centers.sort_by(|a, b| a.partial_cmp(b).unwrap());
            centers
        };
        assert_eq!(centers(&up, flip), centers(&level, |at| at));
        for (own, mirrored) in level.objects().zip(up.objects()) {
            assert!(flip(mirrored.bounds().center()).distance(own.bounds().center()) < 1e-4);
            let corners = |level: &Level, object: &sward::LevelObject, mut list: DrawList| {
                let (clip, sprite) = level.sprite_of(object).ok()?;
                Some(
                    instances(list.begin(level.bounds().expand(50.0)).sprite(
                        &clip,
                        0.0,
                        object.position,
                        sprite,
                    ))[0]
                        .corners(),
                )
            };
            assert_eq!(
                corners(&up, mirrored, DrawList::with_y_up()).map(|corners| corners.map(flip)),
                corners(&level, own, DrawList::new())
            );
        }
    }
}
