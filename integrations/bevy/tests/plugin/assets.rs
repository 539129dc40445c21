use crate::reference::*;
use crate::stage::Stage;
use bevy::asset::io::memory::{Dir, MemoryAssetReader};
use bevy::asset::{LoadState, io::AssetSourceBuilder};
use bevy::prelude::*;
use bevy::render::renderer::RenderDevice;
use bevy_sward::prelude::*;
use std::path::Path;
use sward::{DrawList, Level, Sheet};

/// With the source `memory://`, whose files the test writes.
fn stage_with_files() -> (Stage, Dir) {
    let files = Dir::default();
    let root = files.clone();
    let source =
        AssetSourceBuilder::new(move || Box::new(MemoryAssetReader { root: root.clone() }));
    (Stage::with(|app| _ = app.register_asset_source("memory", source)), files)
}

fn png(color: [u8; 4]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 8, 8);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header().unwrap().write_image_data(&color.repeat(64)).unwrap();
    file
}

const SHEET: &str = r#"{ "frames": { "tuft": { "frame": { "x": 0, "y": 0, "w": 8, "h": 8 } } }, "meta": { "image": "../tuft.png" } }"#;

fn wearing(sheet: &Handle<SheetAsset>) -> Field2d<Thing> {
    let mut field = Field2d::new(16.0).with_sheet(sheet.clone(), |field, sheet| {
        field.rules(Stand::Still).clip(sheet.cut([0])?);
        Ok(())
    });
    field.spawn(Stand::Still, vec2(0.0, -4.0), Thing {});
    field
}

#[test]
fn a_sheet_finds_its_image_in_its_own_source_and_is_worn_again_when_reloaded() {
    let (mut stage, files) = stage_with_files();
    files.insert_asset_text(Path::new("art/tuft.json"), SHEET);
    files.insert_asset(Path::new("tuft.png"), png(RED));
    let sheet = stage.server().load("memory://art/tuft.json");
    stage.spawn(wearing(&sheet));
    let has_color = |color: [u8; 4]| {
        let sheet = sheet.id();
        move |world: &mut World| {
            let sheet = world.resource::<Assets<SheetAsset>>().get(sheet);
            sheet.is_some_and(|sheet| sheet.texture().rgba().unwrap()[..4] == color)
        }
    };
    stage.until(has_color(RED));
    assert_eq!(stage.colors([[0, 0]]), [RED]);

    files.insert_asset(Path::new("tuft.png"), png(BLUE));
    stage.server().reload("memory://art/tuft.json");
    stage.until(has_color(BLUE));
    assert_eq!(stage.colors([[0, 0]]), [BLUE]);
}

#[test]
fn a_sheet_with_no_image_fails_with_its_name() {
    let (mut stage, files) = stage_with_files();
    files.insert_asset_text(Path::new("art/tuft.json"), SHEET);
    let (server, sheet) =
        (stage.server(), stage.server().load::<SheetAsset>("memory://art/tuft.json"));
    stage.until(|_| server.load_state(&sheet).is_failed());
    let LoadState::Failed(error) = server.load_state(&sheet) else { unreachable!() };
    assert!(error.to_string().contains("cannot read tuft.png"), "{error}");
}

#[test]
fn a_tiled_level_is_drawn_upright_with_its_objects_in_place() {
    let mut stage = Stage::new().blending_in_srgb();
    let (server, handle) = (stage.server(), stage.server().load::<LevelAsset>("horde.tmx"));
    stage.spawn(Level2d(handle.clone()));
    stage.until(|_| server.is_loaded(&handle));

    let level =
        sward::Assets::new(sward::Folder::new("../../assets")).get::<Level>("horde.tmx").unwrap();
    let start = level.object("start").unwrap().position;
    let turned = stage.app.world().resource::<Assets<LevelAsset>>().get(&handle).unwrap();
    let at = turned.object("start").unwrap().position.to_bevy();
    assert_eq!(at, vec2(start.x, -start.y));

    let wide = Transform::from_translation(at.round().extend(0.0));
    stage.insert(stage.camera, wide);
    let shown = Bounds::centered(start.round(), shown().size());
    assert_alike(
        &stage.picture(),
        &painted(DrawList::<()>::new().begin(shown).add_level(&level, 0.0), shown),
    );
}

#[test]
fn a_label_picks_a_level_of_an_ldtk_project() {
    let (mut stage, files) = stage_with_files();
    let project = r#"{ "jsonVersion": "1.5.3", "defaultGridSize": 8, "defs": { "layers": [], "tilesets": [] }, "levels": [
        { "identifier": "Cave", "pxWid": 16, "pxHei": 8, "layerInstances": [] },
        { "identifier": "Shaft", "pxWid": 8, "pxHei": 32, "externalRelPath": "Shaft.ldtkl", "layerInstances": null }] }"#;
    let shaft = r#"{ "identifier": "Shaft", "pxWid": 8, "pxHei": 32, "layerInstances": [] }"#;
    files.insert_asset_text(Path::new("world.ldtk"), project);
    files.insert_asset_text(Path::new("world.json"), project);
    files.insert_asset_text(Path::new("Shaft.ldtkl"), shaft);
    for (label, corner) in [
        ("ldtk#Shaft", [8.0, -32.0]),
        ("ldtk", [16.0, -8.0]),
        ("ldtk#Cave", [16.0, -8.0]),
        ("json#Shaft", [8.0, -32.0]),
    ] {
        let handle = stage.server().load::<LevelAsset>(format!("memory://world.{label}"));
        stage.until(|world| world.resource::<Assets<LevelAsset>>().contains(&handle));
        let level = stage.app.world().resource::<Assets<LevelAsset>>().get(&handle).unwrap();
        assert_eq!(level.bounds().to_bevy(), Rect::from_corners(Vec2::ZERO, corner.into()));
    }
}

