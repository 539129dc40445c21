//! Random damage to sound files. `SWARD_FUZZ_ROUNDS` makes it longer.

use crate::support::dice::Dice;
use crate::{
    allocator, aseprite, atlases, editors, exports, json_sheets, ldtk, migrations, saves, tiled,
    walls, worlds,
};
use sward::{AssetError, Assets, Embedded, Handle, Level, Save, Sheet, prelude::*};

/// Shows `read` damaged copies, and checks that it both takes and refuses some, within `most_bytes`.
fn fuzz(originals: &[Vec<u8>], most_bytes: usize, mut read: impl FnMut(&[u8]) -> bool) {
    let rounds = std::env::var("SWARD_FUZZ_ROUNDS").map_or(3000, |rounds| rounds.parse().unwrap());
    let mut outcomes = [0; 2];
    for seed in 0..rounds {
        let mut dice = Dice(seed);
        let mut file = originals[dice.below(originals.len() as u32) as usize].clone();
        for _ in 0..=dice.below(3) {
            let at = dice.below(file.len() as u32) as usize;
            let length = 1 + dice.below(8) as usize;
            let end = file.len().min(at + length);
            match dice.below(8) {
                0 => _ = file.drain(at..end),
                1 => _ = file.splice(at..at, file[at..end].to_vec()),
                2 => file[at..end].fill(0xff),
                3 => file[at] = b"0123456789"[length],
                4 => file[at] = length as u8 - 1,
                5 => file[at] = dice.bits() as u8,
                _ => file[at] ^= 1 << (length - 1),
            }
        }
        let (accepted, usage) = allocator::measure(|| read(&file));
        assert!(usage.largest <= most_bytes, "seed {seed} allocates {} bytes", usage.largest);
        outcomes[usize::from(accepted)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 0), "{outcomes:?}");
}

fn is_usable(sheet: Result<Sheet, sward::SheetError>) -> bool {
    sheet
        .map(|sheet| {
            sheet.slice_names().for_each(|name| _ = sheet.slice_clip(name));
            sheet.all_series().for_each(|(name, _)| _ = sheet.series(name).unwrap());
            sheet.clips().iter().for_each(|clip| assert!(clip.frame_at(12.3) < clip.frames().len()))
        })
        .is_ok()
}

