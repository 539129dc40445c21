//! Hot reloading. It is a program of its own so that the feature does not have the larger suites built again.

#[path = "../common/mod.rs"]
mod common;
mod editors;

use common::scratch_folder;
use std::{error::Error, fs, path::Path};
use sward::{Asset, Assets, Embedded, Folder, Handle, Level, Loader};

const MAP: &str = r#"<map orientation="orthogonal" width="2" height="1" tilewidth="4" tileheight="4">
<tileset firstgid="1" source="ground.tsx"/><layer name="floor" width="2" height="1"><data encoding="csv">0,2</data></layer></map>"#;

const TILESET: &str = r#"<tileset name="ground" tilewidth="4" tileheight="4"><image source="ground.png"/>
<tile id="1"><properties><property name="solid" type="bool" value="true"/></properties></tile></tileset>"#;

/// A file, which needs each asset that it names after a `+`.
#[derive(Debug)]
struct Note {
    text: String,
    needs: Vec<Handle<Note>>,
}

impl Asset for Note {
    fn load(name: &str, loader: &mut Loader) -> Result<Self, Box<dyn Error + Send + Sync>> {
        let text = String::from_utf8(loader.read(name)?)?;
        let needs =
            text.split('+').skip(1).map(|name| loader.get(name)).collect::<Result<_, _>>()?;
        Ok(Self { text, needs })
    }

    fn bytes(&self) -> usize {
        self.text.len()
    }
}

/// Writes a file whole, so that the watcher never sees half of it.
fn replace(folder: &Path, name: &str, bytes: &[u8]) {
    fs::write(folder.join("new"), bytes).unwrap();
    fs::rename(folder.join("new"), folder.join(name)).unwrap();
}

fn png(width: u32, height: u32) -> Vec<u8> {
    let mut file = Vec::new();
    let mut writer = png::Encoder::new(&mut file, width, height).write_header().unwrap();
    writer.write_image_data(&vec![255; (width * height) as usize]).unwrap();
    writer.finish().unwrap();
    file
}

#[test]
fn an_edit_shows_through_the_same_handle_and_a_broken_one_does_not() {
    let folder = scratch_folder("reload");
    let replace = |name: &str, bytes: &[u8]| replace(&folder, name, bytes);
    replace("outer", b"+inner");
    replace("inner", b"old");
    let mut assets = Assets::new(Folder::new(&folder));
    let outer = assets.get::<Note>("outer").unwrap();
    assets.watch().unwrap();
    let mut wait_for = |wanted: &str| {
        let reported = (0..3000).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            assets
                .reload()
                .into_iter()
                .any(|report| report.unwrap_or_else(|error| error.to_string()).starts_with(wanted))
        });
        assert!(reported, "{wanted}");
    };
    replace("inner", b"new");
    wait_for("outer");
    assert_eq!(outer.needs[0].text, "new");
    replace("inner", b"\xff");
    wait_for("cannot load inner: invalid utf-8");
    assert_eq!(outer.needs[0].text, "new");
    replace("outer", b"+later");
    wait_for("cannot load outer");
    for text in ["first", "second"] {
        replace("later", text.as_bytes());
        wait_for("outer");
        assert_eq!(outer.needs[0].text, text);
    }
    assert!(
        Assets::new(Embedded::default()).watch().unwrap_err().to_string().contains("not a folder")
    );
}

#[test]
fn an_edited_tileset_or_image_reloads_its_map() {
    let folder = scratch_folder("level-reload");
    let replace = |name: &str, bytes: &[u8]| replace(&folder, name, bytes);
    replace("map.tmx", MAP.as_bytes());
    replace("ground.tsx", TILESET.as_bytes());
    replace("ground.png", &png(8, 8));
    let mut assets = Assets::new(Folder::new(&folder));
    let level = assets.get::<Level>("map.tmx").unwrap();
    assets.watch().unwrap();
    let mut wait_until = |is_done: &dyn Fn() -> bool| {
        assert!(!is_done());
        assert!((0..3000).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            assets.reload();
            is_done()
        }));
    };
    replace("ground.tsx", TILESET.replace("true", "false").as_bytes());
    wait_until(&|| level.tiles_with("solid").is_empty());
    replace("ground.png", &png(12, 8));
    wait_until(&|| level.tileset().len() == 6);
}