/// An Aseprite file of one pixel, with a red layer called body under a blue one called hat.
fn two_layers() -> Vec<u8> {
    let words =
        |values: &[u16]| values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>();
    let sized = |body: Vec<u8>| [(body.len() as u32 + 4).to_le_bytes().to_vec(), body].concat();
    let layer = |name: &str| {
        sized([words(&[0x2004, 1, 0, 0, 0, 0, 0, 255, 0, name.len() as u16]), name.into()].concat())
    };
    let cel = |layer, color: [u8; 4]| {
        sized(
            [words(&[0x2005, layer, 0, 0]), vec![255], vec![0; 9], words(&[1, 1]), color.into()]
                .concat(),
        )
    };
    let frame = sized(
        [words(&[0xf1fa, 4, 100, 0, 4, 0]), layer("body"), layer("hat"), cel(0, RED), cel(1, BLUE)]
            .concat(),
    );
    let mut header = words(&[0xa5e0, 1, 1, 1, 32, 1, 0]);
    header.resize(124, 0);
    sized([header, frame].concat())
}

#[test]
fn a_label_picks_a_layer_of_an_aseprite_file() {
    let (mut stage, files) = stage_with_files();
    files.insert_asset(Path::new("hero.aseprite"), two_layers());
    for (label, color) in [("#body", RED), ("", BLUE)] {
        let handle = stage.server().load::<SheetAsset>(format!("memory://hero.aseprite{label}"));
        stage.until(|world| world.resource::<Assets<SheetAsset>>().contains(&handle));
        let sheet = stage.app.world().resource::<Assets<SheetAsset>>().get(&handle).unwrap();
        assert!(sheet.texture().rgba().unwrap().as_chunks().0.contains(&color));
    }
}

#[test]
fn a_thousand_level_changes_leak_no_texture() {
    let (mut stage, files) = stage_with_files();
    let texture_views = |stage: &mut Stage| {
        assert_eq!(stage.colors([[0, 0]]), [RED]);
        stage
            .app
            .world()
            .resource::<RenderDevice>()
            .wgpu_device()
            .get_internal_counters()
            .hal
            .texture_views
            .read()
    };
    let (mut entity, mut keys, mut views) = (stage.spawn(()), Vec::new(), Vec::new());
    for level in 0..1000 {
        // Every tenth comes through the loader, which takes more frames.
        let sheet = if level % 10 == 0 {
            files.insert_asset(Path::new(&format!("{level}.png")), png(RED));
            stage.server().load(format!("memory://{level}.png"))
        } else {
            stage
                .app
                .world_mut()
                .add_asset(Sheet::from_grid(block(8, 8, RED).texture(), [8, 8], 1.0).unwrap())
        };
        stage.until(|world| world.resource::<Assets<SheetAsset>>().contains(&sheet));
        keys.push(
            stage.app.world().resource::<Assets<SheetAsset>>().get(&sheet).unwrap().texture().key(),
        );
        stage.app.world_mut().despawn(entity);
        entity = stage.spawn(wearing(&sheet));
        stage.app.update();
        if level == 9 || level == 999 {
            views.push(texture_views(&mut stage));
        }
    }
    assert!(views[0] > 0 && views[1] <= views[0], "{views:?}");
    assert_eq!(keys.iter().filter(|key| key.is_alive()).count(), 1);
}

#[test]
fn a_level_says_once_that_it_is_ready_and_draws_its_doors_when_asked() {
    #[derive(Resource, Default)]
    struct Doors(Vec<Vec2>);

    let mut stage = Stage::new();
    let entity = stage.spawn(Level2d(stage.server().load("horde.tmx")));
    stage.app.init_resource::<Doors>().add_observer(
        |ready: On<LevelReady>, mut doors: ResMut<Doors>| {
            doors.0.extend(
                ready
                    .level
                    .objects()
                    .find(|object| object.class == "door")
                    .map(|door| door.bounds().center().to_bevy()),
            )
        },
    );
    stage.until(|world| !world.resource::<Doors>().0.is_empty());
    let door = stage.app.world().resource::<Doors>().0[0];
    stage.insert(stage.camera, Transform::from_translation(door.extend(0.0)));
    let [open, beside] = stage.colors([[0, 0], [0, -60]]);
    stage.insert(entity, DrawObjects);
    let [shut, still_beside] = stage.colors([[0, 0], [0, -60]]);
    assert!(shut != open && beside == still_beside);
    assert_eq!(stage.app.world().resource::<Doors>().0.len(), 1);
}
