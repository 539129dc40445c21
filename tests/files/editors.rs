//! Objects, images and repeats as their editors show them, and what may not refuse a level.

use crate::support::{canvas, picture::Picture};
use crate::walls::{layer, level, map_with};
use crate::{json_sheets, json_sheets::png, ldtk, tiled};
use sward::{Assets, Command, Embedded, Level, Property, prelude::*};

const PAIR: &str = r#"<tileset firstgid="1" name="pair" tilewidth="16" tileheight="16"><image source="t.png"/></tileset>"#;

fn load(files: Embedded, inside: &str) -> Result<Level, String> {
    let map = map_with(r#"orientation="orthogonal" tilewidth="16" tileheight="16""#, inside);
    tiled::load(files.with("maps/t.png", png(32, 16, 0)), map)
        .map(|level| Level::clone(&level))
        .map_err(|error| error.to_string())
}

fn listed(level: &Level, view: Bounds, seconds: f32) -> DrawList {
    let mut list = DrawList::new();
    list.begin(view).add_level(level, seconds);
    level.layers().iter().for_each(|layer| _ = list.add_objects(layer, seconds));
    list
}

/// The test images have their own x and y as red and green.
fn painted(list: &mut DrawList, view: Bounds) -> Picture {
    let mut picture = Picture::new(view.size().x as u32, view.size().y as u32, [0; 4]);
    canvas::paint(&mut picture, list, view);
    picture
}

/// The one sprite of a level, which `sprite_of` has to give as well if it is an object's.
fn only_sprite(level: &Level) -> ([f32; 4], sward::Instance) {
    let view = level.bounds().expand(50.0);
    let [own] = tiled::instances(&mut listed(level, view, 0.0))[..] else { panic!("there is one") };
    if let Some(object) = level.objects().next() {
        let (clip, sprite) = level.sprite_of(object).unwrap();
        let loose = tiled::instances(DrawList::new().begin(view).sprite(
            &clip,
            0.0,
            object.position,
            sprite,
        ))[0];
        assert!(
            own.corners().iter().zip(loose.corners()).all(|(a, b)| a.distance(b) < 1e-3)
                && own.tint == loose.tint
        );
    }
    let [min, max] =
        [Vec2::min, Vec2::max].map(|pick| own.corners().into_iter().reduce(pick).unwrap().round());
    ([min.x, min.y, max.x, max.y], own)
}

#[test]
fn an_object_has_its_layers_look_and_its_tilesets_fit() {
    let object = |layer: &str, own: &str| {
        format!(r#"<objectgroup {layer}><object x="0" y="32" {own}/></objectgroup>"#)
    };
    let tint = |layer, own| only_sprite(&level(&format!("{PAIR}{}", object(layer, own)))).1.tint;
    assert_eq!(tint(r##"opacity="0.5" tintcolor="#808080""##, r#"gid="1""#), [128; 4]);
    assert_eq!(tint("", r#"gid="1" opacity="0.25""#), [255, 255, 255, 64]);

    let wide = |attributes: &str| {
        format!(
            r#"<tileset firstgid="1" tilewidth="16" tileheight="8" {attributes}><image source="t.png"/></tileset>"#
        )
    };
    let (fit, grid) = (
        r#"fillmode="preserve-aspect-fit""#,
        r#"fillmode="preserve-aspect-fit" tilerendersize="grid""#,
    );
    for (tileset, inside, expected) in [
        (fit, object("", r#"gid="1" width="32" height="32""#), [0.0, 8.0, 32.0, 24.0]),
        (grid, object("", r#"gid="1" width="32" height="16""#), [0.0, 16.0, 32.0, 32.0]),
        ("", object("", r#"gid="536870913" width="32" height="8""#), [0.0, 0.0, 8.0, 32.0]),
        (grid, layer("", &[(1, 0xa000_0001)]), [20.0, 0.0, 28.0, 16.0]),
    ] {
        assert_eq!(
            only_sprite(&level(&format!("{}{inside}", wide(tileset)))).0,
            expected,
            "{inside}"
        );
    }
}

#[test]
fn an_object_layer_costs_nothing_until_it_is_edited() {
    let objects: String = (0..500)
        .map(|index| format!(r#"<object gid="1" x="{}" y="{}"/>"#, index * 40, 90 - index % 3))
        .collect();
    let (mut level, mut list) = (
        level(&format!(r#"{PAIR}<objectgroup name="props">{objects}</objectgroup>"#)),
        DrawList::new(),
    );
    let mut frame = |level: &Level| {
        let work = sward::Work::measure(|| {
            _ = list.begin(level.bounds()).add_objects(level.layer("props").unwrap(), 0.0)
        });
        let shown = tiled::instances(&mut list);
        assert!(shown.is_sorted_by_key(|own| own.position.y) && work.sprites_filled < 30);
        (shown.len(), work.sprites_filled > 0)
    };
    assert_eq!([frame(&level), frame(&level)], [(7, true), (7, false)]);
    level.layer_mut("props").unwrap().objects[1].is_visible = false;
    assert_eq!(frame(&level), (6, true));
}

#[test]
fn each_of_ldtks_seven_modes_shows_the_right_pixels() {
    // The tile is columns 2 to 5 and rows 0 to 3. The entity is 9 x 2, with its pivot at its right end.
    for (mode, expected) in [
        ("Stretch", "223344455"),
        ("FitInside", ".......35"),
        ("Repeat", "234523452"),
        ("Cover", "223344455"),
        ("FullSizeCropped", ".....2345"),
        ("FullSizeUncropped", ".....2345"),
        ("NineSlice", "234343435"),
    ] {
        let definition = format!(
            r#""entities": [{{ "uid": 4, "tileRenderMode": "{mode}", "tileOpacity": 0.5, "nineSliceBorders": [0, 1, 0, 1] }}], "tilesets""#
        );
        let project = ldtk::PROJECT
            .replacen(r#""tilesets""#, &definition, 1)
            .replace(
                r#""px": [4, 8], "width": 4, "height": 6, "__pivot": [0.5, 1]"#,
                r#""defUid": 4, "px": [8, 0], "width": 9, "height": 2, "__pivot": [1, 0]"#,
            )
            .replace(
                r#""tilesetUid": 8, "x": 0, "y": 0, "w": 16, "h": 16"#,
                r#""tilesetUid": 7, "x": 2, "y": 0, "w": 4, "h": 4"#,
            );
        let level = ldtk::load(project, "").unwrap();
        let mut list = DrawList::new();
        let picture = painted(
            list.begin(level.bounds()).add_objects(level.layer("Things").unwrap(), 0.0),
            level.bounds(),
        );
        let line: String = (0..9)
            .map(|x| picture.get(x, 0))
            .map(|[x, .., alpha]| if alpha == 128 { char::from(b'0' + x) } else { '.' })
            .collect();
        let rows: Vec<_> = (0..8)
            .map(|y| picture.get(8, y))
            .filter(|pixel| pixel[3] > 0)
            .map(|pixel| pixel[1])
            .collect();
        let expected_rows: &[u8] = match mode {
            "Stretch" | "FitInside" => &[1, 3],
            "Cover" => &[0, 0],
            "FullSizeUncropped" => &[0, 1, 2, 3],
            _ => &[0, 1],
        };
        assert_eq!((line.as_str(), rows.as_slice()), (expected, expected_rows), "{mode}");
    }
}

#[test]
fn a_repeat_never_ends() {
    let files = Embedded::new().with("maps/sky.png", png(3, 16, 0));
    let level = load(
        files,
        r#"<imagelayer repeatx="1" offsetx="1"><image source="sky.png"/></imagelayer>"#,
    )
    .unwrap();
    for left in [-90_000, 0, 3000, 6300, 2_000_000] {
        let view = Bounds::new([left as f32, 0.0], [left as f32 + 300.0, 20.0]);
        let mut list = listed(&level, view, 0.0);
        let picture = painted(&mut list, view);
        assert!(list.len() < 6 && picture.get(0, 17)[3] == 0);
        assert!(
            (0..300)
                .all(|x| picture.get(x, 5) == [(left + x - 1_i32).rem_euclid(3) as u8, 5, 0, 255])
        );
    }
    assert!(listed(&level, Bounds::new(Vec2::MIN, Vec2::MAX), 0.0).len() <= 1025);
}

#[test]
fn ldtk_repeats_a_background_and_cuts_tiles_at_the_edge_of_the_level() {
    let background = r#""bgRelPath": "art/ground.png", "bgPos": "Repeat", "bgPivotX": 1, "bgPivotY": 0,
        "__bgPos": { "topLeftPx": [4, 0], "scale": [1, 1], "cropRect": [0, 0, 12, 8] }"#;
    let view = Bounds::new([-8.0, -8.0], [24.0, 16.0]);
    let level = ldtk::load(
        ldtk::PROJECT.replace(r#""bgRelPath": null"#, background).replace("[10, 1]", "[14, -1]"),
        "",
    )
    .unwrap();
    let picture = painted(&mut listed(&level, view, 0.0), view);
    for (x, y) in (0..32).flat_map(|x| (0..24).map(move |y| (x, y))) {
        assert_eq!(picture.get(x, y)[3] > 0, (8..24).contains(&x) && (8..16).contains(&y));
    }
    // The last pixel is of a tile that is flipped, and has lost two columns and a row.
    assert_eq!(
        [(8, 8), (12, 8), (23, 8)].map(|(x, y)| picture.get(x, y)),
        [[8, 0, 0, 255], [0, 0, 0, 255], [8, 3, 0, 255]]
    );
}

#[test]
fn ldtks_parallax_shrinks_a_layer_unless_it_is_told_not_to() {
    for (scaling, corners) in [(true, [[6.5, 3.5], [8.5, 5.5]]), (false, [[5.0, 3.0], [9.0, 7.0]])]
    {
        let definition = format!(
            r#"{{ "uid": 2, "parallaxFactorX": 0.5, "parallaxFactorY": 0.5, "parallaxScaling": {scaling} }}"#
        );
        let level = ldtk::load(ldtk::PROJECT.replace(r#"{ "uid": 2 }"#, &definition), "").unwrap();
        let tile = tiled::drawn(&level, 0.0)[1].corners();
        assert_eq!([tile[0], tile[2]].map(|corner| corner.to_array()), corners);
    }
}

#[test]
fn a_frame_of_no_duration_holds_for_good() {
    let frames = r#"<tile id="0"><animation><frame tileid="0" duration="100"/><frame tileid="1" duration="0"/><frame tileid="0" duration="9"/></animation></tile></tileset>"#;
    let level = level(&format!(
        r#"{}{}<objectgroup><object gid="1" y="50"/></objectgroup>"#,
        PAIR.replace("</tileset>", frames),
        layer("", &[(0, 1)])
    ));
    let clip = level.sprite_of(level.objects().next().unwrap()).unwrap().0;
    for (seconds, frame) in [(0.05, 0), (0.15, 1), (1.15, 1), (1e7, 1)] {
        let shown = tiled::instances(&mut listed(&level, level.bounds(), seconds));
        assert_eq!(
            [shown[0].rect[0] / 16, shown[1].rect[0] / 16, clip.frame_at(seconds) as u16],
            [frame; 3]
        );
    }
}

#[test]
fn only_what_is_used_can_refuse_a_level() {
    let tileset = |inside: &str| {
        format!(
            r#"<tileset firstgid="9" name="more" tilewidth="16" tileheight="16">{inside}</tileset>"#
        )
    };
    for (more, cause) in [
        (r#"<tileset firstgid="9" source=":/automap-tiles.tsx"/>"#.into(), "automap-tiles.tsx"),
        (tileset(r#"<image source="gone.png"/>"#), "maps/gone.png"),
        (tileset(r#"<image source="drawing.svg"/>"#), "drawing.svg"),
        (tileset(r#"<tile id="0"><image source="gone.png"/></tile>"#), "maps/gone.png"),
        (
            tileset(
                r#"<image source="t.png"/><tile id="0"><animation><frame tileid="7" duration="9"/></animation></tile>"#,
            ),
            "no tile 7",
        ),
        (
            tileset(
                r#"<tile id="0"><image source="t.png"/><animation><frame tileid="1" duration="9"/></animation></tile><tile id="1"><image source="gone.png"/></tile>"#,
            ),
            "gone.png",
        ),
    ] {
        let hidden = format!(
            r#"<imagelayer visible="0"><image source="sketch.png"/></imagelayer>{}"#,
            layer(r#"mode="overlay""#, &[])
        );
        let with = |used: &str| load(Embedded::new(), &format!("{PAIR}{more}{hidden}{used}"));
        assert_eq!(tiled::drawn(&with(&layer("", &[(0, 1)])).unwrap(), 0.0).len(), 1);
        for (used, place) in [
            (layer("", &[(13, 9)]), r#"cell "1, 1""#),
            (r#"<objectgroup><object id="4" gid="9"/></objectgroup>"#.into(), r#"object "4""#),
        ] {
            let error = with(&used).unwrap_err();
            assert!(error.contains(cause) && error.contains(place), "{error}");
        }
    }
    let blended = |mode: &str| {
        load(Embedded::new(), &format!("{PAIR}{}", layer(&format!(r#"mode="{mode}""#), &[(0, 1)])))
    };
    assert!(blended("overlay").unwrap_err().contains("\"overlay\""));
    let level = blended("multiply").unwrap();
    assert!(
        matches!(listed(&level, level.bounds(), 0.0).commands().next(), Some(Command::Batch(batch)) if batch.blend == sward::Blend::Multiply)
    );

    let icons = ldtk::PROJECT
        .replacen(r#""__tilesetDefUid": 7"#, r#""__tilesetDefUid": 8"#, 1)
        .replace(r#""tilesetUid": 8"#, r#""tilesetUid": 77"#);
    let level = ldtk::load(icons, "").unwrap();
    assert!(tiled::drawn(&level, 0.0).len() == 1 && level.object("Player").unwrap().tile.is_none());
}

pub fn image_as(format: image::ImageFormat) -> Vec<u8> {
    let mut file = std::io::Cursor::new(Vec::new());
    let image = image::RgbImage::from_fn(32, 16, |x, _| {
        image::Rgb(if x < 16 { [200, 30, 30] } else { [30, 30, 200] })
    });
    image.write_to(&mut file, format).unwrap();
    file.into_inner()
}

#[test]
fn jpeg_gif_and_bmp_images_load_whatever_they_are_called() {
    use image::ImageFormat::{Bmp, Gif, Jpeg};
    for (format, name, kind) in [
        (Jpeg, "a.JPG", "JPEG"),
        (Gif, "a.gif", "GIF"),
        (Bmp, "a.bmp", "BMP"),
        (Jpeg, "a.png", "JPEG"),
    ] {
        let with = |file: &[u8]| {
            load(
                Embedded::new().with(&format!("maps/{name}"), file.to_vec()),
                &format!("{}{}", PAIR.replace("t.png", name), layer("", &[(0, 2)])),
            )
        };
        let (file, view) = (image_as(format), Bounds::new([0.0, 0.0], [16.0, 16.0]));
        let pixel = painted(&mut listed(&with(&file).unwrap(), view, 0.0), view).get(9, 9);
        assert!(
            pixel.iter().zip([30, 30, 200, 255]).all(|(own, expected)| own.abs_diff(expected) < 6),
            "{pixel:?}"
        );
        let error = with(&file[..file.len() / 2]).unwrap_err();
        assert!(
            error.contains(name) && error.contains(&format!("the {kind} is cut off")),
            "{error}"
        );
    }
    let mut huge = image_as(Gif);
    huge[6..10].fill(0xff);
    let error = Assets::new(Embedded::new().with("a.gif", huge))
        .get::<Texture>("a.gif")
        .unwrap_err()
        .to_string();
    assert!(error.contains("65535 x 65535, over the limit"), "{error}");
}

#[test]
fn a_tree_of_several_tiles_sorts_as_one_and_a_wall_does_not() {
    // Three columns of four tiles. The first two rows are a tree, whose trunk is in the middle, and the rest is the corner of a wall.
    let is_drawn = |x: u32, y: u32| {
        (3..13).contains(&y) && (2..46).contains(&x)
            || (3..30).contains(&y) && (20..28).contains(&x)
            || y >= 32 && x < 32
    };
    let pixels: Vec<_> = (0..48 * 64)
        .flat_map(|index| [9, 9, 9, 255 * u8::from(is_drawn(index % 48, index / 48))])
        .collect();
    let image = json_sheets::encode(48, 64, png::ColorType::Rgba, png::BitDepth::Eight, &pixels);
    let tileset = r#"<tileset firstgid="1" tilewidth="16" tileheight="16"><image source="wood.png"/>
        <tile id="11"><properties><property name="ysort_offset" type="int" value="-6"/></properties></tile></tileset>"#;
    let crown = layer(
        r#"name="crowns ysort""#,
        &[(0, 1), (1, 2), (2, 3), (4, 7), (5, 8), (6, 8), (16, 10), (8, 12)],
    );
    let level = load(
        Embedded::new().with("maps/wood.png", image),
        &format!("{tileset}{}{crown}", layer(r#"name="trunks ysort""#, &[(13, 5)])),
    )
    .unwrap();
    let behind = |y: f32| {
        let mut list = DrawList::new();
        list.begin(level.bounds()).add_level(&level, 0.0).mark(y, ());
        let batches = list.commands().map_while(|command| {
            if let Command::Batch(batch) = command { Some(batch.instances) } else { None }
        });
        let mut columns: Vec<_> =
            batches.flatten().map(|tile| tile.position.x as u32 / 16).collect();
        columns.sort_unstable();
        columns
    };
    assert_eq!([behind(9.0), behind(12.0), behind(31.0)], [vec![], vec![8], vec![5, 6, 8]]);
    assert_eq!(behind(33.0).len(), 9);
}

#[test]
fn a_list_in_a_class_is_the_same_in_json() {
    let map = r#"{ "orientation": "orthogonal", "width": 1, "height": 1, "tilewidth": 4, "tileheight": 4, "properties": [{ "name": "loot",
        "type": "class", "value": { "counts": [{ "type": "int", "value": 3 }, { "type": "list", "value": [{ "type": "float", "value": 5 }] }] } }] }"#;
    let level = tiled::load(Embedded::new(), map).unwrap();
    let Some(Property::Class(loot)) = level.properties().get("loot") else {
        panic!("it is a class")
    };
    assert_eq!(
        loot.get("counts"),
        Some(&Property::List(vec![Property::Int(3), Property::List(vec![Property::Float(5.0)])]))
    );
}

#[test]
fn a_slice_that_has_ended_gives_no_pivot() {
    let ended = r#""pivot": { "x": 0, "y": 1 } }, { "frame": 3, "bounds": { "x": 0, "y": 0, "w": 0, "h": 0 }, "pivot": { "x": 0, "y": 0 } }"#;
    let json = json_sheets::hash_form().replace(r#""pivot": { "x": 0, "y": 1 } }"#, ended);
    let sheet = sward::Sheet::from_json(json.as_bytes(), &png(16, 4, 0)).unwrap();
    assert_eq!(
        [2, 3].map(|frame| sheet.frames()[frame].pivot == sheet.frames()[0].pivot),
        [false, true]
    );
}