#[test]
fn json_sheets() {
    let image = json_sheets::png(16, 4, 0);
    let one_page = json_sheets::PACKER.replace(
        r#" ] },
    { "image": "two.png", "frames": ["#,
        ",",
    );
    fuzz(&[json_sheets::hash_form().into(), one_page.into()], 1 << 20, |json| {
        is_usable(Sheet::from_json(json, &image))
    });
}

#[test]
fn exports_and_atlases() {
    let image = json_sheets::png(8, 8, 0);
    let tags = [("a", 0, 1), ("b", 1, 2), ("a", 0, 0)];
    let originals = [
        exports::export(
            &["h (x) 0.ase", "h (x) 2.ase", "h (y) 1.ase", "g #a 0.ase", "g #a 0.ase"],
            &tags,
            "",
        ),
        exports::export(&["h_a_0", "h_b_0", "h_b_1", "g_a_0"], &tags, ""),
        exports::single(exports::POLYGON, ""),
        atlases::XML.into(),
        atlases::OLD_ATLAS.into(),
        atlases::NEW_ATLAS.into(),
    ];
    for original in originals {
        fuzz(&[original.into()], 1 << 20, |text| is_usable(Sheet::from_atlas(text, &image)));
    }
    fuzz(&[image], 1 << 20, |png| Texture::from_png(png).is_ok());
}

#[test]
fn aseprite_files() {
    fuzz(&[aseprite::layered(), aseprite::tiled(1)], 8192 * 8192 * 4, |file| {
        is_usable(Sheet::from_aseprite(file))
    });
}

fn is_playable(level: Result<Handle<Level>, AssetError>) -> bool {
    let Ok(level) = level else { return false };
    let mut walls = level.tile_map();
    walls.fill(level.tiles_with("solid"), Layers::ALL);
    level
        .layers()
        .iter()
        .for_each(|layer| walls.fill(level.tiles_of_layer(&layer.path).unwrap(), Layers::ALL));
    level.objects().for_each(|object| _ = level.sprite_of(object));
    for layer in level.layers() {
        let mut list = DrawList::new();
        assert!(
            tiled::instances(list.begin(level.bounds()).add_objects(layer, 1.5))
                .iter()
                .all(|tile| tile.position.is_finite())
        );
    }
    assert!(tiled::drawn(&level, 1.5).iter().all(|tile| tile.position.is_finite()));
    true
}

#[test]
fn tiled_maps() {
    let maps = [
        tiled::MAP.into(),
        tiled::JSON.into(),
        tiled::INFINITE.into(),
        tiled::compressed("zlib"),
        tiled::compressed("zstd"),
    ];
    fuzz(&maps.map(String::into_bytes), 16 << 20, |map| {
        is_playable(tiled::load(tiled::files(), map))
    });
    fuzz(&[tiled::TILESET.into()], 16 << 20, |tileset| {
        is_playable(tiled::load(
            tiled::files().with("art/ground.tsx", tileset.to_vec()),
            tiled::MAP,
        ))
    });
}

#[test]
fn ldtk_projects() {
    let definition = r#""entities": [{ "uid": 4, "tileRenderMode": "NineSlice", "nineSliceBorders": [1, 2, 3, 1] }], "tilesets""#;
    let sliced = ldtk::PROJECT
        .replacen(r#""tilesets""#, definition, 1)
        .replace(r#""tilesetUid": 8"#, r#""tilesetUid": 7"#);
    let sliced = sliced.replace(r#""iid": "e-1""#, r#""defUid": 4"#);
    let projects =
        [ldtk::PROJECT.into(), sliced.replace("NineSlice", "Cover").into(), sliced.into()];
    fuzz(&projects, 16 << 20, |project| is_playable(ldtk::load(project, "")));
}

#[test]
fn slanted_maps_projects_and_worlds() {
    let shapes = r#"<objectgroup><object x="9" y="30" width="20" height="9" rotation="30"><ellipse/></object></objectgroup>
        <imagelayer repeatx="1" repeaty="1"><image source="../art/tree.png"/></imagelayer></map>"#;
    let maps = [0, 1, 4].map(|kind| {
        walls::slanted_map(kind, &[(3, 2), (14, 0x3000_0001), (15, 4)])
            .replace("</map>", shapes)
            .into_bytes()
    });
    fuzz(&maps, 128 << 20, |map| is_playable(tiled::load(tiled::files(), map)));
    let files = worlds::classy_files(&worlds::classy_map(""));
    fuzz(&[worlds::PROJECT.into()], 16 << 20, |project| {
        is_playable(
            Assets::new(files.clone().with("game.tiled-project", project.to_vec()))
                .get("maps/a.tmx"),
        )
    });
    let files = worlds::world_files();
    fuzz(&[worlds::WORLD.into()], 16 << 20, |world| {
        is_playable(
            Assets::new(files.clone().with("w/all.world", world.to_vec())).get("w/all.world"),
        )
    });
}

#[test]
fn other_images() {
    let images = [image::ImageFormat::Jpeg, image::ImageFormat::Gif, image::ImageFormat::Bmp]
        .map(editors::image_as);
    fuzz(&images, 8192 * 8192 * 4, |image| {
        Assets::new(Embedded::new().with("image", image.to_vec())).get::<Texture>("image").is_ok()
    });
}

#[test]
fn described_values() {
    let world = || {
        sward::World::with_resources((
            migrations::everything(),
            vec![[1_u16; 9]; 9],
            (Some(3.0_f32), 'x'),
        ))
    };
    fuzz(&[world().to_bytes().unwrap()[28..].to_vec()], 4 << 20, |body| {
        world().load_bytes(&migrations::sealed(2, body)).is_ok()
    });
}

#[test]
fn saves_behind_a_valid_checksum() {
    fuzz_save(1, include_bytes!("../fixtures/version-1.save"));
    fuzz_save(2, include_bytes!("../fixtures/version-2.save"));
    fuzz_save(3, &saves::crowded(5).to_bytes().unwrap());
}

fn fuzz_save(format: u32, save: &[u8]) {
    fuzz(&[save[28..].to_vec()], 4 << 20, |body| {
        let mut game = saves::new_game();
        if game.load_bytes(&migrations::sealed(format, body)).is_err() {
            assert_eq!(game, saves::new_game());
            return false;
        }
        saves::play(&mut game, 3);
        let bugs = game.get::<Field<saves::Bug>>().unwrap();
        assert!(
            DrawList::<()>::new().begin(Bounds::new(Vec2::MIN, Vec2::MAX)).add(bugs).len()
                <= bugs.len()
        );
        saves::new_game().load_bytes(&game.to_bytes().unwrap()).unwrap();
        true
    });
}
