//! The export options of Aseprite and TexturePacker, with answers worked out from how they write.

use crate::json_sheets::{load, picture, png};
use crate::support::dice::Dice;
use sward::{Sheet, Vec2};

/// A frame of one pixel for each name, and then `meta`.
pub fn export(names: &[&str], tags: &[(&str, u32, u32)], meta: &str) -> String {
    let frame = |(x, name)| {
        format!(r#"{{ "filename": "{name}", "frame": {{ "x": {x}, "y": 0, "w": 1, "h": 1 }} }}"#)
    };
    let tag = |(name, from, to): &(_, _, _)| {
        format!(r#"{{ "name": "{name}", "from": {from}, "to": {to} }}"#)
    };
    let frames = names.iter().enumerate().map(frame).collect::<Vec<_>>().join(",");
    let tags = tags.iter().map(tag).collect::<Vec<_>>().join(",");
    format!(
        r#"{{ "frames": [{frames}], "meta": {{ "app": "https://www.aseprite.org/", "frameTags": [{tags}] {meta} }} }}"#
    )
}

fn sheet(json: &str) -> Result<Sheet, String> {
    Sheet::from_json(json.as_bytes(), &png(32, 4, 0)).map_err(|error| error.to_string())
}

/// The names are split at `|`, and `*` is the extension.
fn clips(names: &str, tags: &[(&str, u32, u32)]) -> String {
    let names = names.replace('*', ".aseprite");
    let listed = |sheet: Sheet| {
        let clips = sheet.clips().iter().enumerate();
        clips
            .map(|(at, clip)| format!("{} {:?}", clip.name(), sheet.frames_of(at).unwrap()))
            .collect::<Vec<_>>()
            .join("; ")
    };
    sheet(&export(&names.split('|').collect::<Vec<_>>(), tags, ""))
        .map_or_else(|error| error, listed)
}

#[test]
fn tags_count_their_own_sprites_frames() {
    for (names, tags, expected) in [
        // Ignore Empty.
        ("h 0*|h 2*|h 3*|h 4*", &[("idle", 0, 1), ("run", 2, 3)][..], "idle [0]; run [1, 2]"),
        ("h 0*|h 1*|h 2*|h 3*", &[("idle", 0, 1), ("boom", 2, 4)], "idle [0, 1]; boom [2, 3]"),
        ("h 1.gif|h 3.gif", &[("a", 0, 1), ("b", 2, 3)], "a [0]; b [1]"),
        // A formatter has sorted the keys.
        ("h 1*|h 10*|h 2*|h 9*", &[("a", 1, 2), ("b", 9, 10)], "a [0, 2]; b [3, 1]"),
        // Several sprites.
        (
            "a 0*|a 1*|b 0*|b 1*",
            &[("a_walk", 0, 1), ("b_hop", 0, 1)],
            "a_walk [0, 1]; b_hop [2, 3]",
        ),
        ("a 0*|a 1*|b 0*|b 1*", &[("b-hop", 0, 1)], "b-hop [2, 3]"),
        ("a 0*|a 1*|a 0*|a 1*", &[("walk", 1, 1), ("hop", 0, 1)], "walk [1]; hop [2, 3]"),
        (
            "a 0*|a 1*|a 2*|b 0*|b 1*",
            &[("x", 0, 0), ("y", 1, 2), ("x", 0, 1)],
            "x [0]; y [1, 2]; x [3, 4]",
        ),
        ("a 0*|a 1*|b 0*|b 1*|b 2*|b 3*", &[("late", 2, 3)], "late [4, 5]"),
        // Split Tags, and one tag.
        ("h #a 0*|h #a 1*|h #b 0*|h #b 1*", &[("a", 0, 1), ("b", 1, 2)], "a [0, 1]; b [2, 3]"),
        ("h #a*|h #b 0*|h #b 2*", &[("a", 0, 0), ("b", 5, 7)], "a [0]; b [1, 2]"),
        (
            "h #run 0*|h #run 1*",
            &[("idle", 0, 1), ("run", 2, 3), ("step", 3, 3)],
            "run [0, 1]; step [1]",
        ),
        (
            "a #x 0*|a #x 1*|b #x 0*|b #y 0*",
            &[("x", 0, 1), ("x", 0, 0), ("y", 1, 1)],
            "x [0, 1]; x [2]; y [3]",
        ),
        // A title or a tag that looks like more than it is.
        (
            "h #hit 0*|h #hit 1*|h #hit 2*",
            &[("hit", 0, 1), ("hit 2", 2, 2)],
            "hit [0, 1]; hit 2 [2]",
        ),
        ("h #a 0*|h #a 1*|h #a 1*", &[("a", 0, 1), ("a 1", 2, 2)], "a [0, 1]; a 1 [2]"),
        ("rock 2*", &[("idle", 0, 0)], "idle [0]"),
        ("slime #2 0*|slime #2 1*", &[("walk", 0, 1)], "walk [0, 1]"),
        // Split Layers, and Split Grid.
        (
            "h (body) 0*|h (body) 1*|h (hat) 1*",
            &[("walk", 0, 1)],
            "walk (body) [0, 1]; walk (hat) [2]",
        ),
        ("h (a #1) 0*|h (b (x)) 0*", &[("t", 0, 0)], "t (a #1) [0]; t (b (x)) [1]"),
        (
            "h (a) #t 0*|h (b) #t 0*|h (a) #u 0*|h (b) #u 0*",
            &[("t", 0, 0), ("u", 1, 1)],
            "t (a) [0]; t (b) [1]; u (a) [2]; u (b) [3]",
        ),
        ("h (old) 0*|h (old) 1*", &[("walk", 0, 1)], "walk [0, 1]"),
        ("g 0*|g 0*|g 1*|g 1*", &[("t", 0, 1)], "t (cell 0) [0, 2]; t (cell 1) [1, 3]"),
        // Names of the user's own.
        ("1|2|3", &[("a", 0, 0), ("b", 1, 2)], "a [0]; b [1, 2]"),
        ("0|2|3", &[("a", 0, 1), ("b", 2, 3)], "a [0]; b [1, 2]"),
        (
            "Idle_0|Idle_1|run_0|run_1",
            &[("all", 0, 3), ("idle", 0, 1), ("run", 2, 3)],
            "all [0, 1, 2, 3]; idle [0, 1]; run [2, 3]",
        ),
        (
            "idle 0*|idle 1*|run 2*|run 3*",
            &[("idle", 0, 1), ("run", 2, 3)],
            "idle [0, 1]; run [2, 3]",
        ),
        ("p0|p1|q0|q1", &[("a", 0, 1), ("b", 2, 3)], "a [0, 1]; b [2, 3]"),
        ("|||", &[("a", 0, 1), ("b", 2, 3)], "a [0, 1]; b [2, 3]"),
    ] {
        assert_eq!(clips(names, tags), expected, "{names}");
    }
}

#[test]
fn a_tag_that_could_only_be_guessed_is_refused_with_advice() {
    let (titles, default_names) = ("the tag name {title}_{tag}", "the default item filename");
    for (names, tags, cause) in [
        ("a 0*|a 1*|b 0*|b 1*", &[("walk", 0, 1)][..], titles),
        ("a 0*|a 1*|b 0*|b 1*", &[("walk", 0, 1), ("hop", 0, 1)], titles),
        ("a 0*|a 1*|icon*|b 0*|b 1*", &[("x", 1, 1), ("y", 0, 0)], titles),
        (
            "h 0*|h 1*",
            &[("a", 0, 1), ("b", 2, 3)],
            "\"b\" starts at frame 2, past the last that was exported",
        ),
        ("p0|p1|q0|q1", &[("a", 0, 1)], default_names),
        ("1|3|4", &[("a", 0, 1)], default_names),
        ("|||", &[("a", 1, 1), ("b", 0, 1)], default_names),
        ("run0|jump0", &[("all", 0, 3), ("run", 0, 1), ("jump", 2, 3)], default_names),
        ("idle0|run0|run1", &[("idle", 0, 1), ("run", 2, 3)], default_names),
        ("a-walk-0|b-walk-0", &[("walk", 0, 0), ("walk", 0, 0)], default_names),
        ("body_walk_0|hat_walk_0", &[("walk", 0, 0)], default_names),
    ] {
        assert!(clips(names, tags).contains(cause), "{names}: {}", clips(names, tags));
    }
}

/// Exports random sprites as Aseprite does, and holds the clips to the frames that each tag was made on.
#[test]
fn a_sheet_of_several_sprites_is_read_rightly_or_refused_and_the_advice_works() {
    let mut outcomes = [0; 2];
    for seed in 0..2000 {
        let mut dice = Dice(seed);
        let (mut names, mut tags, mut expected) = (Vec::new(), Vec::new(), Vec::new());
        for title in &["bat", "cat", "rat"][..2 + dice.below(2) as usize] {
            let (start, length) = (names.len(), 2 + dice.below(5));
            names.extend((0..length).map(|frame| format!("{title} {frame}.aseprite")));
            let mut ranges: Vec<_> = (0..dice.below(4))
                .map(|_| [dice.below(length), dice.below(length)])
                .map(|[a, b]| (a.min(b), a.max(b)))
                .collect();
            ranges.sort_by_key(|&(from, to)| (from, std::cmp::Reverse(to)));
            for (from, to) in ranges {
                tags.push((format!("{title}_t{}", tags.len()), from, to));
                expected.push(Vec::from_iter(start + from as usize..=start + to as usize));
            }
        }
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        let read = |title_bytes: usize| {
            let tags = tags.iter().map(|(name, from, to)| (&name[title_bytes..], *from, *to));
            let sheet = sheet(&export(&names, &Vec::from_iter(tags), ""))?;
            let frames = |clip| sheet.frames_of(clip).unwrap().to_vec();
            Ok::<Vec<_>, String>((0..sheet.clips().len()).map(frames).collect())
        };
        assert_eq!(read(0).as_ref(), Ok(&expected), "seed {seed}");
        let untitled = read("bat_".len());
        match &untitled {
            Ok(clips) => assert_eq!(clips, &expected, "seed {seed}"),
            Err(error) => assert!(error.contains("{title}_{tag}"), "seed {seed}: {error}"),
        }
        outcomes[usize::from(untitled.is_ok())] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 100), "{outcomes:?}");
}

#[test]
fn each_sprite_has_its_own_slices_and_its_tags_can_be_asked_for_by_its_title() {
    let key = |frame, x| {
        format!(
            r#"{{ "frame": {frame}, "bounds": {{ "x": 0, "y": 0, "w": 1, "h": 1 }}, "pivot": {{ "x": {x}, "y": 0 }} }}"#
        )
    };
    let feet = |keys: String| format!(r#"{{ "name": "feet", "keys": [{keys}] }}"#);
    let (first, second) = (feet(key(0, 1)), feet(key(0, 2) + "," + &key(2, 3)));
    let with = |slices: String| {
        sheet(&export(
            &["a 0.ase", "a 1.ase", "b 0.ase", "b 2.ase"],
            &[("idle", 0, 1), ("idle", 0, 2)],
            &format!(r#", "slices": [{slices}]"#),
        ))
    };
    let both = with(format!("{first},{second}")).unwrap();
    assert_eq!(
        both.frames().iter().map(|frame| frame.pivot.x).collect::<Vec<_>>(),
        [1.0, 1.0, 2.0, 3.0]
    );
    assert_eq!(both.slice("feet", 3).unwrap().pivot, Some(Vec2::new(3.0, 0.0)));
    assert_eq!(
        ["idle", "b #idle"].map(|name| both.clip(name).unwrap().frames()[0].rect[0]),
        [0, 2]
    );
    for unowned in [first.replace("pivot", "unused"), first] {
        assert!(with(unowned).unwrap_err().contains("the slice \"feet\" is from"));
    }
}

/// One frame, with these members.
pub fn single(entry: &str, meta: &str) -> String {
    format!(r#"{{ "frames": {{ "a": {{ {entry} }} }}, "meta": {{ {meta} }} }}"#)
}

fn reds(sheet: &Sheet, frame: usize) -> Vec<Option<u8>> {
    picture(sheet, frame)
        .pixels
        .iter()
        .map(|pixel| Some(pixel[0]).filter(|_| pixel[3] > 0))
        .collect()
}

pub const POLYGON: &str = r#""frame": { "x": 1, "y": 0, "w": 3, "h": 2 }, "verticesUV": [[1, 0], [4, 0], [1, 2]], "triangles": [[0, 1, 2]]"#;

#[test]
fn grid_cells_fractions_and_polygons_show_their_own_pixels() {
    let cell = r#""frame": { "x": 2, "y": 0, "w": 2, "h": 1 }, "trimmed": true,
        "spriteSourceSize": { "x": 2, "y": 0, "w": 2, "h": 1 }, "sourceSize": { "w": 2, "h": 1 }"#;
    assert_eq!(reds(&sheet(&single(cell, "")).unwrap(), 0), [Some(2), Some(3)]);

    let scaled = r#""frame": { "x": 0.5, "y": 0, "w": 1.5, "h": 1.001 }, "sourceSize": { "w": 1.5, "h": 1 }"#;
    for scale in ["0.5", "\"0.5\""] {
        let scaled = sheet(&single(scaled, &format!("\"scale\": {scale}"))).unwrap();
        assert_eq!((reds(&scaled, 0), scaled.scale()), (vec![Some(0), Some(1)], 0.5));
    }

    assert_eq!(
        reds(&sheet(&single(POLYGON, "")).unwrap(), 0),
        [Some(1), Some(2), None, Some(1), None, None]
    );
    assert!(
        sheet(&single(&POLYGON.replace("1, 2]]", "1, 3]]"), ""))
            .unwrap_err()
            .contains("do not make a polygon")
    );
}

#[test]
fn raw_line_breaks_in_user_data_and_a_padded_image_are_taken() {
    let frame = r#""frame": { "x": 1, "y": 0, "w": 1, "h": 1 }"#;
    let tag = "\"frameTags\": [{ \"name\": \"a,]\\\"\tb\", \"from\": 0, \"to\": 0, \"data\": \"x\r\ny\\\\\" }\n]";
    assert_eq!(sheet(&single(frame, tag)).unwrap().clips()[0].name(), "a,]\"\tb");
    for (width, height) in [(30, 3), (2, 1), (40, 4)] {
        let size = format!(r#""size": {{ "w": {width}, "h": {height} }}"#);
        assert_eq!(reds(&sheet(&single(frame, &size)).unwrap(), 0), [Some(1)]);
    }
    let trailing_comma = sheet(&single(&format!("{frame},\n"), "")).unwrap_err();
    assert!(
        trailing_comma.contains("malformed") && trailing_comma.contains("line 2"),
        "{trailing_comma}"
    );
}

#[test]
fn values_that_no_reader_asks_for_take_no_memory() {
    let frame = r#""frame": { "x": 1, "y": 0, "w": 1, "h": 1 }"#;
    let nested = single(frame, &format!("\"x\": [{}0]", "[[[[[[[]]]]]]],".repeat(600_000)));
    let (frames, usage) = crate::allocator::measure(|| sheet(&nested).unwrap().frames().len());
    assert!(frames == 1 && usage.allocations < 1000, "{usage:?}");
}

#[test]
fn related_packs_make_one_sheet() {
    let pack = |frame: &str, others: &str, animation: &str| {
        format!(
            r#"{{ "frames": {{ "{frame}.png": {{ "frame": {{ "x": 0, "y": 0, "w": 1, "h": 1 }} }} }},
            "meta": {{ "image": "{frame}.png", "related_multi_packs": [{others}] }}, "animations": {{ "run": [{animation}] }} }}"#
        )
    };
    let (images, all) = ([png(1, 1, 9), png(1, 1, 10)], r#""run9", "run10.png""#);
    for lists in [[all, ""], [all, all], [r#""run10.png""#, r#""run9.png""#]] {
        let packs = [
            pack("run10", r#""b.json", "gone.json""#, lists[0]),
            pack("run9", r#""a.json""#, lists[1]),
        ];
        let files = [
            ("x/a.json", packs[0].as_bytes()),
            ("x/b.json", packs[1].as_bytes()),
            ("x/run9.png", &images[0]),
            ("x/run10.png", &images[1]),
        ];
        let sheet = load(&files).unwrap();
        assert_eq!((sheet.clips().len(), sheet.frames_of(0).unwrap()), (1, &[1, 0][..]));
        assert_eq!([0, 1].map(|frame| picture(&sheet, frame).get(0, 0)[2]), [10, 9]);
    }
    let alone = pack("run10", r#""b.json""#, all);
    assert!(
        load(&[("a.json", alone.as_bytes()), ("run10.png", &images[1])])
            .unwrap_err()
            .contains("\"run9\", which is in no pack")
    );
}

#[test]
fn frames_are_found_by_name_and_series_come_in_number_order() {
    let names = [
        "boom 1.png",
        "boom 10.png",
        "boom 2.png",
        "Door.PNG",
        "a.b",
        "fx/walk_002",
        "fx/walk_001",
        "pic (2).jpg",
        "pic (1).jpg",
        "7",
        "8",
        "lone3",
    ];
    let sheet = sheet(&export(&names, &[], "")).unwrap();
    assert!(sheet.clips().is_empty() && sheet.frame_names().eq(names));
    let series: Vec<_> = sheet.all_series().collect();
    assert_eq!(series, [("boom", &[0, 2, 1][..]), ("fx/walk", &[6, 5]), ("pic", &[8, 7])]);
    assert_eq!(
        ["Door", "Door.PNG", "a.b.png", "a", "boom"].map(|name| sheet.find_frame(name)),
        [Some(3), Some(3), Some(4), None, None]
    );
    let xs =
        |clip: sward::Clip| clip.frames().iter().map(|frame| frame.rect[0]).collect::<Vec<_>>();
    assert_eq!(
        [sheet.series("boom"), sheet.clip("boom"), sheet.series("lone")]
            .map(|clip| xs(clip.unwrap())),
        [vec![0, 2, 1], vec![0, 2, 1], vec![11]]
    );
    assert!(
        sheet.series("bang").unwrap_err().to_string().contains(r#"["boom", "fx/walk", "pic"]"#)
    );
}
